//! What `check` warns of: variables that nothing sets.

use super::flatten::{Action, Flat};
use crate::bytecode::Opcode;
use crate::compile::{GameInfo, Problems, SET_OR_LIST, Suspects, Uses};

pub fn warn(flat: &Flat, game: &GameInfo, problems: &mut Problems) {
    let mut uses = Uses::default();
    uses.write_from_host(game, "$");
    flat.reads.iter().for_each(|read| uses.read(&format!("${}", read.text), read.span));
    for step in &flat.logic {
        match step.action {
            Action::Variable(Opcode::VariableSet, name) => uses.write(&format!("${name}")),
            // Prose is in the dialogue, so these are the words of commands and the strings of code.
            Action::Text(text) => uses.excuse_words(text, "$"),
            _ => {}
        }
    }
    uses.warn(Suspects::TyposAndLoneReads, SET_OR_LIST, problems);
}
