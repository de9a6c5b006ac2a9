//! The options that subcommands share, and the recipe that they add up to.

use std::convert::Infallible;
use std::num::IntErrorKind;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches, ValueHint};
use encoding_rs::Encoding;

use crate::compile::Purpose;
use crate::debugger::GivenOption;
use crate::host::{Route, Step};
use crate::lang::{self, Saliency};
use crate::project::{Attachment, Recipe};
use crate::vm::Settings;

/// What to load.
#[derive(Args)]
#[command(next_help_heading = "Loading")]
pub struct Loading {
    /// Source files, folders of sources, one bytecode file, or a trace
    #[arg(value_name = "FILE", required = true, help_heading = None)]
    pub files: Vec<PathBuf>,
    /// The language, where the files' endings do not tell
    #[arg(long = "lang", value_name = "NAME", value_parser = languages(), ignore_case = true)]
    language: Option<String>,
    /// Whose rules TorqueScript follows [default: the engine that the files are recognised as]
    #[arg(long, value_name = "NAME", value_parser = engines(), ignore_case = true)]
    engine: Option<String>,
    /// Folders and archives of TorqueScript mods; the first that has a file wins
    #[arg(long, value_name = "PATH,...", value_delimiter = ',')]
    mods: Vec<PathBuf>,
    /// The command line of a TorqueScript game, as in '-dedicated -mission Katabatic CTF'
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    game_args: Option<String>,
    /// A TOML file that stands in for the game
    #[arg(long, value_name = "FILE")]
    pub host: Option<PathBuf>,
    /// Behave as an original toolchain does, faults included (repeatable)
    #[arg(long = "quirk", value_name = "NAME", value_parser = quirks(), value_delimiter = ',')]
    quirks: Vec<String>,
    /// Show a .yarnproject in one of its translations; `check` also takes `all`
    #[arg(long, value_name = "CODE")]
    locale: Option<String>,
    /// Of source files [default: what a byte-order mark says, or the engine's, or UTF-8]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// Where sources are looked for, and the folder that `exec` may not leave
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    source_root: Option<PathBuf>,
    /// The bytecode's dialogue file [default: the .jqrdd or -Lines.csv beside it]
    #[arg(long, value_name = "FILE")]
    dialogue: Option<PathBuf>,
    /// The bytecode's sourcemap [default: the .jqrd.sourcemap beside it]
    #[arg(long, value_name = "FILE")]
    sourcemap: Option<PathBuf>,
    /// The bytecode's DWARF or debug text [default: the .dwarf and .jqrd.debug beside it]
    #[arg(long, value_name = "FILE")]
    debug: Option<PathBuf>,
}

/// How to run it.
#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Running {
    /// The first node [default: Start, or else the first in the file]
    #[arg(long, value_name = "NAME")]
    start: Option<String>,
    /// Set a variable before anything runs, as in '$coins=9' (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = |text: &str| Ok::<_, Infallible>(unquoted(text).to_string()))]
    set: Vec<String>,
    /// Take the variables from a game's save, in JSON
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// The random seed; the same seed gives the same run
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// How Yarn picks from a line group or a node group
    #[arg(long, value_name = "NAME", value_parser = saliency, default_value = Saliency::default().name())]
    saliency: Saliency,
    /// How many frames are run of a game that does not end [default: 600 for entities, 1 for Pinion]
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// How far TorqueScript's scheduled calls are run on the virtual clock
    #[arg(long, value_name = "N", default_value_t = Settings::default().until_ms)]
    until_ms: u64,
    /// Fail after this many instructions
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// Fail when calls nest deeper than this [default: 10000, or the language's own limit]
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// Fail when the script's values need more memory than this, as in 64M [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_memory: Option<usize>,
}

#[derive(Args)]
pub struct Routing {
    /// A playthrough, as in '@Inn,2,dice=6,$night=true,@Ferry': starts, choices, answers, picks and writes
    #[arg(long, value_name = "STEP,...", value_parser = |text: &str| Route::parse(unquoted(text)).map(Steps))]
    route: Vec<Steps>,
}

/// Inputs that are given ahead.
#[derive(Args)]
pub struct Choosing {
    #[command(flatten)]
    routing: Routing,
    /// Answers to the menus, counted from 1, as in 2,1,3; when they run out, you are asked
    #[arg(long, value_name = "N,N,...", value_parser = choices)]
    choose: Vec<Choices>,
}

/// For subcommands that write files.
#[derive(Args)]
pub struct Writing {
    /// Replace a file even if scriptdbg did not write it
    #[arg(long)]
    pub force: bool,
}

#[derive(Clone)]
struct Choices(Vec<usize>);

#[derive(Clone)]
struct Steps(Vec<Step>);

/// Those of [`Loading`] and [`Running`] that the user gave, as against those left at their defaults.
pub struct Given(pub Vec<GivenOption>);

fn recipe_options() -> Command {
    Running::augment_args(Loading::augment_args(Command::default()))
}

