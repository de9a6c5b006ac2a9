//! `demo`: the demos, which the binary carries so that they work wherever it is installed.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::Resettable;
use include_dir::{Dir, DirEntry, include_dir};
use owo_colors::Style;

use super::Outcome;
use super::run::Run;
use crate::prompt::Streams;
use crate::source::{Error, Result, did_you_mean, file_name, write_files};
use crate::trace::is_trace_file;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/demos");

struct Entry {
    /// Also the name of its folder.
    name: &'static str,
    /// The file to open.
    main: &'static str,
    about: &'static str,
}

const DEMOS: &[Entry] = &[
    Entry { name: "array-assign", main: "checkpoints.bin", about: "Pinion: find a compiler's bug by going back" },
    Entry { name: "lighthouse", main: "story.yarn.txt", about: "classic Yarn: light the lamp before the boat comes" },
    Entry { name: "meadow", main: "meadow.gcs", about: "entity script: rabbits in threads, and a race to find" },
    Entry { name: "merchant", main: "merchant.npc", about: "NPC script: haggle for a lantern, with no game server" },
    Entry { name: "night-train", main: "train.yarnproject", about: "Yarn Spinner 3: a detective who forgets a clue" },
    Entry { name: "outpost", main: "main.cs", about: "TorqueScript: two flags to one, yet Red loses" },
    Entry { name: "playtest", main: "bug.trace", about: "a tester's trace of a Yarn Spinner game, and its bug" },
    Entry { name: "village-fair", main: "fair.yarnproject", about: "a Yarn Spinner game: three apples make no pie" },
];

#[derive(Args)]
#[command(mut_arg("files", |name| {
    name.value_name("NAME").num_args(1).required_unless_present(Resettable::Reset).help("The demo to open [default: list them]")
}))]
pub struct Demo {
    /// The folder to write it to [default: its name]
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
    #[command(flatten)]
    run: Run,
}

impl Demo {
    pub fn execute(mut self, streams: &mut Streams) -> Outcome {
        let loading = &mut self.run.debugging.loading;
        let Some(name) = loading.files.pop() else { return list(streams) };
        let demo = named(&name.to_string_lossy())?;
        let folder = self.to.unwrap_or_else(|| demo.name.into());
        let written = write(demo, &folder)?;
        let note = if written { "wrote the demo to" } else { "opening your copy of the demo in" };
        streams.complain(&streams.err.paint(&format!("{note} {}", folder.display()), Style::new().dimmed()))?;
        loading.files = vec![folder.join(demo.main)];
        // A trace is shown with its sources.
        loading.files.extend(Some(folder.clone()).filter(|_| is_trace_file(&folder.join(demo.main))));
        loading.host = loading.host.take().or(Some(folder.join("host.toml")).filter(|host| host.exists()));
        self.run.execute(streams)
    }
}

fn list(streams: &mut Streams) -> Outcome {
    for Entry { name, about, .. } in DEMOS {
        streams.print(&format!("{}{about}", streams.out.paint(&format!("{name:14}"), Style::new().bold())))?;
    }
    Ok(streams.print_text("\n`scriptdbg demo NAME` writes one to a folder of that name, and opens it.")?)
}

fn named(name: &str) -> Result<&'static Entry> {
    DEMOS.iter().find(|demo| file_name(Path::new(name)) == demo.name).ok_or_else(|| {
        let near = did_you_mean(name, DEMOS.iter().map(|demo| demo.name));
        Error::usage(format!("there is no demo `{name}`")).help(near.unwrap_or("`scriptdbg demo` lists them".into()))
    })
}

/// Leaves the files that are there, which the user may have edited. False if all of them were.
fn write(demo: &Entry, folder: &Path) -> Result<bool> {
    let (mut files, mut entries) = (Vec::new(), Vec::from_iter(FILES.get_entry(demo.name)));
    while let Some(entry) = entries.pop() {
        let path = folder.join(entry.path().iter().skip(1).collect::<PathBuf>());
        match entry {
            DirEntry::Dir(inner) => entries.extend(inner.entries()),
            DirEntry::File(file) if !path.exists() => files.push((path, file.contents())),
            DirEntry::File(_) => {}
        }
    }
    let written = write_files(files.iter().map(|(path, bytes)| (&**path, *bytes)));
    written.map(|()| !files.is_empty()).map_err(|error| error.help("name another folder with --to"))
}
