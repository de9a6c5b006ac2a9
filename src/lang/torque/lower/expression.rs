//! Expressions. Arithmetic is done on float operands that convert as they are read, so a number
//! becomes text only where text is wanted.

use super::{Lowering, float};
use crate::bytecode::{Arg, Literal, Opcode, Test, Type};
use crate::compile::Label;
use crate::lang::torque::runtime::intrinsic::*;
use crate::lang::torque::tree::{Binary, Expression, Form, Link, Name, Unary};

/// How a numeric operator is carried out.
enum Implementation {
    Arithmetic(Opcode),
    Test(Test),
    /// It takes both operands from the stack.
    Intrinsic(&'static str),
}

impl Lowering<'_> {
    pub(super) fn value(&mut self, expression: &Expression) -> Arg {
        match &expression.form {
            Form::Number(number) => float(*number),
            Form::Text(text) => self.builder.text(text),
            Form::Variable(variable) => self.variable(variable),
            Form::Unary(operator, operand) => self.unary(*operator, operand),
            Form::Binary(first, rest) => {
                self.chain(first, &rest.iter().map(|(operator, operand)| (*operator, operand)).collect::<Vec<_>>())
            }
            Form::Conditional(first, pairs) => self.conditional(first, pairs),
            Form::Assign(assignment) => self.assignment(assignment, expression.span),
            Form::Call(name, arguments) => self.call(name, arguments, expression),
            Form::Access(first, links) => self.access(first, links),
            Form::Object(object) => self.object(object, None),
        }
    }

    pub(super) fn push(&mut self, expression: &Expression) -> Arg {
        let value = self.value(expression);
        self.builder.push(value)
    }

    /// The value of an argument or a result, rounded as the engine passes it.
    pub(super) fn passed(&mut self, expression: &Expression) -> Arg {
        let value = self.value(expression);
        self.rounded(PRINTED, value, self.engine.narrow && expression.may_be_precise())
    }

    /// The value for a variable, rounded as the engine stores it.
    pub(super) fn stored(&mut self, expression: &Expression) -> Arg {
        if !expression.is_float() {
            return self.passed(expression);
        }
        let value = self.value(expression);
        self.rounded(SINGLE, value, self.engine.narrow)
    }

    pub(super) fn rounded(&mut self, intrinsic: &str, value: Arg, is_wanted: bool) -> Arg {
        if is_wanted { self.builder.builtin(intrinsic, &[value], Type::VAR) } else { value }
    }

    /// The result type of an operator on integers. An engine may hold that result as text.
    fn integer_type(&self) -> Type {
        if self.engine.digits.is_some() { Type::VAR } else { Type::FLOAT }
    }

    /// Jumps if the expression's truth is `when`.
    pub(super) fn condition(&mut self, expression: &Expression, when: bool, target: Label) {
        match &expression.form {
            Form::Unary(Unary::Not, operand) => self.condition(operand, !when, target),
            _ if let Some((first, rest)) = expression.as_logic() => {
                // `settles` is the truth at which an operand decides the whole.
                let (settles, past) = (rest[0].0 == Binary::Or, self.builder.label());
                let mut operand = first;
                for (_, next) in rest {
                    self.whole_condition(operand, settles, if when == settles { target } else { past });
                    operand = next;
                }
                self.whole_condition(operand, when, target);
                self.builder.bind(past);
            }
            Form::Binary(_, rest) if matches!(implementation(rest[0].0, Arg::NONE), Some(Implementation::Test(_))) => {
                let truth = self.value(expression);
                self.builder.jump_if(truth, when, target);
            }
            _ => {
                let number = self.number(expression);
                self.jump_if_number(number, when, target);
            }
        }
    }

    /// Operators of one level.
    pub(super) fn chain(&mut self, first: &Expression, rest: &[(Binary, &Expression)]) -> Arg {
        match rest.first() {
            Some((Binary::And | Binary::Or, _)) => self.logic(first, rest),
            Some((operator, _)) if !operator.is_right_first() => self.textual(first, rest),
            _ => self.numeric(first, rest),
        }
    }

