//! `scriptdbg demo`, away from the repository.

use crate::support::{Folder, repository};

#[test]
fn every_demo_is_listed_and_opens_in_an_empty_folder() {
    let folder = Folder::with(&[]);
    let list = folder.run(&["demo"]).succeeds().stdout;
    let paths = repository("demos").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let names = paths.filter(|path| path.is_dir()).map(|path| path.file_name().unwrap().to_str().unwrap().to_string());
    for name in names.filter(|name| !["editors", "embedding"].contains(&name.as_str())) {
        assert!(list.lines().any(|line| line.starts_with(&name)), "{name} is not in\n{list}");
        let ran = folder.run(&["demo", &name, "--batch", "-x", "step"]).succeeds().prints_in_order(&[&name]);
        assert_eq!(ran.stderr, format!("wrote the demo to {name}\n"));
    }
}

#[test]
fn an_edited_demo_is_not_overwritten() {
    let folder = Folder::with(&[("mine/meadow.gcs", "main { print(\"edited\") }")]);
    let ran = folder.run(&["demo", "meadow", "--to", "mine", "--batch", "-x", "continue"]);
    ran.succeeds().prints_in_order(&["edited\n"]).complains(&["your copy"]);
}

#[test]
fn a_mistyped_demo_is_corrected() {
    Folder::with(&[]).run(&["demo", "medow"]).exits(2).complains(&["did you mean `meadow`"]);
}
