//! Spelling a place in memory as an expression that names it.

use super::{Change, Debugger};
use crate::bytecode::Role;
use crate::vm::{Identity, Location, Pc, Value, Write};

/// Enough to tell two values apart in a message; `print` gives the whole.
pub(super) const PREVIEW: usize = 200;

impl Debugger {
    /// A write to the place that `expression` names, or into what that holds.
    pub(super) fn change(&self, expression: &str, watched: &Location, write: &Write, pc: Pc) -> Change {
        let vm = self.game.vm();
        let inside = write.location.owner().is_some() && write.location.owner() != watched.owner();
        let name = match write.location {
            Location::Global(index) if write.location != *watched => self.global_name(index),
            _ if inside => self.part_name(expression, &write.location),
            _ => expression.into(),
        };
        // Code that the compiler made up, such as that which deletes an object, writes for its caller.
        let callers = vm.frames().iter().rev().map(|frame| frame.caller);
        let pc = [pc].into_iter().chain(callers).find(|&pc| self.game.place_near(pc).is_some()).unwrap_or(pc);
        Change { name, old: vm.preview(write.old, PREVIEW), new: vm.preview(write.new, PREVIEW), pc, is_by_game: false }
    }

    /// `holders` are values that were just reached, each with the expression that reached it.
    pub(super) fn location_name(&self, location: &Location, pc: Pc, holders: &[(Value, String)]) -> Option<String> {
        let vm = self.game.vm();
        match *location {
            _ if self.is_hidden(location) => None,
            Location::Global(index) => Some(self.global_name(index)),
            Location::Slot { frame, slot, .. } => {
                let (info, address) =
                    self.game.debug_at(if frame as usize + 1 == vm.depth() { pc } else { vm.frame_pc(frame as usize) });
                info.slot_name(address, slot).map(|name| self.game.language().variable_expression(name, None))
            }
            _ => {
                let owner = vm.identified(location.owner()?)?;
                let reached = holders.iter().rfind(|(value, _)| *value == owner).map(|(_, name)| name.clone());
                let this = || (owner == vm.this()).then(|| "this".into());
                let holder = reached.or_else(this).or_else(|| self.game.language().owner_expression(vm, owner))?;
                Some(self.part_name(&holder, location))
            }
        }
    }

    pub(super) fn global_name(&self, index: u32) -> String {
        let global = &self.game.vm().image().globals[index as usize];
        let language = self.game.language();
        if global.role == Role::Entry {
            return global.name.clone();
        }
        language.once_name(global).unwrap_or_else(|| language.variable_expression(&global.name, global.family_name()))
    }

    /// The expression for an element, an entry or a property of what `holder` names.
    pub(super) fn part_name(&self, holder: &str, location: &Location) -> String {
        let (vm, language) = (self.game.vm(), self.game.language());
        let is_object =
            |owner: &Identity| vm.identified(*owner).is_some_and(|hash| language.owner_expression(vm, hash).is_some());
        match location {
            Location::Element(_, index) => format!("{holder}[{index}]"),
            Location::Entry(owner, key) if is_object(owner) => language.member_expression(holder, key),
            Location::Entry(_, key) => format!("{holder}[{}]", vm.semantics().quote(key)),
            Location::Property(owner, index) => language.member_expression(holder, self.property_name(*owner, *index)),
            Location::Global(_) | Location::Slot { .. } => holder.into(),
        }
    }

    pub(super) fn property_name(&self, owner: Identity, index: u32) -> &str {
        let vm = self.game.vm();
        let property = || match vm.object(vm.identified(owner)?)? {
            crate::vm::Object::Entity(entity) => {
                vm.image().scripts.get(usize::from(entity.script))?.properties.get(index as usize)
            }
            _ => None,
        };
        property().map_or("?", |property| &property.name)
    }
}