    /// A right operand, which must keep its value while the left one is evaluated.
    pub(super) fn right_operand(&mut self, operator: Binary, operand: &Expression, left_is_inert: bool) -> Arg {
        let value = self.operand(operator, operand);
        let value = self.builder.coerce(value, Type::FLOAT);
        match implementation(operator, value) {
            Some(Implementation::Intrinsic(_)) => self.builder.push(value),
            _ if left_is_inert => value,
            _ => self.builder.pin(value),
        }
    }

    /// Where both operands are on the stack, the left one is on top.
    pub(super) fn apply(&mut self, operator: Binary, left: Arg, right: Arg) -> Arg {
        let is_swapped = left.on_stack() && right.on_stack();
        let number = self.builder.coerce(left, Type::FLOAT);
        match implementation(operator, right) {
            Some(Implementation::Intrinsic(name)) => self.builder.builtin(name, &[right, left], self.integer_type()),
            Some(Implementation::Test(test)) if is_swapped => {
                self.builder.compare(test.mirrored(), Type::FLOAT, right, number)
            }
            Some(Implementation::Test(test)) => self.builder.compare(test, Type::FLOAT, number, right),
            Some(Implementation::Arithmetic(Opcode::Difference)) if is_swapped => {
                let kept = self.keep(left);
                self.spare.push(kept);
                self.apply(operator, kept, right)
            }
            Some(Implementation::Arithmetic(opcode)) if is_swapped => self.builder.binary(opcode, right, number),
            Some(Implementation::Arithmetic(opcode)) => self.builder.binary(opcode, number, right),
            None => left,
        }
    }

    fn number(&mut self, expression: &Expression) -> Arg {
        let value = self.loose_number(expression);
        self.builder.coerce(value, Type::FLOAT)
    }

    /// A value that is about to be read as a number.
    fn loose_number(&mut self, expression: &Expression) -> Arg {
        expression.literal_number().map_or_else(|| self.value(expression), float)
    }

    /// An engine reads a variable as a 32-bit float, even one that was given an integer or a text.
    fn operand(&mut self, operator: Binary, expression: &Expression) -> Arg {
        let value = self.loose_number(expression);
        self.rounded(SINGLE, value, self.engine.narrow && operator.narrows(expression))
    }

    fn numeric(&mut self, first: &Expression, rest: &[(Binary, &Expression)]) -> Arg {
        let inert = [first].into_iter().chain(rest.iter().map(|link| link.1)).take_while(|each| is_inert(each)).count();
        let rights = rest.iter().enumerate().rev();
        let rights: Vec<_> =
            rights.map(|(at, &(operator, operand))| self.right_operand(operator, operand, at < inert)).collect();
        let mut left = self.operand(rest.first().map_or(Binary::BitOr, |link| link.0), first);
        for (&(operator, operand), right) in rest.iter().zip(rights.into_iter().rev()) {
            self.at(first.span.to(operand.span));
            left = self.apply(operator, left, right);
        }
        left
    }

    /// A run of joins is one call, so that a long one copies its text once.
    fn textual(&mut self, first: &Expression, rest: &[(Binary, &Expression)]) -> Arg {
        self.push(first);
        let mut parts = 1;
        for &(operator, operand) in rest {
            match operator {
                Binary::Join("") => parts += 1,
                Binary::Join(between) => {
                    let between = self.builder.text(between);
                    self.builder.push(between);
                    parts += 2;
                }
                _ => {
                    self.join(parts);
                    parts = 1;
                }
            }
            self.push(operand);
            self.at(first.span.to(operand.span));
            if !matches!(operator, Binary::Join(_)) {
                let name = if operator == Binary::SameText { SAME_TEXT } else { OTHER_TEXT };
                self.builder.call(Opcode::CallBuiltin, name, 2, Type::FLOAT);
            }
        }
        if parts == 1 { Arg::stack(Type::FLOAT) } else { self.join(parts) }
    }

