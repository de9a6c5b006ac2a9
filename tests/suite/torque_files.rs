//! The files that TorqueScript sees: mods, archives, and what it writes.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::Folder;

const READ: &str =
    "function read(%path) { %f = new FileObject(); %f.openForRead(%path); return \"[\" @ %f.readLine() @ \"]\"; }\n";
const LIST: &str = "function list(%pattern) { for (%p = findFirstFile(%pattern); %p !$= \"\"; %p = findNextFile(%pattern)) echo(%p); }\n";

fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Its entries say that they unpack to this size.
fn claiming(size: u32, entries: &[(&str, &str)]) -> Vec<u8> {
    let mut bytes = zip(entries);
    for at in (0..bytes.len() - 28).filter(|&at| bytes[at..].starts_with(b"PK\x01\x02")).collect::<Vec<_>>() {
        bytes[at + 24..at + 28].copy_from_slice(&size.to_le_bytes());
    }
    bytes
}

#[test]
fn tribes_2_lays_mods_over_one_another_and_loose_files_over_archives() {
    let main = "echo(read(a), read(b), read(c), read(d)); list(\"?\"); setModPaths(\"Other;..\"); echo(read(b));";
    let main = [READ, LIST, main].concat();
    let folder = Folder::with(&[
        ("console_start.cs", &main),
        ("Mine/a", "mine"),
        ("base/a", "base"),
        ("base/b", "base"),
        ("Other/b", "other"),
    ]);
    folder.write("Mine/m.vl2", zip(&[("b", "mine packed"), ("C", "mine packed")]));
    folder.write("base/x.vl2", zip(&[("c", "x"), ("d", "x")]));
    folder.write("base/Y.vl2", zip(&[("d", "y")]));
    let ran = folder.run(&["play", ".", "--mods", "Mine"]).succeeds();
    ran.prints("[mine][base][mine packed][y]\na\nb\nC\nd\n[other]\n");
    folder.write("elsewhere/main.cs", "");
    folder.run(&["play", "elsewhere/main.cs", "--source-root", "base", "--mods", "x.vl2"]).succeeds();
    folder.run(&["play", ".", "--mods", "Absent"]).exits(2).complains(&["there is no folder or archive Absent"]);
}

#[test]
fn later_engines_see_an_archive_as_a_folder_and_a_mod_under_its_name() {
    let main = [
        READ,
        LIST,
        "echo(read(\"add-ons/wand/A.txt\"), read(\"Add-Ons/Wand/b.txt\"), read(\"c.txt\")); list(\"*.txt\");",
    ]
    .concat();
    let folder =
        Folder::with(&[("game/main.cs", &main), ("game/Add-Ons/Wand/b.txt", "loose"), ("work/Staff/c.txt", "c")]);
    folder.write("game/Add-Ons/Wand.zip", zip(&[("a.txt", "packed"), ("b.txt", "packed"), ("__MACOSX/._a.txt", "")]));
    let ran = folder.run(&["play", "game", "--mods", "work/Staff"]).succeeds();
    ran.prints("[packed][loose][]\nAdd-Ons/Staff/c.txt\nAdd-Ons/Wand/a.txt\nAdd-Ons/Wand/b.txt\n");
}

