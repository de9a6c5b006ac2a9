//! Types every expression. The only implicit conversion is of an int that meets a float in arithmetic.

use super::functions::{self, GET_LENGTH};
use super::overloads::{conversion_help, resolve};
use super::tree::{
    Assigner, Contents, Expression, ExpressionKind, Literal, Operator, Place, Simple, SimpleKind, type_name,
};
use super::typed::{Action, Assignment, Node, Target, Typed};
use super::variables::Variables;
use crate::bytecode::{Arg, Scalar, Type};
use crate::compile::GameInfo;
use crate::lang::syntax::{Chain, Parsed, Token};
use crate::source::{Problem, Span};

pub struct Checker<'a> {
    pub variables: Variables<'a>,
    /// Whether anything so far does more than work out a value.
    pub has_effect: bool,
    game: &'a GameInfo,
    /// How many `++` and `--` there have been.
    steps: usize,
    /// See [`Assignment::last_int`].
    last_int: Arg,
}

impl<'a> Checker<'a> {
    pub fn new(variables: Variables<'a>, game: &'a GameInfo) -> Self {
        Self { variables, has_effect: false, game, steps: 0, last_int: Arg::int(0) }
    }

    /// None for a declaration that has nothing to do when it is reached.
    pub fn simple<'t>(&mut self, simple: &Simple<'t>) -> Parsed<Option<Action<'t>>> {
        self.last_int = Arg::int(0);
        let (target, name, how, value) = match &simple.kind {
            SimpleKind::Evaluate(expression) => return Ok(Some(Action::Evaluate(self.expression(expression)?))),
            SimpleKind::Assign { target, how, value } => (self.target(target)?, target.name, *how, self.value(value)?),
            SimpleKind::Declare(declaration) => {
                let Contents::Value(value) = &declaration.contents else {
                    return self.variables.declare(declaration).map(|_| None);
                };
                let value = self.value(value);
                let (variable, name) = (self.variables.declare(declaration)?, declaration.name);
                (Target { variable, index: None, span: name.span }, name, Assigner::Set, value?)
            }
        };
        let scalar = target.scalar();
        let element = if target.index.is_some() { "an element of " } else { "" };
        let mut value = require(value, scalar, || format!("a value for {element}`{}`", name.text))?;
        if let Assigner::Compound(operator) = how {
            value = operate(operator, vec![Typed::new(Node::Previous, scalar, target.span), value], simple.span)?;
        }
        Ok(Some(Action::Assign(Assignment { target, how, value, last_int: self.last_int })))
    }

    pub fn condition<'t>(&mut self, expression: &Expression<'t>) -> Parsed<Typed<'t>> {
        require(self.value(expression)?, Scalar::Bool, || "a condition".into())
    }

    /// An expression whose result is used.
    pub fn value<'t>(&mut self, expression: &Expression<'t>) -> Parsed<Typed<'t>> {
        match &expression.kind {
            ExpressionKind::Call(name, _) if self.is_void(name.text) => {
                Err(Problem::error(expression.span, format!("`{}` gives no result to use", name.text)))
            }
            _ => self.expression(expression),
        }
    }

    /// Whether a statement of this expression has a result worth showing at the prompt. A game
    /// function that nothing answers has none: the call is only printed.
    pub fn has_result(&self, expression: &Expression) -> bool {
        let ExpressionKind::Call(Token { text: name, .. }, _) = expression.kind else { return true };
        !self.is_void(name) && (functions::names().any(|known| known == name) || self.game.function(name).is_some())
    }

    fn is_void(&self, name: &str) -> bool {
        match functions::named(name) {
            Some(function) => function.signatures.iter().all(|signature| signature.result.is_none()),
            None => self.game.function(name).is_some_and(|function| function.void),
        }
    }

    fn expression<'t>(&mut self, expression: &Expression<'t>) -> Parsed<Typed<'t>> {
        let (span, steps) = (expression.span, self.steps);
        let typed = match &expression.kind {
            ExpressionKind::Literal(literal) => {
                if let Literal::Int(number) = literal {
                    self.last_int = Arg::int(number.saturating_abs());
                }
                Typed::new(Node::Literal(*literal), literal.scalar(), span)
            }
            ExpressionKind::Place(place) => {
                let target = self.target(place)?;
                let scalar = target.scalar();
                Typed::new(Node::Read(target), scalar, span)
            }
            &ExpressionKind::Step { ref target, opcode, prefix } => {
                let target = self.target(target)?;
                let scalar = target.scalar();
                if !matches!(scalar, Scalar::Int | Scalar::Single) {
                    let message = format!("`++` and `--` take an int or a float, and this is {}", type_name(scalar));
                    return Err(Problem::error(target.span, message));
                }
                (self.steps, self.has_effect) = (self.steps + 1, true);
                Typed::new(Node::Step { target, opcode, prefix }, scalar, span)
            }
            ExpressionKind::Unary(operator, operand) => operate(*operator, vec![self.value(operand)?], span)?,
            ExpressionKind::Chain(chain) => self.chain(chain, span)?,
            ExpressionKind::Call(name, arguments) if name.text == GET_LENGTH => self.length(arguments, span)?,
            ExpressionKind::Call(name, arguments) => self.call(name.text, arguments, span)?,
        };
        Ok(Typed { writes: self.steps != steps, ..typed })
    }

    fn target<'t>(&mut self, place: &Place<'t>) -> Parsed<Target<'t>> {
        let (variable, span) = (self.variables.find(place.name)?, place.span);
        let index = match (&place.index, variable.ty().is_collection()) {
            (Some(index), true) => Some(require(self.value(index)?, Scalar::Int, || "an index".into())?),
            (None, true) => Some(Typed::new(Node::Literal(Literal::Int(0)), Scalar::Int, span)),
            (Some(_), false) => {
                let message = format!("`{}` is {}, not an array", place.name.text, type_name(variable.ty().scalar));
                return Err(Problem::error(span, message));
            }
            (None, false) => None,
        };
        if variable.ty() == Type::INT {
            self.last_int = variable;
        }
        Ok(Target { variable, index: index.map(Box::new), span })
    }

    fn chain<'t>(&mut self, chain: &Chain<Operator, Expression<'t>>, span: Span) -> Parsed<Typed<'t>> {
        let (mut links, mut left) = (Vec::new(), self.value(&chain.first)?);
        for (operator, right) in &chain.rest {
            let link = operate(*operator, vec![left, self.value(right)?], chain.first.span.to(right.span))?;
            left = Typed::new(Node::Previous, link.scalar, link.span);
            links.push(link);
        }
        Ok(Typed::new(Node::Chain(links), left.scalar, span))
    }

    fn length<'t>(&mut self, arguments: &[Expression], span: Span) -> Parsed<Typed<'t>> {
        let problem = |found: &str| Problem::error(span, format!("`{GET_LENGTH}` takes the name of one array{found}"));
        let [Expression { kind: ExpressionKind::Place(Place { name, index: None, .. }), .. }] = arguments else {
            return Err(problem(""));
        };
        match self.variables.find(*name)? {
            array if array.ty().is_collection() => Ok(Typed::new(Node::Length(array), Scalar::Int, span)),
            other => Err(problem(&format!(", and `{}` is {}", name.text, type_name(other.ty().scalar)))),
        }
    }

    fn call<'t>(&mut self, name: &'t str, arguments: &[Expression<'t>], span: Span) -> Parsed<Typed<'t>> {
        let arguments = arguments.iter().map(|argument| self.value(argument)).collect::<Parsed<_>>()?;
        let function = functions::named(name);
        self.has_effect |= function.is_none_or(|function| function.has_effect());
        if let Some(function) = function {
            return resolve(function, name, arguments, span);
        }
        let result = match self.game.function(name).and_then(|function| function.result) {
            Some(Scalar::Float) => Scalar::Single,
            result => result.unwrap_or(Scalar::Var),
        };
        Ok(Typed::new(Node::Game(name, arguments), result, span))
    }
}

fn operate<'t>(operator: Operator, operands: Vec<Typed<'t>>, span: Span) -> Parsed<Typed<'t>> {
    let function = functions::named(operator.function).expect("every operator has its function");
    let writes = operands.iter().any(|operand| operand.writes);
    Ok(Typed { writes, ..resolve(function, operator.symbol, operands, span)? })
}

fn require<'t>(value: Typed<'t>, wanted: Scalar, what: impl FnOnce() -> String) -> Parsed<Typed<'t>> {
    let value = value.assume(wanted);
    if value.scalar == wanted || wanted == Scalar::Var {
        return Ok(value);
    }
    let message = format!("{} must be {}, and this is {}", what(), type_name(wanted), type_name(value.scalar));
    Err(Problem::error(value.span, message).maybe_help(conversion_help(value.scalar, wanted).map(String::from)))
}
