//! What `build --emit js` writes. The tests that run it need node, and are in `tests/javascript`.

use crate::support::Folder;

const BUILD: &[&str] = &["build", "main.cs", "--emit", "js"];

/// The script's JavaScript must have these parts, apart from indentation.
#[track_caller]
fn check(script: &str, parts: &[&str]) {
    let folder = Folder::with(&[("main.cs", script), ("sub/Used.cs", "used();"), ("unused.cs", "unused();")]);
    folder.run(BUILD).succeeds();
    let output = String::from_utf8(folder.read("main.js")).unwrap();
    let lines = output.lines().take_while(|line| *line != "function runtime() {");
    let code = lines.map(str::trim).collect::<Vec<_>>().join("\n");
    for part in parts {
        assert!(code.contains(part), "expected\n{part}\nin\n{code}");
    }
}

#[test]
fn locals_are_variables_with_safe_names() {
    check(
        "function A::f(%this, %n) { %a:b = %N; return %This; }",
        &["\"A\", \"f\", (this$ = \"\", n = \"\") => {\nlet a$b = \"\";\na$b = n;\nreturn this$;\n});"],
    );
}

#[test]
fn a_computed_local_puts_them_all_in_a_store() {
    check("function f(%i) { %a[%i] = 1; }", &["$l = $.locals();\n$l.set(\"i\", i);\n$l.set(\"a\", $l.get(\"i\"), 1);"]);
}

#[test]
fn temporaries_appear_only_where_order_can_be_seen() {
    check("%x = a() - b();", &["x = ($1 = $f.call(\"b\"), $.sub($f.call(\"a\"), $1));"]);
    check("%x = %y * a() + 1;", &["x = $.add($.mul(y, $f.call(\"a\")), 1);"]);
}

#[test]
fn text_cannot_end_a_string_or_a_script_element() {
    check("%x = \"</script>\\\"\\\\\u{2028}\\c0é\";", &[r#"x = "\x3c/script>\"\\\u{2028}\u{1}é";"#]);
    check("new A() { __proto__ = 1; b = 2; };", &["{\n[\"__proto__\"]: 1,\nb: 2,\n}"]);
}

#[test]
fn the_files_that_exec_reaches_are_taken_in() {
    check(
        "exec(\"SUB/used\");",
        &["});\n\n$.file(\"sub/Used.cs\", () => {\n$.at(1); $f.call(\"used\");\n});\n\n$.standIns("],
    );
    check("exec(%any);", &["$.file(\"unused.cs\""]);
}

#[test]
fn the_source_map_lies_beside_the_output_and_names_sources_from_there() {
    let folder = Folder::with(&[("main.cs", "echo(1);"), ("out/keep", "")]);
    folder.run(&[BUILD, &["-o", "out/my game.js"]].concat()).succeeds();
    assert!(folder.read("out/my game.js").ends_with(b"//# sourceMappingURL=my%20game.js.map\n"));
    let map: serde_json::Value = serde_json::from_slice(&folder.read("out/my game.js.map")).unwrap();
    assert_eq!((&map["sources"][0], &map["sourcesContent"][0]), (&"../main.cs".into(), &"echo(1);".into()));
}

#[test]
fn a_syntax_error_writes_nothing() {
    let folder = Folder::with(&[("main.cs", "\necho(;")]);
    folder.run(BUILD).exits(1).complains(&["main.cs:2:6"]);
    assert!(!folder.path("main.js").exists());
}
