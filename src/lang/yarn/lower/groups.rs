//! Line groups and node groups: each candidate is pushed, one is picked, and that one runs.

use super::{Lowering, Owner};
use crate::bytecode::{Arg, Opcode, Routine, RoutineKind, Test, Type};
use crate::lang::yarn::runtime::{CANDIDATE_VALUES, PICK, content_test};
use crate::lang::yarn::tree::{Alternative, Condition, Node};
use crate::source::Span;

struct Candidate<'c> {
    label: &'c str,
    owner: Owner,
    span: Span,
    conditions: Vec<&'c Condition<'c>>,
}

impl<'a> Lowering<'a> {
    pub(super) fn line_group(&mut self, items: &[Alternative]) {
        let candidates = items.iter().map(|Alternative { line, span, .. }| Candidate {
            label: line.source.text,
            owner: Owner::of_line(line),
            span: *span,
            conditions: line.condition.as_deref().into_iter().collect(),
        });
        self.pick(&candidates.collect::<Vec<_>>(), |lowering, picked| {
            lowering.builder.statement(items[picked].span);
            lowering.show(&items[picked].line);
            lowering.statements(&items[picked].body);
        });
    }

    /// The title's routine has no statement, so the debugger passes through it to the member.
    pub(super) fn node_group(&mut self, title: &'a str, members: &[(String, &Node)]) {
        let candidates = members.iter().map(|(name, node)| Candidate {
            label: name,
            owner: node.subtitle.map_or_else(|| self.owner_of_block(&node.body), |_| Owner::Id(name.clone())),
            span: node.when[0].span,
            conditions: node.when.iter().collect(),
        });
        let (candidates, mut flags) = (candidates.collect::<Vec<_>>(), Vec::new());
        self.routine(self.nodes[title], title, |lowering| {
            flags = lowering.pick(&candidates, |lowering, picked| lowering.detour(lowering.nodes[&*members[picked].0]));
            // The group's end has no source, so it stands at the first title.
            lowering.builder.at(members[0].1.title.span);
            lowering.count_visit();
            Arg::NONE
        });
        let test = Routine { result: Some(Type::BOOL), ..Routine::new(content_test(title), RoutineKind::Function) };
        let test = self.builder.declare(test);
        self.routine(test, title, |lowering| {
            candidates.iter().zip(flags).fold(Arg::bool(false), |any, (candidate, flag)| {
                lowering.builder.at(candidate.span);
                let passes = lowering.passes(candidate.conditions.iter().copied(), flag);
                lowering.builder.binary(Opcode::BitOr, any, passes)
            })
        });
    }

    /// Gives the candidates' `once` flags. `run` emits the code of one.
    fn pick(&mut self, candidates: &[Candidate], mut run: impl FnMut(&mut Self, usize)) -> Vec<Option<Arg>> {
        let flags: Vec<_> = candidates.iter().map(|candidate| self.push_candidate(candidate)).collect();
        self.builder.at(candidates[0].span);
        let picked = self.builder.call(Opcode::CallBuiltin, PICK, candidates.len() * CANDIDATE_VALUES, Type::INT);
        // `next_pick` finds each candidate's branch by its distance from the call, so these must follow at once.
        let picked = self.set_aside(picked);
        let mut targets = Vec::new();
        for (number, candidate) in (0..).zip(candidates) {
            let target = self.builder.label();
            self.builder.at(candidate.span);
            let is_it = self.builder.compare(Test::EQ, Type::BOOL, picked, Arg::int(number));
            self.builder.jump_if(is_it, true, target);
            targets.push(target);
        }
        let end = self.builder.label();
        for (index, target) in targets.into_iter().enumerate() {
            self.builder.jump(end);
            self.builder.bind(target);
            self.builder.at(candidates[index].span);
            self.set_once_flag(flags[index]);
            run(self, index);
        }
        self.builder.bind(end);
        flags
    }

    fn push_candidate(&mut self, Candidate { label, owner, span, conditions }: &Candidate) -> Option<Arg> {
        self.builder.at(*span);
        let flag = self.once_flag(conditions.iter().copied(), &|_| owner.clone());
        let passes = self.passes(conditions.iter().copied(), flag);
        self.builder.push(passes);
        self.builder.push(Arg::int(conditions.iter().map(|condition| condition.complexity()).sum()));
        let (_, picks) = self.hidden("picks", Type::INT, owner.clone());
        self.push_literal(&picks);
        self.push_literal(label);
        self.push_literal(&conditions.iter().map(|condition| condition.text).collect::<Vec<_>>().join(", "));
        flag
    }
}
