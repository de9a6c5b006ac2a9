//! The files beside a build: which one the debugger believes, and what it says of the others.

use std::fs;

use crate::support::{Folder, Ran, story};

const ENDINGS: [&str; 5] = ["bin", "jqrdd", "jqrd.sourcemap", "jqrd.debug", "dwarf"];
const BODY: &str = "<<set $gold to 7>>\nAl: Hello\n<<set $gold to 8>>";

/// A story in `game/src`, built into `game/out`.
fn built(body: &str) -> Folder {
    let folder = Folder::with(&[("game/src/a.yarn.txt", &story(body)), ("game/out/.keep", "")]);
    folder.run(&["build", "game/src/a.yarn.txt", "-o", "game/out/a.bin"]).succeeds();
    folder
}

/// Debugs the build in that folder, and expects to stop on a line of its source.
#[track_caller]
fn check_debugs(folder: &Folder, game: &str, options: &[&str]) -> Ran {
    let bytecode = format!("{game}/out/a.bin");
    let call = ["run", &bytecode, "--batch", "-x", "break 5", "-x", "continue", "-x", "print $gold * 11"];
    let place = format!("{game}/src/a.yarn.txt:5");
    folder.run(&[&call, options].concat()).succeeds().prints_in_order(&["Hello", &place, "$gold to 8", "77"])
}

fn remove(folder: &Folder, name: &str) {
    fs::remove_file(folder.path(name)).unwrap();
}

#[test]
fn dwarf_alone_is_enough_even_in_a_folder_that_has_moved() {
    let folder = built(BODY);
    remove(&folder, "game/out/a.jqrd.sourcemap");
    remove(&folder, "game/out/a.jqrd.debug");
    fs::rename(folder.path("game"), folder.path("moved é")).unwrap();
    check_debugs(&folder, "moved é", &[]).never_complains();
}

#[test]
fn damaged_dwarf_is_a_warning_and_the_sourcemap_takes_over() {
    let folder = built(BODY);
    let whole = folder.read("game/out/a.dwarf");
    let mut changed = whole.clone();
    changed[100] ^= 1;
    for damaged in [&changed[..], &whole[..whole.len() / 2], b"text", b""] {
        folder.write("game/out/a.dwarf", damaged);
        check_debugs(&folder, "game", &[]).complains(&["warning: ignoring game/out/a.dwarf: it is damaged"]);
    }
}

/// Leaves the sourcemap as another compiler would write it, and no DWARF.
fn unstamp(folder: &Folder) {
    remove(folder, "game/out/a.dwarf");
    folder.edit("game/out/a.jqrd.sourcemap", "\"scriptdbg\"", "\"other\"");
}

#[test]
fn a_changed_source_is_never_shown_but_other_line_ends_are_no_change() {
    let preparations: [fn(&Folder); 3] = [|_| {}, |folder| remove(folder, "game/out/a.dwarf"), unstamp];
    for prepare in preparations {
        let folder = built(BODY);
        prepare(&folder);
        folder.write("game/src/a.yarn.txt", format!("\u{feff}{}", story(BODY).replace('\n', "\r\n")));
        check_debugs(&folder, "game", &[]).never_complains();
        for edited in [BODY.replace("Hello", "Adieu"), format!("// Adieu, and more\n{BODY}")] {
            folder.write("game/src/a.yarn.txt", story(&edited));
            let ran = folder.debug(&["game/out/a.bin", "--source-root", "game"], &["break 4", "continue"]).succeeds();
            ran.complains(&["a.yarn.txt has changed since the build"]).never_prints("<<set").never_shows("Adieu");
        }
    }
}

#[test]
fn a_sourcemap_cannot_show_a_file_outside_the_folders_named() {
    for is_stamped in [true, false] {
        let folder = built("<<set $gold to 7>>");
        if is_stamped {
            remove(&folder, "game/out/a.dwarf")
        } else {
            unstamp(&folder)
        }
        folder.write("game/src/a.yarn.txt", [story("<<set $gold to 7>> secret").as_bytes(), b"\xff secret"].concat());
        folder.debug(&["game/out/a.bin"], &[]).succeeds().complains(&["game/src/a.yarn.txt"]).never_shows("secret");
    }
}

#[test]
fn the_sourcemap_of_another_build_is_refused_even_if_its_offsets_fit() {
    let (folder, other) = (built(BODY), built(&BODY.replace('8', "9")));
    remove(&folder, "game/out/a.dwarf");
    folder.write("game/out/a.jqrd.sourcemap", other.read("game/out/a.jqrd.sourcemap"));
    folder
        .debug(&["game/out/a.bin"], &[])
        .succeeds()
        .complains(&["a.jqrd.sourcemap", "another build"])
        .never_prints("<<set");
}

