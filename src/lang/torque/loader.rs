//! Serving a running script that asks for code or files.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use encoding_rs::Encoding;

use super::engine::PARENT_CHAIN;
use super::files::{Scripts, matching};
use super::lower::{Lowering, Role};
use super::mounts::mount;
use super::runtime::intrinsic::EVAL;
use super::{Torque, parse, paths, program, recognition, runtime, wildcards};
use crate::bytecode::Unit;
use crate::compile::{Language, Loaded, Loader, Loading, Origin, Request};
use crate::source::{Diagnostic, Error, FileTree, Found, Result, SourceFile, shorten};
use crate::vm::{Datum, LoadRequest, Pc, UnitId, Vm, Wanted};

impl Loader for Torque {
    fn engine(&self) -> &'static str {
        &self.profile().name
    }

    fn engines(&self) -> Vec<&'static dyn Language> {
        Self::all().iter().map(|each| each as _).collect()
    }

    fn recognise(&self, paths: &[PathBuf], root: &Path) -> Option<(&'static str, String)> {
        recognition::recognise(paths, root)
    }

    fn encoding(&self) -> Option<&'static Encoding> {
        self.profile().encoding
    }

    fn mount(&self, request: &Request, root: &Path, mods: &str) -> FileTree {
        mount(self.profile(), request, root, mods)
    }

    fn stand_ins(&self) -> Result<Unit> {
        let (file, items) = parse::stand_ins(self.profile(), 0)?;
        let mut lowering = Lowering::new(&file, self.profile(), false);
        lowering.stand_ins(&items);
        Ok(lowering.finish("", &mut Vec::new()).0)
    }

    fn install(&self, vm: &mut Vm, stand_ins: UnitId) {
        runtime::functions::install(vm, stand_ins);
    }

    fn load(&self, request: &LoadRequest, loading: &Loading, warnings: &mut Vec<Diagnostic>) -> Result<Loaded> {
        let scripts = Scripts { engine: self.profile(), request: loading.request, tree: loading.files };
        match request {
            LoadRequest::Text { text, file } => computed(scripts, text, file.as_deref(), warnings),
            LoadRequest::File { wanted: Wanted::Code, name, .. } => code(scripts, name, loading, warnings),
            // The name may come from a saved session, so it is checked again.
            LoadRequest::File { wanted, name, .. } => match paths::resolve(name, "") {
                Ok(name) => data(scripts, *wanted, &name, loading, warnings),
                Err(_) => Ok(Loaded::Answer(Datum::Null, None)),
            },
        }
    }

    fn global_name(&self, name: &str) -> String {
        format!("${}", name.trim_start_matches('$'))
    }

    fn resumes_at(&self, vm: &Vm) -> Option<Pc> {
        runtime::events::resumes_at(vm)
    }
}

/// The text of an `eval`, or of a file that the script wrote.
fn computed(scripts: Scripts, text: &str, name: Option<&str>, warnings: &mut Vec<Diagnostic>) -> Result<Loaded> {
    let file = Rc::new(SourceFile::new(name.map_or(EVAL.into(), |name| format!("(written) {name}")), text));
    let mut lowering = Lowering::new(&file, scripts.engine, scripts.request.has(PARENT_CHAIN));
    lowering.items(&parse::file(&file, 0, scripts.engine)?, if name.is_some() { Role::File } else { Role::Eval });
    Ok(Loaded::New(Box::new(lowering.finish(name.unwrap_or(""), warnings)), None))
}

fn code(scripts: Scripts, name: &str, loading: &Loading, warnings: &mut Vec<Diagnostic>) -> Result<Loaded> {
    let names = paths::code_candidates(name);
    // Bytecode has its own files, whatever is on disk by now.
    let found = match (linked_unit(&names, loading), scripts.find(&names)) {
        (Some(unit), found) if found.is_err() || loading.request.files.is_empty() => return Ok(Loaded::Known(unit)),
        (_, found) => found.map_err(|miss| Error::script(format!("cannot exec `{}`: {miss}", shorten(name, 200))))?,
    };
    let own = || loading.units.iter().position(|unit| unit.name == found.name).map(|unit| unit as UnitId);
    if let Some(unit) = (loading.known)(&found.path).or_else(own) {
        return Ok(Loaded::Known(unit));
    }
    let (bytes, mut noted) = (scripts.tree.read(&found.path), Vec::new());
    let as_source = |bytes: &Vec<u8>| SourceFile::decode(&found.path, bytes, scripts.request.encoding, &mut Vec::new());
    let checksum = bytes.as_ref().map(|bytes| as_source(bytes).checksum()).unwrap_or_default();
    let script = scripts.parse(&found, bytes, 0, &mut noted);
    script.items.as_ref().map_err(Error::script)?;
    warnings.extend(noted);
    let unit = program::lower(script, None, scripts, warnings);
    Ok(Loaded::New(Box::new(unit), Some(Origin { path: found.path, checksum })))
}

fn data(
    scripts: Scripts,
    wanted: Wanted,
    name: &str,
    loading: &Loading,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Loaded> {
    let answer = match wanted {
        Wanted::Presence => {
            let names = paths::candidates(name);
            let is_there = scripts.find(&names).is_ok() || linked_unit(&names, loading).is_some();
            if is_there { Datum::Bool(true) } else { Datum::Null }
        }
        Wanted::Names => {
            let mut names: Vec<_> = matching(scripts.tree, name).map(|found| found.name.as_str()).collect();
            // Bytecode has its own files, wherever it has been moved.
            let own = loading.units.iter().map(|unit| unit.name.as_str()).filter(|_| loading.request.files.is_empty());
            names.extend(own.filter(|own| wildcards::fits(own, name) && scripts.tree.find(own).is_err()));
            Datum::List(names.into_iter().map(Datum::from).collect())
        }
        _ => {
            let Ok(Found { path, .. }) = scripts.tree.find(name) else { return Ok(Loaded::Answer(Datum::Null, None)) };
            let bytes = scripts.tree.read(&path)?;
            let answer = match wanted {
                Wanted::Checksum => crc32fast::hash(&bytes).cast_signed().into(),
                _ => SourceFile::decode(&path, &bytes, scripts.request.encoding, warnings).text().into(),
            };
            return Ok(Loaded::Answer(answer, Some(path)));
        }
    };
    Ok(Loaded::Answer(answer, None))
}

fn linked_unit(names: &[String], loading: &Loading) -> Option<UnitId> {
    let named = |name: &String| {
        let exact = loading.units.iter().position(|unit| unit.name == *name);
        exact.or_else(|| loading.units.iter().position(|unit| unit.name.eq_ignore_ascii_case(name)))
    };
    names.iter().find_map(named).map(|unit| unit as UnitId)
}
