mod compiler;

use std::path::Path;
use std::rc::Rc;

use super::outline::Outline;
use super::{VERSIONS, rebuild};
use crate::lang::torque::engine::ENGINES;
use crate::lang::torque::parse;
use crate::source::SourceFile;
use compiler::Compiler;

/// Each is tried at the top level, where most versions have no lines, and in a function.
const STATEMENTS: &[&str] = &[
    "%a = (1 + %b) * -(2.5 - %c) / (3 % %d) - (%e - %f);\n$b = ~%a << 2 | %b & 3 ^ %c >> 1;",
    "%a = !(%b < 1) && (%c >= 2 || %d != 3) || %e $= \"x\" @ (%f !$= \"\") && !(%g && %h $= 1);",
    "%a = %b ? (%c ? 1 : \"two\") : f(%d ? %e + 1 : 0.5) SPC g() TAB 'tag' NL \"\\c0\\c6\\c9\\n\\\"\";",
    "$a[1, %b] = %c[%d[2]];\n%a.b[1, 2].c += 2;\n%a[%i++] -= 1;\n%a.b = %c.d(1).e[%f] = \"0.1\";\n(%a @ 1).f();",
    "if (%a)\nf();\nelse if (%b) {\nif (%c)\ng();\n} else {\nif (%d)\nh();\nelse\nreturn;\nf();\n}",
    "if (%a) {\n} else\nf();\nswitch$ (%a) {\ncase \"x\" or \"y\" or z:\nf();\ncase 2:\ndefault:\ng();\n}",
    "for (%i = 0; %i < 3; %i++) {\nif (%i == 1) {\nwhile (%a) {\nif (%b)\ncontinue;\nf();\n}\n\
     if (%c)\ncontinue;\ng();\n}\nif (%d)\nbreak;\n}",
    "do {\ndo\n%a--;\nwhile (%a);\nif (%b)\nbreak;\n} while (%c > 0);\nwhile (f())\n{\n}",
    "datablock ItemData(Lamp : Base) { mass[0] = 1; };\n\
     %a = new (%class)() { b = new B(); new C(%c @ 1) { d = %d ? 1 : 2; new D(); }; };",
];

fn compile(version: u32, text: &str) -> (Rc<SourceFile>, Vec<u8>) {
    let file = Rc::new(SourceFile::new("a.cs", text));
    let bytes = Compiler::new(version, Some(&file)).items(&parse::file(&file, 0, &ENGINES[0]).unwrap());
    (file, bytes)
}

fn outline(file: &Rc<SourceFile>) -> Outline<'_> {
    Outline::of(&parse::file(file, 0, &ENGINES[0]).unwrap_or_else(|error| panic!("{error}")), file.text())
}

fn refusal(write: impl FnOnce(&mut Compiler)) -> String {
    let mut compiler = Compiler::new(174, None);
    write(&mut compiler);
    rebuild(Path::new("a.cs.dso"), &compiler.bytes(), None).err().expect("it is refused").message().into()
}

#[test]
fn every_version_is_rebuilt_as_its_source() {
    let in_function =
        |text| format!("package P {{\nfunction N::f(%a, %unused) {{\n{text}\nreturn Parent::f(%a);\n}}\n}};");
    for (text, (version, _)) in STATEMENTS.iter().flat_map(|text| VERSIONS.map(|version| (text, version))) {
        for text in [text.to_string(), in_function(text)] {
            let (source, bytes) = compile(version, &text);
            let listing =
                rebuild(Path::new("a.cs.dso"), &bytes, None).unwrap_or_else(|error| panic!("{error}\n{text}")).listing;
            assert!(
                outline(&listing).is_like(&outline(&source)),
                "version {version}:\n{text}\nbecame\n{}",
                listing.text()
            );
        }
    }
}

#[test]
fn a_statement_is_on_the_line_that_the_table_gives() {
    let (_, bytes) = compile(
        174,
        "$a = 1; $b = 2;\n\n\nfunction f(%n)\n{\n\n   for (%i = 0; %i < %n; %i++) g();\n   return %i;\n}\nf(1);",
    );
    let expected = "$a = 1;\n$b = 2;\n\n\n\nfunction f(%n) {\n   for (%i = 0; %i < %n; %i++) { g(); }\
        \n   return %i;\n}\n\nf(1);\n";
    let listing = rebuild(Path::new("a.cs.dso"), &bytes, None).unwrap().listing;
    assert_eq!((listing.path(), listing.line(8)), (Path::new("a.cs.dso/a.cs"), "   return %i;"));
    assert_eq!(listing.text(), expected);
}

#[test]
fn a_source_that_says_something_else_is_not_taken_for_the_same() {
    let text = "for (%i = 0; %i < 3; %i++) { if (%a) continue; echo(\"Hi\", 1.5); }";
    let moved_step = "for (%i = 0; %i < 3; ) { if (%a) continue; echo(\"Hi\", 1.5); %i++; }";
    let file = |text: &str| Rc::new(SourceFile::new("a.cs", text));
    for other in [&text.replace("Hi", "hi"), &text.replace("1.5", "1.6"), &text.replace('<', "<="), moved_step] {
        assert!(!outline(&file(text)).is_like(&outline(&file(other))), "{other}");
    }
    assert!(outline(&file(text)).is_like(&outline(&file(&text.replace("echo", "/* a */ ECHO")))));
}

#[test]
fn code_that_no_compiler_writes_is_refused_by_its_address() {
    assert!(refusal(|code| _ = code.cell(200)).ends_with("there is no opcode 200, at address 0"));
    assert!(refusal(|code| _ = code.ops("RETURN ADD")).ends_with("its stacks do not balance, at address 1"));
    assert!(
        refusal(|code| _ = code.ops("JMP").cell(1)).ends_with("it jumps as no statement does, in the one at address 0")
    );
    assert!(refusal(|code| _ = code.ops("LOADIMMED_STR").cell(9)).ends_with("lies outside its table"));
    let injected = refusal(|code| _ = code.ops("SETCURVAR").name("%a; quit()").ops("LOADVAR_STR RETURN"));
    assert!(injected.contains("it has \"%a; quit()\" where a name should be"), "{injected}");
    let deep =
        refusal(|code| (0..300).fold(code.ops("LOADIMMED_UINT").cell(1), |code, _| code.ops("NOT")).cells.push(13));
    assert!(deep.contains("it nests more than 200 levels deep"), "{deep}");
}

#[test]
fn a_long_chain_of_cases_is_no_nesting() {
    let cases: String = (0..250).map(|case| format!("case {case}: f();\n")).collect();
    let (source, bytes) = compile(36, &format!("switch (%a) {{\n{cases}}}"));
    assert!(outline(&rebuild(Path::new("a.cs.dso"), &bytes, None).unwrap().listing).is_like(&outline(&source)));
}

/// `BLESS=1` writes them again.
#[test]
fn the_compiled_samples_are_those_of_their_source() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/dso");
    for (version, _) in VERSIONS {
        let (_, bytes) = compile(version, &std::fs::read_to_string(folder.join("lamp.cs")).unwrap());
        let path = folder.join(format!("v{version}/lamp.cs.dso"));
        if std::env::var_os("BLESS").is_some() {
            crate::source::write_files([(&*path, &*bytes)]).unwrap();
        }
        assert_eq!(std::fs::read(&path).ok(), Some(bytes), "{}", path.display());
    }
}