impl FromArgMatches for Given {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let command = recipe_options();
        let given = command.get_arguments().filter_map(|option| {
            let (key, name) = (option.get_id().to_string(), format!("--{}", option.get_long()?));
            (matches.value_source(&key) == Some(ValueSource::CommandLine)).then_some(GivenOption { key, name })
        });
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

impl Args for Given {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

impl Loading {
    pub fn recipe(self, purpose: Purpose) -> Recipe {
        Recipe {
            paths: self.files,
            language: self.language.map(|name| name.to_lowercase()),
            engine: self.engine.map(|name| name.to_lowercase()),
            mods: self.mods,
            game_args: self.game_args,
            quirks: self.quirks,
            encoding: self.encoding,
            locale: self.locale,
            source_root: self.source_root,
            dialogue: self.dialogue,
            sourcemap: self.sourcemap,
            debug: self.debug,
            host: self.host.map_or(Attachment::None, Attachment::File),
            purpose,
            ..Recipe::default()
        }
    }

    pub fn recipe_to_run(self, running: Running) -> Recipe {
        let Running { start, set, load, seed, saliency, frames, until_ms, max_steps, max_depth, max_memory } = running;
        let max_memory = max_memory.unwrap_or(Settings::default().max_memory);
        let mut settings =
            Settings { start, seed, max_steps, max_depth, max_memory, frames, until_ms, ..Settings::default() };
        saliency.put_in(&mut settings);
        Recipe { settings, set, load: load.map_or(Attachment::None, Attachment::File), ..self.recipe(Purpose::Run) }
    }
}

impl Routing {
    pub fn route(self) -> Route {
        Route { steps: self.route.into_iter().flat_map(|Steps(steps)| steps).collect(), ..Route::default() }
    }
}

impl Choosing {
    pub fn route(self) -> Route {
        Route {
            choices: self.choose.into_iter().flat_map(|Choices(numbers)| numbers).collect(),
            ..self.routing.route()
        }
    }
}

/// The routes that we print are in single quotes, which Windows' Command Prompt hands on as they are.
fn unquoted(text: &str) -> &str {
    text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(text)
}

fn languages() -> PossibleValuesParser {
    lang::ALL.iter().map(|language| language.name()).into()
}

fn engines() -> PossibleValuesParser {
    let loading = lang::ALL.iter().filter(|language| language.loads_code());
    loading.flat_map(|language| lang::engines(*language)).map(|language| language.engine()).collect::<Vec<_>>().into()
}

fn quirks() -> PossibleValuesParser {
    let each = lang::ALL.iter().flat_map(|language| {
        language
            .quirks()
            .iter()
            .map(|quirk| PossibleValue::new(quirk.name).help(format!("{}: {}", language.name(), quirk.effect)))
    });
    each.into()
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or("use a name such as utf-8, windows-1252 or shift_jis")
}

fn saliency(name: &str) -> Result<Saliency, String> {
    Saliency::named(name).ok_or_else(|| format!("use one of {}", Saliency::NAMES.map(|(name, _)| name).join(", ")))
}

/// An empty list is allowed, for scripts that build one.
fn choices(list: &str) -> Result<Choices, &'static str> {
    let numbers = list.split([',', ' ']).filter(|part| !part.is_empty()).map(str::parse);
    numbers.collect::<Result<_, _>>().map(Choices).map_err(|_| "list the options' numbers, as in 2,1,3")
}

/// Bytes, or a count of K, M or G, each 1024 of the one before.
pub fn size(text: &str) -> Result<usize, &'static str> {
    const FORM: &str = "give a size such as 500K, 64M or 2G";
    const TOO_LARGE: &str = "no machine has that much memory";
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = match unit.trim().to_ascii_uppercase().as_str() {
        "" | "B" => 1,
        "K" | "KB" | "KIB" => 1 << 10,
        "M" | "MB" | "MIB" => 1 << 20,
        "G" | "GB" | "GIB" => 1 << 30,
        _ => return Err(FORM),
    };
    match digits.parse::<usize>() {
        Ok(count) => count.checked_mul(unit).ok_or(TOO_LARGE),
        Err(error) => Err(if *error.kind() == IntErrorKind::PosOverflow { TOO_LARGE } else { FORM }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_has_a_key_for_every_option() {
        let mut recipe = Recipe::default();
        Saliency::default().put_in(&mut recipe.settings);
        let stored = serde_json::to_value(recipe).unwrap();
        let is_kept = |key: &str| stored.get(key).or(stored["settings"].get(key)).is_some();
        let command = recipe_options();
        let keys: Vec<_> = command.get_arguments().map(|option| option.get_id().as_str()).collect();
        assert!(keys.contains(&"seed"));
        assert_eq!(keys.into_iter().find(|key| !is_kept(key)), None);
    }

    #[test]
    fn sizes_take_binary_units() {
        assert_eq!(["512", "2k", "64M", "1GiB"].map(size), [Ok(512), Ok(2048), Ok(64 << 20), Ok(1 << 30)]);
        assert!(["", "M", "-1", "1.5G", "3T", "99999999999999G"].iter().all(|text| size(text).is_err()));
    }
}
