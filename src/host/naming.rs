//! Spelling a place in memory as an expression that names it.

use super::Game;
use crate::bytecode::Role;
use crate::vm::{Identity, Location, Pc, Value};

impl Game {
    /// `holders` are values that were just reached, each with the expression that reached it.
    pub fn location_name(&self, location: &Location, pc: Pc, holders: &[(Value, String)]) -> Option<String> {
        let vm = self.vm();
        match *location {
            _ if self.is_hidden(location) => None,
            Location::Global(index) => Some(self.global_name(index)),
            Location::Slot { call, slot, .. } => {
                let (info, address) = self.debug_at(if call == vm.call() { pc } else { vm.call_pc(call)? });
                info.slot_name(address, slot).map(|name| self.language().inspector().variable_expression(name, None))
            }
            _ => {
                let owner = vm.identified(location.owner()?)?;
                let reached = holders.iter().rfind(|(value, _)| *value == owner).map(|(_, name)| name.clone());
                let this = || (owner == vm.this()).then(|| "this".into());
                let holder =
                    reached.or_else(this).or_else(|| self.language().inspector().owner_expression(vm, owner))?;
                Some(self.part_name(&holder, location))
            }
        }
    }

    pub fn global_name(&self, index: u32) -> String {
        let global = &self.vm().image().globals[index as usize];
        let language = self.language();
        if global.role == Role::Entry {
            return global.name.clone();
        }
        language
            .once_name(global)
            .unwrap_or_else(|| language.inspector().variable_expression(&global.name, global.family_name()))
    }

    /// The expression for an element, an entry or a property of what `holder` names.
    pub fn part_name(&self, holder: &str, location: &Location) -> String {
        let (vm, language) = (self.vm(), self.language());
        let is_object = |owner: &Identity| {
            vm.identified(*owner).is_some_and(|hash| language.inspector().owner_expression(vm, hash).is_some())
        };
        match location {
            Location::Element(_, index) => format!("{holder}[{index}]"),
            Location::Entry(owner, key) if is_object(owner) => language.inspector().member_expression(holder, key),
            Location::Entry(_, key) => format!("{holder}[{}]", vm.semantics().quote(key)),
            Location::Property(owner, index) => {
                language.inspector().member_expression(holder, self.property_name(*owner, *index))
            }
            Location::Global(_) | Location::Slot { .. } => holder.into(),
        }
    }

    pub fn property_name(&self, owner: Identity, index: u32) -> &str {
        let vm = self.vm();
        let property = || match vm.object(vm.identified(owner)?)? {
            crate::vm::Object::Entity(entity) => {
                vm.image().scripts.get(usize::from(entity.script))?.properties.get(index as usize)
            }
            _ => None,
        };
        property().map_or("?", |property| &property.name)
    }

    /// Whether a place is the compiler's or the prompt's own.
    pub fn is_hidden(&self, location: &Location) -> bool {
        match *location {
            Location::Global(index) => {
                let global = self.vm().image().globals.get(index as usize);
                global.is_none_or(|global| global.role == Role::Hidden && self.language().once_name(global).is_none())
            }
            Location::Slot { call, .. } => self.vm().find_call(call).is_none(),
            _ => false,
        }
    }
}
