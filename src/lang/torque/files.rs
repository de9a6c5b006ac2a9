//! A program's files: the script root, what a path given to `exec` leads to, and what a build takes in.
//!
//! A script's name is its path below the root, with `/` between its parts and the case that it has on disk.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::ast::{Expression, Form, Item};
use super::{parser, walk};
use crate::compile::{Purpose, Request};
use crate::source::{Diagnostic, Error, ErrorKind, Result, SourceFile, files_under, read_source, relative_to};

pub const ENDINGS: &[&str] = &[".cs", ".tscript", ".mis", ".gui"];

/// The folder that `exec` never leaves.
pub struct Root(pub PathBuf);

/// Why a path leads to no script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Miss {
    #[error("there is no such file under the script root")]
    Absent,
    #[error("it lies outside the script root")]
    Outside,
    #[error("the session does not know it, and it lies outside the folders that you named; add --source-root")]
    Foreign,
}

pub struct Script {
    pub name: String,
    pub file: Rc<SourceFile>,
    /// Or the warning that `exec` gives in place of running it. Spans carry the script's index as their file.
    pub items: Result<Vec<Item>, String>,
}

/// Fills in a request's files, and its root if a folder is named.
pub fn read(paths: &[PathBuf], request: &mut Request, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    for path in paths {
        let mut found = vec![path.clone()];
        if path.is_dir() {
            if request.files.is_empty() {
                request.root.get_or_insert_with(|| path.clone());
            }
            found = Root(path.clone()).first_files(request.purpose)?;
        }
        for file in found {
            request.files.push(read_source(&file, request.encoding, warnings)?);
        }
    }
    Ok(())
}

/// The request's own files, parsed and in order. Any syntax error is an error.
pub fn first_scripts(request: &Request) -> Result<Vec<Script>> {
    let (root, mut scripts, mut errors) = (Root::of(request), Vec::new(), Vec::new());
    let mut seen = FxHashSet::default();
    for file in &request.files {
        let name = if file.name().starts_with('(') { file.name().into() } else { root.name_of(file.path()) };
        if seen.insert(name.clone()) {
            match parser::file(file, scripts.len() as u32) {
                Ok(items) => scripts.push(Script { name, file: file.clone(), items: Ok(items) }),
                Err(error) => errors.extend(error.diagnostics),
            }
        }
    }
    if errors.is_empty() { Ok(scripts) } else { Err(Error::new(ErrorKind::Script, errors)) }
}

/// Appends each file that a literal path reaches, or all under the root if a path is computed.
pub fn add_reached(scripts: &mut Vec<Script>, request: &Request, warnings: &mut Vec<Diagnostic>) {
    let root = Root::of(request);
    let mut taken: FxHashSet<_> = scripts.iter().map(|script| script.name.clone()).collect();
    let (mut next, mut has_all) = (0, false);
    while let Some(script) = scripts.get(next) {
        let (paths, computed) = script.items.as_deref().map(mentioned_paths).unwrap_or_default();
        let mut reached: Vec<_> = paths.iter().filter_map(|path| root.resolve(path, &script.name).ok()).collect();
        if computed && !std::mem::replace(&mut has_all, true) {
            reached.extend(root.scripts().iter().filter_map(|path| root.inside(path).ok()));
        }
        for name in reached.into_iter().filter(|name| taken.insert(name.clone())) {
            scripts.push(root.script(name, scripts.len() as u32, request, warnings));
        }
        next += 1;
    }
}

/// The names that a path may stand for, in the order to try them. `from` is the calling script's name.
pub fn candidates(path: &str, from: &str) -> Result<Vec<String>, Miss> {
    let path = path.replace('\\', "/");
    if path.starts_with('/') || path.get(1..2) == Some(":") {
        return Err(Miss::Outside);
    }
    let folder = from.rsplit_once('/').map_or("", |(folder, _)| folder);
    let (start, rest) = match path.split_once('/') {
        Some(("." | "..", _)) => (folder, &*path),
        Some(("~", rest)) => (folder.split('/').next().unwrap_or(""), rest),
        _ => ("", &*path),
    };
    let mut parts = Vec::new();
    for part in start.split('/').chain(rest.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or(Miss::Outside)?),
            _ => parts.push(part),
        }
    }
    let endings: &[_] = if parts.last().ok_or(Miss::Absent)?.contains('.') { &[""] } else { &[".tscript", ".cs"] };
    Ok(endings.iter().map(|ending| parts.join("/") + ending).collect())
}

