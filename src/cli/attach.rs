//! `attach`: the debugger, on a game as it is played.

use std::path::PathBuf;

use clap::Args;

use super::Outcome;
use super::debugging::{FrontEnd, Prepared};
use crate::commands::{Attached, Startup};
use crate::lang::traced::LANGUAGE;
use crate::project::{Attachment, Project, Recipe};
use crate::prompt::Streams;
use crate::source::{Diagnostic, Error, printable};
use crate::trace::{DEFAULT_PORT, Feed};

#[derive(Args)]
#[command(mut_arg("batch", |batch| batch.help("Wait until the game has gone, run those commands, and exit")))]
pub struct Attach {
    #[arg(value_name = "PORT|TRACE")]
    #[arg(help = format!("A port of 127.0.0.1, 0 for any, or a file [default: {DEFAULT_PORT}, or any if that is taken]"))]
    from: Option<PathBuf>,
    /// The game's project or stories, to show them and to `reload`
    #[arg(value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    front: FrontEnd,
    /// A TOML file that stands in for the game, once you go another way than it did
    #[arg(long, value_name = "FILE")]
    host: Option<PathBuf>,
}

impl Attach {
    pub fn execute(mut self, streams: &mut Streams) -> Outcome {
        let source = self.from.take_if(|first| first.is_dir() || LANGUAGE.claims(&first.to_string_lossy()));
        self.sources.splice(0..0, source);
        let (feed, name) = self.feed()?;
        let host = self.host.map_or(Attachment::None, Attachment::File);
        // There is nothing to wait for.
        if self.front.batch && feed.port.is_none() {
            let project =
                Project::open(Recipe { paths: [vec![name], self.sources].concat(), host, ..Recipe::default() })?;
            return prepare(self.front, project, streams)?.run(streams);
        }
        let mut attached = Attached::new(feed, &name);
        let playtest = attached.playtest(self.sources, host)?;
        streams.print(&printable(&attached.greeting()))?;
        streams.flush()?;
        let project = loop {
            attached.wait(self.front.batch, |note| drop(streams.warn(&[Diagnostic::warning(note)])))?;
            let last = playtest.trace().parts.len() - 1;
            match playtest.project(last, false) {
                Err(error) if attached.refuse(last) && !self.front.batch => streams.report(&error)?,
                project => break project?,
            }
        };
        let mut prepared = prepare(self.front, project, streams)?;
        prepared.console.attach(attached);
        prepared.run(streams)
    }

    /// With what its trace is called.
    fn feed(&self) -> Result<(Feed, PathBuf), Error> {
        let text = self.from.as_ref().map(|from| from.to_string_lossy());
        let (host, port) = match text.as_deref() {
            None => return Ok((Feed::listen(None)?, "game".into())),
            Some(text) => text.rsplit_once(':').unwrap_or(("", text)),
        };
        if port.is_empty() || !port.bytes().all(|byte| byte.is_ascii_digit()) {
            let path = self.from.clone().unwrap_or_default();
            return Ok((Feed::follow(&path)?, path));
        } else if !["", "127.0.0.1", "localhost"].contains(&host) {
            let error = Error::usage(format!("will not listen on {host}: only this machine may connect"));
            return Err(error.help("name the port alone; for another device, forward its port or record to a file"));
        }
        let port = port.parse().map_err(|_| Error::usage(format!("{port} is no port")).help("they go up to 65535"))?;
        Ok((Feed::listen(Some(port))?, "game".into()))
    }
}

fn prepare(front: FrontEnd, project: Project, streams: &mut Streams) -> Outcome<Prepared> {
    let (startup, mut warnings) = (Startup { remember: front.is_attended(), ..Startup::default() }, Vec::new());
    let prepared = front.prepare(project, startup, &mut warnings);
    streams.warn(&warnings)?;
    Ok(prepared?)
}
