//! The report of `explore`, for a terminal.

use std::io;

use indicatif::{HumanBytes, HumanCount};
use owo_colors::Style;

use crate::host::Game;
use crate::prompt::Streams;
use crate::source::{Diagnostic, Severity, plural, shorten};
use crate::story::{Budget, Exploration, FindingKind, GapKind, Report, SearchOptions, StageEnd, Verdict};

/// A quoted line is cut to this many characters.
const EXCERPT: usize = 72;

pub struct Printed<'a> {
    pub found: &'a Exploration,
    pub report: &'a Report,
    pub game: &'a Game,
    pub options: &'a SearchOptions,
    pub streams: &'a mut Streams,
}

/// A place, what is there, and why it is listed.
type Row = (String, String, Option<String>);

impl Printed<'_> {
    pub fn print(mut self) -> io::Result<()> {
        self.problems()?;
        self.gaps()?;
        self.endings()?;
        self.assumptions()?;
        self.summary()?;
        self.streams.flush()
    }

    fn problems(&mut self) -> io::Result<()> {
        for (pc, finding) in self.found.problems() {
            let kind = if finding.kind == FindingKind::SoftLock { "soft lock: " } else { "" };
            let diagnostic = Diagnostic {
                severity: if finding.kind == FindingKind::Warning { Severity::Warning } else { Severity::Error },
                help: finding.fault.advice().map(String::from),
                ..self.game.diagnostic_at(pc, &format!("{kind}{}", finding.fault.message()))
            };
            let route = self.streams.out.paint(&finding.route.to_string(), Style::new().bold());
            self.streams.print(&format!("{}\nTo get there: {route}\n", diagnostic.render(self.streams.out.colour)))?;
        }
        Ok(())
    }

    fn gaps(&mut self) -> io::Result<()> {
        let (mut impossible, mut undecided) = (Vec::new(), Vec::new());
        for (gap, verdict) in self.found.gaps(self.game) {
            let text = shorten(&gap.text, EXCERPT);
            let what = match gap.kind {
                GapKind::Node => format!("node    {text}"),
                GapKind::Line => format!("line    {text}"),
                GapKind::Option => format!("option  {text}"),
                GapKind::Unavailable => format!("option  {text}  (shown, but never available)"),
            };
            match verdict {
                Verdict::Impossible { reason } => impossible.push((self.game.place_text(gap.pc), what, Some(reason))),
                Verdict::Undecided { reason } => undecided.push((self.game.place_text(gap.pc), what, Some(reason))),
                Verdict::Reached { .. } => {}
            }
        }
        self.section("Never reached", &impossible)?;
        self.section("Undecided", &undecided)
    }

    fn endings(&mut self) -> io::Result<()> {
        let rows = self.found.endings.iter().map(|(&(end, last), ending)| {
            let words =
                ending.last_line.as_ref().map_or(String::new(), |words| format!("\"{}\"  ", shorten(words, EXCERPT)));
            (self.game.place_text(last.unwrap_or(end)), format!("{words}{}", ending.route), None)
        });
        self.section("Endings", &rows.collect::<Vec<_>>())
    }

    /// Rows that follow one another with the same reason share it.
    fn section(&mut self, heading: &str, rows: &[Row]) -> io::Result<()> {
        let Some(width) = rows.iter().map(|(place, ..)| place.chars().count()).max() else { return Ok(()) };
        let out = self.streams.out;
        self.streams.print(&out.paint(heading, Style::new().bold()))?;
        for alike in rows.chunk_by(|one, other| one.2 == other.2) {
            for (place, text, _) in alike {
                let place = out.paint(&format!("{place:width$}"), Style::new().green());
                self.streams.print(&format!("  {place}  {}", out.paint(text, Style::new())))?;
            }
            if let Some(reason) = &alike[0].2 {
                self.streams.print(&format!("    {}", out.paint(&format!("└ {reason}"), Style::new().yellow())))?;
            }
        }
        self.streams.print("")
    }

    /// They are left out for a single conversation, where they say little.
    fn assumptions(&mut self) -> io::Result<()> {
        if !self.options.is_game {
            return Ok(());
        }
        self.streams.print(&self.streams.out.paint("Assuming", Style::new().bold()))?;
        self.report.assumptions.iter().try_for_each(|sentence| self.streams.print_text(&format!("  {sentence}")))?;
        self.streams.print("")
    }

    fn summary(&mut self) -> io::Result<()> {
        let (Self { found, report, options, .. }, mut lines) = (&*self, Vec::new());
        let mut tally = vec![plural(report.failures.len(), "failure")];
        if options.is_game {
            let [reached, impossible, undecided] = report.counts();
            lines
                .push(format!("Lines and options: {reached} reached, {impossible} impossible, {undecided} undecided."));
        } else {
            lines.extend([self.completeness(), self.coverage()].into_iter().flatten());
            tally.insert(0, plural(found.endings.len(), "ending"));
        }
        lines.extend(match found.cut_short {
            Some(StageEnd::Interrupted) => Some("It was interrupted.".into()),
            Some(_) => {
                let time = humantime::format_duration(options.budget.time.unwrap_or(Budget::USUAL_TIME));
                Some(format!("It stopped after {time}; give it longer with --time."))
            }
            None => None,
        });
        tally.extend(
            (!options.goals.is_empty()).then(|| format!("{} found", plural(report.soft_locks.len(), "soft lock"))),
        );
        tally.extend((!report.warnings.is_empty()).then(|| plural(report.warnings.len(), "warning")));
        let is_fine = report.failures.is_empty() && report.soft_locks.is_empty();
        let style = if is_fine { Style::new().green() } else { Style::new().red().bold() };
        self.streams.print_text(&lines.join("\n"))?;
        self.streams.print(&self.streams.out.paint(&format!("{}.", tally.join(", ")), style))
    }

    fn completeness(&self) -> Option<String> {
        let count = self.found.progress.states;
        let states = format!("{} state{}", HumanCount(count as u64), if count == 1 { "" } else { "s" });
        let limit = match self.found.first_stage_end {
            StageEnd::Complete if !self.found.is_exact => {
                return Some(format!("The search tried every choice, and the open values that matter, in {states}."));
            }
            StageEnd::Complete => return Some(format!("The search is complete: it tried every choice in {states}.")),
            StageEnd::OutOfStates => format!("hit its budget of {states} (--max-states)"),
            StageEnd::OutOfMemory => {
                format!(
                    "hit its budget of {} (--search-memory) after {states}",
                    HumanBytes(self.options.budget.bytes as u64)
                )
            }
            _ => format!("stopped after {states}"),
        };
        let tried = plural(self.found.progress.depth, "step");
        Some(format!(
            "The list of endings is incomplete: the search {limit}.\n\
             It tried every route of up to {tried}, and longer ones to what was left."
        ))
    }

    fn coverage(&self) -> Option<String> {
        let coverage = &self.found.coverage;
        let counts = [(coverage.lines(), "line"), (coverage.options(), "option"), (coverage.nodes(self.game), "node")];
        let counts = counts.iter().filter(|((_, all), _)| *all > 0);
        let counts: Vec<_> = counts.map(|((some, all), noun)| format!("{some} of {}", plural(*all, noun))).collect();
        (!counts.is_empty()).then(|| format!("Reached {}.", counts.join(", ")))
    }
}
