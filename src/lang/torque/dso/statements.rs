//! From steps and their jumps to functions, loops and branches, as rows of text.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::Damage;
use super::steps::{Step, StepKind};
use crate::lang::syntax::MAX_NESTING;

pub struct Row {
    pub depth: usize,
    /// For an object, it has several lines.
    pub text: String,
    /// Its line, from the line table.
    pub line: Option<u32>,
    /// The address of the statement that it starts.
    pub address: Option<u32>,
}

/// Where `continue` and `break` go, as indices of steps.
#[derive(Clone, Copy)]
struct Loop {
    next: usize,
    end: usize,
}

struct Writer<'a> {
    steps: &'a [Step],
    lines: &'a FxHashMap<u32, u32>,
    /// The step that each one jumps to.
    targets: Vec<Option<usize>>,
    /// For each target of a backward jump, the steps that jump to it, in order.
    back_jumps: FxHashMap<usize, Vec<usize>>,
    jumped_to: FxHashSet<usize>,
    /// The targets of the jumps that have no test and may be a `continue`.
    continued_to: FxHashSet<usize>,
    rows: Vec<Row>,
    depth: usize,
}

pub fn write(steps: &[Step], lines: &FxHashMap<u32, u32>, end: u32) -> Result<Vec<Row>, Damage> {
    let index = |address| {
        steps.binary_search_by_key(&address, |step| step.address).ok().or((address == end).then_some(steps.len()))
    };
    let target = |step: &Step| match step.kind {
        StepKind::Branch { target, .. } | StepKind::Jump(target) | StepKind::Function { end: target, .. } => {
            index(target).map(Some).ok_or_else(|| unstructured(step))
        }
        _ => Ok(None),
    };
    let targets: Vec<_> = steps.iter().map(target).collect::<Result<_, _>>()?;
    let (mut back_jumps, mut continued_to) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
    for (from, to) in targets.iter().enumerate().filter_map(|(from, to)| Some((from, (*to)?))) {
        if to <= from {
            back_jumps.entry(to).or_default().push(from);
        }
        // The jump over an `else` has no line, where statements have them.
        let has_line = |index: usize| steps.get(index).is_some_and(|step| lines.contains_key(&step.address));
        if matches!(steps[from].kind, StepKind::Jump(_)) && (has_line(from) || !has_line(to)) {
            continued_to.insert(to);
        }
    }
    let jumped_to = targets.iter().flatten().copied().collect();
    let mut writer = Writer { steps, lines, targets, back_jumps, jumped_to, continued_to, rows: Vec::new(), depth: 0 };
    writer.block(writer.without_last_return(0..steps.len()), None)?;
    Ok(writer.rows)
}

