//! Yarn 1's conditions, which end a line and have no `<<endif>>`: `-> Unlock <<if $key>>`.

use super::lines::{Item, ItemKind};
use super::pieces::ClauseKeyword;
use super::tree::StatementKind;
use crate::compile::Problems;
use crate::source::Problem;

/// Turns such conditions into guarded arrows. Jacquard also lets an `<<if>>` open at the end of a line, so a body whose
/// `<<if>>`s are all closed is left alone.
pub fn find_guards<'a>(items: Vec<Item<'a>>, problems: &mut Problems) -> Vec<Item<'a>> {
    let count =
        |wanted| items.iter().filter(|item| matches!(item.kind, ItemKind::Clause(found, _) if found == wanted)).count();
    if count(ClauseKeyword::If) <= count(ClauseKeyword::EndIf) {
        return items;
    }
    let mut kept: Vec<Item> = Vec::with_capacity(items.len());
    let mut rest = items.into_iter().peekable();
    while let Some(item) = rest.next() {
        let ends_line = rest.peek().is_none_or(|next| next.line != item.line);
        let follows_text = kept.last().is_some_and(|last| {
            last.line == item.line && matches!(last.kind, ItemKind::Simple(StatementKind::Line(_)))
        });
        match item.kind {
            ItemKind::Clause(ClauseKeyword::If, condition) if ends_line && follows_text => {
                let mut line = kept.iter_mut().rev().take_while(|earlier| earlier.line == item.line);
                match line.find(|earlier| matches!(earlier.kind, ItemKind::Arrow)) {
                    Some(arrow) => arrow.kind = ItemKind::GuardedArrow(item.span, condition),
                    None => problems.add(
                        Problem::warning(item.span, "this condition does nothing, as in Yarn 1: its line always shows")
                            .help("put the line between `<<if>>` and `<<endif>>`"),
                    ),
                }
            }
            _ => kept.push(item),
        }
    }
    kept
}
