//! The line prompt: in a batch, from a pipe and on a terminal.

use std::process::Stdio;

use crate::support::{Folder, Ran, story};
use crate::terminal::Terminal;

const GATE: &str = "<<set $gold to 7>>\nGuard: Halt.\n-> Bribe\n    <<set $gold -= 5>>\n-> Leave\nDone.";
const ENDLESS: &str = "<<set $laps += 1>>\n[[Start]]";
const UP: &str = "\x1b[A";
const CONTROL_C: &str = "\x03";
const CONTROL_D: &str = "\x04";

fn folder(body: &str) -> Folder {
    Folder::with(&[("a.yarn.txt", &story(body))])
}

fn run(options: &[&str], stdin: &str) -> Ran {
    folder(GATE).run_with_stdin(&[&["run", "a.yarn.txt"], options].concat(), stdin)
}

fn attend(folder: &Folder) -> Terminal {
    let mut terminal = Terminal::start(folder, &["run", "a.yarn.txt", "--plain"]);
    prompts_after(&mut terminal, "a.yarn.txt:3");
    terminal
}

/// Waits for an empty prompt below a text. Until then, control keys would go to the terminal's driver.
#[track_caller]
fn prompts_after<'a>(terminal: &'a mut Terminal, text: &str) -> &'a mut Terminal {
    terminal.wait_until(text, |screen| {
        screen.contents().trim_end().strip_suffix("(scriptdbg)").is_some_and(|above| above.contains(text))
    })
}

#[test]
fn a_pipe_gets_replies_and_no_prompt() {
    let folder = Folder::with(&[]);
    let ran = folder.run_with_stdin(&["repl"], "\u{feff}<<set $a to 6>>\r\n\r\n$a * 7\r\n\"gu\" + \"ard\"");
    ran.succeeds().prints("42\n\"guard\"\n").never_complains();
    assert!(!folder.path(".home").exists());
}

#[test]
fn a_rejected_command_goes_to_stderr_and_the_run_goes_on() {
    run(&["-x", "break Strat"], "print (\nnext\n$gold * 11\nquit\n$gold * 13\n")
        .succeeds()
        .prints_in_order(&["a.yarn.txt:3", "a.yarn.txt:4", "77\n"])
        .never_prints("91")
        .never_prints("Strat")
        .complains(&["`Start`"]);
}

#[test]
fn an_empty_line_repeats_the_last_step() {
    run(&[], "next\n\n").succeeds().prints_in_order(&["a.yarn.txt:4", "Guard: Halt."]);
}

#[test]
fn script_goes_on_until_its_block_is_closed() {
    run(&[], "<<if true>>\n<<set $a to 4321>>\n<<endif>>\n$a\n").prints_in_order(&["4321\n"]).never_complains();
    run(&[], "<<if true>>\n").succeeds().complains(&["endif"]);
}

#[test]
fn a_batch_ends_at_the_first_rejected_command_and_never_reads_stdin() {
    run(&["--batch", "-x", "break Nowhere", "-x", "1000 + 1"], "").exits(1).never_prints("1001");
    run(&["--batch", "-x", "-1000 - 1"], "2000 + 2\n").succeeds().prints_in_order(&["-1001"]).never_prints("2002");
}

#[test]
fn a_script_error_can_be_inspected_and_fails_only_a_batch() {
    let folder = folder(ENDLESS);
    let arguments = ["run", "a.yarn.txt", "--max-steps", "99", "-x", "continue", "-x", "$laps > 1", "--batch"];
    folder.run(&arguments).exits(1).prints_in_order(&["99 steps", "true\n"]).never_complains();
    folder.run(&arguments[..8]).succeeds().prints_in_order(&["99 steps", "true\n"]);
}

#[test]
fn commands_and_files_of_them_run_in_the_order_given() {
    let folder = folder(GATE);
    folder
        .write("steps", "\u{feff}#Twice.\r\n\r\n  set $a = $a * 2\r\n<<if true>>\r\n\r\n<<set $a += 1>>\r\n<<endif>>");
    let ran = folder.run(&["repl", "--batch", "-x", "$a = 500", "--commands", "steps", "-x", "print $a * 3"]);
    ran.succeeds().prints_in_order(&["3003\n"]);
}

