//! Pinion, from source to transcript, and at the prompt.

use crate::support::{Folder, Ran};

/// Functions with no declared type, but for the last two.
const HOST: &str = r#"
functions.Same = { params = ["x"], eval = "$x" }
functions.Roll = { each = [3, 6, 1] }
functions.Land = { type = "void" }
"#;

/// `|` with spaces around it stands for a line end.
fn run(source: &str, arguments: &[&str]) -> Ran {
    let host = [if source.contains("$$level") { "variables.'$$level' = 7" } else { "" }, HOST].concat();
    let folder = Folder::with(&[("a.pinion", &source.replace(" | ", "\n")), ("host.toml", &host)]);
    folder.run(&[arguments, &["a.pinion", "--host", "host.toml"]].concat())
}

/// The lines that a script prints are given with spaces between them.
#[track_caller]
fn check_with(options: &[&str], source: &str, transcript: &str) {
    let lines: String = transcript.split_whitespace().map(|line| format!("{line}\n")).collect();
    run(source, &[&["play"], options].concat()).succeeds().prints(&lines);
}

#[track_caller]
fn check(source: &str, transcript: &str) {
    check_with(&[], source, transcript);
}

/// Logs each of the expressions, which have `;` between them.
#[track_caller]
fn check_values(expressions: &str, transcript: &str) {
    check(&expressions.split(';').map(|expression| format!("Log({expression})\n")).collect::<String>(), transcript);
}

#[track_caller]
fn check_fails(source: &str, complaints: &[&str]) {
    run(source, &["play"]).exits(1).prints("").complains(complaints);
}

#[track_caller]
fn check_prompt(input: &str, replies: &str) -> Ran {
    Folder::with(&[]).run_with_stdin(&["repl", "--lang", "pinion"], &input.replace(" | ", "\n")).prints(replies)
}

#[test]
fn whitespace_counts_only_in_strings() {
    check(
        "de clare(int, $top speed, 1 2) // c | if ($topspeed < = 1) | else if (true) | Lo g($top speed) | end if",
        "12",
    );
    run("Log(\" a // b \")", &["play"]).prints(" a // b \n");
    check_fails("Log(2 - -1)", &["a.pinion:1:", "2 - (-1)"]);
}

#[test]
fn ints_wrap_and_truncate() {
    check_values("2147483647 + 1; -2147483648; -7 / 2; -7 % 3; 7 / 2f", "-2147483648 -2147483648 -3 -1 3.5");
    check_fails("Log(-2147483648 / -1)", &["overflow"]);
    check_fails("declare(int, $n) | 1 % $n", &["a.pinion:2:1", "zero"]);
    check_fails("Log(2147483648)", &["does not fit an int"]);
}

#[test]
fn floats_print_with_seven_digits_and_ties_away_from_zero() {
    check_values(
        "1234568.5; -1234568.5; 2f / 3; 9999999f; 10000000f; 12345675f",
        "1234569 -1234569 0.6666667 9999999 1E+07 1.234568E+07",
    );
    check_values(
        "0.0001; -0.00001234; -0f; -1 / 0f; 0f / 0; 16777216f + 1 - 16777216",
        "0.0001 -1.234E-05 0 -Infinity NaN 0",
    );
}

#[test]
fn no_comparison_holds_for_nan() {
    check("declare(float, $x, 0f / 0) | if ($x < 1f) | Log(1) | elseif (!($x >= 1f)) | Log(2) | endif", "2");
}

#[test]
fn logic_has_one_level_and_never_short_circuits() {
    check_values("true || false && false; false && Roll() == 3; Roll()", "False False 6");
}

#[test]
fn operands_run_from_left_to_right() {
    check("declare(int, $n, 1) | Log($n + $n++ * 10 + (++$n) * 100)", "311");
    check("declare(int, $n, 1) | $n += $n++ | Log($n) | $n = $n++ | Log($n) | Log(++$n - (--$n))", "2 2 1");
    check("declare(int[], $a, 3) | declare(int, $i) | $a[$i] = ++$i | $a[$i++] += $i++ | Log($a * 10 + $a[1])", "12");
    check("declare(float[], $a, {1, 5}) | Log($a[1]++ + $a[1]) | Log(--$a[Roll() - 2]) | Log(Roll())", "11 5 6");
}

