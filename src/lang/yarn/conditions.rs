//! The parts of a condition, for the debugger to explain.

use super::parse::{Keyword, LEXICON, PieceKind, Pieces, keyword};
use super::tree::Slice;
use crate::compile::Term;
use crate::lang::syntax::Logic;

static LOGIC: Logic = Logic { lexicon: &LEXICON, ranks: &[&["&&", "and", "||", "or", "^", "xor"]], is_lazy: false };

/// The condition of a statement, including any `once`.
pub fn tested_in(statement: &str) -> Option<&str> {
    let mut commands = Pieces::of(Slice::whole(statement, 0)).filter(|piece| piece.kind == PieceKind::Command);
    commands.find_map(|command| match keyword(command.inside)? {
        (Keyword::If | Keyword::ElseIf, code) => Some(code.text),
        (Keyword::Once, _) => Some(command.inside.text.trim()),
        _ => None,
    })
}

/// The `when:` headers of a node come as one list.
pub fn terms(conditions: &str) -> Term {
    let mut terms = Vec::new();
    for condition in LOGIC.listed(conditions).into_iter().filter(|&condition| condition != "always") {
        match keyword(Slice::whole(condition, 0)) {
            Some((Keyword::Once, rest)) => {
                terms.push(Term::Once);
                terms.extend(keyword(rest).map(|(_, code)| LOGIC.terms(code.text)));
            }
            _ => terms.push(LOGIC.terms(condition)),
        }
    }
    if terms.len() == 1 { terms.remove(0) } else { Term::Joined { any: false, is_lazy: false, terms } }
}
