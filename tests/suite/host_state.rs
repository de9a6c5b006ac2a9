//! A host file's tables and effects, and the one that `scriptdbg host` prints.

use crate::support::{Folder, fair, story};

const BAG: &str = "[tables.bag]\ndefault = 0\nentries = { rope = 1 }\n";

fn game(host: &str, body: &str) -> Folder {
    Folder::with(&[("a.yarn", &story(body)), ("h.toml", &format!("{BAG}{host}"))])
}

const PLAY: [&str; 4] = ["play", "a.yarn", "--host", "h.toml"];

/// Each prints what `count` gives after two calls of `add`.
const SCRIPTS: [(&str, &str); 6] = [
    ("a.yarn", "title: Start\n---\n<<call add(\"k\", 2)>>\n<<call add(\"k\", 3)>>\n{count(\"k\")}\n===\n"),
    ("a.yarn.txt", "title: Start\n---\n<<add(\"k\", 2)>>\n<<add(\"k\", 3)>>\n{count(\"k\")}\n===\n"),
    ("a.pinion", "add(\"k\", 2)\nadd(\"k\", 3)\nLog(count(\"k\"))"),
    ("a.npc", "void main() { add(\"k\", 2); add(\"k\", 3); say(\"%d\", count(\"k\")); }"),
    ("a.gcs", "main {\nadd(\"k\", 2)\nadd(\"k\", 3)\nprint(count(\"k\"))\n}"),
    ("a.cs", "add(\"k\", 2);\nadd(\"k\", 3);\necho(count(\"k\"));"),
];

#[test]
fn a_function_keeps_state_in_a_table_in_every_language() {
    for (file, text) in SCRIPTS {
        let sigil = if file.ends_with("npc") || file.ends_with("gcs") { "" } else { "$" };
        let host = "[functions.add]\nparams = ['key', 'n']\ndo = 'bag($key) += $n'\n[functions.count]\nparams = ['key']\neval = 'bag($key)'\ntype = 'int'";
        let folder = Folder::with(&[(file, text), ("h.toml", &format!("{BAG}{}", host.replace('$', sigil)))]);
        folder.run(&["play", file, "--host", "h.toml"]).succeeds().prints("<<add(\"k\", 2)>>\n<<add(\"k\", 3)>>\n5\n");
        let asking = ["watch bag(\"k\")", "continue", "delete", "continue", "history bag", "why bag(\"rope\")"];
        let changing =
            ["set bag(\"k\") *= 2", "bag(\"new\")++", "vars", "save s.json", "goto start", "print bag(\"k\") + 70"];
        let commands = [asking, changing].concat();
        let ran = folder.debug(&[file, "--host", "h.toml"], &commands).succeeds();
        ran.prints_in_order(&[
            "old: 0",
            "new: 2",
            "bag(\"k\") = 5  was 2",
            "from the host file",
            "bag(\"k\") = 10",
            "bag(\"new\") = 1",
            "\n70\n",
        ]);
        folder
            .debug(&["--replay", "s.json"], &["bag(\"k\")"])
            .succeeds()
            .prints_in_order(&["\n10\n"])
            .never_prints("another build");
    }
}

#[test]
fn a_command_gives_its_words_to_its_effects_and_still_shows() {
    let host = "[tables.said]\ndefault = '-'\n[commands.note]\nparams = ['key', 'n', 'flag']\ndefaults = { n = 1, flag = false }\n\
        do = ['bag($key) += $n', '$seen = $flag', 'said($key) += \"!\"']";
    let body = "<<note \"old key\" {1 + 1} True more>>\n{bag(\"old key\")} {$seen}\n<<note 7>>\n{bag(\"7\")} {$seen} {said(\"7\")}\n<<note>>";
    let folder = game(host, &format!("<<declare $seen = false>>\n{body}"));
    let ran = folder.run(&PLAY).exits(1).prints("<<note \"old key\" 2 True more>>\n2 True\n<<note 7>>\n1 False -!\n");
    ran.complains(&["a.yarn:8", "none for `key`", "`defaults`"]);
    folder.write("a.yarn.txt", story(body));
    folder.run(&["play", "a.yarn.txt", "--host", "h.toml"]).prints_in_order(&["\n2 true\n", "\n1 false -!\n"]);
}

