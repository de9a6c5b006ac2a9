//! Hiding and resizing panes.

use Kind::{Options, Output, Source, Stack, Variables};

use super::*;

impl Ui {
    fn area(&self, kind: Kind) -> Option<Rect> {
        self.0.screen.layout.slot_of(kind).map(|slot| slot.area)
    }

    fn rows(&self, kind: Kind) -> u16 {
        self.0.screen.layout.slot_of(kind).unwrap().rows()
    }

    fn drag(self, from: (u16, u16), to: (u16, u16)) -> Self {
        use MouseEventKind::{Down, Drag, Up};
        [(Down(MouseButton::Left), from), (Drag(MouseButton::Left), to), (Up(MouseButton::Left), to)].into_iter().fold(
            self,
            |ui, (kind, (column, row))| {
                ui.send([Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })])
            },
        )
    }
}

#[test]
fn an_empty_pane_folds_to_its_title_and_opens_when_it_is_needed() {
    let ui = lighthouse().shows("Stack · empty").shows("Options · empty");
    assert_eq!((ui.rows(Stack), ui.rows(Options)), (0, 0));
    assert_eq!(ui.keys("{F5}1").rows(Options), 3);
}

#[test]
fn keys_hide_and_resize_and_one_key_puts_all_back() {
    let ui = lighthouse();
    let (screen, source) = (ui.screen(), ui.area(Source).unwrap());
    let ui = ui.keys("{Esc}++[");
    assert_eq!(ui.area(Source), Some(Rect { width: source.width - 4, height: source.height + 2, ..source }));
    let ui = ui.keys("{Tab}x").lacks("Watches").shows("[1 hidden: F3]");
    assert_eq!(ui.keys("=:").screen(), screen);
}

#[test]
fn the_mouse_drags_borders_and_hides_from_the_list() {
    let ui = lighthouse();
    let (divider, title) = (ui.area(Variables).unwrap().x, ui.area(Output).unwrap().y);
    let ui = ui.drag((divider, 3), (55, 3)).drag((20, title), (20, 17));
    assert_eq!((ui.area(Variables).unwrap().x, ui.area(Output).unwrap().y), (55, 17));
    let ui =
        ["Variables", "Stack", "Options"].iter().fold(ui.click("[panes]"), |ui, name| ui.click(&format!("[x] {name}")));
    assert_eq!(ui.keys("{Esc}").area(Source).unwrap().width, 80);
}

#[test]
fn a_hidden_output_comes_back_for_a_reply_and_the_last_pane_stays() {
    let ui = lighthouse().keys("{F3}jjjj {Esc}").lacks("Output").keys("6 * 7\n").check(Output, "42", true);
    ui.keys("{Esc}xxxxxxxxxx").shows("One pane must stay");
}

#[test]
fn a_long_reply_and_a_file_opened_after_it_leave_the_source_readable() {
    let ui = lighthouse().keys("help\n");
    assert_eq!(ui.rows(Source), 6);
    assert_eq!(ui.keys("{Ctrl-o}\n").rows(Source), lighthouse().rows(Source));
}
