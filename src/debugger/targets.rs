//! The instructions that a [`Target`] stands for.

use std::path::{Path, PathBuf};

use super::Debugger;
use crate::bytecode::{RoutineKind, format_address};
use crate::host::{ANYWHERE, Target, split_line};
use crate::source::{
    Error, Found, Result, did_you_mean, ends_with_name, is_readable, last_part, real_path, shared_ending,
};
use crate::vm::{Pc, RoutineId};

impl Debugger {
    /// As [`Debugger::target`], but a short name means every file that it fits, loaded or not.
    pub fn target_everywhere(&self, text: &str) -> Result<Target> {
        let mut target = self.target(text)?;
        if let Target::Line { file, .. } = &mut target
            && text.contains(':')
            && !file.starts_with('.')
            && !Path::new(file).has_root()
        {
            let all = self.code.namesakes(file).map(|file| PathBuf::from(&file.name)).chain(self.loadable(file));
            let mut fitting =
                all.filter(|path| ends_with_name(&path.to_string_lossy(), file)).map(|path| real_path(&path));
            if fitting.next().is_some_and(|first| fitting.any(|other| other != first)) {
                file.insert_str(0, ANYWHERE);
            }
        }
        Ok(target)
    }

    /// Reads `LINE`, `+LINES`, `-LINES`, `FILE:LINE`, `NODE`, `FUNCTION`, `line:ID` or `*OFFSET`.
    /// A name, or all of it, may be in quotes.
    pub fn target(&self, text: &str) -> Result<Target> {
        let quoted = text.strip_prefix(['"', '\'']).and_then(|rest| rest.split_once(&text[..1]));
        let text = &quoted.map_or_else(|| text.to_string(), |(inside, after)| format!("{inside}{after}"));
        if let (true, Ok(by)) = (text.starts_with(['+', '-']), text.parse()) {
            let here = self.place().ok_or_else(|| Error::script("there is no line here to count from"))?;
            let line = here.start.line.saturating_add_signed(by).max(1);
            return Ok(Target::Line { file: here.file, line, text: String::new() });
        }
        if let Some(offset) = text.strip_prefix('*') {
            let (digits, base) =
                offset.strip_prefix('d').map_or((offset, 0), |rest| (rest, crate::bytecode::DIALOGUE_BASE));
            let number = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u32::from_str_radix(hex, 16));
            let address = number.ok().and_then(|number: u32| number.checked_add(base));
            return address.map(Target::Offset).ok_or_else(|| Error::script(format!("`{offset}` is not an offset")));
        }
        let is_function = || self.game.vm().image().routine_named(text).is_some() || self.is_line_id(text);
        let Some((file, line)) = split_line(text).filter(|(file, _)| file.is_none() || !is_function()) else {
            return match text.rsplit_once(':').filter(|(file, _)| self.game.language().claims(file)) {
                _ if is_function() => Ok(Target::Function(text.into())),
                Some((_, name)) => {
                    Err(Error::script(format!("`{name}` is no line"))
                        .help("name a function or a node without its file"))
                }
                None if !text.is_empty() && !text.contains(char::is_alphanumeric) => {
                    Err(Error::script(format!("`{text}` is no place")))
                }
                None => Ok(Target::Function(text.into())),
            };
        };
        let current = || self.place().map(|place| place.file).filter(|name| self.code.file(name).is_ok());
        let file = file.map(String::from).or_else(current).or_else(|| Some(self.code.files().first()?.name.clone()));
        let file = file.ok_or_else(|| {
            Error::script("no source lines are known").help("name a node, a function or an offset such as `*12`")
        })?;
        Ok(Target::Line { file, line, text: String::new() })
    }

    /// The instructions that a target stands for; none if its code is still to be loaded. A line
    /// with no code moves to the statement that it is part of, or else to the next.
    pub fn resolve(&self, target: &mut Target) -> Result<Vec<Pc>> {
        let (image, language) = (self.game.vm().image(), self.game.language());
        match target {
            Target::Offset(address) => image.pc_at(0, *address).map(|pc| vec![pc]).ok_or_else(|| {
                Error::script(format!("no instruction starts at offset {}", format_address(*address)))
                    .help("see `disasm`")
            }),
            Target::Function(id) if self.is_line_id(id) => {
                let help = || did_you_mean(id, self.game.line_ids().map(|(id, _)| id));
                let unknown = || Error::script(format!("no line has the id `{id}`")).maybe_help(help());
                self.game.statement_with_id(id).map(|pc| vec![pc]).ok_or_else(unknown)
            }
            Target::Function(name) => {
                let named =
                    (0..).zip(&image.routines).filter(|(_, routine)| language.function_matches(&routine.name, name));
                let found: Vec<RoutineId> = named.map(|(id, _)| id).collect();
                let any_visible = found.iter().any(|&routine| self.code.is_visible(routine));
                if found.is_empty() && !language.loads_code() {
                    let kind = if self.has_nodes() { "node" } else { "function" };
                    return Err(
                        Error::script(format!("there is no {kind} `{name}`")).maybe_help(self.near_function(name))
                    );
                }
                let shown = found.into_iter().filter(|&routine| !any_visible || self.code.is_visible(routine));
                Ok(shown.map(|routine| self.first_statement(routine)).collect())
            }
            Target::Line { file, line, .. } if file.starts_with(ANYWHERE) => {
                let ending = &file[ANYWHERE.len()..];
                let fitting = self.code.namesakes(ending).filter(|code| ends_with_name(&code.name, ending));
                let sites: Vec<_> = fitting.filter_map(|code| code.sites(*line)).flat_map(|(_, sites)| sites).collect();
                match sites.is_empty() && !language.loads_code() {
                    true => Err(Error::script(format!("no {ending} has code on or after line {line}"))),
                    false => Ok(sites),
                }
            }
            Target::Line { file, line, text } => {
                let code = match self.code.file(file) {
                    Ok(code) if !self.is_another_file(file, &code.name) => code,
                    Err(error) if !self.is_another_file(file, "") => return Err(error),
                    _ => return Ok(Vec::new()),
                };
                let followed = code.follow(*line, text);
                let (moved, sites) = (code.is_edited(followed).then_some((followed, Vec::new())))
                    .or_else(|| code.sites(followed))
                    .ok_or_else(|| Error::script(format!("{} has no code on or after line {line}", code.name)))?;
                (*file, *line, *text) = (code.name.clone(), moved, code.line_text(moved).into());
                Ok(sites)
            }
        }
    }

    pub(super) fn is_line_id(&self, name: &str) -> bool {
        name.starts_with("line:") && self.has_nodes() && self.code.file("line").is_err()
    }

    /// Whether a script that may yet be loaded fits a name better than the one found.
    pub(super) fn is_another_file(&self, name: &str, found: &str) -> bool {
        let path = Path::new(name);
        if !self.game.language().loads_code() || name == found {
            return false;
        } else if is_readable(path) && self.game.files("").name_of(path).is_some() {
            return real_path(path) != real_path(Path::new(found));
        }
        !ends_with_name(found, name) && self.best_fit(name) > shared_ending(found, name)
    }

    /// The most last parts that a name has in common with a script that could be loaded.
    pub(super) fn best_fit(&self, name: &str) -> usize {
        self.loadable(name).iter().map(|path| shared_ending(&path.to_string_lossy(), name)).max().unwrap_or(0)
    }

    /// The files that a script could load, and that have the last part of a name. One that has only been compiled is
    /// known by the listing within it.
    fn loadable(&self, name: &str) -> Vec<PathBuf> {
        let (files, last) = (self.game.files(""), last_part(name));
        let named = |path: &Path| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(last));
        let is_compiled = |path: &Path| named(&path.with_extension("")) && self.game.language().recognises(path);
        let path_of = |found: &Found| match found.name.rsplit_once('.') {
            _ if named(&found.path) => Some(found.path.clone()),
            Some((source, _)) if is_compiled(&found.path) && files.find(source).is_err() => Some(found.path.join(last)),
            _ => None,
        };
        files.with_stem_of(last).filter_map(path_of).collect()
    }

    pub fn near_function(&self, name: &str) -> Option<String> {
        did_you_mean(name, self.function_names())
    }

    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.functions().map(|(name, _)| name)
    }

    /// Every function and node that a breakpoint can name.
    pub fn functions(&self) -> impl Iterator<Item = (&str, RoutineId)> {
        let routines = (0..).zip(&self.game.vm().image().routines);
        let shown = routines.filter(|(id, routine)| routine.kind == RoutineKind::Node || self.code.is_visible(*id));
        shown.map(|(id, routine)| (routine.name.as_str(), id)).filter(|(name, _)| !name.starts_with('('))
    }

    pub fn first_statement(&self, routine: RoutineId) -> Pc {
        let code = &self.game.vm().image().routine(routine).code;
        code.clone().find(|&pc| self.code.is_statement(pc)).unwrap_or(code.start)
    }
}
