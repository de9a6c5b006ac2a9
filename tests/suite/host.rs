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
    let example = include_str!("../../docs/host-file.md").split("```").nth(1).unwrap().trim_start_matches("toml");
    play(example, "{username()} has {$gold}: {roll()} {roll()} {roll()} {roll()} {sum3(1, 2, $gold)}")
        .succeeds()
        .prints("Ayla has 10: 3 6 1 1 13\n");
}

#[test]
fn a_variable_may_leave_out_its_sigil() {
    play("[variables]\ngold = 2.5\nunused = true", "{$gold}").succeeds().prints("2.5\n");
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
        ("\nversion = 2", "version 1"),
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