impl Root {
    pub fn of(request: &Request) -> Self {
        let first = request.files.first().and_then(|file| file.path().parent());
        Self(request.root.as_deref().or(first).unwrap_or(Path::new("")).into())
    }

    /// The name of the script on disk that `exec(path)` means in the script named `from`.
    pub fn resolve(&self, path: &str, from: &str) -> Result<String, Miss> {
        let found = candidates(path, from)?.iter().find_map(|name| self.find(name));
        self.inside(&found.ok_or(Miss::Absent)?)
    }

    /// Reads and parses a script that [`Root::resolve`] named.
    pub fn script(&self, name: String, index: u32, request: &Request, warnings: &mut Vec<Diagnostic>) -> Script {
        let path = self.0.join(&name);
        let mut noted = Vec::new();
        let read = read_source(&path, request.encoding, &mut noted);
        let file = read.as_ref().map_or_else(|_| Rc::new(SourceFile::new(&path, "")), Rc::clone);
        let items = read.and_then(|file| parser::file(&file, index));
        let items = items.map_err(|error| format!("cannot exec {name}: {}", error.brief()));
        // `isFile` also leads to pictures and sounds, which need not parse.
        if items.is_ok() || is_script(&name) {
            warnings.extend(noted.into_iter().chain(items.as_ref().err().map(Diagnostic::warning)));
        }
        Script { name, file, items }
    }

    fn first_files(&self, purpose: Purpose) -> Result<Vec<PathBuf>> {
        let main = || ["main.cs", "main.tscript"].into_iter().find_map(|name| self.find(name)).into_iter().collect();
        let (found, wanted) = match purpose {
            Purpose::Check => (self.scripts(), "TorqueScript"),
            _ => (main(), "main.cs or main.tscript"),
        };
        if found.is_empty() {
            return Err(Error::usage(format!("{} holds no {wanted}", self.0.display())).help("name the files to run"));
        }
        Ok(found)
    }

    fn scripts(&self) -> Vec<PathBuf> {
        let mut all = files_under(&Path::new(".").join(&self.0));
        all.retain(|path| is_script(&path.to_string_lossy()));
        all
    }

    /// The exact spelling wins over others, and among those the first in name order.
    fn find(&self, name: &str) -> Option<PathBuf> {
        let within = |folder: PathBuf, part: &str| {
            Some(folder.join(part)).filter(|exact| exact.exists()).or_else(|| {
                let names = Path::new(".").join(&folder).read_dir().ok()?.flatten().map(|entry| entry.file_name());
                names.filter(|name| name.eq_ignore_ascii_case(part)).min().map(|name| folder.join(name))
            })
        };
        name.split('/').try_fold(self.0.clone(), within).filter(|path| path.is_file())
    }

    /// Follows links, so that a file has one name, and none leads out.
    fn inside(&self, path: &Path) -> Result<String, Miss> {
        let name = relative_to(&path.canonicalize().map_err(|_| Miss::Absent)?, &self.0);
        if name.starts_with("../") { Err(Miss::Outside) } else { Ok(name) }
    }

    /// The user may name a file outside the root.
    fn name_of(&self, path: &Path) -> String {
        self.inside(path).unwrap_or_else(|_| relative_to(path, &self.0))
    }
}

fn is_script(name: &str) -> bool {
    ENDINGS.iter().any(|ending| name.to_ascii_lowercase().ends_with(ending))
}

/// The literal paths given to `exec` and `isFile`, and whether any is computed.
fn mentioned_paths(items: &[Item]) -> (Vec<String>, bool) {
    let (mut paths, mut computed) = (Vec::new(), false);
    walk::items(items, &mut |expression| match &expression.form {
        Form::Call(name, arguments) => {
            let name = name.of_parent().unwrap_or(&name.text);
            if name.eq_ignore_ascii_case("exec") || name.eq_ignore_ascii_case("isFile") {
                let path = arguments.first().and_then(Expression::literal_text);
                computed |= path.is_none();
                paths.extend(path);
            }
        }
        // `call`, `schedule` and `eval` can reach `exec` through text.
        Form::Text(text) => {
            let text = text.to_ascii_lowercase();
            computed |= text == "exec" || text.split("exec").skip(1).any(|after| after.trim_start().starts_with('('));
        }
        _ => {}
    });
    (paths, computed)
}
