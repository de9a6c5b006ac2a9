//! How the screen looks.

use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ratatui::style::{Color, Modifier};

use super::*;
use crate::host::Entry;
use crate::vm::Output;

#[test]
fn the_four_main_panes_fit_a_small_terminal() {
    let ui = lighthouse().keys("{F8}{F8}");
    assert_snapshot!("small_stepped", ui.screen());
    assert_snapshot!("small_menu", ui.keys("{F9}{F5}1$minutes * 2\n").screen());
}

#[test]
fn every_pane_has_a_place_on_a_large_terminal() {
    let ui = lighthouse().sized(160, 45).keys("display $oil\nbreak Lamp\nwatch $minutes\n{F5}{F5}11{Esc}III");
    assert_snapshot!("large", ui.screen());
}

#[test]
fn the_array_bug_can_be_read_at_both_sizes() {
    let at_the_bug = || demo("array-assign/checkpoints.bin").keys("break 13 if $i == 13\n{F5}{F8}");
    assert_snapshot!("bug_80x24", at_the_bug().shows("\"checkpoint13\"").shows("was \"checkpoint12\"").screen());
    assert_snapshot!("bug_160x45", at_the_bug().sized(160, 45).screen());
}

#[test]
fn a_story_is_wrapped_and_shows_its_once_flags_at_both_sizes() {
    let at_a_menu = || demo("night-train").keys("{F5}1");
    assert_snapshot!("story_80x24", at_a_menu().check(Kind::Source, "…", false).screen());
    assert_snapshot!(
        "story_160x45",
        at_a_menu().sized(160, 45).check(Kind::Variables, "$once_Corridor_1", true).screen()
    );
}

#[test]
fn a_shortened_value_keeps_the_part_that_changed() {
    let text = |word| format!("<<set $a to \"{0}{word}{0}\">>\n", "旅人 ".repeat(30));
    story(&(text("old") + &text("new"))).keys("{F8}{F8}").check(Kind::Variables, "new", true).check(
        Kind::Variables,
        "old",
        true,
    );
}

#[test]
fn a_title_is_not_dim_and_no_text_is_yellow() {
    let ui = lighthouse().keys("{F8}{F8}{Shift-F8}$oil = 1\n");
    assert!(!ui.cell("title: Start").modifier.contains(Modifier::DIM));
    assert!(
        ui.shows("Dropped").0.device.terminal.backend().buffer().content.iter().all(|cell| cell.fg != Color::Yellow)
    );
}

#[test]
fn help_lists_the_keys() {
    assert_snapshot!("help", lighthouse().keys("{F1}").screen());
}

#[test]
fn without_source_the_listing_takes_its_place() {
    let folder = tempfile::tempdir().unwrap();
    for ending in ["bin", "jqrdd", "jqrd.sourcemap"] {
        let name = format!("lighthouse.{ending}");
        std::fs::copy(format!("{}/demos/lighthouse/{name}", env!("CARGO_MANIFEST_DIR")), folder.path().join(name))
            .unwrap();
    }
    let recipe = Recipe { paths: vec![folder.path().join("lighthouse.bin")], ..Recipe::default() };
    let ui = Ui::new(Project::open(recipe).unwrap(), true).sized(200, 40).check(Kind::Source, "story.yarn.txt", true);
    ui.shows("No source").keys("{F9}").check(Kind::Source, "●▶ 0", true);
}

#[test]
fn only_the_span_about_to_run_is_marked() {
    let ui = story("<<set $a to 1>><<set $b to 2>>").keys("{F7}");
    assert_eq!((ui.cell("set $a").bg, ui.cell("set $b").bg), (Color::Reset, Color::Green));
}