#[test]
fn a_mistake_in_a_file_of_commands_is_shown_at_its_line() {
    let folder = folder(GATE);
    folder.write("steps", "next\n\nbreak Strat\nprint 1 +\n");
    folder.run(&["run", "a.yarn.txt", "--commands", "steps"]).succeeds().complains(&["steps:3", "steps:4"]);
    folder.run(&["run", "a.yarn.txt", "--commands", "absent"]).exits(2).prints("").complains(&["absent"]);
}

#[test]
fn a_saved_session_names_its_own_files() {
    let folder = folder(GATE);
    folder.run(&["run", "a.yarn.txt", "--choose", "1", "--batch", "-x", "continue", "-x", "save s.json"]).succeeds();
    folder.run(&["run", "--replay", "s.json", "--batch", "-x", "$gold * 101"]).succeeds().prints_in_order(&["202\n"]);
    folder.run(&["run"]).exits(2).complains(&["FILE"]);
}

#[test]
fn a_closed_pipe_ends_an_endless_run_quietly() {
    let folder = folder("Again.\n[[Start]]");
    let mut command = folder.command(&["run", "a.yarn.txt", "--batch", "-x", "continue"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    std::io::Read::read_exact(&mut child.stdout.take().unwrap(), &mut [0; 1000]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn tab_completes_and_history_outlasts_the_session() {
    let folder = folder(GATE);
    let mut first = attend(&folder);
    first.types("nex\t\r$go\t * 11\r");
    prompts_after(&mut first, "77").shows("$gold * 11").types(CONTROL_D).exits(0);
    attend(&folder).types(UP).shows("(scriptdbg) $gold * 11");
}

#[test]
fn what_is_typed_is_highlighted() {
    attend(&folder(GATE)).types("print 12").wait_until("a red number", |screen| {
        let (row, column) = screen.cursor_position();
        let cell = screen.cell(row, column.saturating_sub(1)).unwrap();
        cell.contents() == "2" && cell.fgcolor() == vt100::Color::Idx(1)
    });
}

#[test]
fn a_block_is_one_entry_and_a_paste_may_hold_several_commands() {
    let folder = folder(GATE);
    let mut terminal = attend(&folder);
    terminal.types("<<if true>>\r<<set $a to 40>>\r<<endif>>\r\x1b[200~next\r$a * $gold\x1b[201~\r");
    prompts_after(&mut terminal, "280").types(CONTROL_D).exits(0);
    attend(&folder).types(UP).types(UP).types(UP).shows("<<if true>>\n<<set $a to 40>>\n<<endif>>");
}

#[test]
fn control_c_interrupts_the_script_and_not_the_debugger() {
    let folder = folder(ENDLESS);
    let mut terminal = attend(&folder);
    terminal.types("continue\r").shows("Ctrl-C interrupts").types(CONTROL_C);
    prompts_after(&mut terminal, "Interrupted at").types("half a thou").shows("half a thou").types(CONTROL_C);
    prompts_after(&mut terminal, "half a thou").types("$laps > 10\r");
    prompts_after(&mut terminal, "true").types("quit\r").exits(0);
}

#[test]
fn play_on_a_terminal_asks_again_after_a_slip() {
    let folder = folder("-> Stay\n-> Go\n{job()} it is.\x1b[2J");
    folder.write("game.toml", "[functions.job]\nask = true");
    let mut terminal = Terminal::start(&folder, &["play", "a.yarn.txt", "--host", "game.toml"]);
    terminal.shows("choose:").types("3\r").shows("cannot choose 3").types("2\r");
    terminal.shows("job() =").types("\"Cook\r").shows("(prompt)").types("\"Cook\"\r");
    terminal.shows("Cook it is.\\x1b[2J").exits(0);
}

#[test]
fn help_explains_an_instruction_too() {
    run(&[], "help jumpiffalse").succeeds().prints_in_order(&["JumpIfFalse  (stack: pop)", "if the top is false"]);
}