impl Writer<'_> {
    /// Drops the `return` that the compiler adds to each function, and to the file.
    fn without_last_return(&self, steps: Range<usize>) -> Range<usize> {
        let is_made_up = |last: &Step| matches!(last.kind, StepKind::Return(None));
        steps.start..steps.end - usize::from(self.steps[steps.clone()].last().is_some_and(is_made_up))
    }

    fn block(&mut self, steps: Range<usize>, around: Option<Loop>) -> Result<(), Damage> {
        let mut at = steps.start;
        while at < steps.end {
            at = self.statement(at..steps.end, around)?;
        }
        Ok(())
    }

    fn nested(&mut self, steps: Range<usize>, around: Option<Loop>) -> Result<(), Damage> {
        // Each block is a level to the parser too.
        if self.depth >= MAX_NESTING {
            return Err(format!("it nests more than {MAX_NESTING} levels deep"));
        }
        self.depth += 1;
        self.block(steps, around).map(|()| self.depth -= 1)
    }

    /// Writes the first statement of `rest`, and gives the index of the step after it.
    fn statement(&mut self, rest: Range<usize>, around: Option<Loop>) -> Result<usize, Damage> {
        let (at, step) = (rest.start, &self.steps[rest.start]);
        if let Some(last) = self.back_jump(rest.clone(), around) {
            return self.unguarded_loop(at, last);
        } else if let Some(last) = self.guarded(at + 1..rest.end).filter(|_| self.is_start_of_for(at, rest.end)) {
            return self.guarded_loop(Some(at), at + 1, last);
        } else if let Some(last) = self.guarded(rest.clone()) {
            return self.guarded_loop(None, at, last);
        }
        let text = match &step.kind {
            StepKind::Function { package, .. } if self.depth == 0 => return self.functions(rest, package),
            StepKind::Function { .. } => return Err(unstructured(step)),
            StepKind::Branch { .. } if self.arms(rest.clone(), around).is_some() => return self.branches(rest, around),
            StepKind::Branch { when, .. } => format!("if ({}) {};", self.test(at, *when), self.escape(at, around)?),
            StepKind::Jump(_) => format!("{};", self.escape(at, around)?),
            StepKind::Effect(text) => format!("{text};"),
            StepKind::Return(Some(value)) => format!("return {value};"),
            StepKind::Return(None) => "return;".into(),
        };
        self.add(text, Some(at));
        Ok(at + 1)
    }

    /// One function, or all that follow one another in a package.
    fn functions(&mut self, rest: Range<usize>, package: &Option<String>) -> Result<usize, Damage> {
        package.iter().for_each(|name| self.add(format!("package {name} {{"), None));
        self.depth += usize::from(package.is_some());
        let mut at = rest.start;
        while let Some(step @ Step { kind: StepKind::Function { header, package: own, .. }, .. }) =
            self.steps[..rest.end].get(at)
            && own == package
        {
            let end = self.targets[at].filter(|&end| end > at && end <= rest.end).ok_or_else(|| unstructured(step))?;
            self.add(format!("{header} {{"), None);
            let body = self.without_last_return(at + 1..end);
            self.nested(body.clone(), None)?;
            let line = Some(body.end).filter(|&last| last < end).and_then(|last| self.line(last));
            self.rows.push(Row { depth: self.depth, text: "}".into(), line, address: None });
            at = end;
        }
        self.depth = 0;
        package.iter().for_each(|_| self.add("};".into(), None));
        Ok(at)
    }

    /// Where the first arm of an `if` ends, where the second starts, and where that ends.
    fn arms(&self, rest: Range<usize>, around: Option<Loop>) -> Option<[usize; 3]> {
        let is_branch = matches!(self.steps.get(rest.start)?.kind, StepKind::Branch { .. });
        let other = self.targets[rest.start].filter(|&other| is_branch && other > rest.start && other <= rest.end)?;
        let last = other - 1;
        // A jump that ends the arm is a `break` or a `continue` only if it has a line, or is the whole arm.
        let is_escape = (self.line(last).is_some() || last == rest.start + 1) && self.escape(last, around).is_ok();
        let end = self.targets[last].filter(|end| (other..=rest.end).contains(end));
        match end.filter(|_| matches!(self.steps[last].kind, StepKind::Jump(_)) && !is_escape) {
            Some(end) => Some([last, other, end]),
            None => Some([other; 3]),
        }
    }

    /// Writes an `if` and its `else`s. A `switch` compiles to the same code.
    fn branches(&mut self, mut rest: Range<usize>, around: Option<Loop>) -> Result<usize, Damage> {
        let mut opening = "if";
        while let Some([stop, other, end]) = self.arms(rest.clone(), around) {
            let is_loop = self.guarded(rest.clone()).is_some() || self.back_jump(rest.clone(), around).is_some();
            if opening != "if" && (end != rest.end || is_loop) {
                break;
            }
            let when = matches!(self.steps[rest.start].kind, StepKind::Branch { when: true, .. });
            self.add(format!("{opening} ({}) {{", self.test(rest.start, !when)), Some(rest.start));
            self.nested(rest.start + 1..stop, around)?;
            (rest, opening) = (other..end, "} else if");
        }
        if !rest.is_empty() {
            self.add("} else {".into(), None);
            self.nested(rest.clone(), around)?;
        }
        self.add("}".into(), None);
        Ok(rest.end)
    }

    /// The last step of `rest` that jumps back to its first.
    fn back_jump(&self, rest: Range<usize>, around: Option<Loop>) -> Option<usize> {
        let all = self.back_jumps.get(&rest.start).filter(|_| around.is_none_or(|around| around.next != rest.start))?;
        all[..all.partition_point(|&last| last < rest.end)].last().copied()
    }

    /// A `while` or a `for` tests once before its body and again after it. This gives that second test.
    fn guarded(&self, rest: Range<usize>) -> Option<usize> {
        let StepKind::Branch { test, when: false, .. } = &self.steps[..rest.end].get(rest.start)?.kind else {
            return None;
        };
        let last = self.targets[rest.start].filter(|&end| end > rest.start + 1 && end <= rest.end)? - 1;
        let StepKind::Branch { test: again, when: true, .. } = &self.steps[last].kind else { return None };
        (self.targets[last] == Some(rest.start + 1) && again.text == test.text).then_some(last)
    }

    /// The line of a `for` goes with its first part, and its test has none.
    fn is_start_of_for(&self, at: usize, end: usize) -> bool {
        let has_step = || self.guarded(at + 1..end).is_some_and(|last| self.for_step(at + 1, last).is_some());
        let is_alone = self.line(at + 1).is_none() && !self.jumped_to.contains(&(at + 1));
        self.effect(at)
            .is_some_and(|text| is_alone && (self.line(at).is_some() || (text.contains(" = ") && has_step())))
    }

    /// The third part of a `for`, which has no line. If no step has a line, it is recognised by a `++`, `--` or `+=`.
    fn for_step(&self, guard: usize, last: usize) -> Option<&str> {
        let text = self.effect(last - 1).filter(|_| !self.jumped_to.contains(&last))?;
        let has_lines = self.line(guard).or(guard.checked_sub(1).and_then(|start| self.line(start))).is_some();
        let looks_like_step = ["++", "--"].iter().any(|sign| text.ends_with(sign)) || text.contains(" += ");
        (self.continued_to.contains(&(last - 1)) || (self.line(last - 1).is_none() && (has_lines || looks_like_step)))
            .then_some(text)
    }

    fn guarded_loop(&mut self, start: Option<usize>, guard: usize, last: usize) -> Result<usize, Damage> {
        let (test, step) = (self.test(guard, true), self.for_step(guard, last));
        let next = last - usize::from(step.is_some());
        let head = match (start.and_then(|start| self.effect(start)), step) {
            (None, None) => format!("while ({test}) {{"),
            (start, step) => format!("for ({}; {test}; {}) {{", start.unwrap_or(""), step.unwrap_or("")),
        };
        self.add(head, start.or(Some(guard)));
        self.nested(guard + 1..next, Some(Loop { next, end: last + 1 }))?;
        self.add("}".into(), None);
        Ok(last + 1)
    }

    fn unguarded_loop(&mut self, first: usize, last: usize) -> Result<usize, Damage> {
        let (opening, closing, next) = match self.steps[last].kind {
            StepKind::Branch { when, .. } => ("do {", format!("}} while ({});", self.test(last, when)), last),
            StepKind::Jump(_) => ("while (true) {", "}".into(), first),
            _ => return Err(unstructured(&self.steps[last])),
        };
        self.add(opening.into(), None);
        self.nested(first..last, Some(Loop { next, end: last + 1 }))?;
        self.add(closing, None);
        Ok(last + 1)
    }

    fn escape(&self, at: usize, around: Option<Loop>) -> Result<&'static str, Damage> {
        match (around, self.targets[at]) {
            (Some(around), Some(target)) if target == around.end => Ok("break"),
            (Some(around), Some(target)) if target == around.next => Ok("continue"),
            _ => Err(unstructured(&self.steps[at])),
        }
    }

    /// The text of a branch's test, negated unless `truth`.
    fn test(&self, at: usize, truth: bool) -> String {
        match &self.steps[at].kind {
            StepKind::Branch { test, .. } if truth => test.text.clone(),
            StepKind::Branch { test, .. } => format!("!({})", test.text),
            _ => String::new(),
        }
    }

    fn effect(&self, at: usize) -> Option<&str> {
        if let StepKind::Effect(text) = &self.steps[at].kind { Some(text) } else { None }
    }

    fn line(&self, at: usize) -> Option<u32> {
        self.lines.get(&self.steps[at].address).copied()
    }

    fn add(&mut self, text: String, step: Option<usize>) {
        let (line, address) = (step.and_then(|at| self.line(at)), step.map(|at| self.steps[at].address));
        self.rows.push(Row { depth: self.depth, text, line, address });
    }
}

fn unstructured(step: &Step) -> Damage {
    format!("it jumps as no statement does, in the one at address {}", step.address)
}
