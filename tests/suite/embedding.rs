//! The public API, as a game uses it.

use scriptdbg::{Artifact, ErrorKind, Event, Options, Program, Returns, Run, Value};

use crate::support::{Folder, story};

const GATE: &str = "<<set $gold += bonus(2)>>\n-> Pay\n    <<set $gold -= 5>>\n-> Leave\nYou have {$gold}.";

fn start(name: &str, source: &str, options: &Options) -> Run {
    Run::new(&Program::compile(&[(name, source)], options).unwrap(), 0).unwrap()
}

/// Takes the first option of each menu.
fn lines(run: &mut Run) -> Vec<String> {
    let mut lines = Vec::new();
    while let Some(event) = run.next_event().unwrap() {
        match event {
            Event::Line { text, .. } => lines.push(text),
            Event::Menu(_) => run.choose(0).unwrap(),
            other => panic!("unexpected {other:?}"),
        }
    }
    lines
}

#[test]
fn a_question_and_a_menu_wait_until_they_are_answered() {
    let mut run = start("a.yarn.txt", &story(GATE), &Options::new().variable("$gold", 10));
    for _ in 0..2 {
        let Ok(Some(Event::Question { name, arguments, .. })) = run.next_event() else { panic!("no question") };
        assert_eq!((name.as_str(), &arguments[..]), ("bonus", &[Value::Int(2)][..]));
        assert!(run.choose(0).is_err());
    }
    run.answer(1).unwrap();
    assert!(matches!(run.next_event(), Ok(Some(Event::Menu(choices))) if choices[1].text == "Leave"));
    assert!(run.choose(2).is_err());
    assert_eq!(lines(&mut run), ["You have 6."]);
    run.register("bonus", |_| 4);
    run.jump("Start").unwrap();
    assert_eq!(lines(&mut run), ["You have 5."]);
}

#[test]
fn a_typed_language_checks_the_game_and_a_refusal_changes_nothing() {
    let source = "declare(int, $n, 1)\nLog($n + Roll())\n";
    let mut run = start("a.pinion", source, &Options::new().function("Roll", Returns::Int));
    assert!(matches!(run.next_event(), Ok(Some(Event::Question { .. }))));
    assert!(run.answer("six").is_err() && run.set("$n", "two").is_err());
    run.set("n", 3).unwrap();
    run.answer(6).unwrap();
    assert_eq!((lines(&mut run).len(), run.get("$n"), run.get("$none")), (1, Some(Value::Int(3)), None));
    let error = Program::compile(&[("a.pinion", source)], &Options::new().function("Roll", Returns::Text)).unwrap_err();
    assert!(error.kind() == ErrorKind::Script && error.to_string().contains("a.pinion:2"), "{error}");
}

#[test]
fn an_endless_loop_ends_at_the_step_limit() {
    let mut run = start("a.npc", "main() { again: goto again; }", &Options::new().max_steps(1000));
    assert!(run.next_event().unwrap_err().to_string().contains("a.npc:1"));
}

#[test]
fn a_build_in_memory_loads_and_plays_the_same() {
    let program = Program::compile(&[("a.yarn.txt", &story("Hello."))], &Options::new()).unwrap();
    let mut logic = Vec::new();
    program.write(Artifact::Logic, &mut logic).unwrap();
    let dialogue = program.to_bytes(Artifact::Dialogue).unwrap();
    let loaded = Program::from_bytecode(&logic, Some(&dialogue), &Options::new()).unwrap();
    assert_eq!(lines(&mut Run::new(&loaded, 0).unwrap()), ["Hello."]);
    assert!(Program::from_bytecode(&logic, None, &Options::new()).is_err());
    assert!(String::from_utf8(program.to_bytes(Artifact::Sourcemap).unwrap()).unwrap().contains("a.yarn.txt"));
}

#[test]
fn a_recording_opens_in_the_debugger_with_all_that_the_game_did() {
    let folder = Folder::with(&[("a.yarn.txt", &story(GATE))]);
    let mut run = Run::new(&Program::open(&[folder.path("a.yarn.txt")], &Options::new()).unwrap(), 0).unwrap();
    run.register("bonus", |_| 3);
    run.set("$gold", 100).unwrap();
    assert_eq!(lines(&mut run), ["You have 98."]);
    run.save_recording(folder.path("run.json")).unwrap();
    folder
        .run(&["run", "--replay", "run.json", "--batch", "-x", "history $gold"])
        .succeeds()
        .prints_in_order(&["> 1\nYou have 98.", "by the game  $gold = 100", "$gold = 103", "$gold = 98"])
        .never_prints("another build");
}
