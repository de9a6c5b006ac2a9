//! TorqueScript as `play` and `check` take it. What the debugger adds is in `torque_debugger`.

use crate::support::{Folder, Ran};

fn play(script: &str, options: &[&str]) -> Ran {
    Folder::with(&[("main.cs", script)]).run(&[&["play", "main.cs"], options].concat())
}

/// It must print these lines, given here between `|`, from source and from bytecode alike.
#[track_caller]
fn check(script: &str, lines: &str) {
    let (folder, expected) = (Folder::with(&[("main.cs", script)]), lines.replace('|', "\n") + "\n");
    folder.run(&["play", "main.cs"]).succeeds().never_complains().prints(&expected);
    folder.run(&["build", "main.cs", "-o", "mod.bin"]).succeeds();
    folder.run(&["play", "mod.bin"]).succeeds().never_complains().prints(&expected);
}

#[test]
fn text_and_numbers_convert_on_demand() {
    check(r#"echo("3 kegs" * 2, " ", 2 / 3, " ", 5 / 0, " ", "red" == "blue", "Red" $= "RED");"#, "6 0.666667 0 11");
    check("echo(~1 SPC -7 % 4 SPC 1 << 33 SPC (0 || 2.5));", "4294967294 -3 2 2");
}

#[test]
fn arithmetic_takes_its_right_operand_first() {
    check("function n(%n) { echo(%n); return %n; } %x = n(1) - n(2); %x = n(3) @ n(4);", "2|1|3|4");
}

#[test]
fn an_index_is_part_of_the_name() {
    check(r#"%k = "b"; $Map[%k, 2] = 5; %row[%k] = 6; echo($mapB_2, %ROWb);"#, "56");
}

#[test]
fn a_package_lies_over_functions_until_it_is_taken_out() {
    let script = r#"function toll() { return 1; }
        package A { function toll() { return Parent::toll() @ "a"; } };
        package B { function toll() { return Parent::toll() @ "b"; } };
        activatePackage(A); activatePackage(B); echo(toll()); deactivatePackage(A); echo(toll());"#;
    check(script, "1ab|1b");
}

#[test]
fn parent_reaches_a_superclass_only_with_the_quirk() {
    let script = r#"function Bird::cry() { return "tweet"; } function Owl::cry(%this) { return Parent::cry(%this); }
        echo(new ScriptObject() { class = Owl; superClass = Bird; }.cry());"#;
    play(script, &[]).succeeds().prints("\n").complains(&["main.cs:1:", "--quirk parent-chain"]);
    play(script, &["--quirk", "parent-chain"]).never_complains().prints("tweet\n");
}

#[test]
fn deleting_a_group_deletes_its_members_and_cancels_their_events() {
    let script = r#"function Crew::onRemove(%this) { echo(%this.getName()); }
        new SimGroup(Ship) { new ScriptObject(Ann) { class = Crew; }; new ScriptObject(Ben) { class = Crew; }; };
        schedule(9, Ann, echo, "never"); schedule(8, 0, echo, "later"); Ship.schedule(7, delete);"#;
    check(script, "Ben|Ann|later");
}

#[test]
fn the_oddities_of_shipped_scripts_are_accepted() {
    let script = r#"
        /// A documentation comment.
        datablock ItemData(Base) { mass = 1e+003; TypeString label = 'crate'; };
        datablock ItemData(Old) : Base { dataBlock = 1; };
        datablock ItemData(Late : Base) { sounds[0, "a"] = .5; };
        singleton Material(Bare);
        function Bare :: in(%this, $last, %this) { return(break); }
        %class = "Script"; %o = new (%class @ "Object")("a" @ 1, ignored) { default = 007; package = 0x10; };
        for (%i = 0; %i < 1; %i ++) switch$ (%o.getName()) { case b or A1: echo(Old.mass SPC Late.sounds0_a); }
        if (!%n = 0) do %o.count[%n++]++; while (%n < 2)
        echo(%o.default + %o.package, *%o.count2, Bare::in(), 1028.getName(), singleton, foreach, in);"#;
    check(script, "1000 0.5|231breaka1singletonforeachin");
}

#[test]
fn a_name_in_brackets_is_an_internal_name() {
    check(
        "new GuiControl(Menu) { new GuiTextCtrl([Title]) { text = 1; }; }; echo(Menu->title.text, isObject(Title));",
        "10",
    );
}

#[test]
fn a_default_stands_in_for_a_missing_argument() {
    check("function f(%a = 2, %b = %a * 3) { return %a SPC %b; } echo(f() NL f(0) NL f(4, 5));", "2 6|0 0|4 5");
}

#[test]
fn old_encodings_and_line_ends_are_no_refusal() {
    let folder = Folder::with(&[("empty.gui", "")]);
    folder.write("main.cs", b"// \xa9 2001\recho(1);\r\necho(2); // \x96\r\n\x1a\0\0");
    folder.run(&["play", "main.cs", "empty.gui"]).succeeds().prints("1\n2\n").complains(&["--encoding"]);
}

#[test]
fn a_syntax_error_shows_its_line_and_nothing_runs() {
    play("echo(1);\n%a = (2;\n", &[]).exits(1).prints("").complains(&["main.cs:2:8", "%a = (2;"]);
}

#[test]
fn c_sharp_is_named() {
    for script in ["using System;", "// Mine.\n[Serializable]\npublic class A {}", "#if DEBUG\n#endif", "struct A {}"] {
        play(script, &[]).exits(1).complains(&["looks like C#"]);
    }
}

#[test]
fn runaway_calls_and_strings_end_in_errors() {
    for script in ["function f() { f(); } f();", r#"function f() { eval("f();"); } f();"#] {
        play(script, &[]).exits(1).complains(&["recursion", "main.cs:1"]);
    }
    for script in [r#"%a = "x"; while (1) %a = %a @ %a;"#, r#"setWord("a", 2000000000, "b");"#] {
        play(script, &["--max-memory", "4M"]).exits(1).complains(&["--max-memory", "main.cs:1:"]);
    }
}

#[test]
fn calls_nest_1024_deep_and_no_deeper() {
    let script = |depth| format!("function down(%n) {{ return %n > 1 ? down(%n - 1) : done; }} echo(down({depth}));");
    check(&script(1024), "done");
    play(&script(1025), &[]).exits(1).complains(&["recursion"]);
}

#[test]
fn a_warning_from_one_place_is_folded() {
    let ran = play("for (%i = 0; %i < 500; %i++) missing();", &[]).succeeds().complains(&["499 repeated"]);
    assert_eq!(ran.stderr.matches("`missing`").count(), 1);
}

#[test]
fn warnings_in_computed_code_name_their_eval_and_are_folded() {
    let ran = play("\nfor (%i = 0; %i < 50; %i++) eval(\"missing(\" @ %i @ \");\");", &[]).succeeds();
    ran.complains(&["main.cs:2:29: warning: unknown function `missing`", "49 repeated"]);
}

#[test]
fn exec_runs_each_file_once_however_it_is_spelled() {
    let folder = Folder::with(&[
        ("main.cs", r#"exec("Mod\\Inner"); exec("mod/inner.cs"); echo(exec("broken.cs"));"#),
        ("mod/inner.cs", r#"echo("inner"); exec("../main.cs"); exec("~/last.mis");"#),
        ("mod/last.mis", r#"echo("last");"#),
        ("broken.cs", "echo(1);\necho(;"),
    ]);
    folder.run(&["play", "."]).succeeds().prints("inner\nlast\n0\n").complains(&["broken.cs:2:6"]);
}

#[test]
#[cfg(unix)]
fn exec_never_leaves_the_root() {
    let folder = Folder::with(&[("outside.cs", r#"echo("read");"#)]);
    let absolute = folder.path("outside.cs").display().to_string();
    let paths = ["../outside.cs", "~/../outside", "link.cs", &absolute];
    folder.write("mod/main.cs", paths.map(|path| format!("echo(exec({path:?}), isFile({path:?}));")).concat());
    std::os::unix::fs::symlink(&absolute, folder.path("mod/link.cs")).unwrap();
    folder.run(&["play", "mod"]).succeeds().prints(&"00\n".repeat(4)).complains(&["outside the script root"]);
}
