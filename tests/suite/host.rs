//! The host file.

use crate::support::{Folder, Ran, story};

fn play(host: &str, body: &str) -> Ran {
    Folder::with(&[("a.yarn.txt", &story(body)), ("game.toml", host)]).run(&[
        "play",
        "a.yarn.txt",
        "--host",
        "game.toml",
    ])
}

#[test]
fn the_manuals_example_works() {
    let example = include_str!("../../docs/host-file.md").split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let body =
        "<<give lamp>>\n{username()} has {$gold}: {weather()} {has_item(\"lamp\")} {has_item(\"oar\")} {bag(\"rope\")}";
    play(example, &format!("{body}\n===\ntitle: Ferryman\n---\nHo"))
        .succeeds()
        .prints("<<give lamp>>\nAyla has 10: sun true false 1\n");
}

#[test]
fn each_gives_its_answers_in_turn_and_eval_sees_its_arguments() {
    let host = "[functions.roll]\neach = [3, 6, 1]\n[functions.sum]\nparams = ['a', 'b']\ndefaults = { b = 10 }\neval = '$a + $b'";
    play(host, "{roll()} {roll()} {roll()} {roll()} {sum(1, 2)} {sum(1)}").succeeds().prints("3 6 1 1 3 11\n");
}

#[test]
fn a_variable_may_leave_out_its_sigil() {
    play("[variables]\ngold = 2.5", "{$gold}").succeeds().never_complains().prints("2.5\n");
}

#[test]
fn a_variable_that_the_program_lacks_is_a_warning_in_every_language() {
    let scripts = [
        ("a.yarn.txt", story("{$gold}")),
        ("a.yarn", story("<<declare $gold = 1>>\n{$gold}")),
        ("a.pinion", "declare(int, $gold)\nLog($gold)".into()),
        ("a.npc", "main() { say(\"%d\", gold); }".into()),
        ("a.gcs", "global int gold\nmain { print(gold) }".into()),
        ("a.cs", "echo($gold);".into()),
    ];
    for (name, script) in scripts {
        let folder = Folder::with(&[(name, &script), ("h.toml", "[variables]\nglod = 5")]);
        folder.run(&["build", name]).succeeds();
        for file in [name, "a.bin"] {
            let ran = folder.run(&["play", file, "--host", "h.toml"]).succeeds();
            ran.complains(&["no variable `glod`", "h.toml:2:1", "gold`?"]);
        }
    }
}

#[test]
fn a_variable_is_known_if_a_late_file_an_index_or_an_eval_may_name_it() {
    let host = "[variables]\nLATE = 1\nscoreRed = 2\nmade = 3\nkept = 4\n[functions.f]\neval = '$kept'";
    let main = "exec(\"b.cs\");\n%team = \"Red\";\neval(\"echo($made);\");\necho($score[%team], f());";
    let folder = Folder::with(&[("a.cs", main), ("b.cs", "echo($late);"), ("h.toml", host)]);
    folder.run(&["play", "a.cs", "--host", "h.toml"]).succeeds().never_complains().prints("1\n3\n24\n");
}

#[test]
fn entity_source_and_bytecode_agree_and_a_build_is_the_same_with_any_host_file() {
    let source = "int noisy() { print(\"own\"); return 1 }\nglobal int gold = noisy() or 0\nglobal int more = gold + 1\nmain { print(more) }";
    let folder = Folder::with(&[("a.gcs", source), ("h.toml", "[variables]\ngold = 50")]);
    folder.run(&["build", "a.gcs", "-o", "b.bin"]).succeeds();
    folder.run(&["build", "a.gcs", "--host", "h.toml"]).succeeds();
    assert_eq!(folder.read("a.bin"), folder.read("b.bin"));
    for file in ["a.gcs", "a.bin"] {
        folder.run(&["play", file]).succeeds().prints("own\n2\n");
        folder.run(&["play", file, "--host", "h.toml"]).succeeds().prints("51\n");
        let ran = folder.debug(&[file, "--host", "h.toml"], &["continue", "why gold"]);
        ran.succeeds().prints_in_order(&["a.gcs:3", "50, from the host file"]);
    }
}

#[test]
fn a_date_is_its_text() {
    play("[variables]\nday = 2024-01-02", "{$day}").succeeds().prints("2024-01-02\n");
}

#[test]
fn a_file_saved_on_windows_reads_alike() {
    play("\u{feff}[functions.f]\r\nreturns = 'é'", "{f()}").succeeds().prints("é\n");
}

#[test]
fn an_unused_call_is_printed_and_needs_no_entry() {
    play("", "<<ring(\"bell\", 2, true)>>").succeeds().prints("<<ring(\"bell\", 2, true)>>\n");
}

#[test]
fn a_needed_answer_shows_the_entry_to_add() {
    play("[functions.rolls]\nreturns = 1", "{rols(6)}").exits(1).complains(&[
        "a.yarn.txt:3",
        "rols(6)",
        "did you mean `rolls`",
        "[functions.rols]",
    ]);
}

#[test]
fn nobody_is_asked_through_a_pipe() {
    play("[functions.job]\nask = true", "{job()}").exits(1).complains(&["a.yarn.txt:3", "job()"]);
}

#[test]
fn an_eval_sees_variables_and_other_functions() {
    let host = "[functions.one]\nreturns = 1\n[functions.more]\nparams = ['n']\neval = '$n + $gold + one()'";
    play(host, "<<set $gold to 10>>\n<<set $n to 5>>\n{more(100)} {$n}").succeeds().prints("111 5\n");
}

#[test]
fn an_eval_that_fails_points_into_the_host_file() {
    play("[functions.f]\neval = '1 +'", "{f()}").exits(1).complains(&["game.toml:2", "a.yarn.txt:3"]);
    play("[functions.f]\neval = 'f()'", "{f()}").exits(1).complains(&["game.toml:2", "inside one another"]);
}

#[test]
fn a_mistake_is_refused_at_its_line() {
    for (host, complaint) in [
        ("\n[functions.f", "bad host file"),
        ("[functions.f]\nreturn = 1", "`returns`"),
        ("\n[function.f]\nreturns = 1", "`functions`"),
        ("[functions]\nf = 1", "a table with"),
        ("[functions.f]\ntype = 'long'", "`int`"),
        ("\nversion = 3", "versions 1 to 2"),
        ("\nversion = 1\n[tables.bag]\ndefault = 0", "write `version = 2`"),
        ("[tables.bag]\ndefault = []", "cannot hold"),
        ("[tables.bag]\nentries = { rope = 1, lamp = 'x' ", "bad host file"),
        ("[commands.give]\ndefaults = { cuont = 1 }\nparams = ['count']", "did you mean `count`"),
        ("[commands.give]\ndo = 1", "a statement in quotes"),
        ("\n[functions.f]\nany = []", "empty `any`"),
        ("[game]\nstarts = ['Strat']", "did you mean `Start`"),
        ("[game]\ngoals = ['a[']", "Street_*"),
        ("[game]\nwhen = { Start = '1 +' }", "expected"),
        ("[game]\nsets = { '$nihgt' = [true] }", "no variable `$nihgt`"),
        ("[variables]\n$gold = 1", "quotes"),
    ] {
        play(host, "Hello").exits(1).prints("").complains(&["game.toml:2", complaint]);
    }
}

#[test]
fn every_faulty_function_is_reported_in_one_run() {
    play("[functions.f]\neach = []\n[functions.g]\nreturns = 1\nask = true", "Hello")
        .exits(1)
        .complains(&["`f` has an empty `each`", "`g` has more than one way"]);
}
