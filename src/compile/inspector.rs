//! How the debugger names and expands a language's variables. The defaults suit a language with only the VM's own
//! values.

use crate::vm::{Location, Value, Vm};

pub trait Inspector: Sync {
    /// The expression for a variable. If its name was joined from an array's name and an index, `array` is the former.
    fn variable_expression(&self, name: &str, _array: Option<&str>) -> String {
        name.into()
    }

    /// The expression for a member of the object that `owner` names.
    fn member_expression(&self, owner: &str, member: &str) -> String {
        format!("{owner}.{member}")
    }

    /// The fields and members of an object that the language keeps itself, where the VM sees only an id or a name.
    fn expand(&self, _vm: &Vm, _value: Value) -> Option<Expansion> {
        None
    }

    /// The expression for such an object, given the hash of its fields.
    fn owner_expression(&self, _vm: &Vm, _fields: Value) -> Option<String> {
        None
    }

    /// The methods that can be called on such an object.
    fn methods(&self, _vm: &Vm, _object: Value) -> Vec<String> {
        Vec::new()
    }

    /// The objects that no other holds, for the tree of variables.
    fn roots(&self, _vm: &Vm) -> Vec<Part> {
        Vec::new()
    }

    /// Whether globals that hold nothing yet are worth showing.
    fn lists_unset(&self) -> bool {
        true
    }

    /// A frame's locals that have no slot, because their names were computed at run time.
    fn late_locals(&self, _vm: &Vm, _frame: usize) -> Vec<(String, Location)> {
        Vec::new()
    }
}

pub(super) struct Plain;

impl Inspector for Plain {}

pub struct Expansion {
    /// Shown as its type.
    pub label: String,
    /// A hash of its fields.
    pub fields: Value,
    pub members: Vec<Part>,
}

pub struct Part {
    pub name: String,
    /// The expression that gives it at the prompt.
    pub expression: String,
    pub value: Value,
}
