//! What keys and clicks do.

use Kind::{Bytecode, Options, Output, Source, Stack, Variables, Watches};

use super::*;

const ENDLESS: &str = "<<set $n += 1>>\n[[Start]]";

#[test]
fn a_change_shows_its_old_value_in_both_directions() {
    let ui = story("<<set $a to 1>>\n<<set $a to 2>>\nDone").keys("{F8}{F8}").shows("$a  2  was 1");
    ui.keys("{Shift-F8}").shows("$a  1  was 2").keys("{F8}{F8}").lacks("was");
}

#[test]
fn the_transcript_rewinds_and_replies_stay() {
    let ui =
        story("One\nTwo\nThree").keys("log 4 \"passing\"\n{F5}6 * 7\n").sized(100, 40).check(Output, "◇ passing", true);
    let ui = ui.keys("{Shift-F8}{Shift-F8}").check(Output, "One", true).check(Output, "Two", false);
    ui.check(Output, "42", true).check(Output, "ended", false).keys("{F8}").check(Output, "Two", true);
}

#[test]
fn the_stack_marks_what_is_read_next() {
    let ui = story("<<set $a to 4 + 5>>").keys("{Esc}ii").check(Stack, "→0 5  new", true).check(Stack, "→1 4", true);
    ui.keys("i").check(Stack, "0 9  new", true);
}

#[test]
fn a_digit_picks_an_option_and_an_enter_after_it_does_nothing() {
    let ui = lighthouse().keys("continue\n2\n").check(Options, "Try the kitchen", true);
    ui.keys(" 2 * 3\n").check(Output, " 6 ", true).keys("{Esc}2").shows("Kitchen").check(Options, "sardine", true);
}

#[test]
fn going_back_to_a_menu_marks_the_choice_that_was_made() {
    let ui = story("-> Left\n    One\n-> Right\n    Two").keys("{F5}mark fork\n2goto fork\n");
    ui.check(Options, "✓2 Right", true).keys("1").check(Output, "One", true).check(Output, "Two", false);
}

#[test]
fn a_key_that_cannot_act_says_why() {
    let ui = story("One").keys("{Shift-F8}").shows("nothing came before").keys("{F5}{F5}").shows("has ended. Go back");
    ui.keys("{Esc}e").shows("does nothing here").keys("3").shows("menu").keys("j").shows("? help");
}

#[test]
fn a_breakpoint_is_toggled_by_key_and_by_click() {
    let ui = story("One\n\nTwo").keys("{Esc}jb").check(Source, "●  5", true).keys("b").check(Source, "●", false);
    let ui = ui.click("5    Two").check(Source, "●  5", true).keys("c").shows("stopped: breakpoint 2");
    ui.click("5    Two").check(Source, "●", false);
}

#[test]
fn the_selected_variable_is_watched_and_asked_about() {
    let ui = story("<<set $a to 1>>\n<<set $b to $a + 1>>\nDone").keys("{Esc}{Tab}jwc").shows("stopped: watchpoint 1");
    let ui = ui.keys("y").check(Output, "why $b", true).check(Output, "a.yarn.txt:4", true);
    ui.check(Variables, "● $b", true).keys("w").check(Variables, "●", false);
}

#[test]
fn pinned_values_go_to_the_output_only_while_their_pane_is_hidden() {
    let ui = story("<<set $a to 1>>\n<<set $a to 2>>\nDone").keys("display $a * 10\n{F8}").check(Output, "= 10", true);
    ui.sized(140, 42).keys("{F8}").check(Watches, "20  was 10", true).check(Output, "= 20", false);
}

#[test]
fn a_hidden_pane_is_a_key_or_a_click_away() {
    let ui = lighthouse().keys("{Esc}{Tab}{Tab}{Tab}{Tab}{Tab}").check(Bytecode, "▶", true);
    ui.click(" Calls").check(Kind::Calls, "#0 Start", true).check(Source, "title", true);
}

#[test]
fn any_pane_can_fill_the_screen() {
    lighthouse().keys("{Esc}{Tab}z").lacks("Source").shows("$oil").keys("z").shows("Source");
}

#[test]
fn a_search_goes_round_the_file() {
    let ui = lighthouse().keys("{Esc}/SARDINE\n").check(Source, "Offer a sardine", true);
    ui.keys("/walrus\n").shows("`walrus` was not found in Source").keys(".").check(Source, "▶", true);
}

