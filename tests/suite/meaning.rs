//! The prompt does what was meant: unfinished input, pastes, names that are commands too, `_`, and gdb's habits.

use crate::support::{Folder, Ran, story};
use crate::terminal::Terminal;

const COUNT: &str =
    "int twice(int d) {\n    int n = d * 2\n    return n\n}\nmain {\n    int save = 0\n    print(twice(21))\n}\n";

fn repl(language: &str, stdin: &str) -> Ran {
    Folder::with(&[]).run_with_stdin(&["repl", "--lang", language], stdin)
}

fn count(commands: &[&str]) -> Ran {
    Folder::with(&[("a.gcs", COUNT)]).debug(&["a.gcs"], commands)
}

#[test]
fn a_head_waits_for_its_body() {
    for (language, input) in [
        ("torque", "if (0)\n\n  // why\n  echo(1);\nelse\n  echo(2);"),
        ("torque", "if (0) {\n  echo(1);\n}\nelse if (0)\n  echo(3);\nelse\n{\n  echo(2);\n}"),
        ("torque", "while (0)\n  echo(1);\necho(1 +\n  1);"),
        ("torque", "do\n  $a++;\nwhile ($a < 2);\necho($a);"),
        ("torque", "for (%i = 2;\n  %i < 3; %i++)\n  echo(%i);"),
        ("torque", "$o = new ScriptObject(A)\n{\n  n = 2;\n};\necho(A.n);"),
        ("torque", "function f(%a)\n{\n  echo(%a);\n}\nf(2);"),
        ("torque", "echo(\"\" @\n  2);"),
        ("torque", "$a = 5\n  - 2\n  -1;\n$b = $a\n  ? \"\" @ $a\n  : 1;\necho($b);"),
        ("torque", "if (0)\n# why\n  echo(1);\necho(2);"),
        ("npc", "if (0)\n  say(\"1\");\nelse\n  say(\"2\");"),
        ("npc", "switch (2)\n{\ncase 2: say(\"2\");\n}"),
        ("entity", "if (0)\n  print(1)\nelse\n  print(2)"),
        ("entity", "void f(int a)\n{\n  print(a)\n}\nf(2)"),
        ("entity", "script cat\n{\n  int lives = 2\n}\nprint(spawn(cat).lives)"),
        ("entity", "with (all)\n  print(1)\nprint(1 +\n  1)"),
    ] {
        repl(language, input).succeeds().never_complains().prints("2\n");
    }
}

#[test]
fn the_body_of_a_head_that_is_wrong_never_runs() {
    for (language, input) in [
        ("torque", "if (0 0)\n  echo(1);\n"),
        ("torque", "if (0))\n  echo(1);\n"),
        ("torque", "echo(2);\nelse\n  echo(1);\n"),
        ("torque", "function f(%a %b)\n{\n  echo(1);\n}\n"),
        ("npc", "main()\n{\n  say(\"1\");\n}\n"),
        ("entity", "main\n{\n  print(1)\n}\n"),
        ("pinion", "if false\nLog(\"1\")\nendif\n"),
    ] {
        repl(language, input).never_prints("1").complains(&["error"]);
    }
    repl("jacquard", "/*\n<<set $a to 1>>\n*/\n$a\n").never_prints("1");
}

#[test]
fn what_no_later_line_can_mend_is_rejected_at_once() {
    repl("torque", "echo(\"a);\necho(1;\necho(2);\n").prints("2\n").complains(&["never closed"]);
}

#[test]
fn a_terminal_shows_a_continuation_prompt_and_runs_nothing_of_a_rejected_paste() {
    let folder = Folder::with(&[]);
    let mut terminal = Terminal::start(&folder, &["repl", "--lang", "entity"]);
    terminal.shows("(scriptdbg)").types("if (0)\r").shows("…").types("print(3 * 37)\r6 * 7\r").shows("42");
    terminal.types("\x1b[200~int n = 5\nn\nprint(n * 37)\nprint(b)\x1b[201~\r").shows("nothing of the paste was run");
    terminal.types("\x1b[200~str n = \"o\"\nprint(n + \"k!\")\x1b[201~\r").shows("ok!");
    assert!(["111", "185"].iter().all(|result| !terminal.screen().contents().contains(result)));
}

