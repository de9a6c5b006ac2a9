//! What someone who has read only the README must see.

use super::{Ui, demo, story};
use crate::tui::panes::Kind::{Options, Variables};

#[test]
fn a_step_by_instruction_shows_the_next_one_where_the_listing_is_out_of_view() {
    demo("array-assign/checkpoints.bin").keys("goto 61\nstepi\n").shows("Next: load.element  push, $checkpoints[pop]");
}

#[test]
fn a_long_listing_opens_at_the_next_instruction() {
    demo("array-assign/checkpoints.bin").keys("goto 63\ndisasm\n").shows("▶ 0058");
}

#[test]
fn a_breakpoint_in_a_function_shows_its_locals_among_many_globals() {
    let globals: String = (0..60).map(|number| format!("$g{number} = 1;\n")).collect();
    let script = format!("function f(%mine) {{\n  echo(1);\n}}\n{globals}$g59 = 2;\nf(77);");
    let ui = Ui::of(&[("a.cs", &script)]).keys("break 64\n{F5}break f\n{F5}");
    ui.check(Variables, "%mine", true);
}

#[test]
fn options_that_wait_for_an_answer_of_the_game_do_not_pass_for_a_menu() {
    let ui = Ui::of(&[("a.yarn", "title: Start\n---\n-> One\n-> Two\n-> Three <<if done() > 5>>\n===\n")]);
    let ui = ui.keys("{F5}").shows("Options · pending").keys("2\n");
    ui.shows("2 was the answer of done()").check(Options, "Three", true);
}

#[test]
fn the_words_of_the_hints_can_be_typed() {
    let ui = story("One\n-> Go\nTwo\nThree").keys("{F5}1back\n").shows("stepped back");
    ui.keys("rewind\n").shows("at the start").shows("repeats your choices");
}
