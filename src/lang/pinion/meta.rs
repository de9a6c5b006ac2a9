//! The `#META` block, which says whether a script loops.

use super::lexer::Line;
use super::library::FRAME_SECONDS;
use crate::lang::syntax::Parsed;
use crate::source::{Problem, Span, shorten};

pub const KEYS: [&str; 3] = ["scheduling", "loop", "interval"];

const SCHEDULES: [(&str, Schedule); 3] =
    [("InstantOnce", Schedule::Once), ("Update", Schedule::Update), ("FixedUpdate", Schedule::FixedUpdate)];
const LOOPS: [(&str, Looping); 4] = [
    ("DontLoop", Looping::Never),
    ("EveryTime", Looping::EveryFrame),
    ("TimedInterval", Looping::Timed),
    ("TimedIntervalUnscaled", Looping::Timed),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Schedule {
    Once,
    Update,
    FixedUpdate,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Looping {
    #[default]
    Never,
    EveryFrame,
    Timed,
}

#[derive(Default)]
pub struct Meta {
    /// Each with its line.
    schedules: Vec<(Schedule, Span)>,
    looping: Looping,
    interval: Option<f64>,
}

impl Meta {
    pub fn read(&mut self, line: &Line) -> Parsed<()> {
        let span = line.span();
        let no_pair = || Problem::error(span, "expected `key:value`").help("the block ends at `#END_META`");
        match line.text.split_once(':').ok_or_else(no_pair)? {
            ("scheduling", list) => {
                let each = list.split(',').map(|name| Ok((choose(&SCHEDULES, name, span)?, span)));
                self.schedules = each.collect::<Parsed<_>>()?;
            }
            ("loop", name) => self.looping = choose(&LOOPS, name, span)?,
            ("interval", text) => {
                let seconds = text.strip_suffix(['f', 'F']).unwrap_or(text).parse().ok();
                let seconds = seconds.filter(|seconds| (0.0..f64::INFINITY).contains(seconds));
                self.interval = Some(seconds.ok_or_else(|| Problem::error(span, "`interval` is a number of seconds"))?);
            }
            // Games add keys of their own.
            _ => {}
        }
        Ok(())
    }

    /// The line that asks for a schedule, if one does.
    pub fn scheduled(&self, wanted: Schedule) -> Option<Span> {
        self.schedules.iter().find(|(schedule, _)| *schedule == wanted).map(|&(_, span)| span)
    }

    /// The seconds from one pass to the next, if the script loops.
    pub fn period(&self) -> Option<f64> {
        self.scheduled(Schedule::Update).or(self.scheduled(Schedule::FixedUpdate))?;
        match self.looping {
            Looping::Never => None,
            Looping::EveryFrame => Some(FRAME_SECONDS),
            Looping::Timed => Some(self.interval.unwrap_or(1.0)),
        }
    }
}

fn choose<T: Copy>(choices: &[(&str, T)], name: &str, span: Span) -> Parsed<T> {
    choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, meaning)| meaning).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(known, _)| format!("`{known}`")).collect();
        Problem::error(span, format!("`{}` is not one of {}", shorten(name, 40), names.join(", ")))
    })
}
