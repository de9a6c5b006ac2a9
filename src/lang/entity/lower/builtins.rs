//! The types of the built-in functions. Those that are common in loops become plain instructions.

use super::members::Link;
use super::operators::common_number;
use super::types::is_number;
use super::{Lowered, Lowering, MemberKind};
use crate::bytecode::{Arg, Opcode, Scalar, Shape, Test, Type};
use crate::lang::entity::tree::{Expression, Form, MAIN};
use crate::lang::syntax::Token;
use crate::source::Problem;

impl<'a> Lowering<'a> {
    pub(super) fn call_builtin(&mut self, name: Token, arguments: &[Expression<'a>]) -> Lowered<Option<Arg>> {
        let (parameters, result): (&[Type], _) = match (name.text, arguments) {
            ("spawn", [script]) => return self.spawn(script, None).map(Some),
            ("spawn", [script, name]) => return self.spawn(script, Some(name)).map(Some),
            ("spawn", _) => return Err(self.wrong_count(name, "1 or 2 arguments", arguments.len())),
            ("idle", []) => return self.idle(None).map(|()| None),
            ("idle", [frames]) => return self.idle(Some(frames)).map(|()| None),
            ("idle", _) => return Err(self.wrong_count(name, "0 or 1 arguments", arguments.len())),
            ("ticks", []) => return Ok(Some(self.builder.compute(Opcode::Ticks, Type::INT, []))),
            ("ticks", _) => return Err(self.wrong_count(name, "0 arguments", arguments.len())),
            ("sizeof" | "indices" | "values", [collection]) => {
                return self.collection_builtin(name.text, collection).map(Some);
            }
            ("append", [array, value]) => return self.append(array, value).map(|()| None),
            ("remove", [hash, key]) => return self.remove(hash, key).map(|()| None),
            ("abs", [number]) => return self.absolute(number).map(Some),
            ("min", [a, b]) => return self.extreme(name.text, Test::LE, a, b).map(Some),
            ("max", [a, b]) => return self.extreme(name.text, Test::GE, a, b).map(Some),
            ("copy", [value]) => {
                return self.value(value).map(|value| Some(self.builder.builtin("copy", &[value], value.ty())));
            }
            ("length", _) => (&[Type::STR], Some(Type::INT)),
            ("substr", _) => (&[Type::STR, Type::INT, Type::INT], Some(Type::STR)),
            ("typeof", _) => (&[Type::VAR], Some(Type::STR)),
            ("sqrt", _) => (&[Type::FLOAT], Some(Type::FLOAT)),
            ("random", _) => (&[Type::INT], Some(Type::INT)),
            ("self", _) => (&[], Some(Type::STR)),
            ("changename", _) => (&[Type::STR], None),
            ("print", _) => (&[Type::VAR], None),
            ("die", _) => {
                self.body.this.iter_mut().for_each(|this| this.dying = true);
                (&[], None)
            }
            ("append" | "remove" | "min" | "max", _) => {
                return Err(self.wrong_count(name, "2 arguments", arguments.len()));
            }
            _ => return Err(self.wrong_count(name, "1 argument", arguments.len())),
        };
        self.pass(name, arguments, parameters)?;
        let value = self.builder.call(Opcode::CallBuiltin, name.text, parameters.len(), result.unwrap_or(Type::VAR));
        Ok(self.unless_void(value, result.is_some()))
    }

    fn spawn(&mut self, script: &Expression, name: Option<&Expression<'a>>) -> Lowered<Arg> {
        let Form::Name(word) = script.form else {
            return Err(
                Problem::error(script.span, "expected the name of a script").help("as in `spawn(ball, \"red\")`")
            );
        };
        let script = *self.scripts.get(word.text).ok_or_else(|| {
            let near = self.near(word.text, self.scripts.keys().copied());
            Problem::error(word.span, format!("there is no script `{}`", word.text)).maybe_help(near)
        })?;
        let name = match name {
            Some(name) => self.value_as(name, Type::STR)?,
            None => self.builder.text(word.text),
        };
        let operands = [u32::from(script).into(), name.into()];
        let entity = self.builder.compute(Opcode::Spawn, Scalar::Script(script).one(), operands);
        let Some(main) = self.index_in(script, MemberKind::Method, MAIN) else { return Ok(entity) };
        let entity = self.stash(entity);
        self.builder.push(entity);
        self.message(Link::Linked(script, main), word, &[])?;
        Ok(entity)
    }

    fn idle(&mut self, frames: Option<&Expression<'a>>) -> Lowered<()> {
        if self.body.is_input {
            return Err(self
                .error("the prompt cannot wait for a later frame")
                .help("`goto frame N` runs the program to one"));
        }
        let frames = frames.map_or(Ok(Arg::int(1)), |frames| self.value_as(frames, Type::INT))?;
        self.builder.emit(Opcode::Idle, [frames.into()]);
        self.idles = true;
        Ok(())
    }

    fn collection_builtin(&mut self, name: &str, collection: &Expression<'a>) -> Lowered<Arg> {
        let collection = self.collection(collection)?;
        let scalar = match (name, collection.ty().shape) {
            ("sizeof", _) => return Ok(self.builder.compute(Opcode::Size, Type::INT, [collection.into()])),
            (_, Shape::One) => return Ok(self.builder.builtin(name, &[collection], Type::VAR)),
            ("values", _) => collection.ty().scalar,
            (_, Shape::Hash) => Scalar::Str,
            _ => Scalar::Int,
        };
        Ok(self.builder.builtin(name, &[collection], Type { shape: Shape::Array, scalar }))
    }

    fn append(&mut self, source: &Expression<'a>, value: &Expression<'a>) -> Lowered<()> {
        let array = self.collection(source)?;
        if array.ty().shape == Shape::Hash {
            return Err(Problem::error(source.span, "`append` needs an array, not a hash"));
        }
        let array = self.hold(array, self.may_change(value));
        let value = self.value_as(value, array.ty().element())?;
        let value = self.hold(value, false);
        if array.ty() == Type::VAR {
            let none = self.builder.builtin("append", &[array, value], Type::VAR);
            self.builder.discard(none);
        } else {
            let end = self.builder.compute(Opcode::Size, Type::INT, [array.into()]);
            self.builder.store_element(array, end, value);
        }
        Ok(())
    }

    fn remove(&mut self, source: &Expression<'a>, key: &Expression<'a>) -> Lowered<()> {
        let hash = self.collection(source)?;
        if hash.ty().shape == Shape::Array {
            return Err(Problem::error(source.span, "`remove` needs a hash, not an array"));
        }
        let (hash, key) = (self.builder.push(hash), self.value_as(key, Type::STR)?);
        let none = self.builder.builtin("remove", &[hash, key], Type::VAR);
        self.builder.discard(none);
        Ok(())
    }

    /// A number, or a `str` or `var` that the library converts at run time.
    fn number(&mut self, expression: &Expression<'a>) -> Lowered<Arg> {
        let value = self.value(expression)?;
        if is_number(value.ty()) || matches!(value.ty(), Type::STR | Type::VAR) {
            return Ok(value);
        }
        Err(Problem::error(expression.span, format!("expected a number, found `{}`", self.type_info(value.ty()))))
    }

    fn absolute(&mut self, number: &Expression<'a>) -> Lowered<Arg> {
        let number = self.number(number)?;
        if !is_number(number.ty()) {
            return Ok(self.builder.builtin("abs", &[number], Type::VAR));
        }
        let (result, zero) = (self.stash(number), self.default_of(number.ty()));
        self.replace_unless(result, Test::GE, zero, |this| this.negate(result));
        Ok(result)
    }

    /// `min` or `max`: the first if the test holds, and else the second.
    fn extreme(&mut self, name: &str, test: Test, a: &Expression<'a>, b: &Expression<'a>) -> Lowered<Arg> {
        let a = self.number(a)?;
        let (a, b) = (self.stash(a), self.number(b)?);
        let b = self.hold(b, false);
        let Some(ty) = common_number(a.ty(), b.ty()) else { return Ok(self.builder.builtin(name, &[a, b], Type::VAR)) };
        let result = self.convert(a, ty)?;
        let (result, b) = (self.hold(result, false), self.convert(b, ty)?);
        let b = self.hold(b, false);
        self.replace_unless(result, test, b, |_| b);
        Ok(result)
    }

    fn replace_unless(&mut self, slot: Arg, test: Test, bound: Arg, replacement: impl FnOnce(&mut Self) -> Arg) {
        let (holds, end) = (self.builder.compare(test, Type::INT, slot, bound), self.builder.label());
        self.builder.jump_if(holds, true, end);
        let replacement = replacement(self);
        self.builder.store(slot, replacement);
        self.builder.bind(end);
    }
}
