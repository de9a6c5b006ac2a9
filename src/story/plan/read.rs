//! Reading a plan.

use std::ops::Range;
use std::rc::Rc;

use super::{Plan, Step, Text};
use crate::host::{Input, split_assignment};
use crate::lang::Saliency;
use crate::source::{Diagnostic, Error, ErrorKind, Result, SourceFile, did_you_mean, shorten};
use crate::vm::Datum;

const KEYWORDS: [&str; 11] =
    ["line", "option", "select", "command", "stop", "set", "node", "saliency", "seed", "answer", "pick"];

/// Reading stops after this many errors, since the file is then probably no plan at all.
const MOST_ERRORS: usize = 20;

impl Plan {
    pub fn read(source: Rc<SourceFile>, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let mut reader = Reader { source: &source, at: 0 };
        let (mut steps, mut errors) = (Vec::new(), Vec::new());
        while !reader.skip_space().is_empty() && errors.len() < MOST_ERRORS {
            let start = reader.at;
            match reader.step() {
                Ok(step) => steps.push((step, start..reader.at)),
                Err(error) => {
                    errors.push(error);
                    reader.take_while(|c| c != '\n');
                }
            }
        }
        if !errors.is_empty() {
            return Err(Error::new(ErrorKind::Script, errors));
        }
        let plan = Self { source, steps };
        if !plan.runs().flatten().any(|(step, _)| step.is_check()) {
            let error = Diagnostic::error("this plan checks nothing").at(&plan.source, 0..0);
            return Err(error
                .help("add a step such as line: `Hello.`, or write a plan with `save FILE.testplan`")
                .into());
        }
        warnings.extend(plan.steps_after_stop());
        Ok(plan)
    }

    /// Warns of the steps after a `stop`, which look like checks but never run.
    fn steps_after_stop(&self) -> impl Iterator<Item = Diagnostic> {
        self.steps.split(|(step, _)| *step == Step::NextRun).filter_map(|run| {
            let (_, range) = run.iter().skip_while(|(step, _)| *step != Step::Stop).nth(1)?;
            let warning = Diagnostic::warning("this step comes after `stop`, so it is never taken");
            Some(warning.help("start another run with `---`").at(&self.source, range.clone()))
        })
    }
}

struct Reader<'a> {
    source: &'a Rc<SourceFile>,
    at: usize,
}

impl<'a> Reader<'a> {
    fn step(&mut self) -> Result<Step, Diagnostic> {
        if self.eat("---") {
            return Ok(Step::NextRun);
        }
        let start = self.at;
        let keyword = self.take_while(char::is_alphabetic);
        if !KEYWORDS.contains(&keyword) {
            self.take_while(|c| keyword.is_empty() && !c.is_whitespace());
            let word = &self.source.text()[start..self.at];
            let help = match word {
                "run" => "version 2's `run:` is now `node:`".into(),
                _ => did_you_mean(word, KEYWORDS).unwrap_or(format!("a step is one of {}", KEYWORDS.join(", "))),
            };
            return Err(self.error(start..self.at, format!("`{}` is no step of a plan", shorten(word, 40))).help(help));
        }
        if keyword == "stop" {
            return Ok(Step::Stop);
        }
        self.expect(":")?;
        Ok(match keyword {
            "line" => Step::Line(self.text()?),
            "command" => Step::Command(self.text()?),
            "option" => Step::Option { text: self.text()?, available: !self.eat("[disabled]") },
            "select" => Step::Select(self.word("the number of an option", |word| word.parse().ok())?),
            "seed" => Step::Seed(self.word("a whole number", |word| word.parse().ok())?),
            "node" => Step::Give(Input::Start { node: self.word("the name of a node", |word| Some(word.into()))? }),
            "saliency" => Step::Saliency(self.word("`first`, `best` or `best_least_recently_seen`", Saliency::named)?),
            "pick" => {
                let number = self.word("the number of a candidate", |word| word.parse().ok())?;
                Step::Give(Input::Pick { number, text: String::new() })
            }
            "answer" => {
                let function = self.word("the name of a function", |word| Some(word.into()))?;
                Step::Give(Input::Answer { function, value: self.value()? })
            }
            _ => Step::Give(Input::Set { name: self.target()?, value: self.value()? }),
        })
    }