#[test]
fn a_variable_wins_over_a_short_command_in_the_repl() {
    repl("entity", "int d = 3\nint p = 4\nd\np -1\np d\n").succeeds().prints("3\n3\n3\n");
}

#[test]
fn the_command_wins_in_a_run_with_one_hint_and_an_assignment_is_never_a_command() {
    let ran = count(&["break 2", "c", "d", "d"]).succeeds().prints_in_order(&["`print d` shows", "Deleted 1"]);
    assert_eq!(ran.stdout.matches("`print d`").count(), 1);
    count(&["next", "save = 4", "save + 1"]).succeeds().prints_in_order(&["\n5\n"]).never_prints("Saved");
}

#[test]
fn deleting_all_asks_first_at_a_terminal() {
    let folder = Folder::with(&[("a.gcs", COUNT)]);
    let mut terminal =
        Terminal::start(&folder, &["run", "a.gcs", "--plain", "-x", "b 7", "-x", "delete", "-x", "b 2", "-x", "b 3"]);
    terminal
        .shows("(scriptdbg)")
        .types("d\r")
        .shows("Delete all 2 breakpoints?")
        .types("n\r")
        .shows("Nothing was deleted");
    terminal.types("d\ry\r").shows("Deleted 2");
}

#[test]
fn a_look_reports_its_warnings_and_a_condition_does_so_once() {
    let folder = Folder::with(&[("a.cs", "for (%i = 0; %i < 9; %i++)\n  $a++;\n")]);
    folder.debug(&["a.cs"], &["print haevy(1)"]).succeeds().complains(&["haevy"]);
    let ran = folder.debug(&["a.cs"], &["break 2 if haevy(%i)", "c"]).succeeds().complains(&["in breakpoint 1"]);
    assert_eq!(ran.stderr.lines().count(), 1);
}

#[test]
fn visited_is_true_or_says_why_it_cannot_tell() {
    let text =
        story("<<jump Shop>>") + "title: Shop\n---\n<<jump Out>>\n===\ntitle: Out\n---\n{visited(\"Start\")}\n===\n";
    let folder = Folder::with(&[("a.yarn", &text), ("a.yarn.txt", &story("Hi"))]);
    let ask = |question| folder.debug(&["a.yarn"], &["c", question]);
    ask("visited(\"St\" + \"art\")").succeeds().prints_in_order(&["ended", "true\n"]);
    ask("visited(\"Shop\")").exits(1).complains(&["does not count visits to `Shop`"]);
    ask("visited_count(\"Sh\" + \"op\")").exits(1).complains(&["does not count"]);
    ask("break 3 if visited(\"Shopp\")").exits(1).complains(&["no node `Shopp`", "`Shop`"]);
    folder.debug(&["a.yarn.txt"], &["visited(\"Strat\")"]).exits(1).complains(&["`Start`"]);
}

#[test]
fn an_entity_and_a_once_flag_are_typed_back_as_they_are_shown() {
    let ran = repl("entity", "script cat { int lives = 9 }\n[spawn(cat, \"tom\")]\nvars\ncat#0 \"tom\".lives\n");
    ran.succeeds().never_complains().prints_in_order(&["[cat#0 \"tom\"]\n", "cat#0 = \"tom\"", "\n9\n"]);
    let folder = Folder::with(&[("a.yarn", &story("Hi. <<once>>\n-> Again\n    <<jump Start>>"))]);
    let ran =
        folder.debug(&["a.yarn"], &["c", "vars", "why $once_Start_1", "set $once_Start_1 = false", "1"]).succeeds();
    ran.prints_in_order(&["$once_Start_1 = true  line 3", "written at a.yarn:3", "> 1\nHi."]);
}

#[test]
fn an_element_with_an_odd_index_is_shown_as_it_is_typed() {
    let input = "$S[\"Red team\"] = 4;\n$o = new ScriptObject(A) { row[\"-1\"] = 5; };\nvars\nA.row[\"-1\"]\n";
    repl("torque", input).never_complains().prints_in_order(&["$S[\"Red team\"] = 4", "row[\"-1\"] = 5", "\n5\n"]);
}

