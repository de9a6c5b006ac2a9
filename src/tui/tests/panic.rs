//! No input makes the product panic, so this test's own binary plays the part, on a pseudo-terminal.

use std::env;
use std::io::Read;

use portable_pty::{CommandBuilder, PtySize, native_pty_system};

use crate::tui::device::Tty;

const CUE: &str = "PANIC_ON_THE_SCREEN";

#[test]
fn a_panic_gives_the_terminal_back_before_it_is_reported() {
    if env::var_os(CUE).is_some() {
        let _screen = Tty::open().unwrap();
        panic!("on purpose");
    }
    let pair = native_pty_system().openpty(PtySize::default()).unwrap();
    let modes = pair.master.get_termios();
    let mut command = CommandBuilder::new(env::current_exe().unwrap());
    command.args(["--nocapture", "--exact", std::thread::current().name().unwrap()]);
    command.env(CUE, "1");
    command.env("RUST_BACKTRACE", "0");
    let mut child = pair.slave.spawn_command(command).unwrap();
    drop(pair.slave);
    let (mut output, mut parser) = (Vec::new(), vt100::Parser::default());
    pair.master.try_clone_reader().unwrap().read_to_end(&mut output).unwrap();
    parser.process(&output);

    assert!(!child.wait().unwrap().success());
    assert!(parser.screen().contents().contains("on purpose"), "{}", parser.screen().contents());
    assert!(!parser.screen().alternate_screen() && !parser.screen().hide_cursor());
    assert_eq!(pair.master.get_termios(), modes);
}
