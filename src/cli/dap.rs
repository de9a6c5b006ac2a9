//! `dap`: the debugger in an editor. The arguments of a request are read as a command line of `run` or `attach` is.

use std::error::Error as _;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{Arg, Args, Command, Parser, ValueHint};
use serde_json::Value;

use super::Outcome;
use super::debugging::{Debugging, FrontEnd, Prepared};
use crate::commands::{Attached, Startup};
use crate::dap::{self, Launch, Load, Loaded};
use crate::project::Attachment;
use crate::source::{Diagnostic, Error, Result, did_you_mean};
use crate::trace::Feed;

#[derive(Args)]
pub struct Dap {}

impl Dap {
    pub fn execute(self) -> Outcome {
        Ok(dap::serve(io::stdin(), &mut io::stdout(), &load)?)
    }
}

#[derive(Parser)]
#[command(no_binary_name = true, mut_arg("files", |files| files.required(false)))]
struct LaunchOptions {
    #[command(flatten)]
    debugging: Debugging,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct AttachOptions {
    sources: Vec<PathBuf>,
    #[arg(long)]
    port: Option<u16>,
    #[arg(long)]
    trace: Option<PathBuf>,
    #[arg(long)]
    host: Option<PathBuf>,
    #[command(flatten)]
    front: FrontEnd,
}

fn load(launch: &Launch, warnings: &mut Vec<Diagnostic>) -> Result<Load> {
    if launch.attaches {
        return attach(parse(launch, warnings)?);
    }
    let is_given = |name| launch.options.get(name).is_some_and(|value| values(value).next().is_some());
    if !is_given("program") && !is_given("replay") {
        return Err(Error::usage("the launch names no `program`").help("give a source file, a folder or bytecode"));
    }
    let prepared = parse::<LaunchOptions>(launch, warnings)?.debugging.load(false, false, warnings)?;
    Ok(Load::Ready(Box::new(loaded(prepared, is_given("replay")))))
}

fn attach(AttachOptions { sources, port, trace, host, front }: AttachOptions) -> Result<Load> {
    let mut attached = match (port, trace) {
        (Some(_), Some(_)) => return Err(Error::usage("give a `port` or a `trace`, and not both")),
        (None, Some(path)) => Attached::new(Feed::follow(&path)?, &path),
        (port, None) => Attached::new(Feed::listen(port)?, Path::new("game")),
    };
    // An editor's breakpoints are set before the game starts, and may be meant for its first line.
    attached.stops_in_backlog = true;
    let playtest = attached.playtest(sources, host.map_or(Attachment::None, Attachment::File))?;
    let (greeting, mut waiting) = (attached.greeting(), Some((attached, front)));
    let poll = move |warnings: &mut Vec<Diagnostic>| {
        let Some((attached, _)) = &mut waiting else { return Ok(None) };
        if !attached.poll(Duration::ZERO, false, |note| warnings.push(Diagnostic::warning(note)))? {
            return Ok(None);
        }
        let last = playtest.trace().parts.len() - 1;
        let project = match playtest.project(last, false) {
            Err(error) if attached.refuse(last) => {
                warnings.extend(error.diagnostics);
                return Ok(None);
            }
            project => project?,
        };
        let Some((attached, front)) = waiting.take() else { return Ok(None) };
        let mut prepared = front.prepare(project, Startup::default(), warnings)?;
        prepared.console.attach(attached);
        Ok(Some(loaded(prepared, false)))
    };
    Ok(Load::Pending { greeting, poll: Box::new(poll) })
}

fn loaded(prepared: Prepared, is_session: bool) -> Loaded {
    let commands = prepared.commands.into_iter().map(|input| input.text).collect();
    let is_replay = is_session || prepared.console.debugger.playthrough().is_some();
    Loaded { console: prepared.console, commands, is_replay }
}

/// A key that names no option is the editor's own, and gets a warning only if it is close to one that does.
fn parse<T: Parser>(launch: &Launch, warnings: &mut Vec<Diagnostic>) -> Result<T> {
    let (options, folder) = (settings(&T::command()), launch.folder());
    // Lists are split here, before each path is joined to a folder whose name may have a comma.
    let parser = T::command().mut_args(|option| option.value_delimiter(None));
    let mut line = Vec::new();
    for (key, value) in &launch.options {
        let Some((_, option)) = options.iter().find(|(name, _)| plain(name) == plain(key)) else {
            let known = options.iter().map(|(name, _)| name.as_str()).chain(["stopOnEntry", "stopOnExit"]);
            let slip = |near| Diagnostic::warning(format!("`{key}` is not an option of a launch")).help(near);
            warnings.extend(did_you_mean(key, known).map(slip));
            continue;
        };
        line.extend(words(option, value, &folder));
        // After each key, so that the one at fault is known.
        parser.clone().try_get_matches_from(&line).map_err(|error| refusal(key, value, option, &error))?;
    }
    let parsed = parser.try_get_matches_from(line).and_then(|mut matches| T::from_arg_matches_mut(&mut matches));
    parsed.map_err(|error| Error::usage(format!("the arguments do not fit together: {}", error.kind())))
}

/// The options that take a value, each under its key. Switches only choose a front end.
fn settings(command: &Command) -> Vec<(String, Arg)> {
    let options = command.get_arguments().filter(|option| option.get_action().takes_values());
    options.map(|option| (key_of(option), option.clone())).collect()
}

fn words(option: &Arg, value: &Value, folder: &Path) -> Vec<OsString> {
    let flag = option.get_long().map(|long| format!("--{long}="));
    let flag = flag.or(option.get_short().map(|short| format!("-{short}="))).unwrap_or_default();
    let is_path = matches!(option.get_value_hint(), ValueHint::AnyPath | ValueHint::DirPath | ValueHint::FilePath);
    let word = |text: &str| {
        let mut word = OsString::from(&flag);
        word.push(if is_path { folder.join(text).components().collect() } else { PathBuf::from(text) });
        word
    };
    let delimiter = option.get_value_delimiter();
    values(value).flat_map(|text| text.split(|c| Some(c) == delimiter).map(word).collect::<Vec<_>>()).collect()
}

fn refusal(key: &str, value: &Value, option: &Arg, error: &clap::Error) -> Error {
    let choices: Vec<_> = option.get_possible_values().iter().map(|choice| choice.get_name().to_string()).collect();
    let help = match error.kind() {
        ErrorKind::ArgumentConflict => Some("give it one value".into()),
        _ if !choices.is_empty() => Some(format!("use one of {}", choices.join(", "))),
        _ => error.source().map(ToString::to_string),
    };
    Error::usage(format!("`{key}` cannot be {value}")).maybe_help(help)
}

fn key_of(option: &Arg) -> String {
    option.get_long().map(String::from).or(option.get_short().map(String::from)).unwrap_or("program".into())
}

/// `maxSteps`, `max-steps` and `max_steps` are one name.
fn plain(name: &str) -> String {
    name.replace(['-', '_'], "").to_ascii_lowercase()
}

/// A list repeats its option. An editor may send a null or an empty text for one that was not filled in.
fn values(value: &Value) -> impl Iterator<Item = String> {
    let each = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter();
    let texts = each.filter(|one| !one.is_null()).map(|one| one.as_str().map_or_else(|| one.to_string(), String::from));
    texts.filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::CommandFactory;

    use super::*;

    const MANIFEST: &str = include_str!("../../demos/editors/vscode/package.json");

    /// Switches that choose between the front ends of a terminal.
    const OF_TERMINALS: [&str; 2] = ["batch", "plain"];

    fn keys(command: &Command) -> BTreeSet<String> {
        settings(command).iter().map(|(key, _)| plain(key)).collect()
    }

    /// Of a subcommand, with its switches.
    fn all_keys(name: &str) -> BTreeSet<String> {
        let program = crate::cli::Arguments::command();
        let keys = program.find_subcommand(name).unwrap().get_arguments().map(|option| plain(&key_of(option)));
        keys.filter(|key| !OF_TERMINALS.contains(&key.as_str())).collect()
    }

    fn contributions() -> Value {
        serde_json::from_str::<Value>(MANIFEST).unwrap()["contributes"].take()
    }

    /// The properties of a request in the extension's schema, less those that the adapter reads itself.
    fn schema(request: &str) -> BTreeSet<String> {
        let properties = contributions()["debuggers"][0]["configurationAttributes"][request]["properties"].take();
        let names = properties.as_object().unwrap().keys();
        names
            .filter(|name| !["cwd", "stopOnEntry", "stopOnExit"].contains(&name.as_str()))
            .map(|name| plain(name))
            .collect()
    }

    #[test]
    fn every_option_of_run_is_a_launch_setting_and_is_in_the_extension() {
        assert_eq!(keys(&LaunchOptions::command()), all_keys("run"));
        assert_eq!(schema("launch"), all_keys("run"));
    }

    #[test]
    fn every_option_of_attach_is_an_attach_setting_and_is_in_the_extension() {
        // The command line takes either as its first word.
        let expected = &all_keys("attach") | &["port".into(), "trace".into()].into();
        assert_eq!(keys(&AttachOptions::command()), expected);
        assert_eq!(schema("attach"), expected);
    }

    #[test]
    fn the_extension_knows_the_endings_of_every_language() {
        let languages = contributions()["languages"].take();
        let endings =
            languages.as_array().unwrap().iter().flat_map(|language| language["extensions"].as_array().unwrap());
        // VS Code keeps `.cs` for C#, which has breakpoints too.
        let known: Vec<_> = endings.map(|ending| ending.as_str().unwrap()).chain([".cs"]).collect();
        let mut ours = crate::lang::ALL.iter().flat_map(|language| language.endings());
        assert_eq!(ours.find(|ending| !known.contains(ending)), None);
    }
}
