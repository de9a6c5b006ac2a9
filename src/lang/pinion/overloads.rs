//! Picks the overload of a function or an operator: while compiling, or, where an answer of the game
//! has no known type, as the script runs.

use super::functions::{self, Body, Function, Signature};
use super::tree::type_name;
use super::typed::{Node, Typed};
use crate::bytecode::{Opcode, Scalar};
use crate::lang::syntax::Parsed;
use crate::source::{Problem, Span};
use crate::vm::{Builtin, Fault, Outcome, Value, Vm, VmResult};

/// Takes the arguments of a call, and then the function's name.
pub const DISPATCH: Builtin = Builtin::new("(dispatch)", 1, dispatch);
/// Takes a value, and the name of the type that it must have.
pub const EXPECT: Builtin = Builtin::new("(expect)", 2, expect);

/// `spelling` is the name or the operator that the source has.
pub fn resolve<'t>(
    function: &'static Function,
    spelling: &str,
    arguments: Vec<Typed<'t>>,
    span: Span,
) -> Parsed<Typed<'t>> {
    let given: Vec<_> = arguments.iter().map(|argument| argument.scalar).collect();
    let candidates: Vec<_> = function.signatures.iter().filter(|signature| signature.takes(&given)).collect();
    match candidates[..] {
        [] => {
            let (message, help) = mismatch(function, spelling, &given);
            Err(Problem::error(span, message).help(help))
        }
        [only] => {
            let arguments = arguments.into_iter().zip(only.parameters).map(|(given, &wanted)| given.assume(wanted));
            Ok(Typed::new(Node::Call(function, arguments.collect()), only.result.unwrap_or(Scalar::Var), span))
        }
        [first, ..] => {
            let result = first.result.filter(|_| candidates.iter().all(|other| other.result == first.result));
            Ok(Typed::new(Node::Dispatch(function, arguments), result.unwrap_or(Scalar::Var), span))
        }
    }
}

/// How a script turns one type into another.
pub fn conversion_help(from: Scalar, to: Scalar) -> Option<&'static str> {
    Some(match (from, to) {
        (Scalar::Int, Scalar::Single) => "write a float as `3f` or `3.0`, or convert an int with `* 1f`",
        (Scalar::Single, Scalar::Int) => "convert it with `RoundToInt`, `FloorToInt` or `CeilToInt`",
        (Scalar::Str, Scalar::Int) => "convert it with `ToInt(text, 0)`",
        (Scalar::Str, Scalar::Single) => "convert it with `ToFloat(text, 0f)`",
        (Scalar::Int, Scalar::Bool) => "compare it, as in `$n != 0`",
        (_, Scalar::Str) => "convert it with `ToString`",
        _ => return None,
    })
}

/// The type in which an operator works: an int that meets a float becomes one.
pub fn common_type(operands: impl IntoIterator<Item = Scalar>) -> Scalar {
    operands.into_iter().reduce(|a, b| if a == b { a } else { Scalar::Single }).unwrap_or(Scalar::Var)
}

/// The message, and what to do about it.
fn mismatch(function: &Function, spelling: &str, given: &[Scalar]) -> (String, String) {
    let list = |scalars: &[Scalar]| {
        format!("({})", scalars.iter().take(8).map(|&scalar| type_name(scalar)).collect::<Vec<_>>().join(", "))
    };
    let takes = |parameters: &[Scalar]| function.signatures.iter().any(|signature| signature.takes(parameters));
    let floats: Vec<_> = given.iter().map(|&given| if given == Scalar::Int { Scalar::Single } else { given }).collect();
    let hint = match function.name {
        "Equals" | "NotEquals" if given.contains(&Scalar::Single) => Some("compare floats with `ApproxEquals`"),
        "AssertEquals" if given.contains(&Scalar::Single) => Some("compare floats with `AssertEqualsApproximate`"),
        "Add" if given.contains(&Scalar::Str) => Some("to join a number or a bool to text, wrap it in `ToString`"),
        _ => conversion_help(Scalar::Int, Scalar::Single).filter(|_| takes(&floats)),
    };
    let forms: Vec<_> = function.signatures.iter().map(|Signature { parameters, .. }| list(parameters)).collect();
    let help = hint.map_or_else(|| format!("it takes {}", forms.join(" or ")), String::from);
    (format!("`{spelling}` cannot take {}", list(given)), help)
}

fn dispatch(vm: &mut Vm, arguments: &[Value]) -> VmResult<Outcome> {
    let (arguments, name) = (&arguments[..arguments.len() - 1], vm.str(arguments[arguments.len() - 1]));
    let function = functions::named(name).ok_or_else(|| Fault::new(format!("there is no built-in `{name}`")))?;
    let given: Vec<_> = arguments.iter().map(|&argument| vm.type_of(argument).scalar).collect();
    if !function.signatures.iter().any(|signature| signature.takes(&given)) {
        let (message, help) = mismatch(function, function.name, &given);
        return Err(Fault::new(format!("the game's answer does not fit here: {message}")).help(help));
    }
    let ty = common_type(given).one();
    let mut operand = |at: usize| vm.convert(arguments[at], ty);
    Ok(Outcome::Value(match function.body {
        Body::Pure(query) | Body::Read(query) => return vm.give(query(vm, arguments)),
        Body::Check(run) | Body::Effect(run) => return run(vm, arguments),
        Body::Unary(Opcode::Negate) => vm.negate(ty, arguments[0]),
        Body::Unary(_) => Value::bool(!vm.truth(arguments[0])),
        Body::Binary(opcode) => {
            let (a, b) = (operand(0)?, operand(1)?);
            vm.arithmetic(opcode, ty, a, b)?
        }
        Body::Compare(test) => Value::bool(test.holds(vm.order(ty, arguments[0], arguments[1]))),
    }))
}

fn expect(vm: &mut Vm, arguments: &[Value]) -> VmResult<Outcome> {
    let (value, wanted) = (arguments[0], vm.str(arguments[1]));
    match vm.type_name(vm.type_of(value)) {
        found if found == wanted => Ok(value.into()),
        found => Err(Fault::new(format!("this must be {wanted}, and it is the {found} {}", vm.preview(value, 40)))
            .help("its type follows from the game's answer: give that function a `type` in the host file")),
    }
}