#[test]
fn the_picker_opens_another_file() {
    let node = |name| format!("title: {name}\n---\nIn the {name}\n===\n");
    let ui = Ui::of(&[("a.yarn.txt", &node("Start")), ("deep/cellar.yarn.txt", &node("Cellar"))]);
    let ui = ui.keys("{Ctrl-o}cel").shows("cellar.yarn.txt  deep/").keys("\n").check(Source, "In the Cellar", true);
    ui.keys("b").shows("cellar.yarn.txt:3").keys("n").check(Source, "In the Start", true);
}

#[test]
fn tab_completes_and_up_recalls() {
    let ui = lighthouse().keys("p $m{Tab}").shows(" $matches  $minutes").keys("{Tab}{Tab}\n1 + 1\n");
    ui.keys("{Up}").shows("│ (scriptdbg) 1 + 1      ").keys("{Ctrl-c}p{Up}!").shows("p $minutes!");
}

#[test]
fn an_open_block_goes_on_in_the_next_line() {
    let ui = lighthouse().keys("<<if true>>\n<<set $oil to 7>>\n").shows("… <<set $oil to 7>>");
    ui.check(Variables, "7", false).keys("<<endif>>\n").check(Variables, "7  was null", true);
}

#[test]
fn a_paste_waits_for_enter_and_may_hold_several_commands() {
    let ui = lighthouse().send([Event::Paste("next\r\nnext\r\n$minutes + 1\r\n".into())]).shows("at the start");
    ui.keys("\n").check(Output, "31", true);
}

#[test]
fn a_long_reply_gets_room_and_is_read_from_its_start() {
    let ui = lighthouse().keys("help\n").check(Output, "(scriptdbg) help", true).shows("lines below").shows("Source");
    ui.keys("{PageDown}").check(Output, "(scriptdbg) help", false).keys("{F8}").lacks("lines below");
}

#[test]
fn ctrl_c_interrupts_and_keys_typed_meanwhile_are_kept() {
    story(ENDLESS).keys("{F5}$n >{F5} 0{Ctrl-c}\n").shows("stopped: interrupted").check(Output, "true", true);
}

#[test]
fn ctrl_d_quits_in_the_middle_of_a_run() {
    assert!(story(ENDLESS).keys("{F5}{Ctrl-d}").0.is_done);
}

#[test]
fn escape_and_a_quick_key_are_two_keys() {
    lighthouse().keys("{Alt-n}").shows("1  was null");
}

#[test]
fn the_wheel_scrolls_and_the_timeline_is_clicked() {
    let ui = lighthouse().keys("{F5}").mouse(MouseEventKind::ScrollDown, "Maren").check(Source, "title: Start", false);
    ui.click("━").shows("at the start");
}

#[test]
fn a_saved_file_is_offered_for_reloading() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.yarn.txt");
    let save = |text: &str, second| {
        std::fs::write(&path, format!("title: Start\n---\n{text}\nEnd\n===\n")).unwrap();
        let time = std::time::UNIX_EPOCH + Duration::from_secs(second);
        std::fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
    };
    save("Draft", 1);
    let mut ui = Ui::new(Project::open(Recipe { paths: vec![path.clone()], ..Recipe::default() }).unwrap(), true);
    assert!(!ui.0.watcher.check());
    save("Final", 2);
    assert!(ui.0.watcher.check());
    let ui = ui.keys("{F8}").shows("a.yarn.txt was saved: F2 reload").keys("{F2}");
    ui.check(Output, "Final", true).lacks("Draft").lacks("was saved");
}

#[test]
fn a_run_breaks_at_an_element_that_went_back_to_match_it() {
    let ui = pinion("declare(int[], $a, 9)", "$a[4] = 7\nLog(\"done\")").keys("{F8}").shows("[4]  7");
    ui.keys("{Shift-F8}").shows("[0..3]  0 × 4").shows("[4]  0  was 7");
}

#[test]
fn a_million_elements_fold_unfold_and_scroll_to_the_write() {
    let ui = pinion("declare(int[], $a, 1000000)", "$a[765432] = 7\nLog(\"done\")").keys("{F8}");
    let ui = ui.shows("[765432]  7  was 0").shows("[0..765431]  0 × 765,432").keys("{Esc}{Tab}k{Right}/[500000]\n");
    ui.check(Variables, "[500001]  0", true).keys("y").check(Output, "$a[500000] is 0", true).keys("hh").shows("▸ $a");
}

#[test]
fn a_local_that_has_just_come_into_scope_has_no_old_value() {
    let ui =
        Ui::of(&[("a.gcs", "main {\n{ int old = 5; print(old) }\nint fresh = 1\nprint(fresh)\n}")]).keys("until 4\n");
    ui.check(Variables, "fresh  1", true).check(Variables, "was", false);
}

