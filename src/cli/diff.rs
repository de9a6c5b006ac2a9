//! `diff`: where two runs part.

use std::path::{Path, PathBuf};

use clap::Args;

use super::{Failure, Outcome};
use crate::commands::{Console, Line, Role, Startup, describe_difference};
use crate::debugger::{Debugger, Session, Silence};
use crate::project::{Playing, Project, Recipe};
use crate::prompt::Streams;
use crate::source::{Diagnostic, Error, ErrorKind};
use crate::trace::is_trace_file;

#[derive(Args)]
#[command(
    after_help = "The exit status is 0 if the runs are the same, 1 if they differ, and 2 if they cannot be compared."
)]
pub struct Diff {
    /// A saved session or a trace
    #[arg(value_name = "A")]
    first: PathBuf,
    /// Another
    #[arg(value_name = "B", required_unless_present = "against")]
    second: Option<PathBuf>,
    /// In place of B, give the inputs of A to these sources
    #[arg(long, value_name = "SOURCES", num_args = 1.., conflicts_with = "second")]
    against: Vec<PathBuf>,
}

impl Diff {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        // Status 1 means that they differ, and nothing else.
        self.compare(streams).map_err(|failure| match failure {
            Failure::Refused(error) => Error::new(ErrorKind::Usage, error.diagnostics).into(),
            other => other,
        })
    }

    fn compare(self, streams: &mut Streams) -> Outcome {
        let second = self.second.as_ref().unwrap_or(&self.first);
        let mut a = play(&self.first, &self.against, false, streams)?;
        let mut b = play(second, &self.against, !self.against.is_empty(), streams)?;
        let Some(difference) = Debugger::difference([&mut a.debugger, &mut b.debugger])? else {
            return Ok(streams.reply(&Line::plain("The runs are the same.").into())?);
        };
        let against = self.against.iter().map(|path| format!(" on {}", path.display())).take(1).collect::<String>();
        let names = [format!(" is {}", self.first.display()), format!(" is {}{against}", second.display())];
        let mut reply = describe_difference([&mut a, &mut b], &difference)?;
        reply
            .lines
            .splice(0..0, ["A", "B"].into_iter().zip(names).map(|(name, is)| Line::of(Role::Heading, name).then(is)));
        streams.reply(&reply)?;
        Err(Failure::Reported)
    }
}

/// To where the session was saved, or to the end of the trace. Unless it is played `on_sources`, those only lend a
/// trace their places.
fn play(path: &Path, sources: &[PathBuf], on_sources: bool, streams: &mut Streams) -> Outcome<Console> {
    let playing = Some(Playing { on_sources, ..Playing::default() });
    let session = (!is_trace_file(path)).then(|| Session::read(path)).transpose()?;
    let project = match &session {
        Some(session) => session.open_on(if on_sources { sources } else { &[] })?,
        None => Project::open(Recipe { paths: [&[path.into()], sources].concat(), playing, ..Recipe::default() })?,
    };
    if on_sources && project.playtest.is_some() && !project.reruns_trace() {
        return Err(Error::usage(format!("{} is not of these sources", path.display())).into());
    }
    let mut debugger = Debugger::new(project)?;
    debugger.begin(&mut Silence);
    let is_other = session.as_ref().is_some_and(|session| !debugger.has_same_code(session));
    match &session {
        // It would be compared as it runs now, which may be just like the other.
        Some(_) if is_other && !on_sources => {
            let error = Error::usage(format!("the scripts of {} have changed since it was saved", path.display()));
            return Err(error
                .help("put them back as they were, and name the new ones, in another folder, with --against")
                .into());
        }
        Some(session) => {
            let notes = debugger.replay(session, &mut Silence)?.into_iter().skip(usize::from(is_other));
            streams.warn(&notes.map(Diagnostic::warning).collect::<Vec<_>>())?;
        }
        None => debugger.rejoin_trace(&mut Silence),
    }
    Ok(Console::new(debugger, Startup::default()))
}
