//! The full-screen UI of the real binary, on a pseudo-terminal.
#![cfg(unix)]

use std::process::Command;
use std::time::{Duration, Instant};

use vt100::{Color, MouseProtocolMode, Screen};

use crate::support::{Folder, repository, story};
use crate::terminal::Terminal;

const F5: &str = "\x1b[15~";
const F8: &str = "\x1b[19~";
const SHIFT_F8: &str = "\x1b[19;2~";
const ENDLESS: &str = "<<set $n += 1>>\nLap {$n}\n[[Start]]";

fn debugging(body: &str, options: &[&str]) -> (Terminal, Folder) {
    let folder = Folder::with(&[("a.yarn.txt", &story(body))]);
    let mut terminal = Terminal::start(&folder, &[&["run", "a.yarn.txt"], options].concat());
    terminal.shows("F1 help");
    (terminal, folder)
}

fn signal(terminal: &Terminal, name: &str) {
    let command = format!("kill -{name} {}", terminal.process_id());
    assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
}

fn is_restored(screen: &Screen) -> bool {
    let has_mouse = screen.mouse_protocol_mode() != MouseProtocolMode::None;
    !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste() || has_mouse)
}

#[track_caller]
fn check_ends_cleanly(terminal: &mut Terminal, status: u32) {
    terminal.exits(status);
    assert!(is_restored(terminal.screen()) && terminal.is_cooked());
}

#[test]
fn a_compiled_story_is_stepped_through_both_ways() {
    let (demo, folder) = (repository("demos/lighthouse/lighthouse.bin"), Folder::with(&[]));
    let mut terminal = Terminal::start(&folder, &["run", demo.to_str().unwrap(), "-x", "break Store"]);
    terminal.shows("Source").shows("Variables").shows("Stack").shows("Options");
    terminal.types(F8).types(F8).shows("30  was null").types("$minutes * 2\r").shows(" 60 ");
    terminal.types(SHIFT_F8).shows("null  was 30").types(F5).shows("waiting for a choice");
    terminal.types("1").shows("→ Store").types("1").shows("stopped: breakpoint 1");
    check_ends_cleanly(terminal.types("\x04"), 0);
}

#[test]
fn the_screen_stays_live_during_a_run_which_ctrl_c_interrupts() {
    let (mut terminal, _folder) = debugging(ENDLESS, &[]);
    terminal.types(F5).shows("running").shows("Ctrl-C interrupt");
    terminal.wait_until("a pane full of laps", |screen| screen.contents().matches("Lap ").count() > 5);
    terminal.types("6 * 7\x03").shows("stopped: interrupted").types("\r").shows(" 42 ");
    check_ends_cleanly(terminal.types("quit\r"), 0);
}

#[test]
fn a_signal_leaves_the_terminal_as_it_was() {
    for (name, keys, state) in [("TERM", "", "F1 help"), ("HUP", F5, "running")] {
        let (mut terminal, _folder) = debugging(ENDLESS, &[]);
        signal(terminal.types(keys).shows(state), name);
        check_ends_cleanly(&mut terminal, 1);
    }
}

#[test]
fn suspending_gives_the_terminal_back_until_it_is_resumed() {
    let (mut terminal, _folder) = debugging("One", &[]);
    terminal.types("\x1a").wait_until("the terminal as it was", is_restored);
    // The process stops a moment after it has given the terminal back, and a resume before that is lost.
    let resumed = (0..600).any(|_| {
        signal(&terminal, "CONT");
        terminal.read(Instant::now() + Duration::from_millis(100))
    });
    assert!(resumed);
    check_ends_cleanly(terminal.shows("Variables").types(F5).shows("ended").types("\x04"), 0);
}

#[test]
fn resizing_redraws_at_once_down_to_one_cell() {
    let (mut terminal, _folder) = debugging("One", &[]);
    terminal.resize(20, 4).shows("Needs 24×6").resize(1, 1).types(F8);
    check_ends_cleanly(terminal.resize(140, 42).shows("Breakpoints · empty").types("\x04"), 0);
}

#[test]
fn colour_is_used_unless_it_is_refused() {
    let has_colour = |options| {
        let (terminal, _folder) = debugging("One", options);
        let screen = terminal.screen();
        let mut cells = (0..24).flat_map(|row| (0..80).filter_map(move |column| screen.cell(row, column)));
        cells.any(|cell| (cell.fgcolor(), cell.bgcolor()) != (Color::Default, Color::Default))
    };
    assert!(has_colour(&[]) && !has_colour(&["--color", "never"]));
}

#[test]
fn a_saved_file_is_noticed() {
    let (mut terminal, folder) = debugging("Draft", &[]);
    folder.write("a.yarn.txt", story("Final"));
    terminal.shows("a.yarn.txt was saved").types("\x1bOQ").shows("3    Final");
}

#[test]
fn the_arrangement_is_remembered_for_stories_and_a_frozen_one_opens() {
    let (mut terminal, folder) = debugging("One", &[]);
    terminal.types("\x1bOR").shows("[x] Variables").types("j \x04").exits(0);
    folder.write("a.gcs", "main {}");
    Terminal::start(&folder, &["run", "a.yarn.txt"]).shows("[1 hidden: F3]");
    Terminal::start(&folder, &["run", "a.gcs"]).shows("[panes]");
    folder.write(".home/scriptdbg/layout.json", std::fs::read(repository("tests/formats/v2/layout.json")).unwrap());
    Terminal::start(&folder, &["run", "a.yarn.txt"]).shows("[2 hidden: F3]");
}

#[test]
fn flags_and_half_width_kana_leave_no_stray_cells() {
    let lines = ["XXXXXXXXXXXXXXXXXXXX", "🇯🇵ｶﾞ🇫🇷ﾊﾟ❤️ 1", "🇩🇪ｷﾞ 2", "3"].map(|text| format!("<<set $a to \"{text}\">>"));
    let (mut terminal, _folder) = debugging(&lines.join("\n"), &[]);
    let row = |terminal: &Terminal| terminal.screen().rows(48, 30).nth(1).unwrap();
    for (line, end) in [(4, "XXX"), (5, " 1\""), (6, " 2\"")] {
        terminal
            .types(F8)
            .shows(&format!("a.yarn.txt:{line}"))
            .wait_until(end, |screen| screen.rows(48, 30).nth(1).unwrap().contains(end));
        assert_eq!(row(&terminal).contains('X'), line == 4, "{}", row(&terminal));
    }
}
