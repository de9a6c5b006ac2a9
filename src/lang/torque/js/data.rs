//! The data files that a build embeds for `FileObject` and `findFirstFile`. A build may be published, so it embeds only
//! those that the scripts name.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::lang::torque::files::{Script, Scripts, matching};
use crate::lang::torque::tree::{Binary, Form, Link};
use crate::lang::torque::{paths, walk};
use crate::source::{Found, SourceFile};

const READERS: [&str; 5] = ["openForRead", "openForAppend", "fileCopy", "getFileCRC", "export"];
const FINDERS: [&str; 4] = ["findFirstFile", "findNextFile", "getFileCount", "isFile"];

pub struct DataFile {
    /// None where the scripts only ask whether it is there, and for a picture or a sound.
    pub text: Option<String>,
    pub checksum: i32,
}

/// The files that a string in the scripts names, or matches as a pattern that is not all wildcards.
pub fn named_files(all: Scripts, scripts: &[Script]) -> BTreeMap<String, DataFile> {
    let (mut called, mut literals) = (FxHashSet::default(), FxHashSet::default());
    for (script, items) in scripts.iter().filter_map(|script| Some((script, script.items.as_ref().ok()?))) {
        walk::items(items, &mut |expression| match &expression.form {
            Form::Text(text) if text.contains(['.', '/']) => literals.extend(paths::resolve(text, &script.name)),
            // `"data/" @ %name @ ".txt"` may be any file that fits `data/*.txt`.
            Form::Binary(first, rest) if first.literal_text().is_some_and(|start| start.contains('/')) => {
                let parts = [&**first].into_iter().chain(rest.iter().map(|(_, part)| part));
                let pattern: String = parts.map(|part| part.literal_text().unwrap_or("*".into())).collect();
                literals.extend(paths::resolve(&pattern, &script.name).ok().filter(|_| rest[0].0 == Binary::Join("")));
            }
            Form::Call(name, _) => drop(called.insert(name.text.to_ascii_lowercase())),
            Form::Access(_, links) => called.extend(links.iter().filter_map(|link| match link {
                Link::Method(name, _) => Some(name.text.to_ascii_lowercase()),
                _ => None,
            })),
            _ => {}
        });
    }
    let calls = |names: &[&str]| names.iter().any(|name| called.contains(&name.to_ascii_lowercase()));
    let (reads, mut found) = (calls(&READERS), BTreeMap::new());
    for name in literals.iter().filter(|_| reads || calls(&FINDERS)) {
        let fitting: Vec<Found> = match name.contains(['*', '?']) {
            true if name.contains(char::is_alphanumeric) => matching(all.tree, name).cloned().collect(),
            true => Vec::new(),
            false => all.tree.find(name).into_iter().collect(),
        };
        found.extend(fitting.into_iter().map(|Found { name, path }| (name, path)));
    }
    let read = |(name, path): (String, std::path::PathBuf)| {
        let bytes = reads.then(|| all.tree.read(&path).ok()).flatten();
        let file = bytes.as_ref().map(|bytes| SourceFile::decode(&path, bytes, all.request.encoding, &mut Vec::new()));
        let text = file.map(|file| file.text().to_string()).filter(|text| !text.contains('\0'));
        (name, DataFile { text, checksum: bytes.map_or(0, |bytes| crc32fast::hash(&bytes).cast_signed()) })
    };
    found.into_iter().map(read).collect()
}
