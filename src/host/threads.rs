//! Naming a thread in a way that outlasts an edit of the source, as its number does not.

use serde::{Deserialize, Serialize};

use super::Game;
use crate::source::{Error, Result};
use crate::vm::{Thread, ThreadId};

/// The `nth` of the threads alive that began in this function and whose entity has this name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThreadKey {
    function: String,
    entity: String,
    nth: usize,
}

impl Game {
    /// The key of the thread that is shown, unless that is the running one.
    pub fn shown_thread_key(&self) -> Option<ThreadKey> {
        let (id, names) = (self.vm.other_thread_shown()?, self.names_of(&self.vm.shown_thread()));
        let nth = self.threads_named(names).position(|own| own == id)?;
        Some(ThreadKey { function: names.0.into(), entity: names.1.into(), nth })
    }

    /// The thread that a key names. None stands for the running thread, as the key and as the result.
    pub fn thread_with(&self, key: Option<&ThreadKey>) -> Result<Option<ThreadId>> {
        let find = |ThreadKey { function, entity, nth }: &ThreadKey| {
            let missing = || Error::script(format!("its thread, of `{function}`, is not there"));
            self.threads_named((function, entity)).nth(*nth).ok_or_else(missing)
        };
        key.map(find).transpose()
    }

    fn threads_named(&self, names: (&str, &str)) -> impl Iterator<Item = ThreadId> {
        self.vm.threads().filter(move |thread| self.names_of(thread) == names).map(|thread| thread.id)
    }

    fn names_of(&self, thread: &Thread) -> (&str, &str) {
        let function = thread.frames.first().map_or("", |root| &self.vm.image().routine(root.routine).name);
        (function, self.vm.entity_name(thread.owner))
    }

    /// Does something with a thread shown, if there is such a thread.
    pub fn in_thread<T>(&mut self, thread: Option<ThreadId>, act: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let shown = self.vm.other_thread_shown();
        let result = self.vm.show_thread(thread).then(|| act(self));
        if !self.vm.show_thread(shown) {
            self.vm.show_thread(None);
        }
        result
    }
}