#[test]
fn the_dialogue_of_another_build_is_a_warning_and_a_translation_that_is_named_is_none() {
    let folder = built(BODY);
    let play = |options: &[&str]| folder.run(&[&["play", "game/out/a.bin"], options].concat()).succeeds();
    folder.write("other.jqrdd", built(&BODY.replace("$gold", "$coins")).read("game/out/a.jqrdd"));
    play(&["--dialogue", "other.jqrdd"]).complains(&["other.jqrdd was not built with game/out/a.bin"]);
    let german = built(&BODY.replace("Al: Hello", "Alf: Hallo")).read("game/out/a.jqrdd");
    folder.write("de.jqrdd", &german);
    play(&["--dialogue", "de.jqrdd"]).never_complains().prints("Alf: Hallo\n");
    folder.write("game/out/a.jqrdd", &german);
    play(&[]).complains(&["a.jqrdd was not built with", "--dialogue"]);
    // With no stamp, only a line too many tells.
    let mut longer = built(&format!("New\n{BODY}")).read("game/out/a.jqrdd");
    let stamp = longer.windows(9).position(|bytes| bytes == b"scriptdbg").unwrap();
    longer[stamp] = 0;
    folder.write("other.jqrdd", longer);
    play(&["--dialogue", "other.jqrdd"]).complains(&["other.jqrdd", "never shown"]);
}

#[test]
fn the_debug_file_of_another_build_is_refused_by_name() {
    let (folder, other) = (built(BODY), built(&BODY.replace('8', "9")).read("game/out/a.dwarf"));
    folder.write("other.dwarf", &other);
    check_debugs(&folder, "game", &["--debug", "other.dwarf"])
        .complains(&["ignoring other.dwarf: it comes from another build than game/out/a.bin"]);
    folder.write("game/out/a.dwarf", &other);
    check_debugs(&folder, "game", &[]).complains(&["ignoring game/out/a.dwarf: it comes from another build"]);
}

#[test]
fn a_build_is_the_same_wherever_it_is_made_and_however_its_files_are_named() {
    let (first, second) = (built(BODY), built(BODY));
    let [source, output] = ["game/src/a.yarn.txt", "game/out/a.bin"].map(|name| second.path(name));
    second.run(&["build", source.to_str().unwrap(), "-o", output.to_str().unwrap()]).succeeds();
    for name in ENDINGS.map(|ending| format!("game/out/a.{ending}")) {
        assert!(first.read(&name) == second.read(&name), "{name} differs");
    }
}

#[test]
fn dwarf_shows_the_same_variables_and_types_as_the_source() {
    let source = "#INIT\ndeclare(string[], $names, 2)\n#END_INIT\n#MAIN\n\
        for (declare(int, $i, 0); $i < 2; $i++)\n  declare(float, $half, 0.5)\n  $names[$i] = \"n\"\nendfor\n\
        Log(\"done\")\n#END_MAIN\n";
    let folder = Folder::with(&[("a.pinion", source)]);
    folder.run(&["build", "a.pinion", "-o", "a.bin"]).succeeds();
    remove(&folder, "a.jqrd.sourcemap");
    let debug = |file| {
        let commands = ["break 7 if $i == 1", "break 9", "continue", "vars", "continue", "vars"];
        folder.debug(&[file], &commands).succeeds().never_complains()
    };
    debug("a.bin").prints(&debug("a.pinion").stdout).prints_in_order(&["string[2]", "$half = 0.5", "a.pinion:9"]);
}

#[test]
fn debug_files_of_a_build_that_differs_only_in_its_wording_are_refused() {
    let (folder, other) = (built(BODY), built(&BODY.replace("Hello", "Adieu")));
    for (option, name) in [("--debug", "a.dwarf"), ("--sourcemap", "a.jqrd.sourcemap")] {
        let theirs = other.path("game/out").join(name);
        let ran = folder.debug(&["game/out/a.bin", option, theirs.to_str().unwrap()], &["next"]).succeeds();
        ran.complains(&[name, "another build"]).never_shows("Adieu");
    }
    folder.write("de.jqrdd", other.read("game/out/a.jqrdd"));
    folder
        .debug(&["game/out/a.bin", "--dialogue", "de.jqrdd"], &["next"])
        .never_complains()
        .prints_in_order(&["Al: Hello"]);
}

#[test]
fn a_file_of_comments_is_not_taken_for_a_source() {
    for (name, code) in [("theirs/a.gcs", "main { print(1) }"), ("theirs/a.cs", "return;")] {
        let folder = Folder::with(&[(name, code), ("mine.js", "// a secret that is longer than the code")]);
        folder.run(&["build", name, "-o", "theirs/a.bin"]).succeeds();
        remove(&folder, "theirs/a.dwarf");
        let map = String::from_utf8(folder.read("theirs/a.jqrd.sourcemap")).unwrap().replace("scriptdbg", "other");
        folder.write("theirs/a.jqrd.sourcemap", map.replacen(&name["theirs/".len()..], "../mine.js", 1));
        folder.debug(&["theirs/a.bin"], &[]).succeeds().complains(&["not showing mine.js"]).never_shows("secret");
    }
}
