//! From a node's instructions back to its statements.
//!
//! Every release compiles blocks that nest, with jumps that go forward, so one pass finds them again.

use super::code::{Code, NodeCode, Op, Read};
use super::stack::{Stack, too_deep, variable};
use super::tables::Tables;
use crate::bytecode::Opcode;
use crate::lang::syntax::MAX_NESTING;
use crate::lang::yarn::release::Release;
use crate::lang::yarn::saves::{once_id, visited_node};
use crate::lang::yarn::tree::{
    Alternative, Condition, Destination, Expression, Form, Line, Operator, Part, Slice, Statement, StatementKind,
};
use crate::source::Span;

const UNSTRUCTURED: &str = "a jump goes where no block ends";

pub struct Lifter<'a, 'c> {
    code: &'c Code<'a>,
    node: &'c NodeCode<'a>,
    tables: &'a Tables,
    /// The next instruction.
    at: usize,
    level: usize,
    stack: Stack<'a>,
    /// It has the code with which release 2 counts its visits.
    pub counts_visits: bool,
}

/// An option or a candidate that waits for its menu or its pick.
struct Offer<'a> {
    /// None for a candidate, whose line comes at the start of its body.
    line: Option<Line<'a>>,
    condition: Option<Condition<'a>>,
    target: usize,
    span: Span,
}

impl<'a, 'c> Lifter<'a, 'c> {
    pub fn new(code: &'c Code<'a>, node: &'c NodeCode<'a>, tables: &'a Tables) -> Self {
        Self { code, node, tables, at: 0, level: 0, stack: Stack::default(), counts_visits: false }
    }

