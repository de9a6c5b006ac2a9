//! Finding and reading the translations that `--locale` asks for.

use std::path::PathBuf;
use std::rc::Rc;

use super::globs::Globs;
use super::manifest::anchor;
use super::unity::Assets;
use super::{at_text, encoding};
use crate::compile::Request;
use crate::source::{Diagnostic, Error, Result, Severity, SourceFile, folder_of, has_ending, last_part};

pub const DEFAULT_LANGUAGE: &str = "en";

/// Each translation is checked against every line.
const MOST_TRANSLATIONS: usize = 500;

pub enum Strings<'a> {
    /// A path, or `unity:` and a guid.
    Named(&'a str),
    Guid(&'a str),
}

pub struct Locales<'a> {
    /// The file that lists them.
    pub listing: &'a Rc<SourceFile>,
    pub base: Option<&'a str>,
    pub translations: Vec<(&'a str, Strings<'a>)>,
    pub assets: &'a Assets<'a>,
}

impl Locales<'_> {
    pub fn read(mut self, request: &mut Request, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let Some(locale) = request.locale.clone() else { return Ok(()) };
        let base = self.base.unwrap_or(DEFAULT_LANGUAGE);
        self.translations.retain(|(code, _)| tag(code) != tag(base));
        if request.wants_all_locales() {
            return self.read_all(request, warnings);
        }
        // A region falls back to its language. The base language needs no strings.
        let codes: Vec<_> = [base].into_iter().chain(self.translations.iter().map(|(code, _)| *code)).collect();
        let wanted = tag(&locale);
        let mut wanted = std::iter::successors(Some(&*wanted), |tag| Some(tag.rsplit_once('-')?.0));
        let found = wanted.find_map(|wanted| codes.iter().position(|code| tag(code) == wanted)).ok_or_else(|| {
            Error::usage(format!("{} has no strings for `{locale}`", self.listing.name()))
                .help(format!("--locale takes {}", codes.join(", ")))
        })?;
        if let Some((_, strings)) = found.checked_sub(1).map(|index| &self.translations[index]) {
            let path = self.path_of(strings)?;
            if has_ending(&path, ".asset") {
                return Err(self.in_asset(strings, &path).into());
            }
            let file = self.open(strings, &path)?;
            request.attachments.push(file.clone());
            request.translations.push((locale, Ok(file)));
        }
        Ok(())
    }

    /// A file that cannot be read is kept as its error, so that the others are still checked.
    fn read_all(&self, request: &mut Request, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let note = |diagnostic| Diagnostic { severity: Severity::Note, ..diagnostic };
        if self.translations.len() > MOST_TRANSLATIONS {
            let error =
                Diagnostic::error(format!("this project is over the limit of {MOST_TRANSLATIONS} translations"));
            return Err(error.help("check them one by one").at(self.listing, 0..0).into());
        } else if self.translations.is_empty() {
            warnings.push(note(Diagnostic::warning(format!("{} lists no translations", self.listing.name()))));
        }
        for (code, strings) in &self.translations {
            match self.path_of(strings) {
                Ok(path) if has_ending(&path, ".asset") => warnings.push(note(self.in_asset(strings, &path))),
                path => {
                    let file = path.and_then(|path| self.open(strings, &path));
                    request.attachments.extend(file.iter().cloned());
                    request.translations.push((code.to_string(), file));
                }
            }
        }
        Ok(())
    }

    fn path_of(&self, strings: &Strings) -> Result<PathBuf> {
        let guid = match *strings {
            Strings::Guid(guid) => guid,
            Strings::Named(name) if let Some(guid) = name.strip_prefix("unity:") => guid,
            Strings::Named(path) => {
                let (folders, rest) = anchor(folder_of(self.listing.path()), path);
                let mut globs = Globs::of(self.listing);
                let paths: Vec<_> = folders.iter().map(|folder| globs.locate(folder, rest)).collect();
                return Ok(paths.iter().find(|path| path.exists()).or(paths.first()).cloned().unwrap_or_default());
            }
        };
        self.assets.find(guid).ok_or_else(|| self.unreadable(strings, &Error::usage(self.assets.missing(guid))))
    }

    fn open(&self, strings: &Strings, path: &std::path::Path) -> Result<Rc<SourceFile>> {
        let mut faults = Vec::new();
        let file = encoding::read_as_game(path, &mut faults).map_err(|error| self.unreadable(strings, &error))?;
        let Some(fault) = faults.pop() else { return Ok(file) };
        let help = "save it as UTF-8, which the game reads: in Excel, Save As with the type \"CSV UTF-8\"";
        Err(Diagnostic { place: fault.place, ..Diagnostic::error("this translation is not UTF-8").help(help) }.into())
    }

    fn unreadable(&self, strings: &Strings, error: &Error) -> Error {
        let fault = Diagnostic::error(error.message()).help("restore the file, or correct the project");
        Error::new(error.kind(), vec![self.at(fault, strings)])
    }

    /// `unity:` names a Localization asset, whose lines are typed into the editor.
    fn in_asset(&self, strings: &Strings, path: &std::path::Path) -> Diagnostic {
        let fault =
            Diagnostic::error(format!("these strings are in a Unity asset, which is not read: {}", path.display()));
        self.at(fault.help("only a strings file in CSV can be shown or checked"), strings)
    }

    fn at(&self, diagnostic: Diagnostic, strings: &Strings) -> Diagnostic {
        let (Strings::Named(text) | Strings::Guid(text)) = strings;
        // JSON may escape the separators.
        at_text(diagnostic, self.listing, last_part(text))
    }
}

fn tag(code: &str) -> String {
    code.replace('_', "-").to_ascii_lowercase()
}
