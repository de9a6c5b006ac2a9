//! A route: a playthrough in one string, as in `@Gambler,1,dice=6,$night=true`.

use serde::{Deserialize, Serialize};

use super::assignments::outside_quotes;
use super::{Asks, Game, Input, Need, Source, Step};
use crate::source::Result;

const MOST_STEPS: usize = 1_000_000;

/// Inputs that are given in advance.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Route {
    /// Each step must meet the need that comes at its turn.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// How many of those the run began with. See [`Route::take_opening`].
    pub opened: usize,
    /// Choices for the menus after the steps. Any that are left over are ignored.
    pub choices: Vec<usize>,
}

impl Route {
    /// Reads steps that are separated by commas.
    pub fn parse(text: &str) -> Result<Vec<Step>, String> {
        let (mut steps, mut start, mut commas, mut depth, mut is_enclosed) =
            (Vec::new(), 0, Vec::new(), 0_usize, false);
        for (at, character) in outside_quotes(text) {
            match character {
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth = depth.saturating_sub(1),
                ',' if depth == 0 => commas.push(at),
                _ => {}
            }
            is_enclosed = depth > 0 && (is_enclosed || character == ',');
        }
        // It would take the steps after it for its own text.
        if is_enclosed {
            return Err(format!(
                "step {}: a bracket is never closed; a text that has one needs quotes",
                commas.len() + 1
            ));
        }
        for end in commas.into_iter().chain([text.len()]) {
            let step = text[std::mem::replace(&mut start, end + 1)..end].trim();
            if steps.len() == MOST_STEPS {
                return Err(format!("a route may have {MOST_STEPS} steps"));
            } else if !step.is_empty() {
                steps.push(step.parse().map_err(|fault| format!("step {}: {fault}", steps.len() + 1))?);
            }
        }
        Ok(steps)
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.choices.is_empty()
    }

    /// The writes and the start that it begins with. They come before the first instruction, so that a run with
    /// this route never stands in another conversation. If a node is `named` already, that one comes first.
    pub fn take_opening(&mut self, named: bool) -> Vec<Step> {
        let sets = self.steps.iter().take_while(|step| matches!(step, Step::Set { .. })).count();
        self.opened = sets + usize::from(!named && matches!(self.steps.get(sets), Some(Step::Start(_))));
        self.steps[..self.opened].into()
    }

    /// What to ask for, once that many steps are `used`.
    pub fn asks(&self, used: usize) -> Asks {
        match self.steps.iter().skip(used).find(|step| !matches!(step, Step::Set { .. })) {
            Some(Step::Answer { name, .. }) => Asks::Named(name.clone()),
            _ => Asks::Nothing,
        }
    }

    /// The input of the step after those that are `used`. None if the route has no more to say.
    pub fn input(&self, used: usize, game: &mut Game, need: &Need) -> Result<Option<Input>> {
        if let Some(step) = self.steps.get(used) {
            return step.input(game, need).map(Some).map_err(|error| step.misfit(used, error));
        }
        let number = self.choices.get(used - self.steps.len()).filter(|_| *need == Need::Menu);
        number.map(|&number| need.input(game, (number as i64).into())).transpose()
    }
}

/// The steps, separated by commas.
pub fn join_steps(steps: &[Step]) -> String {
    steps.iter().map(Step::to_string).collect::<Vec<_>>().join(",")
}

/// The option that takes these steps, as a shell must be given it.
pub fn route_option(steps: &[Step]) -> String {
    let are_choices = steps.iter().all(|step| matches!(step, Step::Choose(_)));
    format!("{} {}", if are_choices { "--choose" } else { "--route" }, shell_word(&join_steps(steps)))
}

/// One word for this system's shell: PowerShell on Windows, and sh elsewhere.
pub fn shell_word(text: &str) -> String {
    quote_word(text, cfg!(windows))
}

/// Both shells read single quotes alike, but each has its own way to write an apostrophe within them.
fn quote_word(text: &str, is_powershell: bool) -> String {
    // PowerShell gives a leading `@` a meaning.
    let is_plain = !text.starts_with('@') && text.chars().all(|c| c.is_alphanumeric() || "@_.,=:/-".contains(c));
    if is_plain {
        return text.into();
    }
    let mut quoted = String::from("'");
    for character in text.chars() {
        match character {
            // PowerShell takes the curly quotes for single quotes too.
            '\'' | '‘'..='‛' if is_powershell => quoted.extend([character; 2]),
            '\'' => quoted.push_str(r"'\''"),
            _ => quoted.push(character),
        }
    }
    quoted + "'"
}

/// A route as a source of inputs.
pub struct Following {
    route: Route,
    used: usize,
}

impl Following {
    pub fn new(route: Route) -> Self {
        Self { used: route.opened, route }
    }

    pub fn has_steps(&self) -> bool {
        self.used < self.route.steps.len()
    }

    pub fn steps_taken(&self) -> &[Step] {
        &self.route.steps[..self.used.min(self.route.steps.len())]
    }
}

impl Source for Following {
    fn next(&mut self, game: &mut Game, need: Option<&Need>) -> Result<Option<Input>> {
        let input = need.map(|need| self.route.input(self.used, game, need)).transpose()?.flatten();
        self.used += usize::from(input.is_some());
        Ok(input)
    }

    fn asks(&self) -> Asks {
        self.route.asks(self.used)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_in_quotes_and_brackets_part_no_steps() {
        let text =
            r#"@Inn,2,name="Ayla, \"Jr\"",pick=2,$night=true,bag("a,=b")=1,list=[1,2],@"The Inn, upstairs",.@x=1"#;
        let steps = Route::parse(text).unwrap();
        assert_eq!((steps.len(), join_steps(&steps)), (9, text.into()));
        assert_eq!(steps[5], Step::Set { target: r#"bag("a,=b")"#.into(), value: "1".into() });
        assert_eq!(steps[7], Step::Start("The Inn, upstairs".into()));
        assert_eq!(Route::parse(" @Inn , 2 ,\n,dice = 6,").unwrap(), Route::parse("@Inn,2,dice=6").unwrap());
    }

    #[test]
    fn an_apostrophe_is_quoted_as_each_shell_reads_it() {
        assert_eq!(quote_word("name=Al's’", false), r"'name=Al'\''s’'");
        assert_eq!(quote_word("name=Al's’", true), "'name=Al''s’’'");
    }

    #[test]
    fn a_step_that_cannot_be_read_is_named() {
        for (text, words) in
            [("1,Inn", "step 2: `Inn` is none"), ("name=\"A,2", "never closed"), ("@", "step 1"), ("dice=", "no value")]
        {
            assert!(Route::parse(text).unwrap_err().contains(words), "{text}");
        }
    }
}
