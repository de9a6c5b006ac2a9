//! A program's files: the scripts that it starts with, and those that a build includes.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::engine::Engine;
use super::mounts::mount;
use super::tree::{Expression, Form, Item};
use super::{dso, parse, paths, walk, wildcards};
use crate::compile::{Purpose, Request};
use crate::source::{
    Diagnostic, Error, ErrorKind, FileTree, Found, Miss, Mount, Result, SourceFile, folder_of, is_archive, read_bytes,
    relative_to, split_at_archive,
};

pub const ENDINGS: &[&str] = &[".cs", ".tscript", ".mis", ".gui", paths::COMPILED_ENDING];

pub struct Script {
    /// Its name in the [`FileTree`].
    pub name: String,
    pub file: Rc<SourceFile>,
    /// Its tree, or the warning that `exec` gives in place of running it. Spans carry the script's index as their file.
    pub items: Result<Vec<Item>, String>,
    /// For a `.dso`, its own instructions.
    pub original: Vec<dso::Original>,
}

/// The scripts that a program can see.
#[derive(Clone, Copy)]
pub struct Scripts<'a> {
    pub engine: &'static Engine,
    pub request: &'a Request,
    pub tree: &'a FileTree,
}

/// The folder that `exec` never leaves, but for the mods that the user names.
pub fn root(request: &Request) -> &Path {
    let first = request.files.first().map(|file| folder_of(file.path()));
    request.root.as_deref().or(first).unwrap_or(Path::new(""))
}

/// Fills in a request's files, and its root if a folder or an archive is named.
pub fn read(engine: &Engine, paths: &[PathBuf], request: &mut Request, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    for path in paths {
        let archive = split_at_archive(path).map_or(&**path, |(archive, _)| archive);
        if request.files.is_empty() && request.root.is_none() {
            request.root = match path.is_dir() {
                true => Some(path.clone()),
                false => (is_archive(archive) || paths::is_compiled(path)).then(|| folder_of(archive).into()),
            };
        }
        let is_whole = path.is_dir() || is_archive(path);
        let tree = match path.is_dir() {
            true => mount(engine, request, path, ""),
            false => FileTree::new(vec![Mount::plain(path)], None),
        };
        for file in if is_whole { first_files(engine, path, &tree, request.purpose)? } else { vec![path.clone()] } {
            let bytes = match if is_whole { tree.read(&file) } else { read_bytes(&file) } {
                // A run would skip the file too.
                Err(error) if path.is_dir() && request.purpose == Purpose::Check && !file.exists() => {
                    warnings.push(Diagnostic::warning(error.message()));
                    continue;
                }
                read => read?,
            };
            request.files.push(match paths::is_compiled(&file) {
                true => dso::rebuild(&file, &bytes, request.encoding)?.listing,
                false => SourceFile::decode(&file, &bytes, request.encoding, warnings),
            });
        }
        warnings.extend(tree.take_warnings());
    }
    Ok(())
}

fn first_files(engine: &Engine, named: &Path, tree: &FileTree, purpose: Purpose) -> Result<Vec<PathBuf>> {
    let entry =
        || engine.entries.iter().flat_map(|name| paths::code_candidates(name)).find_map(|name| tree.find(&name).ok());
    let (found, wanted): (Vec<_>, _) = match purpose {
        Purpose::Check => (
            all_scripts(engine, tree, named.is_file()).map(|found| found.path.clone()).collect(),
            "TorqueScript".into(),
        ),
        _ => (entry().into_iter().map(|found| found.path).collect(), engine.entries.join(" or ")),
    };
    // As Explorer's "Send to" makes of a folder. The games do not look inside that either.
    let top_folder = || {
        let (top, _) = tree.all().first()?.name.split_once('/')?;
        let is_only = tree.all().iter().all(|found| found.name.split_once('/').is_some_and(|(own, _)| own == top));
        is_only.then(|| format!("its files lie within `{top}/`, where a game would not find them; zip what is in that"))
    };
    let help = || {
        named.is_file().then(top_folder).flatten().unwrap_or_else(|| match purpose {
            Purpose::Check => "name the files to check".into(),
            _ => "name the files to run; or if it is a mod, name its game's folder, and give this to --mods".into(),
        })
    };
    match named.is_file().then(|| tree.take_warnings().pop()).flatten() {
        Some(unreadable) => Err(Error::script(unreadable.message)),
        None if found.is_empty() => Err(Error::usage(format!("{} holds no {wanted}", named.display())).help(help())),
        None => Ok(found),
    }
}