#[test]
fn a_word_in_quotes_stays_text_in_both_yarns() {
    let folder = game(
        "[commands.put]\nparams = ['a', 'b']\ndo = '$r = $a + $b'",
        "<<set $r to \"\">>\n<<put \"1\" \"2\">>\n{$r}",
    );
    folder.write("a.yarn.txt", folder.read("a.yarn"));
    for file in ["a.yarn", "a.yarn.txt"] {
        folder.run(&["play", file, "--host", "h.toml"]).succeeds().prints_in_order(&[">>\n12\n"]);
    }
}

#[test]
fn an_assignment_to_an_entry_may_stand_among_other_statements() {
    let host = "[commands.eat]\ndo = \"\"\"\n<<if bag(\"rope\") > 0>>\n<<set bag(\"rope\") -= 1>>\n<<set bag(\"a)b\") to 4>>\n<<endif>>\"\"\"";
    let body = "<<eat>>\n<<eat>>\n{bag(\"rope\")} {bag(\"a)b\")}";
    let folder = game(host, body);
    folder.write("a.yarn.txt", story(body));
    for file in ["a.yarn", "a.yarn.txt"] {
        folder.run(&["play", file, "--host", "h.toml"]).succeeds().prints("<<eat>>\n<<eat>>\n0 4\n");
    }
    folder.write("a.cs", "");
    let input = "if (bag(\"rope\") == 1) { bag(\"x\") = 7; bag(\"y\")--; } else bag(\"x\") = 8; $s = \"bag(1) = 2\";";
    let ran = folder.debug(&["a.cs", "--host", "h.toml"], &[input, "bag(\"X\") SPC bag(y) SPC $s"]);
    ran.succeeds().prints_in_order(&["\"7 -1 bag(1) = 2\""]);
}

#[test]
fn effects_that_fail_leave_nothing_done_and_point_at_their_line() {
    let folder = game("[commands.pay]\ndo = [\n'bag(\"rope\") = 5',\n'bag(\"rope\") = \"x\"',\n]", "<<pay>>");
    folder.run(&PLAY).exits(1).prints("").complains(&[
        "a.yarn:3",
        "h.toml:7",
        "the `do` of `pay`",
        "not of type number",
    ]);
    folder.debug(&PLAY[1..], &["continue", "continue", "bag(\"rope\")"]).prints_in_order(&["\n1\n"]);
    let folder = game("[functions.f]\ndo = 'bag(\"rope\")++'\neval = '\"text\"'", "{f() + 1}");
    folder
        .debug(&PLAY[1..], &["continue", "continue", "bag(\"rope\")"])
        .exits(1)
        .prints_in_order(&["Error at", "\n1\n"]);
    game("[commands.again]\ndo = '<<again>>'", "<<again>>").run(&PLAY).exits(1).complains(&["more than 32"]);
}

#[test]
fn a_look_undoes_the_effects_of_what_it_calls_and_a_route_keeps_them() {
    let folder =
        game("[functions.draw]\ndo = 'bag(\"cards\")++'\neval = 'bag(\"cards\")'\ntype = 'int'", "{draw()} {draw()}");
    folder.debug(&PLAY[1..], &["print draw() + draw()", "continue"]).succeeds().prints_in_order(&["\n3\n", "1 2\n"]);
    folder.run(&[&PLAY[..], &["--route", "draw=9"]].concat()).succeeds().prints("9 2\n");
}

#[test]
fn a_slip_in_the_variable_that_an_effect_writes_is_a_warning() {
    let folder = game("[commands.pay]\ndo = '$conis = 0'", "<<declare $coins = 1>>\nHello");
    folder.run(&PLAY).succeeds().complains(&["h.toml:5", "did you mean `$coins`"]);
}

#[test]
fn a_slip_in_the_name_of_a_command_or_of_a_table_is_found() {
    let body = "<<give lamp>>\n<<call drop()>>";
    game("[commands.giv]\ndo = 'bag(1)++'", body).run(&PLAY).succeeds().complains(&["h.toml:4", "did you mean `give`"]);
    game("[functions.give]\ndo = 'bag(1)++'", body).run(&PLAY).succeeds().complains(&["h.toml:4", "`[commands.give]`"]);
    game("[commands.drop]\ndo = 'bag(1)++'", body).run(&PLAY).succeeds().complains(&["h.toml:4", "`[functions.drop]`"]);
    game("[commands.shout]\ndo = 'bag(1)++'", body).run(&PLAY).succeeds().never_complains();
    game("[commands.give]\ndo = 'bags(1)++'", body).run(&PLAY).exits(1).complains(&["h.toml:5", "did you mean `bag`"]);
}