#[test]
fn without_colour_marks_are_reversed() {
    let project = Project::from_sources(Recipe::default(), vec![Rc::new(SourceFile::new("a.yarn.txt", LIGHTHOUSE))]);
    let ui = Ui::new(project.unwrap(), false).keys("{F8}");
    let cells = &ui.0.device.terminal.backend().buffer().content;
    assert!(cells.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
    assert!(["set $minutes", "1  was null"].iter().all(|text| ui.cell(text).modifier.contains(Modifier::REVERSED)));
}

#[test]
fn dialogue_keeps_its_colours() {
    let mut ui = lighthouse();
    let output = Output::Line { speaker: None, text: "a red word".into(), colours: vec![(2, 2), (5, 0)], tags: None };
    ui.0.panes.output.add_entry(&Entry { time: 0, place: None, output });
    let ui = ui.send([]);
    assert_eq!((ui.cell("red word").fg, ui.cell(" word").fg), (Color::Indexed(1), Color::Reset));
}

#[test]
fn tags_stand_beside_a_line_where_they_fit() {
    let text =
        "title: Start\n---\n{1 + 1} #line:a #warm\n{2 + 2} is a line that fills the whole of its row #line:b\n===\n";
    let ui = Ui::of(&[("a.yarn", text)]).sized(80, 24).keys("{F5}");
    let screen = ui.screen();
    let row = |start: &str| screen.lines().find(|row| row.starts_with(start)).unwrap();
    assert!(row("│ 2 ").contains("#line:a #warm") && !row("│ 4 is").contains('#'), "{screen}");
}

#[test]
fn wide_characters_and_tabs_line_up() {
    let ui = story(&format!("旅\tone\nｶﾞ\ttwo\n{}", "旅人🇯🇵ﾊﾟ".repeat(8))).keys("{F5}");
    assert_eq!(ui.find("one").0, ui.find("two").0);
    assert!(ui.screen().lines().all(|line| line.cell_width() == 80 && line.ends_with(['│', '┃', '┐', '┤', '┘'])));
}

#[test]
fn control_characters_are_shown_and_not_sent() {
    let ui = story("a\x1b[2Jb\u{9b}c\n<<set $bell to \"\x07\">>").keys("{F5}");
    let ui = ui.check(Kind::Source, r"a\x1b[2Jb\x9bc", true).check(Kind::Output, r"a\x1b[2Jb\x9bc", true);
    assert!(!ui.screen().contains(|c: char| c.is_control() && c != '\n'));
}

#[test]
fn a_statement_far_along_a_line_is_scrolled_to() {
    let ui = story(&format!("<<set $a to \"{}\">><<set $far to 2>>", "é".repeat(100_000)));
    ui.check(Kind::Source, "$far", false).keys("{F7}").check(Kind::Source, "<<set $far to 2>>", true);
}

#[test]
fn a_terminal_that_is_too_small_says_what_it_needs() {
    lighthouse().sized(23, 5).shows("Needs 24×6, has 23×5").sized(24, 6).shows("Source");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_keys_and_clicks_are_survived_at_any_size(
        turns in prop::collection::vec((
            prop::sample::select(vec![0, 1, 2, 23, 24, 25, 55, 56, 80, 110]),
            prop::sample::select(vec![0, 1, 5, 6, 7, 9, 14, 15, 24, 32]),
            prop::sample::select(vec![
                "{F5}1", "{F7}", "{Shift-F7}", "{F9}", "{F1}", "{Esc}", "{Esc}{Tab}", "{Esc}z", "{Esc}G\n", "{Esc}y", "{Esc}w",
                "{Esc}/旅\n", "{Esc}o", "{Esc}d", "{PageUp}", "{Right}", ":help\n", ":<<if true>>\n\n\n", ":{Tab}{Tab}",
                "{Esc}x", "{Esc}+", "{Esc}-", "{Esc}[", "{Esc}]", "{F3} ", "{Ctrl-f}a{Up}", "{Ctrl-r}{Ctrl-r}\n", ":undo\n",
            ]),
            0..110_u16,
            0..32_u16,
        ), 12),
    ) {
        let mut ui = lighthouse();
        for (columns, rows, keys, column, row) in turns {
            let click = MouseEvent { kind: MouseEventKind::Down(MouseButton::Left), column, row, modifiers: KeyModifiers::NONE };
            ui = ui.sized(columns, rows).keys(keys).send([Event::Mouse(click)]);
            prop_assert!(ui.screen().lines().all(|line| line.cell_width() == columns));
        }
    }
}

#[test]
fn calls_hashes_and_entities_are_shown() {
    let program = "global hash int scores
script ball {
    int x
    void push(int dx) {
        x += dx
        scores[\"red\"] = x
        print(x)
    }
}
void kick(ball b, int times) {
    if (times > 0) kick(b, times - 1)
    b.push(4)
}
main { kick(spawn(ball, \"red\"), 1) }";
    let ui = Ui::of(&[("a.gcs", program)]).sized(120, 34).keys("break 5\n{F5}{F8}{F8}");
    assert_snapshot!("entities", ui.screen());
    ui.click("#2").check(Kind::Source, "▷11", true).check(Kind::Variables, "times", true).keys("{Esc}>>").shows("▶ 7");
}

#[test]
fn an_array_folds_its_equal_elements() {
    let main = "for (declare(int, $i, 0); $i < 14; $i++)\n\t$gates[$i] = \"gate\" + ToString($i)\nendfor";
    let ui = pinion("declare(string[], $gates, 14)", main).keys("{F8}watch $gates[1]\n{F5}");
    assert_snapshot!("array", ui.screen());
}

#[test]
fn threads_stand_in_calls_and_the_frame_in_the_status() {
    let program = "script guard {
    main {
        int post = length(self())
        while (true) rest(post)
    }
}
void rest(int frames) { idle(frames) }
main {
    spawn(guard, \"Ann\")
    spawn(guard, \"Brannock\")
    idle(4)
    print(ticks())
}";
    let ui = Ui::of(&[("a.gcs", program)]).keys("break 12\n{F5}");
    assert_snapshot!("threads", ui.screen());
    ui.click("3 guard#1").check(Kind::Calls, "#0 rest(frames = 8)", true).check(Kind::Variables, "frames", true);
    // The last move changed what lies far below the locals.
    let many: String = (0..30).map(|number| format!("\nglobal int g{number} = 1")).collect();
    let ui = Ui::of(&[("a.gcs", &(program.replace("idle(4)", "idle(4); g29 = 5") + &many))]);
    ui.keys("break 12\n{F5}{Shift-F8}").check(Kind::Variables, "g29", true).keys("thread 3\n").check(
        Kind::Variables,
        "frames",
        true,
    );
}
