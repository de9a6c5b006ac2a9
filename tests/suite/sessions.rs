//! What a saved session keeps of the command line, and what it may not make us read.

use std::fs;

use crate::support::{Folder, story};

#[test]
fn an_option_that_contradicts_the_session_is_refused_and_one_that_agrees_is_not() {
    let folder =
        Folder::with(&[("a.yarn.txt", &story("Hi")), ("b.yarn.txt", &story("Ho")), ("h.toml", ""), ("g.toml", "#")]);
    for source in ["a.yarn.txt", "b.yarn.txt"] {
        folder.run(&["build", source]).succeeds();
    }
    let pairs = [
        ["--seed", "5", "0"],
        ["--saliency", "first", "best"],
        ["--frames", "2", "1"],
        ["--until-ms", "5", "6"],
        ["--max-steps", "500", "600"],
        ["--max-depth", "5", "6"],
        ["--max-memory", "1M", "1G"],
        ["--start", "Start", "3"],
        ["--encoding", "latin1", "utf-8"],
        ["--locale", "de", "fr"],
        ["--host", "h.toml", "g.toml"],
        ["--quirk", "flat-precedence", "reversed-args"],
        ["--dialogue", "b.jqrdd", "a.jqrdd"],
        ["--sourcemap", "a.jqrd.sourcemap", "b.jqrd.sourcemap"],
        ["--debug", "a.dwarf", "b.dwarf"],
        ["--source-root", ".", ".."],
        ["--lang", "jacquard", "yarn"],
    ];
    for [option, saved, other] in pairs {
        folder.debug(&["a.bin", option, saved], &["save s.json"]).succeeds();
        folder.debug(&["--replay", "s.json", option, saved], &[]).succeeds().never_prints("another build");
        folder.debug(&["--replay", "s.json", option, other], &[]).exits(2).complains(&[option, "contradicts"]);
    }
    folder.debug(&["a.bin", "--dialogue", "b.jqrdd"], &["save d.json"]).succeeds();
    folder.debug(&["a.bin", "--replay", "d.json", "--dialogue", "a.jqrdd"], &[]).exits(2);
    for [option, value] in [["--dialogue", "b.jqrdd"], ["--host", "h.toml"], ["--encoding", "latin1"]] {
        folder.debug(&["--replay", "s.json", option, value], &[]).exits(2).complains(&[option]);
    }
}

const MOD: [(&str, &str); 2] =
    [("game/mod/main.cs", "$a = 1;\nexec(\"lib.cs\");\n"), ("game/lib.cs", "echo(\"from lib\");")];

#[test]
fn a_session_keeps_its_source_root_and_moves_with_its_scripts() {
    let folder = Folder::with(&MOD);
    let [main, root] = ["game/mod/main.cs", "game"].map(|name| folder.path(name).display().to_string());
    folder.debug(&[&main, "--source-root", &root], &["break 2", "continue", "save bugs/s.json"]).succeeds();
    assert!(!String::from_utf8(folder.read("bugs/s.json")).unwrap().contains(&root));
    let check = |arguments: &[&str]| {
        let ran = folder.debug(&[arguments, &["--replay", "bugs/s.json"]].concat(), &["continue", "rc"]).succeeds();
        ran.never_complains().never_prints("another build").prints_in_order(&["from lib", "Breakpoint 1"]);
    };
    check(&[]);
    fs::rename(folder.path("game"), folder.path("moved")).unwrap();
    check(&["moved/mod/main.cs"]);
}

#[test]
fn a_session_cannot_show_a_file_outside_the_folders_named() {
    let folder = Folder::with(&[
        ("theirs/a.yarn.txt", &story("Hi")),
        ("mine.txt", "secret"),
        ("mine/a.yarn.txt", &story("secret")),
    ]);
    folder.debug(&["theirs/a.yarn.txt"], &["save theirs/s.json"]).succeeds();
    let honest = String::from_utf8(folder.read("theirs/s.json")).unwrap();
    let absolute = serde_json::to_string(&folder.path("mine.txt")).unwrap();
    for name in ["\"../mine.txt\"", "\"../mine/a.yarn.txt\"", "\"../mine\"", &absolute] {
        folder.write("theirs/s.json", honest.replace("\"a.yarn.txt\"", name));
        let ran = folder.debug(&["--replay", "theirs/s.json"], &["list"]).exits(2);
        ran.complains(&["outside the folders", "--source-root"]).never_shows("secret");
    }
    folder.write("theirs/s.json", honest.replace("\"a.yarn.txt\"", "\"../mine/a.yarn.txt\""));
    folder.debug(&["--replay", "theirs/s.json", "--source-root", "mine"], &[]).succeeds().prints_in_order(&["secret"]);
}

