//! The numbers by which the editor refers to frames and variables. They hold until the program next moves.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexSet;

use crate::debugger::{Debugger, Group, Item};
use crate::source::{Error, Result};
use crate::vm::ThreadId;

/// The ids of the running thread's frames are their numbers from 1, and those of the others start here.
const OTHER_FRAMES: usize = 1 << 30;

#[derive(Default)]
pub struct Handles {
    /// The frames of threads other than the running one.
    frames: IndexSet<FrameRef>,
    /// What each `variablesReference` stands for.
    containers: Vec<Container>,
}

/// A frame by its number, in the running thread unless another is named.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct FrameRef {
    pub thread: Option<ThreadId>,
    pub number: usize,
}

/// Editors only page what is indexed, so any longer list is reported as indexed.
const LONGEST_UNPAGED: usize = 100;

/// Something with children, as seen from a frame.
#[derive(Clone)]
pub struct Container {
    pub frame: FrameRef,
    pub parent: Parent,
}

#[derive(Clone)]
pub enum Parent {
    Group(ScopeItems),
    Stack,
    Options,
    Item(Item),
}

/// The variables of a scope. They are listed once, so that a page costs no more than its rows.
#[derive(Clone)]
pub struct ScopeItems {
    pub group: Group,
    items: Rc<[Item]>,
    /// [`Debugger::moves`] when they were listed.
    pub moves: u64,
}

impl Handles {
    pub fn frame_id(&mut self, frame: FrameRef) -> usize {
        if frame.thread.is_none() { frame.number + 1 } else { OTHER_FRAMES + self.frames.insert_full(frame).0 }
    }

    /// With no id, the innermost frame of the running thread.
    pub fn frame(&self, id: Option<usize>) -> Result<FrameRef> {
        let id = id.unwrap_or(0);
        let Some(index) = id.checked_sub(OTHER_FRAMES) else {
            return Ok(FrameRef { thread: None, number: id.saturating_sub(1) });
        };
        let frame = self.frames.get_index(index).copied();
        frame.ok_or_else(|| Error::usage("that frame is gone, since the program has moved"))
    }

    /// Gives its `variablesReference`.
    pub fn add_container(&mut self, container: Container) -> usize {
        self.containers.push(container);
        self.containers.len()
    }

    pub fn container(&mut self, reference: usize) -> Result<&mut Container> {
        let container = self.containers.get_mut(reference.wrapping_sub(1));
        container.ok_or_else(|| Error::usage("those variables are gone, since the program has moved"))
    }
}

impl ScopeItems {
    pub fn new(group: Group, debugger: &Debugger) -> Self {
        Self { group, items: debugger.variables(group).into(), moves: debugger.moves() }
    }
}

impl Parent {
    pub fn count(&self, debugger: &Debugger) -> usize {
        match self {
            Self::Group(listed) => listed.items.len(),
            Self::Stack => debugger.stack_depth(),
            Self::Options => debugger.options().len(),
            Self::Item(item) => debugger.child_count(item),
        }
    }

    pub fn is_paged(&self, debugger: &Debugger, count: usize) -> bool {
        count > LONGEST_UNPAGED || matches!(self, Self::Item(item) if debugger.is_indexed(item))
    }

    pub fn items(&self, debugger: &Debugger, range: Range<usize>) -> Vec<Item> {
        match self {
            Self::Group(listed) => listed.items.get(range).unwrap_or_default().into(),
            Self::Item(item) => debugger.children(item, range),
            Self::Stack | Self::Options => Vec::new(),
        }
    }
}