    /// A variable, or what is called like a function: `bag("rope")`.
    fn target(&mut self) -> Result<String, Diagnostic> {
        let line = self.rest().lines().next().unwrap_or_default();
        let call = split_assignment(line).map(|(target, _)| target).filter(|target| target.ends_with(')'));
        if let Some(call) = call {
            self.skip_space();
            self.at += call.len();
            return Ok(call.into());
        }
        self.word("a variable, such as `$gold`", |word| word.starts_with('$').then(|| word.into()))
    }

    /// An `=`, and JSON.
    fn value(&mut self) -> Result<Datum, Diagnostic> {
        self.expect("=")?;
        let before = self.at;
        let mut values = serde_json::Deserializer::from_str(self.skip_space()).into_iter();
        if let (true, Some(Ok(value))) = (self.rest().starts_with(['"', '[', '{']), values.next()) {
            self.at += values.byte_offset();
            return Ok(value);
        }
        self.at = before;
        self.word("`true`, `false`, a number, or a text in double quotes", |word| {
            word.parse().ok().map(Datum::Int).or(serde_json::from_str(word).ok())
        })
    }

    fn text(&mut self) -> Result<Text, Diagnostic> {
        if self.eat("*") {
            return Ok(Text::Any);
        }
        self.expect("`").map_err(|error| Diagnostic {
            message: "expected text in backticks, or `*`".into(),
            ..error.help("write it as in line: `Hello.`; the plans of Yarn Spinner 2, which have none, are not read")
        })?;
        // Text may span lines. But if more text follows at once, that backtick was meant to open another.
        let closes = |(text, after): &(&str, &str)| {
            !text.contains('\n') || after.chars().next().is_none_or(|c| c.is_whitespace() || "#[".contains(c))
        };
        let Some((text, _)) = self.rest().split_once('`').filter(closes) else {
            return Err(self.error(self.at - 1..self.at, "this backtick is never closed"));
        };
        self.at += text.len() + 1;
        Ok(Text::Exactly(text.into()))
    }

    fn word<T>(&mut self, wanted: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T, Diagnostic> {
        let before = self.at;
        self.skip_space();
        let start = self.at;
        let word = self.take_while(|c| !c.is_whitespace() && c != '#' && c != '=');
        let is_step = word.split_once(':').is_some_and(|(keyword, _)| KEYWORDS.contains(&keyword));
        Some(word).filter(|word| !word.is_empty() && !is_step).and_then(parse).ok_or_else(|| {
            // A word on a later line belongs to the next step, so the error is placed at the end of this one.
            let is_missing = self.source.text()[before..start].contains('\n');
            let range = if is_missing { before..before } else { start..self.at };
            self.at = range.end;
            self.error(range, format!("expected {wanted}"))
        })
    }

    fn expect(&mut self, token: &str) -> Result<(), Diagnostic> {
        if self.eat(token) { Ok(()) } else { Err(self.error(self.at..self.at, format!("expected `{token}`"))) }
    }

    fn eat(&mut self, token: &str) -> bool {
        let before = self.at;
        let found = self.skip_space().starts_with(token);
        self.at = if found { self.at + token.len() } else { before };
        found
    }

    /// Passes white space and comments, and gives what is left.
    fn skip_space(&mut self) -> &'a str {
        self.take_while(char::is_whitespace);
        while self.rest().starts_with('#') {
            self.take_while(|c| c != '\n');
            self.take_while(char::is_whitespace);
        }
        self.rest()
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !belongs(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn rest(&self) -> &'a str {
        &self.source.text()[self.at..]
    }

    fn error(&self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.source, range)
    }
}
