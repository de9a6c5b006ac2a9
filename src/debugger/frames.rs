//! The three stacks: calls, values and options.

use super::Debugger;
use crate::host::Place;
use crate::source::{Error, Result};
use crate::vm::{CallId, CallStatus, Choice, Frame, Pc};

pub struct CallFrame {
    /// 0 is the innermost.
    pub number: usize,
    pub function: String,
    /// `n = 3, name = "Ayla"`.
    pub arguments: String,
    pub pc: Pc,
    pub place: Option<Place>,
    pub selected: bool,
}

pub struct StackSlot {
    pub value: String,
    /// The next instruction reads it.
    pub read: bool,
}

pub struct OptionEntry {
    /// The option's source, until the menu has worked out its text.
    pub label: String,
    pub available: bool,
    /// The source of the condition that decided that, if any.
    pub condition: String,
    /// A node's name, or `file:line`.
    pub leads_to: Option<String>,
}

impl Debugger {
    /// The instruction that the selected frame is at.
    pub fn frame_pc(&self) -> Pc {
        self.game.vm().frame_pc(self.frame)
    }

    pub(super) fn selected_call(&self) -> CallId {
        self.game.vm().frames().get(self.frame).map(Frame::id).unwrap_or_default()
    }

    /// The source that the selected frame is at.
    pub fn place(&self) -> Option<Place> {
        self.game.place_near(self.frame_pc())
    }

    pub(super) fn is_frame_visible(&self, frame: usize) -> bool {
        self.game.vm().frames().get(frame).is_some_and(|frame| self.code.is_visible(frame.routine))
    }

    pub(super) fn innermost_frame(&self) -> usize {
        self.shown_frames().next().unwrap_or(0)
    }

    /// Innermost first. Frames with no source are left out, unless there is no other.
    fn shown_frames(&self) -> impl Iterator<Item = usize> {
        let depth = self.game.vm().depth();
        let any = (0..depth).rev().any(|frame| self.is_frame_visible(frame));
        (0..depth).rev().filter(move |&frame| if any { self.is_frame_visible(frame) } else { frame + 1 == depth })
    }

    pub fn call_count(&self) -> usize {
        self.shown_frames().count()
    }

    /// The number of the selected frame.
    pub fn selected_frame(&self) -> usize {
        self.shown_frames().position(|frame| frame == self.frame).unwrap_or(0)
    }

    pub fn select_frame(&mut self, number: usize) -> Result<()> {
        let missing = || Error::script(format!("there is no frame {number}")).help("see `backtrace`");
        let frame = self.shown_frames().nth(number).ok_or_else(missing)?;
        self.frame = frame;
        Ok(())
    }

    /// Innermost first.
    pub fn calls(&self, numbers: std::ops::Range<usize>) -> Vec<CallFrame> {
        let vm = self.game.vm();
        let describe = |(number, frame): (usize, usize)| {
            let pc = vm.frame_pc(frame);
            let (info, address) = self.game.debug_at(pc);
            let arguments = info.locals_at(address).filter(|local| local.parameter).filter_map(|local| {
                let value = vm.peek(&vm.slot_location(frame, local.variable.index))?;
                Some(format!("{} = {}", local.variable.name, vm.preview(value, 30)))
            });
            // Base code goes from node to node in one frame.
            let routine = vm.image().routine_at(vm.routine_pc(frame));
            CallFrame {
                number,
                function: vm.image().routine(routine.unwrap_or(vm.frames()[frame].routine)).name.clone(),
                arguments: arguments.collect::<Vec<_>>().join(", "),
                pc,
                place: self.game.place_near(pc),
                selected: frame == self.frame,
            }
        };
        self.shown_frames().enumerate().skip(numbers.start).take(numbers.len()).map(describe).collect()
    }

    /// How many values the selected frame has on its stack.
    pub fn stack_depth(&self) -> usize {
        self.game.vm().operands(self.frame).len()
    }

    /// Top first, each cut to `width` characters.
    pub fn stack(&self, depths: std::ops::Range<usize>, width: usize) -> Vec<StackSlot> {
        let vm = self.game.vm();
        let read = if vm.call_status(self.selected_call()) == CallStatus::Running && !vm.has_ended() {
            vm.operands_read()
        } else {
            Vec::new()
        };
        let slots = vm.operands(self.frame).iter().rev().enumerate().skip(depths.start).take(depths.len());
        slots
            .map(|(depth, &value)| StackSlot { value: vm.preview(value, width), read: read.contains(&depth) })
            .collect()
    }

    /// Oldest first, as a menu numbers them.
    pub fn options(&self) -> impl ExactSizeIterator<Item = OptionEntry> {
        self.game.vm().options().iter().map(|choice| self.option(choice))
    }

    pub fn option(&self, choice: &Choice) -> OptionEntry {
        let source = || {
            let place = self.game.place_near(choice.origin)?;
            Some(place.line_text()?.trim().to_string())
        };
        OptionEntry {
            label: if choice.label.is_empty() { source().unwrap_or_default() } else { choice.label.clone() },
            available: choice.available,
            condition: choice.condition.clone(),
            leads_to: choice.target.and_then(|target| self.destination(target)),
        }
    }

    /// The first statement or node that running from an instruction comes to.
    fn destination(&self, mut pc: Pc) -> Option<String> {
        /// An option shows its label and jumps: that takes only a few instructions.
        const REACH: usize = 32;
        let image = self.game.vm().image();
        for _ in 0..REACH {
            let entered =
                image.routine_at(pc).map(|routine| image.routine(routine)).filter(|routine| routine.code.start == pc);
            if let Some(routine) = entered {
                return Some(routine.name.clone());
            }
            pc = match (image.opcode(pc).diverts(), image.target(pc)) {
                (true, Some(target)) => target,
                _ if self.code.is_statement(pc) => break,
                (true, None) => return Some("the end".into()),
                (false, _) => pc + 1,
            };
        }
        Some(self.game.place_text(pc))
    }
}
