//! Entity script, played and refused.

use crate::support::{Folder, Ran};

fn play(source: &str) -> Ran {
    Folder::with(&[("a.gcs", source)]).run(&["play", "a.gcs"])
}

/// `printed` has a `|` between lines.
#[track_caller]
fn check(source: &str, printed: &str) {
    play(source).succeeds().prints(&format!("{}\n", printed.replace('|', "\n")));
}

#[track_caller]
fn check_error(source: &str, parts: &[&str]) {
    play(source).exits(1).complains(parts);
}

const BALLS: &str = r#"
script ball {
    int x
    void push(int dx) { x += dx }
    int twice() { reply x * 2; x++ }
    void pop() { die(); push(1); print(self() + x); print(this == nothing) }
}
script wall { float x = 0.5; str paint = "grey"; void push(str how) { paint += how } }
"#;

#[track_caller]
fn check_with_balls(main: &str, printed: &str) {
    let spawns = r#"wall w = spawn(wall); ball a = spawn(ball, "red"); ball b = spawn(ball, "red")"#;
    check(&format!("{BALLS} main {{ {spawns}\n{main} }}"), printed);
}

#[test]
fn folded_and_computed_and_variant_arithmetic_agree() {
    let cases = [
        ("7", "/", "-2", "-3"),
        ("-7", "%", "3", "-1"),
        ("-2147483648", "/", "-1", "-2147483648"),
        ("65536", "*", "65536", "0"),
        ("1", "/", "4.0", "0.25"),
        ("7.5", "%", "2", "1.5"),
        ("0.1", "+", "0.2", "0.30000000000000004"),
        ("1", "<<", "33", "2"),
        ("-8", ">>", "1", "-4"),
        ("0xff", "^", "15", "240"),
        ("2", "<", "2.5", "1"),
        ("2.0", "==", "2", "1"),
        ("2.0", "+", "\"x\"", "2x"),
        ("\"a\"", "<", "\"b\"", "1"),
        ("\"\"", "xor", "0.5", "1"),
        ("3", "and", "\"x\"", "1"),
        ("0", "or", "\"\"", "0"),
    ];
    let (mut source, mut printed) = (String::new(), Vec::new());
    for (a, operator, b, result) in cases {
        let ty =
            |text: &str| ["int", "float", "str"][usize::from(text.contains('.')) + 2 * usize::from(text.contains('"'))];
        source += &format!("{{ {} a = {a}; {} b = {b}; var c = a, d = b\n", ty(a), ty(b));
        for (left, right) in [(a, b), ("a", "b"), ("c", "d"), (a, "d"), ("c", b), ("a", "d")] {
            source += &format!("print({left} {operator} {right})\n");
            printed.push(result);
        }
        source += "}\n";
    }
    check(&format!("main {{ {source} }}"), &printed.join("|"));
}

#[test]
fn operators_bind_as_listed() {
    check(
        "main { int n = 2; print([1 | n ^ 3 & 6, 1 << n + 1, 1 < n == 1, 1 or n xor 1, not n + 1, -n * ~n, n * 2.9 as int]) }",
        "[1, 8, 1, 1, 1, 6, 4]",
    );
}

#[test]
fn operands_are_worked_out_once_from_left_to_right() {
    check(
        "global int n; global array int list = [0, 0, 0, 0, 0]
         int next() { n++; return n }
         main { print(n + next() + n); n += next(); list[n] += next(); print(list); print(0 and next() or n) }",
        "2|[0, 0, 0, 4, 0]|1",
    );
}

#[test]
fn line_ends_are_ignored_where_a_statement_cannot_end() {
    check(
        "int\tsum(int a,\n int b)\n{\n return a +\n b\n}\nmain\n{\n int n = sum(1\n, 2) /* a\n b */ n++\n\
         if (n > 9)\n print(0)\n\n else\n if (n and\n 1) print([\n n,\n])\n do n--\n while (n)\n print(n) }",
        "[4]|0",
    );
}