#[test]
fn the_library_follows_unity() {
    check_values("Round(2.5); RoundToInt(-3.5); Clamp(5, 9, 1); Absolute(-1.5); Max(1f, 2f)", "2 -4 9 1.5 2");
    check_values("Lerp(0f, 4f, 2f); LerpUnclamped(0f, 4f, 2f); MoveTowards(5f, 0f, 9f); Pi()", "4 8 0 3.141593");
    check_values(r#"ToInt(" +4 ", 0); ToInt("1.0", 9); ToFloat("-1e2", 0f); ToFloat("inf", 9f)"#, "4 9 -100 9");
    check_values(
        r#"ToUpper("éß"); CanConvertToFloat("1f"); RandomBetween(3, 4); Not(Equals("a", "A"))"#,
        "Éß False 3 True",
    );
}

#[test]
fn a_declaration_assigns_only_if_it_has_a_value() {
    check(
        "for (declare(int, $i); $i < 3; $i++) | declare(int, $a) | declare(int, $b, 0) | $a++ | $b++ | endfor | Log($a * 10 + $b)",
        "31",
    );
}

#[test]
fn loops_and_jumps_steer() {
    let body = "if ($i == 1) | continue | elseif ($i == 3) | break | endif | while (true) | break | endwhile | Log($i)";
    check(&format!("for (declare(int, $i, 0); true; $i++) | {body} | endfor"), "0 2");
    check("declare(int, $n) | label:@1 | Log($n++) | ?=>@1, $n == 2 | =>@end | Log(9) | label:@end", "0 1");
}

#[test]
fn a_looping_script_makes_a_pass_for_each_frame() {
    let script =
        |meta| format!("#META | {meta} | #END_META | #INIT | Log(9) | #END_INIT | #MAIN | Log(GetTime()) | #END_MAIN");
    check_with(&["--frames", "3"], &script("scheduling:update | loop:EVERYTIME | author:x"), "9 0 0.02 0.04");
    check_with(
        &["--frames", "2"],
        &script("scheduling:InstantOnce, FixedUpdate | loop:TimedInterval | interval:2.5"),
        "9 0 2.5",
    );
    check_with(&["--frames", "2"], &script("scheduling:InstantOnce | loop:EveryTime"), "9 0");
    check_with(&["--frames", "2"], &script("scheduling:Update"), "9 0");
    check("Sleep(0f) | Sleep() | Sleep(60f) | Log(GetTime()) | Stop() | Log(1)", "60.04");
}

#[test]
fn the_game_supplies_externals() {
    check(
        "#INIT | declare(float, $$level) | declare(int, $level) | #END_INIT | #MAIN | Log($$level / 2 + $level) | #END_MAIN",
        "3.5",
    );
    check_fails("declare(int, $$level)", &["only in `#INIT`"]);
    check_fails("#INIT | declare(int, $$level, 1) | #END_INIT | #MAIN | #END_MAIN", &["with no value"]);
}

#[test]
fn an_answer_of_unknown_type_is_checked_when_it_arrives() {
    check_values(
        r#"Same(7) / 2; Same(7f) / 2; Same("a") + Same("b"); -Same(1.5); Same(1) < Same(2)"#,
        "3 3.5 ab -1.5 True",
    );
    check("declare(int, $n, Max(Same(1), Same(2)) * 2) | $n += Same(1) | Log(ToString(Same($n)))", "5");
    check_fails("if (Same(1)) | endif", &["a.pinion:1:5", "bool"]);
    check_fails("Log(Same(true) + 1)", &["(bool, int)"]);
    check_fails("declare(int, $n, Same(1.5) * 2)", &["must be int", "float 3"]);
}

#[test]
fn a_type_error_names_both_types() {
    for (source, complaint) in [
        ("declare(float, $x, 3)", "must be float, and this is int"),
        ("declare(float, $x) | $x += 1", "must be float, and this is int"),
        ("declare(int[], $a, 2) | $a[1f] = 1", "must be int, and this is float"),
        ("declare(int[], $a, {1.5})", "of int cannot hold this float"),
        ("while (1) | endwhile", "must be bool, and this is int"),
        ("Log(\"a\" + Roll())", "(string, int)"),
        ("Log(1f == 1f)", "ApproxEquals"),
        ("Log(Min(1, 2f))", "(int, float)"),
        ("Log(Land())", "no result"),
    ] {
        check_fails(source, &[complaint]);
    }
}

#[test]
fn one_run_reports_every_error_once() {
    let source = "declare(int, $fuel, 1 +) | $feul++ | if ($fuel = 1) | endif | set($fuel, 1) x | =>@nowhere | break | while (true)";
    let ran = run(source, &["play"]).exits(1).complains(&["did you mean `$fuel`?", "write `==`", "never closed"]);
    let lines: Vec<_> = ran.stderr.split("a.pinion:").skip(1).map(|rest| &rest[..1]).collect();
    assert_eq!(lines, ["1", "2", "3", "5", "6", "7", "8"]);
}

#[test]
fn blocks_and_sections_must_be_in_order() {
    for (source, complaint) in [
        ("if (true) | while (true) | endif | endwhile", "expected `endwhile`"),
        ("if (true) | else | else | endif", "cannot follow `else`"),
        ("#INIT | if (true) | #END_INIT | #MAIN | endif | #END_MAIN", "`if` is never closed"),
        ("#MAIN | Log(1)", "`#MAIN` is never closed"),
        ("#INIT | #END_INIT | Log(1)", "outside"),
        ("#MAIN | #END_MAIN | #INIT | #END_INIT", "cannot come here"),
        ("#META | loop:Forever | #END_META", "`EveryTime`"),
        ("label:@a | label:@a", "already a label"),
        ("declare(int, $a) | declare(int, $a)", "already declared"),
        ("declare(int[], $a, 0)", "at least 1"),
    ] {
        check_fails(source, &[complaint]);
    }
}

#[test]
fn a_runtime_error_names_its_values() {
    check_fails("declare(int[], $a, 2) | $a[-1] = 1", &["a.pinion:2:1", "index -1", "$a"]);
    check_fails("AssertEquals(\"a\", \"b\")", &["\"a\" does not equal \"b\""]);
    check_fails("Assert(false, \"rotors\")", &["rotors"]);
}

#[test]
fn each_quirk_misplaces_the_writes_that_it_should() {
    for (statement, right, original, repaired) in [
        ("set($a[$i], 0)", "4507", "4507", "4507"),
        ("$a[$i] = $j", "4537", "3567", "4563"),
        ("$a[$i] = -1 * -1", "4517", "1567", "4167"),
        ("$a[$i] = $a[$j]", "4577", "7567", "4567"),
        ("$a[$j] = $i--", "4562", "2567", "4267"),
        ("$a[GetLength($b)] = $b", "4067", "567", "567"),
        ("$a[$i] += 1", "4577", "5567", "5567"),
        ("$j = $a[$i]++", "4577", "7567", "7567"),
    ] {
        let declarations =
            "declare(int[], $a, {4, 5, 6, 7}) | declare(int[], $b, 1) | declare(int, $i, 2) | declare(int, $j, 3)";
        let source = format!("{declarations} | {statement} | Log($a * 1000 + $a[1] * 100 + $a[2] * 10 + $a[3])");
        check(&source, right);
        check_with(&["--quirk", "array-assign"], &source, original);
        check_with(&["--quirk", "array-assign-last-int", "--quirk", "array-assign"], &source, repaired);
    }
    run("declare(int[], $a, 1) | $a[5] = 0", &["play", "--quirk", "array-assign"]).exits(1).complains(&["index 5"]);
}

#[test]
fn only_check_warns_of_the_originals_faults() {
    for (statement, advice) in [
        ("$a[$n] *= $n + 1", "write `set($a[$n], $a[$n] * ($n + 1))`"),
        ("$a[1]--", "write `set($a[1], $a[1] - 1)`"),
        ("Log(1 + $n * 2 % 5)", "write `Remainder($n * 2, 5)`"),
        ("$n = $n++", "after another operand"),
        ("Log($n++ - 1)", "straight after"),
        ("set($a, 1)", "write `set($a[0], 1)`"),
        ("Log($a[$a[0]])", "index within an index"),
        ("Log(\"a//b\")", "for a comment"),
        ("declare(bool[], $flags, 33)", "room for 32 bools"),
        ("Lgo(1)", "did you mean `Log`?"),
    ] {
        let source = format!("declare(int[], $a, 2) | declare(int, $n) | {statement}");
        run(&source, &["check"]).succeeds().complains(&["a.pinion:3:", advice]);
        run(&source, &["play"]).succeeds().never_complains();
    }
    run("#META | scheduling:FixedUpdate, Update | #END_META | Sleep(1f)", &["check"]).complains(&["twice", "short"]);
    run("declare(int[], $a, 2) | $a[0] = 1 | set($a[1], $a++) | Log($a++ + 1)", &["check"]).never_complains();
}

#[test]
fn nesting_stops_at_its_limit_and_chains_do_not() {
    let blocks = |depth| format!("{}Log(1)\n{}", "if (true)\n".repeat(depth), "endif\n".repeat(depth));
    check(&blocks(200), "1");
    check_fails(&blocks(201), &["limit of 200"]);
    let calls = |depth: usize| format!("Log({}1{})", "Negate(".repeat(depth - 1), ")".repeat(depth - 1));
    check(&calls(200), "-1");
    check_fails(&calls(201), &["limit of 200"]);
    check_values(&format!("0{}", " + 1".repeat(10_000)), "10000");
    check(&format!("if (false)\n{}else\nLog(1)\nendif", "elseif (false)\n".repeat(10_000)), "1");
}

#[test]
fn a_script_cut_short_anywhere_never_crashes_the_compiler() {
    let source = "#META\nloop:é\n#END_META\ndeclare(string[], $é, {\"é\"})\nfor (; !F($é[-.5f]++); set($é, 1))\n?=>@é, true // é";
    let folder = Folder::with(&[]);
    source.char_indices().for_each(|(cut, _)| folder.write(&format!("{cut}.pinion"), &source[..cut]));
    folder.run(&["check", "."]).exits(1);
    folder.run(&["play", "."]).exits(2).complains(&["one file"]);
}

#[test]
fn the_prompt_takes_declarations_and_blocks() {
    let fill = "for (declare(int, $i, 0); $i < 2; $i++) | $a[$i] += \"\\n\" | endfor";
    let input = format!("declare(string[], $a, 2) | {fill} | {fill} | $a | $i++ | $i > 2 | Log($a) | Wave(1)");
    check_prompt(&input, "[\"\\n\\n\", \"\\n\\n\"]\n2\ntrue\n\\n\\n\n<<Wave(1)>>\n").never_complains();
    check_prompt("declare(int, $n) | declare(bool, $n) | print $n++ | $n", "0\n0\n").complains(&["already declared"]);
}

#[test]
fn a_quirk_never_applies_at_the_prompt() {
    let arguments = ["run", "--quirk", "array-assign", "--batch", "-x", "$a[1] = 5", "-x", "$a"];
    run("declare(int[], $a, 2) | Log(1)", &arguments).succeeds().prints_in_order(&["[0, 5]\n"]);
}

#[test]
fn a_breakpoint_on_a_for_stops_once_a_pass() {
    let arguments = ["run", "--batch", "-x", "log 1 \"at {$i}\"", "-x", "continue"];
    let ran = run("for (declare(int, $i, 5); $i < 7; $i++) | Log($i) | endfor", &arguments).succeeds();
    ran.prints_in_order(&["at 0\n5\nat 5\n6\nat 6\nThe program ended"]);
}