/// With no engine, an archive is most likely no part of the program, unless the user has named it.
fn all_scripts<'a>(engine: &Engine, tree: &'a FileTree, is_named: bool) -> impl Iterator<Item = &'a Found> + use<'a> {
    let (unpacks, mut seen) = (engine.is_some() || is_named, FxHashSet::default());
    let has_source = |name: &str| paths::is_compiled(name) && tree.find(paths::source_name(name)).is_ok();
    let scripts = tree.all().iter().filter(move |found| is_script(&found.name) && !has_source(&found.name));
    scripts.filter(move |found| (unpacks || found.path.is_file()) && seen.insert(&found.path))
}

impl Scripts<'_> {
    /// The request's own files, parsed and in order. Any syntax error is an error.
    pub fn first(self) -> Result<Vec<Script>> {
        let (mut scripts, mut errors, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        for file in &self.request.files {
            let name = if file.name().starts_with('(') { file.name().into() } else { self.name_of(file.path()) };
            if seen.insert(name.clone()) {
                match parse::file(file, scripts.len() as u32, self.engine) {
                    Ok(items) => {
                        scripts.push(Script { name, file: file.clone(), items: Ok(items), original: Vec::new() })
                    }
                    Err(error) => errors.extend(error.diagnostics),
                }
            }
        }
        if errors.is_empty() { Ok(scripts) } else { Err(Error::new(ErrorKind::Script, errors)) }
    }

    /// A file's name in the tree, or its path from the root if the user named one outside. A listing has the name of
    /// its `.dso`.
    pub fn name_of(self, path: &Path) -> String {
        let path =
            Some(folder_of(path)).filter(|holder| paths::is_compiled(holder) && !holder.is_dir()).unwrap_or(path);
        self.tree.name_of(path).unwrap_or_else(|| relative_to(path, root(self.request)))
    }

    /// Appends each file that `exec` or `isFile` is given as a literal, or all scripts if any such path is computed.
    pub fn add_reached(self, scripts: &mut Vec<Script>, warnings: &mut Vec<Diagnostic>) {
        let mut taken: FxHashSet<_> = scripts.iter().map(|script| script.name.clone()).collect();
        let (mut next, mut has_all) = (0, false);
        while let Some(script) = scripts.get(next) {
            let (paths, computed) = script.items.as_deref().map(mentioned_paths).unwrap_or_default();
            let names = paths.iter().filter_map(|path| paths::resolve(path, &script.name).ok());
            let mut reached: Vec<_> = names.filter_map(|name| self.find(&paths::code_candidates(&name)).ok()).collect();
            if computed && !std::mem::replace(&mut has_all, true) {
                let all = all_scripts(self.engine, self.tree, !self.request.mods.is_empty());
                reached.extend(all.map(|found| Found { name: self.name_of(&found.path), path: found.path.clone() }));
            }
            for found in reached.into_iter().filter(|found| taken.insert(found.name.clone())) {
                scripts.push(self.parse(&found, self.tree.read(&found.path), scripts.len() as u32, warnings));
            }
            next += 1;
        }
        warnings.extend(self.tree.take_warnings());
    }

    /// The first of some names that is a file.
    pub fn find(self, names: &[String]) -> Result<Found, Miss> {
        let mut tried = names.iter().map(|name| self.tree.find(name));
        tried.find(|found| found.as_ref().err() != Some(&Miss::Absent)).unwrap_or(Err(Miss::Absent))
    }

    pub fn parse(self, found: &Found, bytes: Result<Vec<u8>>, index: u32, warnings: &mut Vec<Diagnostic>) -> Script {
        let (Found { name, path }, mut noted, mut original) = (found, Vec::new(), Vec::new());
        let read = bytes.and_then(|bytes| match paths::is_compiled(path) {
            true => dso::rebuild(path, &bytes, self.request.encoding).map(|rebuilt| {
                original = rebuilt.original;
                rebuilt.listing
            }),
            false => Ok(SourceFile::decode(path, &bytes, self.request.encoding, &mut noted)),
        });
        let file = read.as_ref().map_or_else(|_| Rc::new(SourceFile::new(path, "")), Rc::clone);
        let items = read.and_then(|file| parse::file(&file, index, self.engine));
        let items = items.map_err(|error| format!("cannot exec {name}: {}", error.brief()));
        // `isFile` also leads to pictures and sounds, which need not parse.
        if items.is_ok() || is_script(name) {
            warnings.extend(noted.into_iter().chain(items.as_ref().err().map(Diagnostic::warning)));
        }
        Script { name: name.clone(), file, items, original }
    }
}

/// The files whose names fit a pattern, in name order. A file that has two names is given once.
pub fn matching<'a>(tree: &'a FileTree, pattern: &'a str) -> impl Iterator<Item = &'a Found> {
    let mut seen = FxHashSet::default();
    tree.all().iter().filter(move |found| wildcards::fits(&found.name, pattern) && seen.insert(&found.path))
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
