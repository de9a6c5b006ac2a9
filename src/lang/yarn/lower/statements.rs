//! Statements, conditions and menus.

use super::{Lowering, Owner};
use crate::bytecode::{Arg, LineTags, Opcode, Type};
use crate::compile::Label;
use crate::lang::yarn::release::Release;
use crate::lang::yarn::runtime::{COMMAND, DETOUR, JUMP, LABEL, LINE, is_plain, template};
use crate::lang::yarn::tree::{Alternative, Condition, Destination, Line, Part, Statement, StatementKind};
use crate::source::Span;

impl Lowering<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for Statement { kind, span } in statements {
            self.builder.statement(*span);
            match kind {
                StatementKind::Line(line) => self.conditional_line(line),
                StatementKind::Command(parts) => {
                    let count = self.push_text(&template(parts), parts);
                    self.call_for_effect(COMMAND, count);
                }
                StatementKind::Set { variable, operator, value } => self.assignment(variable.text, *operator, value),
                StatementKind::Call(call) => {
                    let result = self.value(call);
                    self.builder.discard(result);
                }
                StatementKind::Jump(destination) => self.jump(destination),
                StatementKind::Detour(destination) => match self.destination(destination) {
                    Some(node) => self.detour(node),
                    None => self.call_for_effect(DETOUR, 1),
                },
                StatementKind::Return => {
                    self.count_visit();
                    self.builder.leave(Arg::NONE);
                }
                StatementKind::Stop => {
                    if self.release == Release::Three {
                        self.count_all_visits();
                    }
                    self.builder.emit(Opcode::StopExecution, []);
                }
                StatementKind::If { branches, otherwise } => self.branches(branches, otherwise),
                StatementKind::Menu(options) => self.menu(options, *span),
                StatementKind::LineGroup(items) => self.line_group(items),
            }
        }
    }

    fn jump(&mut self, destination: &Destination) {
        // A computed destination sees this visit in release 2, and not in 3.
        if self.release == Release::Two {
            self.count_visit();
        }
        let node = self.destination(destination);
        if self.release == Release::Three {
            self.count_all_visits();
        }
        match node {
            Some(node) => self.builder.emit(Opcode::Transfer, [node.into()]),
            None => self.call_for_effect(JUMP, 1),
        }
    }

    pub(super) fn detour(&mut self, node: u32) {
        self.builder.emit(Opcode::Call, [Arg::NONE.into(), node.into(), 0.into()]);
    }

    /// The node's routine. If that is not known yet, its name is pushed instead.
    fn destination(&mut self, destination: &Destination) -> Option<u32> {
        match destination {
            Destination::Named(name) if self.nodes.contains_key(name.text) => return Some(self.nodes[name.text]),
            Destination::Named(name) => self.push_literal(name.text),
            Destination::Computed(name) => self.push(name),
        }
        None
    }

    pub(super) fn push_literal(&mut self, text: &str) {
        let text = self.builder.text(text);
        self.builder.push(text);
    }

    /// Gives the number of values pushed.
    fn push_text(&mut self, template: &str, parts: &[Part]) -> usize {
        self.push_literal(template);
        let values = parts.iter().filter_map(Part::value);
        values.clone().for_each(|value| self.push_shown(value));
        1 + values.count()
    }

    fn wording(&self, line: &Line) -> String {
        self.translation.and_then(|translation| translation.template(line)).unwrap_or_else(|| template(&line.parts))
    }

    pub(super) fn show(&mut self, line: &Line) {
        let count = self.push_text(&self.wording(line), &line.parts);
        self.call_for_effect(LINE, count);
        self.tag(line);
    }

    fn tag(&mut self, line: &Line) {
        let id = line.own_id().unwrap_or_default();
        if !id.is_empty() || !line.tags.is_empty() {
            self.builder.tag_line(LineTags { id, tags: line.tags.iter().map(|&tag| tag.into()).collect() });
        }
    }

    fn conditional_line(&mut self, line: &Line) {
        let skip = line.condition.as_ref().map(|condition| self.guard(condition, &|_| Owner::of_line(line)));
        self.show(line);
        skip.into_iter().for_each(|skip| self.builder.bind(skip));
    }

    fn branches(&mut self, branches: &[(Condition, Vec<Statement>)], otherwise: &[Statement]) {
        let end = self.builder.label();
        for (position, (condition, body)) in branches.iter().enumerate() {
            self.builder.statement(condition.span);
            let next = self.guard(condition, &|lowering| lowering.owner_of_block(body));
            self.statements(body);
            if position + 1 < branches.len() || !otherwise.is_empty() {
                self.builder.jump(end);
            }
            self.builder.bind(next);
        }
        self.statements(otherwise);
        self.builder.bind(end);
    }

    /// Goes to the label that it gives, unless the condition passes.
    fn guard(&mut self, condition: &Condition, owner: &dyn Fn(&Self) -> Owner) -> Label {
        let (flag, skip) = (self.once_flag([condition], owner), self.builder.label());
        let passes = self.passes([condition], flag);
        self.builder.jump_if(passes, false, skip);
        self.set_once_flag(flag);
        skip
    }

    pub(super) fn once_flag<'c>(
        &mut self,
        conditions: impl IntoIterator<Item = &'c Condition<'c>>,
        owner: &dyn Fn(&Self) -> Owner,
    ) -> Option<Arg> {
        let once = conditions.into_iter().find(|condition| condition.once)?;
        let owner = once.once_id.map_or_else(|| owner(self), |id| Owner::Id(id.into()));
        Some(self.hidden("once", Type::BOOL, owner).0)
    }

    /// Whether all the conditions hold, and the `once` among them is not spent.
    pub(super) fn passes<'c>(
        &mut self,
        conditions: impl IntoIterator<Item = &'c Condition<'c>>,
        flag: Option<Arg>,
    ) -> Arg {
        let mut all = flag.map(|flag| self.not(flag));
        for test in conditions.into_iter().filter_map(|condition| condition.test.as_ref()) {
            let holds = self.value(test);
            all = Some(all.map_or(holds, |all| self.builder.binary(Opcode::BitAnd, all, holds)));
        }
        all.unwrap_or(Arg::bool(true))
    }

    pub(super) fn set_once_flag(&mut self, flag: Option<Arg>) {
        flag.into_iter().for_each(|flag| self.builder.store(flag, Arg::bool(true)));
    }

    fn menu(&mut self, options: &[Alternative], span: Span) {
        let offered: Vec<_> = options.iter().map(|option| self.offer(option)).collect();
        let end = self.builder.label();
        self.builder.at(span);
        self.builder.emit(Opcode::Menu, [Arg::NONE.into()]);
        for (option, (target, flag)) in options.iter().zip(offered) {
            self.builder.jump(end);
            self.builder.bind(target);
            self.builder.at(option.span);
            self.set_once_flag(flag);
            self.statements(&option.body);
        }
        self.builder.bind(end);
    }

    /// Gives where the option leads, and its `once` flag.
    fn offer(&mut self, option: &Alternative) -> (Label, Option<Arg>) {
        let (line, condition) = (&option.line, option.line.condition.as_deref());
        self.builder.statement(option.span);
        let flag = self.once_flag(condition, &|_| Owner::of_line(line));
        let (target, wording) = (self.builder.label(), self.wording(line));
        let mut available = self.passes(condition, flag);
        let label = if is_plain(&wording) && line.parts.iter().all(|part| part.value().is_none()) {
            self.builder.text(&wording)
        } else {
            // The condition runs first, but its operand comes second.
            available = if available.on_stack() { self.set_aside(available) } else { available };
            let count = self.push_text(&wording, &line.parts);
            self.builder.call(Opcode::CallBuiltin, LABEL, count, Type::STR)
        };
        let condition = self.builder.text(condition.map_or("", |condition| condition.text));
        self.builder.emit_to(Opcode::Offer, [label.into(), available.into(), condition.into()], target);
        self.tag(line);
        (target, flag)
    }
}
