//! The invariants of docs/architecture.md that the compiler does not hold us to.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::support::repository;

/// A module may import only from the rows above its own.
const LAYERS: &[&[&str]] = &[
    &["source"],
    &["bytecode"],
    &["debuginfo", "vm"],
    &["compile"],
    &["lang"],
    &["host"],
    &["trace"],
    &["project"],
    &["debugger"],
    &["story", "embed"],
    &["commands"],
    &["prompt", "tui", "dap"],
    &["cli", "fuzz"],
];

/// The name and the text of each file of a module, less its tests.
fn product_code(module: &str) -> Vec<(String, String)> {
    let paths = WalkDir::new(repository("src").join(module)).into_iter().map(|entry| entry.unwrap().into_path());
    let is_test = |path: &Path| {
        path.strip_prefix(repository("src")).unwrap().iter().any(|part| part == "tests" || part == "tests.rs")
    };
    let files = paths.filter(|path| path.extension().is_some_and(|ending| ending == "rs") && !is_test(path));
    let code = |text: String| text.replace('\r', "").split("#[cfg(test)]\nmod tests {").next().unwrap().to_string();
    files.map(|path| (path.display().to_string(), code(fs::read_to_string(&path).unwrap()))).collect()
}

fn words_after<'a>(text: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(prefix).skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

fn folders_in(path: &str) -> Vec<String> {
    let entries = repository(path).read_dir().unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir());
    entries.map(|entry| entry.file_name().into_string().unwrap()).collect()
}

#[test]
fn imports_run_one_way() {
    let layer = |module: &str| LAYERS.iter().position(|row| row.contains(&module));
    for module in folders_in("src") {
        let own = layer(&module).unwrap_or_else(|| panic!("{module} has no layer"));
        for (file, code) in product_code(&module) {
            for import in words_after(&code, "crate::").filter(|import| *import != module) {
                assert!(layer(import).is_some_and(|theirs| theirs < own), "{file} imports `{import}`");
            }
        }
    }
}

#[test]
fn no_language_is_named_in_the_vm_or_the_debugger() {
    // Entities are a kind of value, which one language is named after.
    let names = ["yarn", "jacquard", "pinion", "torque", "npc", "gcs", "lang::"];
    for (file, code) in ["vm", "debugger"].into_iter().flat_map(product_code) {
        let code = code.to_lowercase();
        assert_eq!(names.iter().find(|name| code.contains(**name)), None, "in {file}");
    }
}

#[test]
fn only_front_ends_touch_the_terminal() {
    for (file, code) in LAYERS[..LAYERS.len() - 2].concat().into_iter().flat_map(product_code) {
        let banned = ["println!", "io::stdout", "io::stdin", "io::stderr", "crossterm", "ratatui", "rustyline"];
        assert_eq!(banned.iter().find(|name| code.contains(**name)), None, "in {file}");
    }
}