    /// Joins the values on top of the stack.
    pub(super) fn join(&mut self, parts: usize) -> Arg {
        if parts == 1 { Arg::stack(Type::VAR) } else { self.builder.call(Opcode::CallBuiltin, JOIN, parts, Type::STR) }
    }

    fn logic(&mut self, first: &Expression, rest: &[(Binary, &Expression)]) -> Arg {
        let (result, end) = (self.temporary(), self.builder.label());
        let number = result.with(Type::FLOAT, result.conversion());
        let mut value = self.whole(first);
        for &(operator, operand) in rest {
            self.builder.store(result, value);
            self.jump_if_number(number, operator == Binary::Or, end);
            value = self.whole(operand);
        }
        self.builder.store(result, value);
        self.builder.bind(end);
        self.spare.push(result);
        self.builder.push(number)
    }

    fn whole(&mut self, expression: &Expression) -> Arg {
        let value = self.loose_number(expression);
        if is_whole(expression) { value } else { self.builder.builtin(WHOLE, &[value], Type::FLOAT) }
    }

    fn whole_condition(&mut self, expression: &Expression, when: bool, target: Label) {
        if is_whole(expression) {
            return self.condition(expression, when, target);
        }
        let number = self.whole(expression);
        self.jump_if_number(number, when, target);
    }

    fn unary(&mut self, operator: Unary, operand: &Expression) -> Arg {
        match (operator, self.number(operand)) {
            (Unary::Negate, Arg::Literal(Literal::Float(number))) => float(-number),
            (Unary::Negate, number) => self.builder.binary(Opcode::Product, number, float(-1.0)),
            (Unary::Not, number) => self.builder.compare(Test::EQ, Type::FLOAT, number, float(0.0)),
            (Unary::Complement, number) => self.builder.builtin(COMPLEMENT, &[number], self.integer_type()),
        }
    }

    fn conditional(&mut self, first: &Expression, pairs: &[(Expression, Expression)]) -> Arg {
        let result = Arg::stack(Type::VAR);
        for (position, (yes, no)) in pairs.iter().enumerate() {
            let (otherwise, end) = (self.builder.label(), self.builder.label());
            if position == 0 {
                self.condition(first, false, otherwise);
            } else {
                let number = self.builder.coerce(result, Type::FLOAT);
                self.jump_if_number(number, false, otherwise);
            }
            self.push(yes);
            self.builder.jump(end);
            self.builder.bind(otherwise);
            self.push(no);
            self.builder.bind(end);
        }
        result
    }

    fn call(&mut self, name: &Name, arguments: &[Expression], whole: &Expression) -> Arg {
        if let Some(function) = name.of_parent() {
            let intrinsic = if self.follows_chain { PARENT_OR_CHAIN } else { PARENT };
            self.push_call(function, arguments);
            self.at(whole.span);
            return self.call_unless_quiet(Opcode::CallBuiltin, intrinsic, 1 + arguments.len());
        }
        self.push_all(arguments);
        self.at(whole.span);
        self.call_unless_quiet(Opcode::CallNamed, &name.text, arguments.len())
    }

    fn push_call(&mut self, name: &str, arguments: &[Expression]) {
        let name = self.builder.text(name);
        self.builder.push(name);
        self.push_all(arguments);
    }

    fn push_all(&mut self, arguments: &[Expression]) {
        for argument in arguments {
            let value = self.passed(argument);
            self.builder.push(value);
        }
    }