#[test]
fn definitions_stand_in_any_order_and_globals_start_in_source_order() {
    check(
        r#"main { print([early, late, AREA, ROOT]); print(NAMES) }
           global int early = late + AREA + sizeof(NAMES)
           global int late = 5
           const int AREA = SIDE * SIDE; const int SIDE = "3"; const float ROOT = sqrt(AREA)
           const array str NAMES = [SIDE]"#,
        "[10, 5, 9, 3]|[\"3\"]",
    );
}

#[test]
fn a_declaration_is_fresh_each_time_and_may_shadow() {
    check(
        "main { int n = 1; for (int i = 0; i < 2; i++) { array int a; int m; m++; append(a, m); int n = n + 1; print(a + \" \" + n) } print(n) }",
        "[1] 2|[1] 2|1",
    );
}

#[test]
fn collections_are_shared_only_with_the_same_element_type() {
    check(
        r#"void grow(array int a) { append(a, "7") }
           main {
               array int ints; array float floats = [1]; grow(ints); grow(floats); print(ints + "" + floats)
               var any = ints; any[2] = 1.9; append(any, 4); array int back = any; back[1]--; print(ints)
               hash str words = [1: 2.5]; hash int numbers = words; words["b"] += "\"é\n"; print(words); print(numbers)
               array var nested = [ints, words]; nested[0][0] = 0; print(ints[0]); print(typeof(nested[1]))
               print([typeof([1, 2.5]), typeof([1, "a"]), typeof(indices(words)), typeof(values(numbers))])
               foreach (str n in ints) { append(ints, n); if (n == "1") break } print(sizeof(ints))
           }"#,
        r#"[7][1]|[7, -1, 1, 4]|["1": "2.5", "b": "\"é\n"]|["1": 2]|0|hash str|["array float", "array var", "array str", "array int"]|7"#,
    );
}

#[test]
fn the_library_keeps_the_types_of_numbers_and_counts_characters() {
    check(
        r#"main {
               int n = -3; var v = -2.5
               print([abs(n) / 2, min(n, 1) / 2, max(n, 1) / 2]); print([abs(v), max(n, 0.5), min(v, n), min(7, 8.5) / 2])
               print([substr("añb", 1, 9), substr("añb", 5, 1), substr("añb", -1, 2), substr(1234, 1, -1)])
               print([length("añb"), random(1), random(0)]); var text = 5 as str; print(typeof(text) + typeof(copy(v)))
           }"#,
        r#"[1, -1, 0]|[2.5, 0.5, -3, 3.5]|["ñb", "", "añ", ""]|[3, 0, 0]|strfloat"#,
    );
}

#[test]
fn a_statement_reaches_a_whole_group_and_a_value_its_first() {
    check_with_balls(
        r#"all.push(2); all.x += 1; b.x *= 2; print([w.paint, w.x, a.x, b.x]); print(all.twice()); ball.twice()
           print([a.x, b.x]); print(all.x); var target = "red"; target.x = 0; target = b; target.x++; print([a.x, b.x])
           print([nothing.x, nothing.paint, "nobody".twice(), a.x is int, all.push(0)])"#,
        r#"["grey2", 1.5, 3, 6]|6|[5, 7]|1.5|[0, 1]|[0, "", 0, 1, nothing]"#,
    );
}

#[test]
fn a_group_is_taken_before_its_arguments() {
    check_with_balls("ball.push(spawn(ball).x + 1); with (ball) print(x)", "1|1|0");
}

#[test]
fn a_handler_finishes_after_die() {
    check_with_balls(
        r#"a.pop(); print([a, b]); print(a is ball); a.x = 5; print(a.x); if (not a) print("gone")
           with (b) { x = 3; die(); x++; print(x) } with (ball) print("none left")"#,
        "red1|1|[nothing, red]|0|0|gone|4",
    );
}