#[test]
fn a_row_of_the_output_leads_to_the_statement_that_showed_it() {
    let ui = story("One\n<<set $a to 1>>\nTwo\n<<set $a to 2>>\nThree").keys("{F5}").sized(100, 40);
    let (column, row) = (2, ui.0.screen.layout.slot_of(Output).unwrap().area.y + 3);
    let click =
        MouseEvent { kind: MouseEventKind::Down(MouseButton::Left), column, row, modifiers: KeyModifiers::NONE };
    let ui = ui
        .send([Event::Mouse(click)])
        .check(Source, "▶ 5    Two", true)
        .check(Variables, "$a  1", true)
        .shows("moved back");
    // What lies ahead stays in view, to come back by.
    let ui = ui.check(Output, "Three", true).keys("{Esc}{Tab}{Tab}{Tab}{Tab}j\n").check(Source, "▶ 7    Three", true);
    let ui = ui.keys("kk\n").check(Source, "▶ 3    One", true).keys(":$a = 5\n{Esc}");
    ui.check(Output, "Three", false).check(Output, "Dropped", true);
}

#[test]
fn a_row_of_a_reply_leads_to_its_time_or_else_to_its_place() {
    let ui = story("<<set $a to 1>>\n<<set $a to 2>>\nDone")
        .keys("{F5}history $a\n")
        .click("a.yarn.txt:4  $a")
        .check(Source, "▶ 4", true);
    ui.keys("$a + 40\n").check(Output, "41", true);
    lighthouse()
        .keys("search sardine\n")
        .click("Offer a sardine")
        .check(Source, "Offer a sardine", true)
        .shows("at the start");
}

#[test]
fn the_source_is_searched_from_the_prompt_letter_by_letter() {
    let body = format!("A cat\n{}A cart\nThe cat", "Filler\n".repeat(40));
    let ui = story(&body)
        .keys("{Ctrl-f}car")
        .check(Source, "A cart", true)
        .shows("1 of 1 line")
        .keys("{Esc}")
        .check(Source, "A cart", false);
    ui.keys("{Ctrl-f}cat{Up}").shows("2 of 2 lines").keys("\nb").shows("a.yarn.txt:45");
}

#[test]
fn ctrl_r_searches_the_history() {
    let ui = lighthouse()
        .keys("100 + 1\n7 * 7\n100 + 2\n{Ctrl-r}100")
        .shows("→ 100 + 2")
        .keys("{Ctrl-r}")
        .shows("→ 100 + 1");
    ui.keys("{Tab}0\n").check(Output, "110", true).keys("{Ctrl-r}7{Esc}").lacks("History");
}

#[test]
fn asking_why_leaves_the_cursor_where_it_is() {
    let ui = story("<<set $a to 1>>\n<<set $b to 2>>\n<<set $c to 3>>").keys("{F5}{Esc}{Tab}jyy").keys("y");
    ui.check(Output, "why $b", true).check(Output, "why $a", false).keys("jy").keys("y").check(Output, "why $c", true);
}

#[test]
fn the_status_names_the_move() {
    let ui = story("One\nTwo\n-> Three")
        .keys("jump 4\n")
        .shows("stopped: jumped")
        .keys("undo\n")
        .shows("undone")
        .lacks("stepped");
    ui.keys("{F8}").shows("stopped: stepped");
}

#[test]
fn a_rejected_paste_runs_nothing_and_a_rejected_command_ends_one() {
    let ui = lighthouse().send([Event::Paste("$oil = 77\n$oil +* 2".into())]).keys("\n").check(Variables, "77", false);
    let ui = ui.shows("nothing of the paste").send([Event::Paste("break Nowhere\n$oil = 77".into())]).keys("\n");
    ui.check(Variables, "77", false).shows("rest of the paste");
}

#[test]
fn tab_after_a_dot_offers_the_members() {
    let ui = Ui::of(&[(
        "a.gcs",
        "script cat { int lives\nvoid purr() {} }\nmain { array cat all_cats = [spawn(cat)]\nprint(1) }",
    )]);
    ui.keys("{F8}p 1 + all_cats[0].{Tab}").shows("└ lives  purr ─").keys("l{Tab}").shows("all_cats[0].lives");
    let ui = Ui::of(&[(
        "a.cs",
        "function Crate::open() {}\nfunction Door::oil() {}\n$c = new ScriptObject(Crate) { owner = 1; };\n",
    )]);
    ui.keys("{F5}$c.o{Tab}").shows("└ open  owner ─");
}

