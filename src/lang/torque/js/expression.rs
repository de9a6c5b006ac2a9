//! Expressions. Operators become calls, so only a comma expression ever needs parentheses.

use super::Emitter;
use super::literal::{number, quote};
use crate::lang::torque::tree::{Binary, Expression, Form, Link, Name, Unary};

/// A longer chain is written in pieces, because JavaScript's parsers recurse into nested calls.
const MOST_NESTED_LINKS: usize = 8;
/// JavaScript passes arguments on its stack.
const MOST_JOINED: usize = 100;

pub enum Operand<'a> {
    Tree(&'a Expression),
    /// JavaScript that gives its value, such as the temporary that it was put in.
    Code(String),
}

/// The runtime's function for an operator.
pub fn function_of(operator: Binary) -> &'static str {
    match operator {
        Binary::Multiply => "$.mul",
        Binary::Divide => "$.div",
        Binary::Remainder => "$.mod",
        Binary::Add => "$.add",
        Binary::Subtract => "$.sub",
        Binary::ShiftLeft => "$.shl",
        Binary::ShiftRight => "$.shr",
        Binary::Join(_) => "$.concat",
        Binary::SameText => "$.streq",
        Binary::OtherText => "$.strne",
        Binary::Less => "$.lt",
        Binary::LessOrEqual => "$.le",
        Binary::Greater => "$.gt",
        Binary::GreaterOrEqual => "$.ge",
        Binary::Equal => "$.eq",
        Binary::Unequal => "$.ne",
        Binary::BitAnd => "$.bitand",
        Binary::BitXor => "$.bitxor",
        Binary::BitOr => "$.bitor",
        Binary::And | Binary::Or => "$.whole",
    }
}