#[test]
fn with_nests_skips_the_dead_and_gives_this_back() {
    check_with_balls(
        r#"with (wall) with ("red") { print(other + ">" + self()); break } print([this, other])
           with (all) { if (this == a) b.pop(); if (this is wall) continue; print(typeof(this)) } with (nothing) print(1)"#,
        "wall>red|[nothing, nothing]|red1|1|ball",
    );
}

#[test]
fn a_bare_name_is_a_member_only_of_an_entity_that_has_it() {
    check(
        r#"const int N = 1; global int hits = 10
           str kind(str s) { return s + "?" }
           script a { int hits; int N = 2; str kind(str s) { return s + "a" + N } } script b {}
           main { spawn(a); spawn(b); with (all) { hits += N; print(kind(kind("")) + hits) } print(hits) }"#,
        "a2a22|??11|11",
    );
}

#[test]
fn a_function_called_by_a_method_keeps_its_this() {
    check(
        r#"void leave() { print(self() + this.n + other); changename("x"); die() }
           script a { int n = 4; void go() { on() } void on() { leave() } } script b { main { a.go() } }
           main { a one = spawn(a); spawn(b); print(one) }"#,
        "a4b|nothing",
    );
}

#[test]
fn every_path_must_set_an_answer() {
    let accepted = [
        "if (n) return 1 else if (n > 1) return 2 else reply 3",
        "reply 1; if (n) return; print(n)",
        "for (;;) { while (n) break }",
        "while (YES) { if (n) { reply 1; break } }",
        "do { return 1 } while (n)",
    ];
    let refused = [
        "",
        "if (n) return; return 1",
        "while (n) return 1",
        "while (true) { if (n) break }",
        "do { if (n) continue; return 1 } while (n)",
        "with (all) return 1",
    ];
    let program = |body| format!("const int YES = true\nint f(int n) {{ {body} }}\nmain {{ print(1) }}");
    accepted.into_iter().for_each(|body| check(&program(body), "1"));
    refused.into_iter().for_each(|body| check_error(&program(body), &["a.gcs:2", "`f` can end without a value"]));
}

#[test]
fn each_mistake_is_reported_in_one_run() {
    let mistakes = [
        ("int n = [1]", "cannot convert `array int` to `int`"),
        ("ball b = spawn(wall)", "cannot convert `wall` to `ball`"),
        ("b.psuh(1)", "did you mean `push`?"),
        ("b.push()", "`push` takes 1 argument, not 0"),
        ("print(b.push(1))", "gives no value"),
        ("print(\"a\" * 2)", "`*` does not apply to `str` and `int`"),
        ("print(paint)", "it is a property of `wall`"),
        ("int n", "`n` is already defined"),
        ("n + 1", "this value is not used"),
        ("n[0] = 1", "expected an array or a hash"),
        ("break", "is in no loop"),
        ("reply 1", "`main` has no result"),
        ("string s", "text is `str`"),
        ("roll(6)", "[functions.roll]"),
        ("print(all)", "a group is not a value"),
    ];
    let (lines, messages): (Vec<_>, Vec<_>) = mistakes.into_iter().unzip();
    check_error(&format!("{BALLS} main {{\n{}\n}}", lines.join("\n")), &messages);
    check_error(
        "main {\nint = 1\nprint(\"a)\n}\nint loose\nvoid f() { if (1) {",
        &[":2:", ":3:", "`global`", "never closed"],
    );
    check_error(
        "const int A = B\nconst int B = A + g\nglobal int g",
        &["needs its value", "is a variable", "no `main`"],
    );
}

#[test]
fn runtime_errors_name_their_line() {
    check_error("main {\nint n = random(9) +\n1 / 0\n}", &["a.gcs:3", "division by zero"]);
    check_error("main {\narray int a\na[-1] = 1\n}", &["a.gcs:3", "out of range"]);
    check_error("main {\nvar v = [1]\nint n = v\n}", &["a.gcs:3", "cannot convert array int to int"]);
}

