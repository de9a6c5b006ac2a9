//! What the user has set up, as against what the program has done.

use serde::{Deserialize, Serialize};

use super::{Debugger, Spec};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Preferences {
    pub breakpoints: Vec<Spec>,
    pub displays: Vec<String>,
}

impl Debugger {
    pub fn preferences(&self) -> Preferences {
        Preferences {
            breakpoints: self.points.all.iter().map(|point| point.spec.clone()).collect(),
            displays: self.displays.clone(),
        }
    }

    /// Adds what is not there yet, and says what no longer fits.
    pub fn adopt_preferences(&mut self, preferences: Preferences) -> Vec<String> {
        let mut notes = Vec::new();
        for spec in preferences.breakpoints {
            match self.add_breakpoint(spec.clone()).map(|added| added.spec.clone()) {
                // Duplicates show only after adding, which gives the file its canonical name.
                Ok(added) if self.points.all.iter().filter(|point| point.spec == added).count() > 1 => {
                    self.points.all.pop();
                    self.points.last_id -= 1;
                }
                Ok(_) => {}
                Err(error) => notes.push(format!("Dropped `{}`: {}.", spec.trigger, error.message())),
            }
        }
        let new: Vec<_> = preferences.displays.into_iter().filter(|display| !self.displays.contains(display)).collect();
        self.displays.extend(new);
        notes
    }
}
