//! How smart variables read one another.

use rustc_hash::FxHashMap;

use super::{Checker, Origin};
use crate::lang::yarn::release::refusal;
use crate::lang::yarn::tree::{Expression, Form};
use crate::source::{Problem, Span};

/// The search for false loops starts afresh from each variable, so it is cut off after this many reads.
const MOST_READS: usize = 1_000_000;

/// Where one smart variable reads another.
struct Read {
    variable: usize,
    span: Span,
    /// The depth of the read in Yarn Spinner's parse tree.
    depth: usize,
}

impl Checker<'_, '_> {
    pub(super) fn check_smart_variables(&mut self) {
        let mut reads: Vec<Vec<Read>> = self.symbols.variables.values().map(|_| Vec::new()).collect();
        for (variable, reads) in self.symbols.variables.values().zip(&mut reads) {
            if let Origin::Smart(value) = variable.origin {
                self.list_reads(value, 0, reads);
            }
        }
        self.refuse_cycles(&reads);
        if !self.problems.has_errors() {
            self.warn_of_false_loops(&reads);
        }
    }

    fn list_reads(&self, expression: &Expression, depth: usize, reads: &mut Vec<Read>) {
        /// A variable or a call is a value, within an expression, so what it holds is three levels down.
        const VALUE: usize = 3;
        match &expression.form {
            Form::Variable(name) => {
                if let Some((variable, _, known)) = self.symbols.variables.get_full(name)
                    && let Origin::Smart(_) = known.origin
                {
                    reads.push(Read { variable, span: expression.span, depth: depth + VALUE });
                }
            }
            Form::Call(_, arguments) => arguments.iter().for_each(|each| self.list_reads(each, depth + VALUE, reads)),
            Form::Not(inner) | Form::Negate(inner) | Form::Parentheses(inner) => {
                self.list_reads(inner, depth + 1, reads)
            }
            Form::Chain(chain) => {
                self.list_reads(&chain.first, depth + chain.rest.len(), reads);
                for (index, (_, operand)) in chain.rest.iter().enumerate() {
                    self.list_reads(operand, depth + chain.rest.len() - index, reads);
                }
            }
            _ => {}
        }
    }

    /// A depth-first search, with a stack of its own: a chain of smart variables may be long.
    fn refuse_cycles(&mut self, reads: &[Vec<Read>]) {
        #[derive(Clone, Copy, PartialEq)]
        enum Mark {
            New,
            Open,
            Done,
        }
        let mut marks = vec![Mark::New; reads.len()];
        let all: Vec<_> = (0..reads.len()).map(|variable| Read { variable, span: Span::default(), depth: 0 }).collect();
        let mut path = vec![(None, all.iter())];
        while let Some((owner, waiting)) = path.last_mut() {
            match waiting.next() {
                Some(&Read { variable, .. }) if marks[variable] == Mark::New => {
                    marks[variable] = Mark::Open;
                    path.push((Some(variable), reads[variable].iter()));
                }
                Some(&Read { variable, span, .. }) if marks[variable] == Mark::Open => {
                    let problem = Problem::error(span, format!("`{}` is worked out from itself", self.source(span)));
                    self.problems.add(problem.help("smart variables must not form a loop"));
                }
                Some(_) => {}
                None => {
                    owner.iter().for_each(|&owner| marks[owner] = Mark::Done);
                    path.pop();
                }
            }
        }
    }

    /// Yarn Spinner takes it for a loop when one smart variable reaches another at two depths.
    fn warn_of_false_loops(&mut self, reads: &[Vec<Read>]) {
        let mut budget = 0..MOST_READS;
        for (name, own) in self.symbols.variables.keys().zip(reads).filter(|(_, own)| own.len() > 1) {
            let mut depths = FxHashMap::default();
            let mut waiting: Vec<_> = own.iter().rev().map(|read| (read, read.depth)).collect();
            while let Some(((read, depth), _)) = waiting.pop().zip(budget.next()) {
                match depths.insert(read.variable, depth) {
                    None => waiting.extend(reads[read.variable].iter().map(|next| (next, depth + next.depth))),
                    Some(other) if other == depth => {}
                    Some(_) => {
                        let twice = self.source(read.span);
                        let what = format!("`{name}`: it takes a second way to `{twice}` for a loop");
                        self.problems.add(refusal(read.span, what, format!("write out what `{twice}` stands for")));
                        break;
                    }
                }
            }
        }
    }
}