#[test]
fn a_click_on_an_option_leaves_the_prompt_its_keys_and_q_asks_before_a_playthrough_is_lost() {
    let ui = lighthouse().keys("{F5}").click("1 What do").keys("$oil + 40\n").check(Output, "41", true);
    let ui = ui.keys("{Esc}qjq").shows("Press q again");
    assert!(!ui.0.is_done && ui.keys("q").0.is_done);
}

#[test]
fn a_long_menu_leaves_the_dialogue_in_view_and_waits_for_a_whole_number() {
    let options: String = (1..=14).map(|number| format!("\n-> Option {number}\n    Took {number}.")).collect();
    let ui = story(&format!("Which one?{options}")).keys("{F5}").check(Output, "Which one?", true);
    ui.keys("{Esc}12\n").check(Output, "Took 12.", true).check(Output, "[14] Option 14", true);
}

#[test]
fn the_end_of_a_conversation_offers_the_others_by_key_and_by_click() {
    let text =
        "title: Inn\n---\nWelcome\n===\ntitle: Pier\n---\nAhoy\n<<jump Sea>>\n===\ntitle: Sea\n---\nWaves\n===\n";
    let ended = || {
        Ui::of(&[("a.yarn", text)])
            .keys("{F5}")
            .check(Kind::Options, "2 Pier", true)
            .check(Kind::Options, "Sea", false)
            .lacks("start NODE")
    };
    for started in [ended().keys("2"), ended().keys("{Esc}2"), ended().click("2 Pier")] {
        started.shows("a.yarn:7 · Pier").check(Kind::Output, "Ahoy", false).keys("{F5}").check(
            Kind::Output,
            "Waves",
            true,
        );
    }
}

#[test]
fn the_gutter_counts_runs_and_y_asks_why_or_why_not_of_a_line() {
    let ui =
        story("<<set $n += 1>>\n<<if $n < 3>>\n[[Start]]\n<<endif>>\n<<if $n > 5>>\nNever\n<<endif>>").keys("{F5}");
    let ui =
        ui.check(Source, "3 3× <<set", true).check(Source, "5 2× [[Start]]", true).check(Source, "8    Never", true);
    let ui = ui.keys("{Esc}gjjjjy").check(Output, "why a.yarn.txt:5", true).check(Output, "$n < 3  true", true);
    let ui = ui.keys("jjjy").check(Output, "whynot a.yarn.txt:8", true).check(Output, "$n > 5  false", true);
    ui.keys(":goto start\n").check(Source, "×", false);
}

#[test]
fn keys_work_as_windows_reports_them() {
    let key = |typed, modifiers| Event::Key(KeyEvent::new(KeyCode::Char(typed), modifiers));
    let alt_gr = KeyModifiers::CONTROL | KeyModifiers::ALT;
    let release =
        KeyEvent::new_with_kind(KeyCode::Char('x'), KeyModifiers::NONE, crossterm::event::KeyEventKind::Release);
    let ui = lighthouse().send([key('$', alt_gr), key('ł', alt_gr | KeyModifiers::SHIFT), Event::Key(release)]);
    assert_eq!(ui.0.prompt.field.text(), "$ł");
    let ui = ui.send([key('C', KeyModifiers::CONTROL)]).keys("{Esc}");
    assert_eq!(ui.0.prompt.field.text(), "");
    let divider = ui.0.screen.layout.divider();
    assert!(ui.send([key('[', alt_gr)]).0.screen.layout.divider() < divider);
}

#[test]
fn a_key_acts_on_a_file_whatever_its_name_holds() {
    let ui = Ui::of(&[(r#"C:\my "game"\a if b.yarn.txt"#, "title: Start\n---\nOne\nTwo\n===\n")]);
    ui.keys("{Esc}jb{F5}").shows("breakpoint 1").check(Output, "One", true).check(Output, "Two", false);
}

#[test]
fn a_place_is_typed_and_completed_with_a_drive_backslashes_and_spaces() {
    let ui = || Ui::of(&[(r"C:\my game\act.yarn.txt", "title: Start\n---\nOne\nTwo\n===\n")]);
    for place in [r"C:\my game\act.yarn.txt:4", "c:/my game/act.yarn.txt:4 if true", "act{Tab}4", "c:/my{Tab}4"] {
        ui().keys(&format!("break {place}\n{{F5}}")).shows("breakpoint 1").check(Output, "Two", false);
    }
}