#[test]
fn nesting_is_limited_and_flat_chains_are_not() {
    let nested = |open: &str, close: &str, depth| {
        format!("main {{ int n\n{}n{}\nprint(n) }}", open.repeat(depth), close.repeat(depth))
    };
    check(&nested("if (1) { ", "++ }", 1), "1");
    check(&nested("{", "}", 200).replace("{n}", "{n++}"), "1");
    check_error(&nested("{", "}", 201), &["limit of 200"]);
    for (open, close) in [("(", ")"), ("[", "]"), ("-", ""), ("", ".x"), ("", " as int"), ("while (n) ", "")] {
        check_error(&nested(&format!("{open} "), close, 50_000), &["limit of 200"]);
    }
    let (sum, any, arms) = (" + n".repeat(10_000), " or n".repeat(10_000), "if (n == 0) {} else ".repeat(10_000));
    let constants: String = (0..10_000).map(|n| format!("const int C{n} = C{} + 1\n", n + 1)).collect();
    check(
        &format!("{constants} const int C10000 = 0\nmain {{ int n = 1; {arms} print([0{sum}, 0{any}, C0]) }}"),
        "[10000, 1, 10000]",
    );
}

#[test]
fn calls_nest_as_deep_as_the_limit() {
    let folder = Folder::with(&[(
        "a.gcs",
        "int down(int n) { if (n) return down(n - 1) else return 0 }\nmain { print(down(49)) }",
    )]);
    folder.run(&["play", "a.gcs", "--max-depth", "50"]).succeeds().prints("0\n");
    folder.run(&["play", "a.gcs", "--max-depth", "49"]).exits(1).complains(&["a.gcs:1", "--max-depth"]);
}

#[test]
fn garbage_and_its_cycles_do_not_count_toward_the_heap_limit() {
    let source = |fate: &str| {
        format!(
            "script node {{ array var links }}
             main {{ for (int i = 0; i < 20000; i++) with (spawn(node)) {{ links = [this, \"n\" + i]; links[20] = links; {fate} }} print(1) }}"
        )
    };
    let folder = Folder::with(&[("dies.gcs", &source("die()")), ("lives.gcs", &source(""))]);
    folder.run(&["play", "dies.gcs", "--max-memory", "1M"]).succeeds().prints("1\n");
    folder.run(&["play", "lives.gcs", "--max-memory", "1M"]).exits(1).complains(&["lives.gcs:2", "--max-memory"]);
}

#[test]
fn the_host_file_answers_calls_and_sets_globals() {
    let host = "[variables]\ngold = 7\n[functions.roll]\neach = [3, 6]\n[functions.beep]\ntype = \"void\"\n\
                [functions.sum]\nparams = [\"a\", \"gold\"]\neval = \"double(a) + gold\"\n";
    let source = "global int gold = 1\nint double(int n) { return n * 2 }\nmain { beep(\"x\", [1]); print(sum(roll(), roll()) + gold) }";
    let folder = Folder::with(&[("a.gcs", source), ("host.toml", host)]);
    folder.run(&["play", "a.gcs", "--host", "host.toml"]).succeeds().prints("<<beep(\"x\", [1])>>\n19\n");
}

#[test]
fn the_listing_shows_modes_and_linking() {
    let source = format!(
        "{BALLS} main {{ ball b; var v; int n = v; b.push(n); all.twice(); all.push(1); print(n + 0.5 * b.x) }}"
    );
    Folder::with(&[("a.gcs", &source)]).run(&["disasm", "a.gcs"]).succeeds().prints_in_order(&[
        "n as int, v",
        "send.linked      none, ball.push",
        "send.checked     none, ball.twice",
        "send.named       none, \"push\"",
        "add.float        push, float(n), pop",
        "add.int          this.x, this.x, dx",
    ]);
}
