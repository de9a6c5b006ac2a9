//! How the debugger names and opens a language's variables. The defaults suit values that are what the VM takes them for.

use crate::vm::{Location, Value, Vm};

pub trait Inspector: Sync {
    /// The expression for a variable, which may be an element of an `array` whose names are joined.
    fn variable_expression(&self, name: &str, _array: Option<&str>) -> String {
        name.into()
    }

    /// The expression for a member of the object that `owner` names.
    fn member_expression(&self, owner: &str, member: &str) -> String {
        format!("{owner}.{member}")
    }

    /// The parts of a value that is more than it seems to the VM, such as the id of an object.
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

    /// Every such object that no other holds, for the tree of variables.
    fn roots(&self, _vm: &Vm) -> Vec<Part> {
        Vec::new()
    }

    /// Whether globals that hold nothing yet are worth showing.
    fn lists_unset(&self) -> bool {
        true
    }

    /// The locals of a frame that came to be as it ran, and so have no slot there, with their names.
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
    /// Names it at the prompt.
    pub expression: String,
    pub value: Value,
}