    /// All but the last instruction, which ends the node.
    pub fn body(&mut self) -> Read<Vec<Statement<'a>>> {
        let (last, end) =
            (self.node.ops.len() - 1, if self.code.release == Release::Two { Op::Stop } else { Op::Return });
        self.located(|lifter| match lifter.block(last)? {
            (_, Some(_)) => Err(UNSTRUCTURED.into()),
            _ if lifter.node.ops[last] != end => Err("the node is cut short".into()),
            (statements, None) => Ok(statements),
        })
    }

    /// For a node that is a smart variable.
    pub fn value(&mut self) -> Read<Expression<'a>> {
        self.located(|lifter| {
            lifter.expressions(lifter.node.ops.len())?;
            let only = <[_; 1]>::try_from(lifter.stack.take_all()).ok().filter(|_| lifter.at == lifter.node.ops.len());
            only.map(|[value]| value).ok_or("a smart variable is not one expression".into())
        })
    }

    fn located<T>(&mut self, lift: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        lift(self).map_err(|cause| self.node.fault(self.at.saturating_sub(1), &cause))
    }

    /// The span of the instruction just read.
    fn span(&self) -> Span {
        self.code.span(self.node, self.at - 1..self.at)
    }

    fn next(&mut self, end: usize) -> Option<Op<'a>> {
        let op = *self.node.ops[..end].get(self.at)?;
        self.at += 1;
        Some(op)
    }

    fn eat(&mut self, wanted: Op<'a>, end: usize) -> bool {
        let found = self.node.ops[..end].get(self.at) == Some(&wanted);
        self.at += usize::from(found);
        found
    }

    fn expressions(&mut self, end: usize) -> Read<()> {
        while let Some(op) = self.next(end) {
            if !self.stack.run(op, self.span())? {
                self.at -= 1;
                break;
            }
        }
        Ok(())
    }

    /// Reads up to `end`, or through a jump out of the block, whose target it then gives.
    fn block(&mut self, end: usize) -> Read<(Vec<Statement<'a>>, Option<usize>)> {
        if self.level > MAX_NESTING {
            return Err(too_deep());
        }
        self.level += 1;
        let (mut statements, mut offers) = (Vec::new(), Vec::new());
        let exit = loop {
            self.expressions(end)?;
            let op = self.next(end);
            let operands = self.stack.take(op.map_or(0, operand_count))?;
            // `<<call>>` leaves its result where it is, and an enum the raw values of its cases.
            for left in self.stack.take_all() {
                match left.form {
                    Form::Call(..) => statements.push(Statement { span: left.span, kind: StatementKind::Call(left) }),
                    Form::Text(_) | Form::Number(_) | Form::Negate(_) => {}
                    _ => return Err("a value is pushed and never used".into()),
                }
            }
            let span = op.map(|_| operands.first().map_or(self.span(), |first| first.span.to(self.span())));
            match op.zip(span) {
                Some((op @ (Op::Option { .. } | Op::LineCandidate { .. }), span)) => {
                    offers.push(self.offer(op, operands, span)?);
                }
                Some((op @ (Op::Menu | Op::Pick), span)) => {
                    let kind = self.alternatives(op, std::mem::take(&mut offers), end)?;
                    statements.push(Statement { kind, span });
                }
                _ if !offers.is_empty() => return Err("options are offered and not shown".into()),
                None => break None,
                Some((Op::Goto(target), _)) => break Some(target),
                Some((op, span)) => {
                    statements.extend(self.statement(op, operands, span, end)?.map(|kind| Statement { kind, span }));
                }
            }
        };
        self.level -= 1;
        Ok((statements, exit))
    }

    fn statement(
        &mut self,
        op: Op<'a>,
        mut operands: Vec<Expression<'a>>,
        span: Span,
        end: usize,
    ) -> Read<Option<StatementKind<'a>>> {
        let destination = |name: Option<&'a str>, operands: &mut Vec<Expression<'a>>| match operands.pop() {
            Some(Expression { form: Form::Text(text), .. }) => Destination::Named(Slice { text, span }),
            Some(name) => Destination::Computed(name),
            None => Destination::Named(Slice { text: name.unwrap_or_default(), span }),
        };
        Ok(Some(match op {
            Op::Pop => return Ok(None),
            Op::Store(name) if visited_node(name) == Some(self.node.name) => {
                self.counts_visits = true;
                return Ok(None);
            }
            Op::Store(name) => {
                let variable = Slice { text: variable(name)?, span };
                StatementKind::Set { variable, operator: None, value: operands.remove(0) }
            }
            Op::Line(id, _) => StatementKind::Line(self.tables.line(id, operands, span)),
            Op::Command(text, _) => StatementKind::Command(Part::interleave(text, operands)),
            Op::Jump(name) => StatementKind::Jump(destination(name, &mut operands)),
            Op::Detour(name) => StatementKind::Detour(destination(name, &mut operands)),
            Op::Return => StatementKind::Return,
            Op::Stop => StatementKind::Stop,
            Op::GotoUnless(skip) => self.branches(condition(operands.remove(0), span), skip, end)?,
            _ => return Err("this instruction is out of place".into()),
        }))
    }

    /// A block that ends at `skip`. Gives where its clause ends, which is later if others follow.
    fn clause(&mut self, skip: usize, end: usize) -> Read<(Vec<Statement<'a>>, Option<usize>)> {
        if !(self.at..=end).contains(&skip) {
            return Err(UNSTRUCTURED.into());
        }
        let (body, exit) = self.block(skip)?;
        let is_sound = self.at == skip && exit.is_none_or(|exit| (skip..=end).contains(&exit));
        if is_sound { Ok((body, exit)) } else { Err(UNSTRUCTURED.into()) }
    }

    fn branches(&mut self, first: Condition<'a>, skip: usize, end: usize) -> Read<StatementKind<'a>> {
        let (mut body, exit) = self.clause(skip, end)?;
        drop_once_store(Some(&first), &mut body)?;
        // The block of a line's own condition has no jump at its end, and its `once` goes by the line's id.
        if let (None, [Statement { kind: StatementKind::Line(line @ Line { condition: None, .. }), .. }]) =
            (exit, &body[..])
            && first.once_id.is_none_or(|id| line.compiled_id == Some(id))
            && let StatementKind::Line(line) = body.remove(0).kind
        {
            return Ok(StatementKind::Line(Line { condition: Some(Box::new(first)), ..line }));
        }
        let (end, is_once, mut branches) = (exit.unwrap_or(skip), first.once, vec![(first, body)]);
        while !is_once && let Some(skip) = self.else_if(end) {
            self.eat(Op::Pop, end);
            self.expressions(end)?;
            self.at += 1;
            let test = self.stack.pop()?;
            let span = test.span.to(self.span());
            let (body, exit) = self.clause(skip, end)?;
            if exit != Some(end) {
                return Err(UNSTRUCTURED.into());
            }
            branches.push((Condition { test: Some(test), ..always(span) }, body));
        }
        Ok(StatementKind::If { branches, otherwise: self.clause(end, end)?.0 })
    }

    /// If the next clause is an `<<elseif>>`, where its test jumps when false. Only such a clause ends in a jump to the
    /// end of the whole statement.
    fn else_if(&self, end: usize) -> Option<usize> {
        let is_test = |op: &&Op| {
            use Op::{Call, PushBool, PushNumber, PushText, PushVariable};
            matches!(op, PushText(_) | PushNumber(_) | PushBool(_) | PushVariable(_) | Call(_))
        };
        let [Op::Pop, rest @ ..] = &self.node.ops[self.at..end] else { return None };
        let &Op::GotoUnless(skip) = rest.iter().find(|op| !is_test(op))? else { return None };
        (self.at < skip && skip < end && self.node.ops[skip - 1] == Op::Goto(end)).then_some(skip)
    }

    fn offer(&mut self, op: Op<'a>, mut operands: Vec<Expression<'a>>, span: Span) -> Read<Offer<'a>> {
        match op {
            Op::Option { id, target, has_condition, .. } => {
                let condition = has_condition.then(|| condition(operands.remove(0), span));
                Ok(Offer { line: Some(self.tables.line(id, operands, span)), condition, target, span })
            }
            Op::LineCandidate { complexity, target, .. } => {
                let is_plain = complexity == 0 && matches!(operands[0].form, Form::Bool(true));
                let condition = Condition { score: Some(complexity), ..condition(operands.remove(0), span) };
                Ok(Offer { line: None, condition: (!is_plain).then_some(condition), target, span })
            }
            _ => Err("this instruction is out of place".into()),
        }
    }

    fn alternatives(&mut self, op: Op<'a>, offers: Vec<Offer<'a>>, end: usize) -> Read<StatementKind<'a>> {
        // Where nothing can be picked, later releases skip to the end.
        let mut exit = None;
        if let Some(&Op::GotoUnless(skip)) = self.node.ops[..end].get(self.at) {
            (exit, self.at) = (Some(skip), self.at + 1);
            self.eat(Op::Pop, end);
        }
        if !self.eat(Op::GotoChosen, end) || offers.is_empty() {
            return Err("a menu or a pick leads nowhere".into());
        }
        let mut items = Vec::new();
        for Offer { line, condition, target, span } in offers {
            let start = self.at;
            let (mut body, Some(own_exit)) = self.block(end)? else { return Err(UNSTRUCTURED.into()) };
            if start != target || *exit.get_or_insert(own_exit) != own_exit {
                return Err(UNSTRUCTURED.into());
            }
            drop_once_store(condition.as_ref(), &mut body)?;
            let line = match (op, line) {
                (Op::Menu, Some(line)) => line,
                (Op::Pick, None)
                    if !body.is_empty()
                        && let StatementKind::Line(line @ Line { condition: None, .. }) = body.remove(0).kind =>
                {
                    line
                }
                _ => return Err("an option or an item of a group has no line".into()),
            };
            items.push(Alternative { line: Line { condition: condition.map(Box::new), ..line }, body, span });
        }
        match op {
            _ if exit != Some(self.at) => Err(UNSTRUCTURED.into()),
            Op::Menu => Ok(StatementKind::Menu(items)),
            _ => Ok(StatementKind::LineGroup(items)),
        }
    }
}

