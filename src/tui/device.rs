//! The terminal: taking it over, and giving it back on every way out.

use std::io::{self, BufWriter, Stdout, Write};
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, Event,
};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::{Buffer, Cell, CellDiffOption, CellWidth};
use ratatui::layout::Size;
use ratatui::{Frame, Terminal};

use super::arrangement::Arrangement;
use crate::commands::{history, storage};

/// All that the UI needs of the world outside. Tests stand in for it.
pub trait Device {
    fn size(&self) -> io::Result<Size>;

    fn draw(&mut self, paint: &mut dyn FnMut(&mut Frame)) -> io::Result<()>;

    fn next_event(&mut self, timeout: Duration) -> io::Result<Option<Event>>;

    /// Hands the terminal to the shell, until the shell resumes us.
    fn suspend(&mut self) -> io::Result<()>;

    /// Has the next frame drawn whole.
    fn clear(&mut self) -> io::Result<()>;

    /// Keeps something typed for later sessions.
    fn record(&mut self, input: &str);

    fn arrangement(&self, is_story: bool) -> Arrangement;

    fn keep_arrangement(&mut self, arrangement: &Arrangement, is_story: bool);
}

pub struct Tty(Terminal<CrosstermBackend<BufWriter<Stdout>>>);

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

impl Tty {
    pub fn open() -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back(&mut io::stdout());
            report(panic);
        }));
        #[cfg(unix)]
        super::signals::catch()?;
        // Frames lose their colour before they get here, if it is unwanted.
        crossterm::style::force_color_output(true);
        let tty = Self(terminal()?);
        take_over()?;
        // crossterm listens for resizes from its first poll, which must come before the first frame.
        event::poll(Duration::ZERO)?;
        Ok(tty)
    }
}

impl Device for Tty {
    fn size(&self) -> io::Result<Size> {
        self.0.size()
    }

    fn draw(&mut self, paint: &mut dyn FnMut(&mut Frame)) -> io::Result<()> {
        let drawn = self.0.draw(|frame| {
            paint(frame);
            guard_doubtful_glyphs(frame.count(), frame.buffer_mut());
        });
        drawn.map(drop)
    }

    fn next_event(&mut self, timeout: Duration) -> io::Result<Option<Event>> {
        #[cfg(unix)]
        if super::signals::serve()? {
            self.clear()?;
            return terminal::size().map(|(columns, rows)| Some(Event::Resize(columns, rows)));
        }
        // Given no time at all, crossterm does not look.
        event::poll(timeout.max(Duration::from_micros(20)))?.then(event::read).transpose()
    }

    fn suspend(&mut self) -> io::Result<()> {
        #[cfg(unix)]
        super::signals::suspend()?;
        self.clear()
    }

    fn clear(&mut self) -> io::Result<()> {
        self.0 = terminal()?;
        execute!(io::stdout(), Clear(ClearType::All))
    }

    fn record(&mut self, input: &str) {
        history::record(input);
    }

    fn arrangement(&self, is_story: bool) -> Arrangement {
        Arrangement::path().map(|path| Arrangement::read(&path, is_story)).unwrap_or_default()
    }

    fn keep_arrangement(&mut self, arrangement: &Arrangement, is_story: bool) {
        let _turn = storage::lock();
        Arrangement::path().into_iter().for_each(|path| arrangement.write(&path, is_story));
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        give_back(&mut io::stdout());
    }
}

pub fn take_over() -> io::Result<()> {
    IS_TAKEN.store(true, Ordering::SeqCst);
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableMouseCapture, EnableBracketedPaste)
}

/// Errors are of no use here: they mean that the terminal is gone.
pub fn give_back(out: &mut impl Write) {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = execute!(out, DisableBracketedPaste, DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}

/// Terminals disagree on the width of a flag, a half-width `ｶﾞ` and their like. Such a glyph first erases
/// its cells, in case it is drawn narrower. The rest of its row is sent again, now and in the next frame,
/// in case it is drawn wider or in parts.
fn guard_doubtful_glyphs(frame: usize, buffer: &mut Buffer) {
    let is_doubtful = |cell: &Cell| cell.symbol().chars().nth(1).is_some();
    let columns = usize::from(buffer.area.width).max(1);
    for cell in buffer.content.chunks_mut(columns).filter(|row| row.iter().any(is_doubtful)).flatten() {
        match NonZero::new(cell.cell_width()).filter(|_| is_doubtful(cell)) {
            Some(width) => {
                // A cell of a forced width is sent only if it differs, which a leading zero in every other frame ensures.
                let symbol = format!("\x1b[{}{width}X{}", "0".repeat(frame % 2), cell.symbol());
                cell.set_symbol(&symbol).set_diff_option(CellDiffOption::ForcedWidth(width))
            }
            None => cell.set_diff_option(CellDiffOption::AlwaysUpdate),
        };
    }
}

fn terminal() -> io::Result<Terminal<CrosstermBackend<BufWriter<Stdout>>>> {
    Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout())))
}