#[test]
fn so_is_such_an_element_of_a_local_array() {
    let folder =
        Folder::with(&[("a.cs", "function f(%k) {\n%b[\"k k\"] = 3;\n%b[%k] = 4;\nreturn;\n}\nf(\"x-y\");\n")]);
    let ran = folder.debug(&["a.cs"], &["until 4", "vars", "%bk[\" k\"] + %bx[\"-y\"]"]).succeeds();
    ran.prints_in_order(&["%bk[\" k\"] = 3", "%bx[\"-y\"] = 4", "\n7\n"]);
}

#[test]
fn why_finds_the_option_that_spent_a_once_and_the_end_that_counted_a_visit() {
    let text =
        story("-> A <<once>>\n    <<detour B>>\n-> C <<if visited(\"B\")>>") + "title: B\n---\n<<set $a = 1>>\n===\n";
    let ran = Folder::with(&[("a.yarn", &text)])
        .debug(&["a.yarn"], &["c", "1", "why $once_Start_1", "why visited_count(\"B\")"]);
    ran.succeeds().prints_in_order(&["written at a.yarn:3", "the choice \"A\"", "written at a.yarn:10"]);
}

#[test]
fn an_underscore_is_the_last_result() {
    for (language, input, result) in [
        ("yarn", "1 - 3\n10 - _\n$a = _\n$a + _\n", "24\n"),
        ("yarn", "\"a\"\n_ + \"_\"\n", "\"a_\"\n"),
        ("jacquard", "1 / 3\nprint _ * 3\n", "\n1\n"),
        ("pinion", "1.0 + 2\n_ / 2\n", "1.5\n"),
        ("pinion", "-1.0 / 0\n_ < 0.0\n", "true\n"),
        ("npc", "6 * 7\n_ + 1\n_ = 5\n1\n_\n", "43\n1\n5\n"),
        ("torque", "new ScriptObject() { hp = 7; }\n_.hp\n_ * 2\n", "7\n14\n"),
        ("entity", "array int a = [1]\na\nappend(_, 2)\na\n", "[1, 2]\n"),
    ] {
        let ran = repl(language, input).succeeds().never_complains();
        assert!(ran.stdout.ends_with(result), "{language}: {}", ran.stdout);
    }
    repl("yarn", "_\n").complains(&["none yet"]);
}

#[test]
fn the_habits_of_gdb_work() {
    let ran = count(&[
        "break +1",
        "break 7",
        "clear 7",
        "b twice",
        "run",
        "info args",
        "next",
        "info locals",
        "set var n = -1",
        "p/x n",
        "print/t 5",
        "list 2,3",
        "info functions",
        "run",
    ]);
    let listed = "2      int n = d * 2\n ▶    3      return n\nmain at a.gcs:6\ntwice at a.gcs:2\n";
    let parts = [
        "a.gcs:7",
        "already: Breakpoint 1",
        "Deleted 2",
        "d = 21",
        "n = 42",
        "0xffffffff\n0b101\n",
        listed,
        "Dropped",
        "Breakpoint 3",
    ];
    ran.succeeds().prints_in_order(&parts);
}

#[test]
fn the_other_habits_get_a_pointer_even_where_a_bare_word_is_a_value() {
    repl("torque", "cont\nx/4x 0\ninfo watchpoints\nb a.cs:f\n").prints("").complains(&[
        "`continue`",
        "`print/x EXPR`",
        "`info breakpoints`",
        "without its file",
    ]);
}

#[test]
fn why_tells_a_write_from_a_read() {
    let folder = Folder::with(&[("a.npc", "main() {\n  base = 3;\n  if (tries = base) price = tries + 1;\n}\n")]);
    let ran = folder.debug(&["a.npc"], &["c", "why price"]).succeeds();
    ran.prints_in_order(&["because of the test", "read   base = 3\n  wrote  tries = 3\nTo ask"]);
}
