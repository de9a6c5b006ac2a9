//! What `check` tells a writer of Yarn: slips that the game misreads, and variables that nothing reads.

use crate::support::{Folder, Ran, story};

fn run(command: &str, body: &str) -> Ran {
    Folder::with(&[("a.yarn", &story(body))]).run(&[command, "a.yarn"]).succeeds()
}

#[test]
fn each_misreading_is_named_at_its_line() {
    for (body, line, what) in [
        ("<<stop >>", 3, "the story goes on"),
        ("A\n===\ntitle: Inn \n---\nB", 5, "finds no node `Inn`"),
        ("A\n===\ntitle: Inn // here\n---\nB", 5, "finds no node `Inn`"),
        ("A\n===\ntitle: Inn\ntracking: always \n---\nB", 6, "this header does nothing"),
        ("A\n===\ntitle: Start\n---", 5, "even an empty one"),
        ("[[Start]]", 3, "--lang jacquard"),
        ("<wave>", 3, "looks like a command"),
        ("wave>>", 3, "looks like a command"),
        ("jump Start", 3, "looks like a command"),
        ("set $gold to 1", 3, "looks like a command"),
        ("<<wave>>>", 3, "this `>` is shown"),
        ("<<<wave>>", 3, "starts with `<`"),
        ("<<Set $gold = 1>>", 3, "no `set`"),
        ("<<jmup Start>>", 3, "no `jump`"),
        ("<<if true>>\n<<elseif(true)>>\n<<endif>>", 4, "no `elseif`"),
        ("<<jump {\"Inn\"}>>", 3, "there is no node `Inn`"),
        ("<<set $gold = 1>>\nYou have $gold.", 4, "write `{$gold}`"),
        ("\\{0\\} {1}", 3, "in place of `{0}`"),
        ("[b]{1}", 3, "`[b]` is never closed"),
        ("[size=50%]A[/size]", 3, "`%` cuts a marker short"),
        ("The sign says \"No\": keep out.", 3, "a speaker's name"),
        ("\u{a0}-> Go", 3, "U+00A0 for the start of a line"),
        ("<<\u{a0}jump Start>>", 3, "for a game command"),
        ("<<set $a\u{200b} = 1>>", 3, "a space of no width"),
    ] {
        run("check", body).complains(&[what, &format!("a.yarn:{line}:")]);
    }
}

#[test]
fn their_near_neighbours_get_no_warning() {
    let body = "<b>Hi</b>\n<3\nNext \\>\\>\nset the table\njump for joy\nIt costs $5.\n<<bump wall>>\n<<stop music>>\n\
                [select value={\"a\"} a=\"x\"/] [color=\\#{\"fff\"}]y[/color]\nAda: He said \"no\": twice.";
    run("check", body).never_complains();
}

#[test]
fn a_stop_with_a_space_is_a_game_command() {
    run("play", "<<stop >>\nOn.\n<< stop>>\nNever.").prints("<<stop>>\nOn.\n");
}

#[test]
fn misspelt_and_unused_variables_are_named() {
    for (body, what) in [
        ("<<set $glod = 5>>", &["`$glod` is set and never read", "did you mean `$gold`?"][..]),
        ("<<set $glod = $glod + 1>>", &["`$glod` is set and never read"]),
        ("<<set $Gold += 1>>", &["`$Gold` is set and never read", "Letter case counts"]),
        ("<<set $Gold = 1>>{$Gold}", &["`$Gold` is a second variable", "Letter case counts"]),
        ("<<set $luck = 1>>", &["`$luck` is set and never read"]),
        ("<<declare $luck = 1>>", &["`$luck` is declared and never read"]),
    ] {
        let body = format!("<<declare $gold = 1>>{{$gold}}\n{body}");
        run("check", &body).complains(what).complains(&["a.yarn:4:"]);
        run("play", &body).never_complains();
    }
}

#[test]
fn a_variable_that_the_game_may_read_is_spared() {
    for body in [
        "/// For the HUD.\n<<declare $luck = 1>>",
        "<<declare $luck = 1>> // For the HUD.",
        "<<set $luck = 1>>\n<<show luck>>",
        "<<set $luck = 1>>\n<<if watch(\"$luck\")>>\n<<endif>>",
        "<<set $luck += 1>>",
        "<<set $luck = 1>>\n<<set $luck = 2>>\n<<set $luck = 3>>",
    ] {
        run("check", body).never_complains();
    }
    Folder::with(&[("a.yarn", &story("<<set $luck = 1>>")), ("host.toml", "[variables]\nluck = 0")])
        .run(&["check", "a.yarn", "--host", "host.toml"])
        .never_complains();
}
