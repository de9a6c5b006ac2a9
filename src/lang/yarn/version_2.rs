//! Tells which release a project of version 2 is for, from the features that its story uses.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::parse::Parser;
use super::release::{Release, refusal};
use super::tree::{Destination, Slice, StatementKind, Story, walk};
use crate::compile::Problems;
use crate::source::{Problem, SourceFile, Span};

const NEWER: &str = "set `projectFileVersion` to 3";

impl Release {
    /// For a project of version 2. Release 3 still opens those, so it is taken if the game is known to have it, or if
    /// the story needs it.
    pub fn of_version_2(files: &[Rc<SourceFile>], game_has_3: bool, problems: &mut Problems) -> Self {
        let (mut story, mut faults) = (Story::default(), Problems::default());
        for (file, index) in files.iter().zip(0..) {
            Parser::new(&mut story, &mut faults, Self::Three).file(Slice::whole(file.text(), index));
        }
        // Only the first use is reported, since one edit to the project mends them all.
        let Some(warning) = first_of(refused(&story))
            .map(|(span, what)| refusal(span, format!("{what} in a project of version 2"), NEWER))
            .or_else(|| {
                let (span, what) = first_of(accepted(&story)).filter(|_| !game_has_3)?;
                let message =
                    format!("release 2 has no {what}, so this project of version 2 is read as release 3 does");
                Some(Problem::warning(span, message).help(NEWER))
            })
            .filter(|_| !faults.has_errors())
        else {
            return if game_has_3 { Self::Three } else { Self::Two };
        };
        problems.add(warning);
        Self::Three
    }
}

type Uses = Vec<(Span, &'static str)>;

fn first_of(uses: Uses) -> Option<(Span, &'static str)> {
    uses.into_iter().min_by_key(|(span, _)| (span.file, span.start))
}

/// What neither release compiles in a project of version 2.
fn refused(story: &Story) -> Uses {
    let mut uses: Uses = story.enums.iter().map(|each| (each.name.span, "enums")).collect();
    let smart = story.declarations.iter().filter(|each| !each.value.is_constant());
    uses.extend(smart.map(|each| (each.value.span, "smart variables")));
    let conditions = story.lines().into_iter().filter_map(|line| line.condition.as_ref());
    uses.extend(conditions.filter(|condition| condition.once).map(|condition| (condition.span, "`once`")));
    for node in &story.nodes {
        walk(&node.body, &mut |statement| {
            if matches!(&statement.kind, StatementKind::If { branches, .. } if branches[0].0.once) {
                uses.push((statement.span, "`once`"));
            }
        });
    }
    uses
}

/// What release 3 compiles in such a project, and release 2 does not know.
fn accepted(story: &Story) -> Uses {
    let titles: FxHashSet<_> = story.nodes.iter().map(|node| node.title.text).collect();
    let mut uses = Uses::new();
    for node in &story.nodes {
        uses.extend(node.when.first().map(|condition| (condition.span, "node groups")));
        walk(&node.body, &mut |statement| {
            if matches!(&statement.kind, StatementKind::Detour(Destination::Named(to)) if titles.contains(to.text)) {
                uses.push((statement.span, "detours"));
            }
        });
    }
    uses
}
