//! The ids and tags of lines.

use crate::support::{Folder, story};

fn tagged() -> Folder {
    let body = "Ada: Hello. #line:hello #mood:warm\nPlain.\n-> Go #line:12 #loud\nAda: Bye. <<if true>> #line:bye";
    Folder::with(&[("a.yarn", &story(body))])
}

#[test]
fn json_has_them_from_source_and_from_bytecode() {
    let folder = tagged();
    folder.run(&["build", "a.yarn", "-o", "a.bin"]).succeeds();
    for file in ["a.yarn", "a.bin"] {
        folder.run(&["play", file, "--json", "--choose", "1"]).succeeds().prints_in_order(&[
            r#""text":"Hello.","id":"line:hello","tags":["mood:warm"]}"#,
            r#""text":"Plain."}"#,
            r#"{"text":"Go","available":true,"id":"line:12","tags":["loud"]}"#,
            r#""text":"Bye.","id":"line:bye"}"#,
        ]);
    }
}

#[test]
fn an_id_is_a_place() {
    let commands = ["break line:12", "continue", "jump line:bye", "break line:helo"];
    let ran = tagged().debug(&["a.yarn"], &commands).prints_in_order(&["Breakpoint 1, at a.yarn:5", "a.yarn:6"]);
    ran.complains(&["no line has the id `line:helo`", "line:hello"]);
    tagged().run(&["play", "a.yarn", "--start", "line:bye"]).succeeds().prints("Ada: Bye.\n");
}
