//! Signals that end, stop or resume the process. The terminal is given back before any takes effect.

use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::device::{give_back, take_over};

/// How long the UI gets to end by itself. It cannot while it compiles, or reads from a terminal that is gone.
const GRACE: Duration = Duration::from_millis(500);

static PENDING: AtomicI32 = AtomicI32::new(0);

pub fn catch() -> io::Result<()> {
    let mut signals = Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGTSTP, SIGCONT])?;
    let watch = move || {
        for signal in signals.forever() {
            PENDING.store(signal, Ordering::SeqCst);
            if signal != SIGTSTP && signal != SIGCONT {
                std::thread::sleep(GRACE);
                // The UI's thread holds the lock on stdout.
                if let Ok(mut terminal) = File::options().write(true).open("/dev/tty") {
                    give_back(&mut terminal);
                }
                let _ = emulate_default_handler(signal);
            }
        }
    };
    std::thread::Builder::new().name("signals".into()).spawn(watch).map(drop)
}

/// Obeys the signal that came, if one did. True means that the screen must be drawn again.
pub fn serve() -> io::Result<bool> {
    match PENDING.swap(0, Ordering::SeqCst) {
        0 => return Ok(false),
        SIGCONT => take_over()?,
        signal => obey(signal)?,
    }
    Ok(true)
}

pub fn suspend() -> io::Result<()> {
    obey(SIGTSTP)
}

/// Returns only if the signal stopped the process, and another resumed it.
fn obey(signal: i32) -> io::Result<()> {
    give_back(&mut io::stdout());
    emulate_default_handler(signal)?;
    take_over()
}
