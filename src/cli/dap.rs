//! `dap`: the debugger in an editor. A launch's options are read as a command line of `run` would be.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use clap::{Arg, Args, CommandFactory, Parser, ValueHint};
use serde_json::Value;

use super::Outcome;
use super::debugging::Debugging;
use crate::dap::{self, Launch, Loaded};
use crate::source::{Diagnostic, Error, Result, did_you_mean};

#[derive(Args)]
pub struct Dap {}

impl Dap {
    pub fn execute(self) -> Outcome {
        Ok(dap::serve(io::stdin(), &mut io::stdout(), &load)?)
    }
}

#[derive(Parser)]
#[command(no_binary_name = true, mut_arg("files", |files| files.required(false)))]
struct Options {
    #[command(flatten)]
    debugging: Debugging,
}

fn load(launch: &Launch, warnings: &mut Vec<Diagnostic>) -> Result<Loaded> {
    let is_given = |name| launch.options.get(name).is_some_and(|value| values(value).next().is_some());
    if !is_given("program") && !is_given("replay") {
        return Err(Error::usage("the launch names no `program`").help("give a source file, a folder or bytecode"));
    }
    let options = Options::try_parse_from(command_line(launch, warnings)).map_err(|error| {
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        Error::usage(cause.split_whitespace().collect::<Vec<_>>().join(" "))
    })?;
    let prepared = options.debugging.load(false, false, warnings)?;
    let commands = prepared.commands.into_iter().map(|input| input.text).collect();
    let is_replay = is_given("replay") || prepared.console.debugger.playthrough().is_some();
    Ok(Loaded { console: prepared.console, commands, is_replay })
}

/// Keys that name no option are the editor's own, or slips.
fn command_line(launch: &Launch, warnings: &mut Vec<Diagnostic>) -> Vec<OsString> {
    let (command, folder, mut words) = (Options::command(), launch.folder(), Vec::new());
    let options: Vec<_> = command.get_arguments().filter(|option| option.get_action().takes_values()).collect();
    let names: Vec<_> = options.iter().map(|option| key_of(option)).collect();
    for (key, value) in &launch.options {
        let Some((option, _)) = options.iter().zip(&names).find(|(_, name)| plain(name) == plain(key)) else {
            let known = names.iter().map(String::as_str).chain(["stopOnEntry", "stopOnExit"]);
            let slip = |near| Diagnostic::warning(format!("`{key}` is not an option of a launch")).help(near);
            warnings.extend(did_you_mean(key, known).map(slip));
            continue;
        };
        let flag = option.get_long().map(|long| format!("--{long}="));
        let flag = flag.or(option.get_short().map(|short| format!("-{short}="))).unwrap_or_default();
        let is_path = matches!(option.get_value_hint(), ValueHint::AnyPath | ValueHint::DirPath | ValueHint::FilePath);
        words.extend(values(value).map(|text| {
            let mut word = OsString::from(&flag);
            word.push(if is_path {
                folder.join(text).components().collect::<PathBuf>().into()
            } else {
                OsString::from(text)
            });
            word
        }));
    }
    words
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
