//! The language and the words that a compiled program is shown in, and what `check` finds in them.

use std::path::PathBuf;
use std::slice;

use super::code::Code;
use super::tables::Tables;
use crate::compile::{ForeignFile, Problems, Purpose, Request};
use crate::lang::yarn::misread::markup_problem;
use crate::lang::yarn::project::{self, Project, Translation};
use crate::lang::yarn::tree::Line;
use crate::source::{Diagnostic, Error, Result, read_source};

/// Reads the project beside a program into the request, and gives it with the paths of its stories.
pub fn read_project(
    file: &ForeignFile,
    path: Option<PathBuf>,
    request: &mut Request,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Project, Vec<PathBuf>)> {
    let locale = request.locale.clone().filter(|_| file.dialogue.is_none());
    let Some(path) = path else {
        let message = format!("--locale needs a project beside {}, which lists the translations", file.path.display());
        let missing = Error::usage(message).help("or name a translation's CSV file with --dialogue");
        return locale.map_or(Ok(Default::default()), |_| Err(missing));
    };
    let mut beside = Request { locale, ..request.clone() };
    // The project's stories may be missing, since the user may have only the build.
    let read = project::read_project(&path, &mut beside, &mut Vec::new()).and_then(|stories| {
        Ok((Project::untranslated(&beside, &mut Problems::default())?, stories.unwrap_or_default()))
    });
    match read {
        Ok(_) => (request.project, request.translations) = (beside.project, beside.translations),
        Err(error) if beside.locale.is_none() => {
            warnings.push(Diagnostic::warning(format!("ignoring {}: {}", path.display(), error.message())));
            return Ok(Default::default());
        }
        Err(_) => {}
    }
    request.attachments = beside.attachments;
    read
}

pub struct Wording<'a> {
    pub file: &'a ForeignFile,
    pub code: &'a Code<'a>,
    pub tables: &'a Tables,
    pub lines: &'a [&'a Line<'a>],
}

impl Wording<'_> {
    /// Gives the project the language and the text that were asked for.
    pub fn translate(
        &self,
        project: &mut Project,
        request: &mut Request,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        let is_base = |path: &&PathBuf| self.tables.lines_file.as_ref().is_some_and(|base| base.path() == *path);
        if let Some(path) = self.file.dialogue.as_ref().filter(|path| !is_base(path)) {
            let named = read_source(path, request.encoding, warnings)?;
            request.attachments.push(named.clone());
            let locale = request.locale.as_ref().or(project.locale.as_ref());
            request.translations = vec![(locale.map_or("en", String::as_str).into(), Ok(named))];
        }
        if request.purpose == Purpose::Check {
            let request = Request { files: vec![self.code.disassembly.clone()], ..request.clone() };
            *warnings =
                project::audit(&request, project, self.lines, [&warnings[..], &self.bad_markup(project)].concat())?;
        } else if let Some((_, Ok(file))) = request.translations.first() {
            let mut problems = Problems::default();
            project.translation.insert(Translation::read(file, 1, &mut problems)).check(self.lines, &mut problems);
            warnings.extend(problems.finish(&[self.code.disassembly.clone(), file.clone()])?);
        }
        project.locale = request.locale.clone().filter(|_| !request.wants_all_locales()).or(project.locale.take());
        Ok(())
    }

    fn bad_markup(&self, project: &Project) -> Vec<Diagnostic> {
        let Some(file) = &self.tables.lines_file else { return Vec::new() };
        let mut problems = Problems::default();
        for line in self.lines {
            let row = line.compiled_id.and_then(|id| self.tables.row(id));
            problems.extend(row.and_then(|row| markup_problem(line, project.release, row.span)));
        }
        problems.finish(slice::from_ref(file)).unwrap_or_default()
    }
}