fn operand_count(op: Op) -> usize {
    match op {
        Op::Line(_, values) | Op::Command(_, values) => values,
        Op::Option { values, has_condition, .. } => values + usize::from(has_condition),
        Op::Store(_) | Op::GotoUnless(_) | Op::LineCandidate { .. } | Op::Jump(None) | Op::Detour(None) => 1,
        _ => 0,
    }
}

fn always<'a>(span: Span) -> Condition<'a> {
    Condition { span, ..Condition::default() }
}

/// A `once` is compiled as `not FLAG`, with `and` between that and any test: after it in a header, else before.
pub fn condition(test: Expression, span: Span) -> Condition {
    fn flag<'a>(test: &Expression<'a>) -> Option<&'a str> {
        let Form::Not(inner) = &test.form else { return None };
        if let Form::Variable(name) = inner.form { once_id(name) } else { None }
    }
    const AND: Operator = Operator::Logic(Opcode::BitAnd);
    let (once_id, test) = match test.form {
        _ if let Some(id) = flag(&test) => (Some(id), None),
        Form::Chain(mut chain) => match &chain.rest[..] {
            [(AND, _)] if let Some(id) = flag(&chain.first) => (Some(id), Some(chain.rest.remove(0).1)),
            [.., (AND, last)] if let Some(id) = flag(last) => {
                chain.rest.pop();
                let is_whole = chain.rest.is_empty();
                (Some(id), Some(if is_whole { *chain.first } else { Expression { form: Form::Chain(chain), span } }))
            }
            _ => (None, Some(Expression { form: Form::Chain(chain), span: test.span })),
        },
        _ => (None, Some(test)),
    };
    Condition { once: once_id.is_some(), once_id, test, ..always(span) }
}

/// Removes the store that sets a body's `once` flag, since lowering emits it again.
fn drop_once_store(condition: Option<&Condition>, body: &mut Vec<Statement>) -> Read<()> {
    let Some(id) = condition.and_then(|condition| condition.once_id) else { return Ok(()) };
    match body.first().map(|first| &first.kind) {
        Some(StatementKind::Set { variable, value: Expression { form: Form::Bool(true), .. }, .. })
            if once_id(variable.text) == Some(id) =>
        {
            body.remove(0);
            Ok(())
        }
        _ => Err("a `once` is never spent".into()),
    }
}
