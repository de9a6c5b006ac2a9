//! From what the two stages found to a verdict on each line and option.

use super::report::{JudgedLine, LineKind, Problem, Report, Verdict};
use super::{Exploration, Finding, FindingKind, Proof, StageEnd, Target};
use crate::host::{Game, Place, join_steps};
use crate::source::plural;
use crate::story::coverage::Gap;
use crate::story::solver::Reason;
use crate::vm::Pc;

impl Exploration {
    pub(super) fn verdict(&self, game: &Game, target: Target) -> Verdict {
        if let Some(route) = self.routes.route_to(target) {
            return Verdict::Reached { route: join_steps(&route.steps) };
        }
        let is_known = self.first_stage_end == StageEnd::Complete && self.is_exact;
        let reason = match self.proofs.as_ref().map(|proofs| proofs.get(&target)) {
            Ok(Some(Proof::Impossible(reason))) => {
                return Verdict::Impossible { reason: self.words(game, target, reason) };
            }
            _ if is_known => {
                return Verdict::Impossible {
                    reason: format!(
                        "no input leads here, in the story's {}",
                        plural(self.progress.states.max(1), "state")
                    ),
                };
            }
            Ok(Some(Proof::Undecided(reason))) if !reason.is_empty() => reason.clone(),
            Ok(_) if self.cut_short == Some(StageEnd::Interrupted) => "the search was interrupted".into(),
            Ok(_) => "the time ran out before its turn".into(),
            Err(why) => format!("{} did not lead here, and {why}", plural(self.progress.states, "state")),
        };
        Verdict::Undecided { reason }
    }

    fn words(&self, game: &Game, target: Target, reason: &Reason) -> String {
        let (Target::Instruction(pc) | Target::Choice((pc, _)) | Target::Failure(pc), image) =
            (target, game.vm().image());
        let offer = match (reason, target) {
            (&Reason::NotOffered(offer), _) => Some(offer),
            (_, Target::Choice(_)) => Some(pc),
            _ => None,
        };
        let proof = |pc| self.proofs.as_ref().ok()?.get(&Target::Instruction(pc));
        let node = image.routine_at(pc).map(|node| image.routine(node));
        let lost = node.filter(|node| matches!(proof(node.code.start), Some(Proof::Impossible(_))));
        let of_offer = || if let Proof::Impossible(reason) = proof(offer?)? { reason.words() } else { None };
        match (reason.words().or_else(of_offer), lost) {
            (Some(words), _) => words,
            (_, Some(node)) => format!("nothing that a player can reach leads to `{}`", node.name),
            _ if matches!(reason, Reason::NotOffered(_)) => "its option is never offered at this menu".into(),
            _ => "every way to it fails, goes elsewhere, or has a condition that never holds".into(),
        }
    }

    /// The nodes, options and lines of code that were not reached, each with its verdict.
    pub fn gaps(&self, game: &Game) -> Vec<(Gap, Verdict)> {
        let judge = |gap: Gap| {
            let verdict = self.verdict(game, gap.option.map_or(Target::Instruction(gap.pc), Target::Choice));
            (gap, verdict)
        };
        self.coverage.gaps(game).into_iter().map(judge).collect()
    }

    /// The findings and the dead ends, in the order of the report.
    pub fn problems(&self) -> impl Iterator<Item = (Pc, &Finding)> {
        self.findings.iter().chain(&self.dead_ends).map(|(&pc, finding)| (pc, finding))
    }

    /// A long story's routes are slow to spell out, so those of reached lines are empty unless `with_routes` is set.
    pub fn report(&self, game: &Game, with_routes: bool) -> Report {
        let image = game.vm().image();
        let judge = |pc: Pc, kind, target, label: Option<&str>| {
            let place = game.place_near(pc);
            let text = label.or(place.as_ref().and_then(Place::line_text)).unwrap_or_default().trim().into();
            let tagged = image.line_tags(pc).map(|tags| tags.id.clone()).filter(|id| !id.is_empty());
            // Base code has no table of tags.
            let written = place
                .as_ref()
                .and_then(Place::line_text)
                .filter(|_| image.decoded(pc).base)
                .and_then(|line| line.rsplit_once("#line:"));
            let id = tagged.or_else(|| Some(format!("line:{}", written?.1.split_whitespace().next()?)));
            let node = image.routine_at(pc).map_or(String::new(), |node| image.routine(node).name.clone());
            let (file, line) = file_and_line(place);
            let verdict = if with_routes || !self.routes.has(target) {
                self.verdict(game, target)
            } else {
                Verdict::Reached { route: String::new() }
            };
            JudgedLine { file, line, id, kind, node, text, verdict }
        };
        let lines = self.coverage.spoken().map(|pc| judge(pc, LineKind::Line, Target::Instruction(pc), None));
        let options = self
            .coverage
            .option_labels()
            .map(|(option, label)| judge(option.0, LineKind::Option, Target::Choice(option), label));
        let mut lines: Vec<_> = lines.chain(options).collect();
        lines.sort_by(|one, other| (&one.file, one.line).cmp(&(&other.file, other.line)));
        let problems = |kind: FindingKind| {
            let problem = |(pc, finding): (Pc, &Finding)| {
                let (file, line) = file_and_line(game.place_near(pc));
                Problem { file, line, message: finding.fault.message().into(), route: join_steps(&finding.route.steps) }
            };
            self.problems().filter(|(_, finding)| finding.kind == kind).map(problem).collect()
        };
        let [failures, warnings, soft_locks] =
            [FindingKind::Failure, FindingKind::Warning, FindingKind::SoftLock].map(problems);
        Report { lines, failures, warnings, soft_locks, assumptions: self.assumptions.clone() }
    }
}

pub(super) fn file_and_line(place: Option<Place>) -> (String, u32) {
    place.map_or((String::new(), 0), |place| (place.file, place.start.line))
}