#[test]
fn nor_can_it_reach_one_through_a_project_or_a_script_root() {
    let folder = Folder::with(&[
        ("theirs/a.yarnproject", r#"{"sourceFiles": ["a.yarn"]}"#),
        ("theirs/a.yarn", &story("Hi")),
        ("theirs/main.cs", "$a = 1;\nexec(\"prefs.cs\");\necho($password);"),
        ("prefs.cs", "$password = secret;"),
    ]);
    folder.debug(&["theirs/a.yarnproject"], &["save theirs/s.json"]).succeeds();
    folder.edit("theirs/a.yarnproject", "a.yarn", "../prefs.cs");
    folder.debug(&["--replay", "theirs/s.json"], &[]).exits(2).never_shows("secret");
    folder.debug(&["theirs/main.cs"], &["save theirs/s.json"]).succeeds();
    folder.edit("theirs/s.json", "\"source_root\": null", "\"source_root\": \"..\"");
    folder.debug(&["--replay", "theirs/s.json"], &["continue"]).complains(&["cannot exec"]).never_shows("secret");
}

#[test]
fn an_edit_may_use_what_a_dropped_future_declared() {
    let folder = Folder::with(&[("a.gcs", "main {\nprint(1)\nprint(2)\n}")]);
    let commands =
        ["next", "int twice(int n) { return n * 2 }", "int kept = 1", "goto start", "kept = twice(21)", "save s.json"];
    folder.debug(&["a.gcs"], &commands).succeeds();
    folder
        .debug(&["--replay", "s.json"], &["print kept"])
        .succeeds()
        .never_prints("another build")
        .prints_in_order(&["\n42\n"]);
}

#[test]
fn a_session_keeps_a_watch_on_a_local_that_is_out_of_scope_and_the_numbers_of_breakpoints() {
    let folder = Folder::with(&[("a.gcs", "void f() {\nint n = 1\nn = 2\n}\nmain {\nf()\nprint(1)\n}")]);
    let commands = ["tbreak 3", "continue", "watch n", "goto start", "save s.json"];
    folder.debug(&["a.gcs"], &commands).succeeds();
    folder.debug(&["--replay", "s.json"], &["continue", "continue"]).prints_in_order(&["Watchpoint 2", "new: 2"]);
}

#[test]
fn a_changed_file_that_was_loaded_late_is_another_build() {
    let folder = Folder::with(&MOD);
    folder.debug(&["game/mod/main.cs", "--source-root", "game"], &["continue", "goto start", "save s.json"]).succeeds();
    folder.edit("game/lib.cs", "lib", "elsewhere");
    folder.debug(&["--replay", "s.json"], &[]).succeeds().prints_in_order(&["another build"]);
}

#[test]
fn a_session_of_version_1_vouches_only_for_files_that_hold_its_code() {
    let theirs = "exec(\"prefs.cs\");\necho($password);";
    let folder =
        Folder::with(&[("mine/a.cs", "$a = 1;"), ("mine/prefs.cs", "$password = secret;"), ("theirs/b.cs", theirs)]);
    folder.write("mine/notes.gcs", "// secret");
    folder.write("theirs/b.gcs", "main { print(1) }");
    for files in [["mine/a.cs", "theirs/b.cs"], ["theirs/b.gcs", "mine/notes.gcs"]] {
        folder.debug(&files, &["save theirs/s.json"]).succeeds();
        folder.edit("theirs/s.json", "\"version\": 3", "\"version\": 1");
        folder.edit("theirs/s.json", "\"sources\"", "\"unknown\"");
        let ran = folder.debug(&["--replay", "theirs/s.json"], &["continue", "list notes.gcs:1"]);
        ran.complains(&["outside the folders"]).never_shows("secret");
    }
}

#[test]
fn an_edited_script_outside_must_be_named_once_and_is_known_when_saved_again() {
    let folder = Folder::with(&[("game/main.cs", "$a = 1;\nexec(\"b.cs\");"), ("game/b.cs", "echo(1);")]);
    folder.debug(&["game/main.cs"], &["save bugs/s.json"]).succeeds();
    folder.write("game/b.cs", "echo(22);");
    folder.debug(&["--replay", "bugs/s.json"], &[]).exits(2).complains(&["game/b.cs"]);
    folder.debug(&["game/main.cs", "--replay", "bugs/s.json"], &["save bugs/s.json"]).succeeds();
    folder.debug(&["--replay", "bugs/s.json"], &["continue"]).succeeds().prints_in_order(&["22"]);

    let folder = Folder::with(&[("p/p.yarnproject", r#"{"sourceFiles": ["../a.yarn"]}"#), ("a.yarn", &story("Hi"))]);
    folder.debug(&["p/p.yarnproject"], &["save p/s.json"]).succeeds();
    folder.edit("a.yarn", "Hi", "Ho");
    folder.debug(&["p/p.yarnproject", "--replay", "p/s.json"], &["save p/s.json"]).succeeds();
    folder.debug(&["--replay", "p/s.json"], &[]).succeeds();
}

#[cfg(unix)]
#[test]
fn a_backslash_in_a_files_name_is_no_separator_to_a_session() {
    let folder = Folder::with(&[(r"a\b.yarn", &story("Hello"))]);
    folder.debug(&[r"a\b.yarn"], &["save s.json"]).succeeds();
    folder.debug(&["--replay", "s.json"], &["continue"]).succeeds().prints_in_order(&["Hello"]);
}