#[test]
fn an_add_on_runs_and_is_debugged_within_its_archive() {
    let folder = Folder::with(&[]);
    let spell = "$mana = 3;\n$mana -= 1; // The cost.\necho($mana);";
    folder.write(
        "Wand.zip",
        zip(&[("description.txt", ""), ("server.cs", "exec(\"Add-Ons/Wand/spell.cs\");"), ("spell.cs", spell)]),
    );
    for place in ["spell.cs:2", "Wand/spell.cs:2", "Wand.zip/spell.cs:2"] {
        let ran = folder.debug(&["Wand.zip"], &[&format!("break {place}"), "continue", "save bugs/s.json --force"]);
        ran.succeeds().complains(&["--engine blockland"]).prints_in_order(&["Wand.zip/spell.cs:2", "// The cost."]);
    }
    folder
        .debug(&["--replay", "bugs/s.json"], &["print $mana"])
        .succeeds()
        .prints_in_order(&["3\n"])
        .never_shows("another build");
    folder.run(&["build", "Wand.zip", "-o", "wand.bin"]).succeeds();
    folder.debug(&["wand.bin"], &["break spell.cs:2", "continue"]).succeeds().prints_in_order(&["// The cost."]);
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_roots_is_read_by_any_path_link_or_entry() {
    let paths = [
        "../secret.txt",
        "/etc/hostname",
        "link.txt",
        "up/secret.txt",
        "far/a.txt",
        "pack/../../secret.txt",
        "pack/link",
        "escaped.txt",
    ];
    let reads: String =
        paths.map(|path| format!("echo(read(\"{path}\"), isFile(\"{path}\"), getFileCRC(\"{path}\"));")).concat();
    let folder = Folder::with(&[
        ("game/main.cs", &[READ, LIST, &reads, "list(\"*\"); list(\"../*\");"].concat()),
        ("secret.txt", "secret"),
    ]);
    folder.write("far.zip", zip(&[("a.txt", "secret")]));
    for (target, link) in
        [("../secret.txt", "link.txt"), ("..", "up"), ("../far.zip", "far.zip"), ("../far.zip", "far.vl2")]
    {
        std::os::unix::fs::symlink(target, folder.path("game").join(link)).unwrap();
    }
    let mut pack = ZipWriter::new_append(Cursor::new(zip(&[
        ("../escaped.txt", "x"),
        ("/absolute.txt", "x"),
        ("c:/drive.txt", "x"),
    ])))
    .unwrap();
    pack.add_symlink("link", "../../secret.txt", SimpleFileOptions::default()).unwrap();
    folder.write("game/pack.zip", pack.finish().unwrap().into_inner());
    for engine in ["none", "tribes2", "tge"] {
        let ran = folder.run(&["play", "game/main.cs", "--engine", engine]).succeeds();
        ran.prints(&("[]0-1\n".repeat(paths.len()) + "main.cs\npack.zip\n"));
    }
}

#[test]
fn an_archive_that_is_damaged_or_past_a_limit_is_passed_over_with_a_warning() {
    let names: Vec<_> = (0..17).map(|number| format!("{number}.cs")).collect();
    let many: Vec<_> = names.iter().map(|name| (&**name, "")).collect();
    let cases = [
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "it is only a pointer of Git LFS"),
        (zip(&[("0.cs", "echo(1);")])[..40].to_vec(), "it is cut short or damaged"),
        (claiming((64 << 20) + 1, &[("0.cs", "")]), "its 0.cs unpacks to more than the limit of 64 MiB"),
        (claiming(64 << 20, &many), "it unpacks to more than the limit of 1024 MiB"),
        (claiming(3, &[("0.cs", &"echo(1);".repeat(999))]), "0.cs: "),
    ];
    for (bytes, cause) in cases {
        let folder = Folder::with(&[("main.cs", "echo(exec(\"0.cs\")); exec(\"good.cs\");")]);
        folder.write("bad.vl2", bytes);
        folder.write("good.vl2", zip(&[("good.cs", "echo(\"good\");")]));
        folder.run(&["play", "main.cs"]).succeeds().prints("0\ngood\n").complains(&[
            "main.cs:1:6: warning: cannot",
            "bad.vl2",
            cause,
        ]);
        folder.run(&["check", "."]).succeeds().complains(&["warning: cannot read", cause]);
    }
}

#[test]
fn what_a_script_writes_can_be_run_goes_back_in_time_and_never_reaches_the_disk() {
    let main =
        "$pref::a = 1;\nexport(\"$pref::*\", \"prefs.cs\");\n$pref::a = 2;\nexec(\"prefs.cs\");\necho($pref::a);";
    let folder = Folder::with(&[("main.cs", &[READ, main].concat()), ("prefs.cs", "// stored")]);
    let commands = ["continue", "print read(\"prefs.cs\")", "goto start", "next", "print read(\"prefs.cs\")"];
    folder.debug(&["main.cs"], &commands).succeeds().prints_in_order(&["1\n", "[$pref::a = 1;]", "[// stored]"]);
    assert_eq!(folder.text("prefs.cs"), "// stored");
}