    fn access(&mut self, first: &Expression, links: &[Link]) -> Arg {
        self.push(first);
        for link in links {
            let (intrinsic, count, span) = match link {
                Link::Field(field) => {
                    let key = self.key(field);
                    self.builder.push(key);
                    (FIELD, 2, first.span.to(field.name.span))
                }
                Link::Method(name, arguments) => {
                    self.push_call(&name.text, arguments);
                    (METHOD, 2 + arguments.len(), first.span.to(name.span))
                }
                Link::Member { name, deep } => {
                    self.push(name);
                    self.builder.push(float(f64::from(*deep)));
                    (INTERNAL, 3, first.span.to(name.span))
                }
            };
            self.at(span);
            match link {
                Link::Method(..) => self.call_unless_quiet(Opcode::CallBuiltin, intrinsic, count),
                _ => self.builder.call(Opcode::CallBuiltin, intrinsic, count, Type::VAR),
            };
        }
        Arg::stack(Type::VAR)
    }
}

/// None for an operator that is not numeric.
fn implementation(operator: Binary, right: Arg) -> Option<Implementation> {
    Some(match operator {
        Binary::Add => Implementation::Arithmetic(Opcode::Sum),
        Binary::Subtract => Implementation::Arithmetic(Opcode::Difference),
        Binary::Multiply => Implementation::Arithmetic(Opcode::Product),
        Binary::Divide if matches!(right, Arg::Literal(Literal::Float(divisor)) if divisor != 0.0) => {
            Implementation::Arithmetic(Opcode::Quotient)
        }
        Binary::Divide => Implementation::Intrinsic(DIVIDE),
        Binary::Remainder => Implementation::Intrinsic(REMAINDER),
        Binary::ShiftLeft => Implementation::Intrinsic(SHIFT_LEFT),
        Binary::ShiftRight => Implementation::Intrinsic(SHIFT_RIGHT),
        Binary::BitAnd => Implementation::Intrinsic(BIT_AND),
        Binary::BitXor => Implementation::Intrinsic(BIT_XOR),
        Binary::BitOr => Implementation::Intrinsic(BIT_OR),
        Binary::Less => Implementation::Test(Test::LT),
        Binary::LessOrEqual => Implementation::Test(Test::LE),
        Binary::Greater => Implementation::Test(Test::GT),
        Binary::GreaterOrEqual => Implementation::Test(Test::GE),
        Binary::Equal => Implementation::Test(Test::EQ),
        Binary::Unequal => Implementation::Test(Test::NE),
        Binary::Join(_) | Binary::SameText | Binary::OtherText | Binary::And | Binary::Or => return None,
    })
}

/// Whether it is a whole number already, as a truth is.
fn is_whole(expression: &Expression) -> bool {
    match &expression.form {
        Form::Unary(operator, _) => *operator == Unary::Not,
        Form::Binary(_, rest) => rest.last().is_some_and(|&(last, _)| match implementation(last, Arg::NONE) {
            Some(implementation) => matches!(implementation, Implementation::Test(_)),
            None => !matches!(last, Binary::Join(_)),
        }),
        _ => false,
    }
}

/// Whether it is an `&&` or an `||` that can only give 0 or 1.
pub(super) fn is_logic_of_tests(expression: &Expression) -> bool {
    let is_test = |operand: &Expression| match operand.as_logic() {
        Some(_) => is_logic_of_tests(operand),
        None => is_whole(operand),
    };
    expression.as_logic().is_some_and(|(first, rest)| is_test(first) && rest.iter().all(|(_, next)| is_test(next)))
}

/// Whether it plainly changes no variable. It looks no deeper than common code goes, which keeps compiling linear.
fn is_inert(expression: &Expression) -> bool {
    let is_leaf = |expression: &Expression| match &expression.form {
        Form::Number(_) | Form::Text(_) => true,
        Form::Variable(variable) => variable.indices.is_empty(),
        _ => false,
    };
    match &expression.form {
        Form::Unary(_, operand) => is_leaf(operand),
        Form::Binary(first, rest) => is_leaf(first) && rest.iter().all(|(_, operand)| is_leaf(operand)),
        _ => is_leaf(expression),
    }
}