impl Emitter<'_> {
    pub fn expression(&mut self, expression: &Expression) {
        self.code.mark(expression.span);
        match &expression.form {
            Form::Number(value) => self.code.push(&number(*value)),
            Form::Text(text) => self.code.push(&quote(text)),
            Form::Variable(variable) => self.read_variable(&variable.name, &trees(&variable.indices)),
            Form::Unary(operator, operand) => self.unary(*operator, operand),
            Form::Binary(first, rest) => match rest.first() {
                Some((operator @ (Binary::And | Binary::Or), _)) => self.logical(*operator, first, rest),
                Some((operator, _)) if operator.is_right_first() => self.arithmetic(first, rest),
                _ => self.textual(first, rest),
            },
            Form::Conditional(first, rest) => self.conditional(first, rest),
            Form::Assign(assignment) => self.assignment(assignment),
            Form::Call(name, arguments) => self.call(name, arguments),
            Form::Access(first, links) => self.access(first, links),
            Form::Object(object) => self.object(object, "$"),
        }
    }

    pub fn condition(&mut self, condition: &Expression) {
        self.converted("$.truth", condition);
    }

    pub fn operand(&mut self, operand: &Operand, as_number: bool) {
        match operand {
            Operand::Code(code) => self.code.push(code),
            Operand::Tree(tree) => match tree.literal_number().filter(|_| as_number) {
                Some(value) => self.code.push(&number(value)),
                None => self.expression(tree),
            },
        }
    }

    /// Writes an operand of a numeric operator. `tree` is the expression that it stands for.
    pub fn operand_of(&mut self, operator: Binary, operand: &Operand, tree: &Expression) {
        let is_narrow = self.engine.narrow && operator.narrows(tree);
        self.within(is_narrow.then_some("$.single"), |emitter| emitter.operand(operand, true));
    }

    /// Passes what is written through a function, if one is given.
    pub fn within(&mut self, function: Option<&str>, write: impl FnOnce(&mut Self)) {
        function.iter().for_each(|function| self.code.push(&format!("{function}(")));
        write(self);
        function.iter().for_each(|_| self.code.push(")"));
    }

    /// Writes each operand after a comma.
    pub fn further(&mut self, operands: &[Operand]) {
        for operand in operands {
            self.code.push(", ");
            self.operand(operand, false);
        }
    }

    /// Passes a value through a function, unless it is sure to be a whole number already.
    fn converted(&mut self, function: &str, value: &Expression) {
        self.within((!is_whole(value)).then_some(function), |emitter| emitter.operand(&Operand::Tree(value), true));
    }

    fn unary(&mut self, operator: Unary, operand: &Expression) {
        self.code.push(match (operator, &operand.form) {
            (Unary::Negate, Form::Number(value)) => return self.code.push(&format!("-{}", number(*value))),
            (Unary::Negate, _) => "$.neg(",
            (Unary::Not, _) => "$.not(",
            (Unary::Complement, _) => "$.bitnot(",
        });
        self.operand(&Operand::Tree(operand), true);
        self.code.push(")");
    }

    fn logical(&mut self, operator: Binary, first: &Expression, rest: &[(Binary, Expression)]) {
        let symbol = if operator == Binary::And { " && " } else { " || " };
        for (index, operand) in [first].into_iter().chain(rest.iter().map(|(_, each)| each)).enumerate() {
            let is_logical = operand.as_logic().is_some();
            self.code.push(if index == 0 { "" } else { symbol });
            self.code.push(if is_logical { "(" } else { "" });
            self.converted(function_of(operator), operand);
            self.code.push(if is_logical { ")" } else { "" });
        }
    }

    /// Operators that evaluate their right operand first.
    fn arithmetic(&mut self, first: &Expression, rest: &[(Binary, Expression)]) {
        if rest.len() > MOST_NESTED_LINKS {
            self.code.push("$.fromLast([");
            for (operator, operand) in rest.iter().rev() {
                self.operand_of(*operator, &Operand::Tree(operand), operand);
                self.code.push(&format!(", {}, ", function_of(*operator)));
            }
            self.operand_of(rest[0].0, &Operand::Tree(first), first);
            return self.code.push("])");
        }
        let parts: Vec<_> = rest.iter().rev().map(|(_, operand)| operand).chain([first]).collect();
        self.in_order(&parts, false, |emitter, operands| {
            rest.iter().rev().for_each(|(operator, _)| emitter.code.push(&format!("{}(", function_of(*operator))));
            for (index, (operand, tree)) in operands.iter().zip(&parts).rev().enumerate() {
                emitter.code.push(if index == 0 { "" } else { ", " });
                emitter.operand_of(rest[index.saturating_sub(1)].0, operand, tree);
                emitter.code.push(if index == 0 { "" } else { ")" });
            }
        });
    }

    fn textual(&mut self, first: &Expression, rest: &[(Binary, Expression)]) {
        let runs = rest.chunk_by(|(a, _), (b, _)| matches!((a, b), (Binary::Join(_), Binary::Join(_))));
        let steps: Vec<_> = runs.flat_map(|run| run.chunks(MOST_JOINED)).collect();
        let open = |step: &&[(Binary, Expression)]| function_of(step[0].0);
        self.chain(first, &steps, open, |emitter, step| {
            for (operator, operand) in *step {
                if let Binary::Join(between @ (" " | "\t" | "\n")) = operator {
                    emitter.code.push(&format!(", {}", quote(between)));
                }
                emitter.further(&[Operand::Tree(operand)]);
            }
            emitter.code.push(")");
        });
    }

    fn conditional(&mut self, first: &Expression, rest: &[(Expression, Expression)]) {
        let choose = |emitter: &mut Self, (yes, no): &(Expression, Expression)| {
            emitter.code.push(" ? ");
            emitter.expression(yes);
            emitter.code.push(" : ");
            emitter.expression(no);
        };
        // Each result is the condition of the next pair.
        let result = (rest.len() > 1).then(|| self.scope.temporary());
        result.iter().for_each(|result| self.code.push(&format!("({result} = ")));
        self.condition(first);
        for (index, pair) in rest.iter().enumerate() {
            if let Some(result) = result.as_ref().filter(|_| index > 0) {
                self.code.push(&format!(", {result} = $.truth({result})"));
            }
            choose(self, pair);
        }
        result.iter().for_each(|_| self.code.push(")"));
    }

    fn call(&mut self, name: &Name, arguments: &[Expression]) {
        self.code.push(&match (name.of_parent(), name.text.split_once("::")) {
            (Some(function), _) => format!("$.parent({}, {}", quote(&self.scope.namespace), quote(function)),
            (None, Some((namespace, function))) => format!("$.nsCall({}, {}", quote(namespace), quote(function)),
            (None, None) => format!("$f.call({}", quote(&name.text)),
        });
        self.further(&trees(arguments));
        self.code.push(")");
    }

    fn access(&mut self, first: &Expression, links: &[Link]) {
        let open = |link: &Link| match link {
            Link::Field(_) => "$.prop",
            Link::Method(..) => "$.call",
            Link::Member { deep: false, .. } => "$.member",
            Link::Member { deep: true, .. } => "$.descendant",
        };
        self.chain(first, links, open, |emitter, link| {
            emitter.code.push(", ");
            match link {
                Link::Field(field) => emitter.field_name(&field.name, &trees(&field.indices)),
                Link::Method(name, arguments) => {
                    emitter.field_name(name, &[]);
                    emitter.further(&trees(arguments));
                }
                Link::Member { name, .. } => emitter.expression(name),
            }
            emitter.code.push(")");
        });
    }

    /// Steps that each pass the value so far to a function. `finish` writes what follows that argument.
    fn chain<Step>(
        &mut self,
        first: &Expression,
        steps: &[Step],
        function: impl Fn(&Step) -> &'static str,
        finish: impl Fn(&mut Self, &Step),
    ) {
        let so_far = (steps.len() > MOST_NESTED_LINKS).then(|| self.scope.temporary());
        for (index, piece) in steps.chunks(MOST_NESTED_LINKS).enumerate() {
            if let Some(so_far) = &so_far {
                self.code.push(&format!("{}{so_far} = ", if index == 0 { "(" } else { ", " }));
            }
            piece.iter().rev().for_each(|step| self.code.push(&format!("{}(", function(step))));
            match &so_far {
                Some(so_far) if index > 0 => self.code.push(so_far),
                _ => self.expression(first),
            }
            piece.iter().for_each(|step| finish(self, step));
        }
        so_far.iter().for_each(|_| self.code.push(")"));
    }
}

pub fn trees(expressions: &[Expression]) -> Vec<Operand<'_>> {
    expressions.iter().map(Operand::Tree).collect()
}

fn last_operator(expression: &Expression) -> Option<Binary> {
    let Form::Binary(_, rest) = &expression.form else { return None };
    rest.last().map(|(operator, _)| *operator)
}

/// Whether it is sure to be a whole number, for which JavaScript's truth is the same as the script's.
fn is_whole(expression: &Expression) -> bool {
    use Binary::{Add, Divide, Join, Multiply, Subtract};
    matches!(expression.form, Form::Unary(Unary::Not | Unary::Complement, _))
        || last_operator(expression).is_some_and(|last| !matches!(last, Add | Subtract | Multiply | Divide | Join(_)))
        || expression.literal_number().is_some_and(|value| value.fract() == 0.0)
}