#[test]
fn a_tables_name_alone_shows_all_of_it() {
    let ran =
        game("", "Hello").debug(&PLAY[1..], &["set bag(\"oar\") = 2", "bag", "set bag(\"rope\") = 0", "display bag"]);
    ran.succeeds().prints_in_order(&["\n{\"rope\": 1, \"oar\": 2}\n", "bag = {\"oar\": 2}\n"]);
}

#[test]
fn a_search_tells_states_apart_by_their_tables_alone() {
    let body = "-> Take <<if bag(\"nut\") < 3>>\n    <<nut 1>>\n-> Drop <<if bag(\"nut\") > 0>>\n    <<nut -1>>\n-> Feast <<if bag(\"nut\") == 3>>\n    <<stop>>\n<<jump Start>>";
    let ran = game("[commands.nut]\nparams = ['n']\ndo = 'bag(\"nut\") += $n'", body)
        .run(&["explore", "a.yarn", "--host", "h.toml"]);
    ran.succeeds().prints_in_order(&["--choose 1,1,1,3", "in 4 states"]);
}

#[test]
fn a_table_has_limits() {
    let long = "k".repeat(257);
    game("", "Hello").debug(&PLAY[1..], &[&format!("set bag(\"{long}\") = 1")]).exits(1).complains(&["256 bytes"]);
    game("", "{bag(1, 2)}").run(&PLAY).exits(1).complains(&["a.yarn:3", "takes one key"]);
}

#[test]
fn patterns_name_what_can_be_started_and_when_closes_it() {
    let folder = Folder::fair();
    folder.edit(
        "host.toml",
        "[\"Orchard\", \"Goat\", \"Miller\", \"Kitchen\", \"Judge\"]",
        "['Judge', 'G*', 'Street_*']",
    );
    let ran = folder.debug(&fair(&[]), &["start", "set $fair_open = true", "start Judge", "continue"]).succeeds();
    let listed = "Judge  village.yarn:14  needs $fair_open\nGoat   lanes.yarn:22\nThe game may set $fair_open=true\nGoals: Rosette\n";
    ran.prints_in_order(&[listed, "cannot taste", "conversation: Judge, Goat."])
        .complains(&["no node matches `Street_*`"]);
    folder.debug(&fair(&[]), &["start Judge"]).exits(1).complains(&["only while `$fair_open`"]);
}

#[test]
fn the_printed_host_file_lists_what_the_scripts_need_and_plays_as_it_is() {
    for (file, text) in SCRIPTS {
        let folder = Folder::with(&[(file, &text.replace("Log(count(\"k\"))", "Log(count(\"k\") + 0)"))]);
        let ran = folder.run(&["host", file]).succeeds();
        let ran = ran.prints_in_order(&[
            "# add(arg1: ",
            &format!("# Used at {file}:"),
            "[functions.add]",
            "\"void\"",
            "[functions.count]",
        ]);
        assert_eq!(ran.stdout.matches("\n[").count(), 2, "{}", ran.stdout);
        folder.write("h.toml", &ran.stdout);
        folder.run(&["play", file, "--host", "h.toml"]).succeeds().never_complains().prints_in_order(&["3)>>\n0\n"]);
    }
}

#[test]
fn the_printed_host_file_has_types_and_descriptions_and_keeps_text_as_text() {
    let folder = Folder::fair();
    folder.edit("game.ysls.json", "Puts items in", "Puts\\n[variables]\\u001b\\r items in");
    folder.edit(
        "village.yarn",
        "    <<take pie>>",
        "    <<door.open \"big gate\" {$pennies} true>>\n<<{$pennies} x>>\n<<if is_late()>>\n<<endif>>",
    );
    let ran = folder.run(&["host", "fair.yarnproject"]).succeeds().never_shows("\u{1b}").prints_in_order(&[
        "# carrying(item: string) -> number\n# How many of an item",
        "[functions.is_late]\nany = [false, true]",
        "# <<door.open (arg1: string) (arg2: number) (arg3: bool)>>\n# Used at village.yarn:15\n[commands.\"door.open\"]",
        "# [variables]",
        "[commands.give]\nparams = [\"item\", \"count\"]\ndefaults = { count = 1 }",
        "# starts = [\"Orchard\", \"Goat\", \"Miller\", \"Kitchen\", \"Judge\"]",
    ]);
    folder.write("host.toml", &ran.stdout);
    folder.run(&[&["check"], &fair(&[])[..]].concat()).succeeds().never_complains();
}