#[test]
fn lines_are_read_whatever_their_ends_and_the_last_need_have_none() {
    let main = "%f = new FileObject(); echo(%f.isEOF(), %f.openForRead(\"none.txt\"), %f.openForRead(\"empty.txt\"), %f.isEOF());\n\
                for (%f.openForRead(\"a.txt\"); !%f.isEOF(); ) echo(\"[\" @ %f.readLine() @ \"]\");";
    let folder = Folder::with(&[("main.cs", main), ("empty.txt", ""), ("a.txt", "\u{feff}a\r\n\nb\rc")]);
    folder.run(&["play", "main.cs"]).prints("1011\n[a]\n[]\n[b]\n[c]\n").never_complains();
}

#[test]
fn a_session_knows_when_a_file_that_was_read_or_listed_has_changed() {
    let main = [READ, "$a = read(\"a.txt\") @ getFileCount(\"*.txt\");\n$b = 1;"].concat();
    for (changed, shown) in [("other.dat", "\"[old]1\""), ("a.txt", "another build"), ("b.txt", "another build")] {
        let folder = Folder::with(&[("main.cs", &main), ("a.txt", "old")]);
        folder.debug(&["main.cs"], &["continue", "save s.json"]).succeeds();
        folder.write(changed, "new");
        folder.debug(&["--replay", "s.json"], &["print $a"]).succeeds().prints_in_order(&[shown]);
    }
}

#[test]
fn a_file_that_changes_on_disk_cannot_change_the_past() {
    let folder = Folder::with(&[
        ("main.cs", &[READ, "$a = read(\"a.txt\") @ getFileCount(\"*.txt\");"].concat()),
        ("a.txt", "old"),
    ]);
    // Saving is the one way that a command has to change the disk.
    let commands = ["continue", "save a.txt --force", "save b.txt", "restart", "continue", "print $a"];
    folder.debug(&["main.cs"], &commands).succeeds().prints_in_order(&["\"[old]1\""]);
    assert_ne!(folder.text("a.txt"), "old");
}

#[test]
fn a_build_finds_its_own_scripts_wherever_it_is() {
    let folder = Folder::with(&[
        ("src/main.cs", "exec(findFirstFile(\"types/*Game.cs\"));"),
        ("src/types/FlagGame.cs", "echo(\"flags\");"),
    ]);
    folder.run(&["build", "src", "-o", "out/game.bin"]).succeeds();
    folder.run(&["play", "out/game.bin"]).succeeds().prints("flags\n");
}

#[test]
fn an_error_within_a_stand_in_names_the_line_that_called_it() {
    let main = "%f = new FileObject(); %f.openForWrite(\"a.txt\");\nwhile (1)\n   %f.writeLine(\"some text\");";
    let ran = Folder::with(&[("main.cs", main)]).run(&["play", "main.cs", "--max-memory", "200K"]);
    ran.exits(1).complains(&["main.cs:3"]).never_shows("offset");
}

#[test]
fn an_add_on_that_was_zipped_with_its_folder_is_told_so() {
    let folder = Folder::with(&[]);
    let wand = zip(&[("Tool_Wand/server.cs", "echo(1);"), ("Tool_Wand/description.txt", "")]);
    for name in ["Tool_Wand.zip", "Add-Ons/Tool_Wand.zip"] {
        folder.write(name, &wand);
        folder.run(&["play", name]).exits(2).complains(&["its files lie within `Tool_Wand/`"]);
    }
}

#[test]
fn an_add_on_is_known_by_its_compiled_script_too() {
    let folder = Folder::with(&[("Lamp/description.txt", "")]);
    folder
        .write("Lamp/server.cs.dso", std::fs::read(crate::support::repository("tests/dso/v190/lamp.cs.dso")).unwrap());
    folder.run(&["play", "Lamp"]).succeeds().complains(&["description.txt beside server.cs"]);
}
