//! Linked code: every unit's instructions, decoded once, with operands and targets resolved.
//!
//! An image only grows, and no snapshot holds it: going back in time leaves later units in place,
//! unreachable until the script asks for them again.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::fast_step::FastStep;
use super::joins::Joins;
use super::{Builtin, Meaning, Query, Semantics, Value};
use crate::bytecode::{Field, Global, LineTags, Opcode, RoutineKind, Script, Test, Type, Unit};

/// The index of an instruction in the image.
pub type Pc = u32;
pub type UnitId = u32;
pub type RoutineId = u32;
/// A function's name, which may be bound to a built-in, to a routine or to the game.
pub type FunctionId = u32;

/// Where an operand is. Stack operands have become slots, since depths are static.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    /// No operand, or a result that is dropped.
    None,
    Slot,
    /// A slot that is part of the stack, and so no variable.
    Temporary,
    /// A slot of the frame whose locals are borrowed by code from the prompt.
    Borrowed,
    Global,
    Constant,
    Property,
    This,
    Other,
    All,
    AllOther,
}

#[derive(Clone, Copy, Debug)]
pub struct Ref {
    pub area: Area,
    /// Convert to `ty` on reading or on writing.
    pub converts: bool,
    pub ty: Type,
    pub index: u32,
}

impl Ref {
    pub const NONE: Ref = Ref { area: Area::None, converts: false, ty: Type::VAR, index: 0 };

    /// Whether both name one place, whatever their types.
    pub(super) fn is_same_place(&self, other: &Ref) -> bool {
        (self.area, self.index) == (other.area, other.index)
    }
}

/// One instruction of a file, decoded for the slow path.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub opcode: Opcode,
    pub base: bool,
    /// It may add to the heap, so garbage is collected before it.
    pub allocates: bool,
    pub test: Test,
    /// The moded operands, in order.
    pub refs: [Ref; 3],
    /// The other operands, in order, as indexes into the image.
    pub x: u32,
    pub y: u32,
    /// How many arguments it pops.
    pub count: u32,
    /// The first free slot of the frame before it runs.
    pub top: u32,
    pub address: u32,
}

impl Step {
    /// The operand that it writes, if it has one.
    pub fn destination(&self) -> Option<&Ref> {
        let first = self.opcode.fields().iter().find(|&&field| field != Field::Test)?;
        (*first == Field::Out).then_some(&self.refs[0])
    }
}

#[derive(Clone)]
pub struct LinkedUnit {
    pub unit: Rc<Unit>,
    pub code: Range<Pc>,
    /// The image's number for each of the unit's own.
    pub globals: Vec<u32>,
    pub routines: Vec<RoutineId>,
}

#[derive(Clone)]
pub struct LinkedRoutine {
    pub name: String,
    pub kind: RoutineKind,
    pub unit: UnitId,
    /// Among its unit's routines.
    pub index: usize,
    pub code: Range<Pc>,
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
    pub slots: u32,
    /// Its slots and its deepest stack.
    pub frame_size: u32,
    /// The slot whose value a `reply` hands to the caller.
    pub(super) answer: Option<u32>,
    /// It was compiled from the prompt, and borrows the locals of another frame.
    pub(super) borrows: bool,
    pub(super) changes_this: bool,
    /// Slots by their folded names, for languages that find locals as they run.
    pub slots_by_name: FxHashMap<String, u32>,
}

/// What the fast path needs to enter a routine.
#[derive(Clone, Copy)]
pub(super) struct RoutineEntry {
    pub pc: Pc,
    pub parameters: u32,
    pub slots: u32,
    pub frame_size: u32,
    /// How many properties `this` must have for the routine's operands to be in range.
    pub reach: u32,
}

#[derive(Clone)]
pub(super) struct Function {
    pub name: String,
    pub builtin: Option<&'static Builtin>,
    /// A copy of the built-in's query, which spares the fast path an indirection.
    pub query: Option<Query>,
}

#[derive(Clone)]
pub struct Image {
    pub units: Vec<LinkedUnit>,
    pub routines: Vec<LinkedRoutine>,
    pub globals: Vec<Global>,
    /// For each global, what it holds in a state that has never written it. None lies on the heap.
    pub blanks: Vec<Value>,
    /// The globals with a [type of their own](Global::type_name), as each unit lists them, first values included.
    pub typed_globals: Vec<Global>,
    /// Their methods are routines of the image.
    pub scripts: Vec<Script>,
    /// Whether any code can idle. Only then does the debugger speak of threads and of the game's frames.
    pub idles: bool,
    pub(super) entries: Vec<RoutineEntry>,
    pub(super) steps: Vec<Step>,
    /// Each step's form for the fast path, with no patches.
    pub(super) fast: Vec<FastStep>,
    pub(super) constants: Vec<Value>,
    pub(super) texts: Vec<Rc<str>>,
    /// For each text, whether it was [joined](super::Vm::keep_joined_text) as the script ran. The list may be short.
    pub(super) is_joined: Vec<bool>,
    pub(super) joined_texts: Joins,
    pub(super) joined_globals: Joins,
    pub(super) functions: Vec<Function>,
    /// The argument depths of base calls.
    pub(super) depth_lists: Vec<Box<[u8]>>,
    pub(super) types: Vec<Type>,
    /// A script's members by the text index of their names.
    pub(super) properties_by_name: FxHashMap<(u16, u32), u32>,
    pub(super) methods_by_name: FxHashMap<(u16, u32), RoutineId>,
    pub(super) routines_by_name: FxHashMap<String, RoutineId>,
    text_ids: FxHashMap<Rc<str>, u32>,
    constant_ids: FxHashMap<Value, u32>,
    global_ids: FxHashMap<String, u32>,
    /// The names of the families of globals, in lower case.
    families: FxHashSet<String>,
    function_ids: FxHashMap<String, FunctionId>,
    pub(super) semantics: &'static dyn Semantics,
}

pub(super) fn folded(name: &str, folds: bool) -> Cow<'_, str> {
    if folds && name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        name.to_ascii_lowercase().into()
    } else {
        name.into()
    }
}

impl Image {
    pub(super) fn new(semantics: &'static dyn Semantics) -> Self {
        let mut image = Self {
            units: Vec::new(),
            routines: Vec::new(),
            globals: Vec::new(),
            blanks: Vec::new(),
            typed_globals: Vec::new(),
            scripts: Vec::new(),
            idles: false,
            entries: Vec::new(),
            steps: Vec::new(),
            fast: Vec::new(),
            constants: Vec::new(),
            texts: Vec::new(),
            is_joined: Vec::new(),
            joined_texts: Joins::default(),
            joined_globals: Joins::default(),
            families: FxHashSet::default(),
            functions: Vec::new(),
            depth_lists: Vec::new(),
            types: Vec::new(),
            properties_by_name: FxHashMap::default(),
            methods_by_name: FxHashMap::default(),
            routines_by_name: FxHashMap::default(),
            text_ids: FxHashMap::default(),
            constant_ids: FxHashMap::default(),
            global_ids: FxHashMap::default(),
            function_ids: FxHashMap::default(),
            semantics,
        };
        image.intern_text("");
        for character in '\0'..='\x7f' {
            image.intern_text(character.encode_utf8(&mut [0; 4]));
        }
        for builtin in semantics.builtins() {
            let function = image.intern_function(builtin.name);
            let function = &mut image.functions[function as usize];
            (function.builtin, function.query) = (Some(builtin), builtin.query());
        }
        image
    }

    pub(super) fn text_index(&self, text: &str) -> Option<u32> {
        self.text_ids.get(text).copied()
    }

    pub(super) fn intern_text(&mut self, text: &str) -> u32 {
        if let Some(index) = self.text_index(text) {
            return index;
        }
        let (text, index) = (Rc::<str>::from(text), self.texts.len() as u32);
        self.texts.push(text.clone());
        self.text_ids.insert(text, index);
        index
    }

    pub(super) fn intern_constant(&mut self, value: Value) -> u32 {
        *self.constant_ids.entry(value).or_insert_with(|| {
            self.constants.push(value);
            self.constants.len() as u32 - 1
        })
    }

    pub(super) fn intern_function(&mut self, name: &str) -> FunctionId {
        self.function(name).unwrap_or_else(|| {
            let function = self.functions.len() as FunctionId;
            self.functions.push(Function { name: name.into(), builtin: None, query: None });
            self.function_ids.insert(folded(name, self.semantics.folds_functions()).into_owned(), function);
            function
        })
    }

    pub(super) fn intern_global(&mut self, global: Global) -> u32 {
        let known = self.global(&global.name);
        if let Some(family) =
            global.family_name().filter(|_| known.is_none_or(|it| self.globals[it as usize].family == 0))
            && !self.has_family(family)
        {
            self.families.insert(family.to_ascii_lowercase());
        }
        if let Some(index) = known {
            let known = &mut self.globals[index as usize];
            known.family = if known.family == 0 { global.family } else { known.family };
            return index;
        }
        let index = self.globals.len() as u32;
        self.global_ids.insert(folded(&global.name, self.semantics.folds_variables()).into_owned(), index);
        self.globals.push(global);
        self.blanks.push(Value::NULL);
        index
    }

    /// Whether a global is `whole`, or an element of the family that has its name.
    pub(super) fn is_within(&self, global: u32, whole: u32) -> bool {
        let both = self.globals.get(global as usize).zip(self.globals.get(whole as usize));
        global == whole || both.is_some_and(|(global, whole)| global.is_of_family(&whole.name))
    }

    /// Whether any global is of the family with this name.
    pub fn has_family(&self, name: &str) -> bool {
        !self.families.is_empty() && self.families.contains(&*folded(name, true))
    }

    /// Whether some other global is of the family with this one's name. [`Image::has_family`] would also count the
    /// global itself, as after `$a[""] = 1`.
    pub fn names_family(&self, whole: u32) -> bool {
        (0..self.globals.len() as u32).any(|global| global != whole && self.is_within(global, whole))
    }

    pub fn global(&self, name: &str) -> Option<u32> {
        self.global_ids.get(&*folded(name, self.semantics.folds_variables())).copied()
    }

    pub fn function(&self, name: &str) -> Option<FunctionId> {
        self.function_ids.get(&*folded(name, self.semantics.folds_functions())).copied()
    }

    pub fn function_name(&self, function: FunctionId) -> &str {
        &self.functions[function as usize].name
    }

    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.functions.iter().map(|function| function.name.as_str())
    }

    pub fn builtin(&self, function: FunctionId) -> Option<&'static Builtin> {
        self.functions[function as usize].builtin
    }

    /// The instructions that call a built-in, in order.
    pub fn calls_of(&self, builtin: &str) -> Vec<Pc> {
        let function = self.function(builtin);
        let calls =
            (0..).zip(&self.steps).filter(|(_, step)| step.opcode == Opcode::CallBuiltin && Some(step.x) == function);
        calls.map(|(pc, _)| pc).collect()
    }

    pub fn routine(&self, routine: RoutineId) -> &LinkedRoutine {
        &self.routines[routine as usize]
    }

    /// The latest routine of that name.
    pub fn routine_named(&self, name: &str) -> Option<RoutineId> {
        self.routines_by_name.get(name).copied()
    }

    /// The story's nodes, without the nameless ones that input at the prompt was compiled to.
    pub fn nodes(&self) -> impl Iterator<Item = (RoutineId, &LinkedRoutine)> {
        let nodes = (0..).zip(&self.routines).filter(|(_, routine)| routine.kind == RoutineKind::Node);
        nodes.filter(|(_, node)| self.routines_by_name.contains_key(&node.name))
    }

    pub fn node_names(&self) -> impl Iterator<Item = &str> {
        self.nodes().map(|(_, node)| node.name.as_str())
    }

    pub fn len(&self) -> Pc {
        self.steps.len() as Pc
    }

    pub fn unit_at(&self, pc: Pc) -> UnitId {
        self.units.partition_point(|unit| unit.code.end <= pc) as UnitId
    }

    /// The routine or node whose code holds an instruction. Dialogue code belongs to none.
    pub fn routine_at(&self, pc: Pc) -> Option<RoutineId> {
        let after = self.routines.partition_point(|routine| routine.code.start <= pc);
        self.routines[..after].last().filter(|routine| routine.code.contains(&pc)).map(|_| after as RoutineId - 1)
    }

    /// An instruction's address within its unit.
    pub fn address(&self, pc: Pc) -> u32 {
        self.steps[pc as usize].address
    }

    /// The instruction that starts at an address of a unit.
    pub fn pc_at(&self, unit: UnitId, address: u32) -> Option<Pc> {
        let code = &self.units.get(unit as usize)?.code;
        let found =
            self.steps[code.start as usize..code.end as usize].binary_search_by_key(&address, |step| step.address);
        found.ok().map(|index| code.start + index as Pc)
    }

    /// The tags of the line that an instruction shows or offers.
    pub fn line_tags(&self, pc: Pc) -> Option<Rc<LineTags>> {
        self.units[self.unit_at(pc) as usize].unit.tags_at(self.address(pc)).cloned()
    }

    pub fn decoded(&self, pc: Pc) -> &Step {
        &self.steps[pc as usize]
    }

    pub fn constant(&self, index: u32) -> Value {
        self.constants[index as usize]
    }

    #[inline]
    pub fn text(&self, index: u32) -> &str {
        &self.texts[index as usize]
    }

    /// Where the arguments of a base call lie.
    pub fn depths(&self, call: &Step) -> &[u8] {
        &self.depth_lists[call.y as usize]
    }

    /// What the built-in that an instruction calls does, if it calls one.
    pub fn meaning(&self, pc: Pc) -> Option<Meaning> {
        let step = &self.steps[pc as usize];
        let calls = matches!(step.opcode, Opcode::CallBuiltin | Opcode::FunctionReturn | Opcode::FunctionNoReturn);
        calls.then(|| self.builtin(step.x))?.map(|builtin| builtin.meaning)
    }

    pub fn opcode(&self, pc: Pc) -> Opcode {
        self.steps[pc as usize].opcode
    }

    /// The node that an instruction goes to or calls, if that is known before it runs.
    pub fn node_led_to(&self, pc: Pc) -> Option<RoutineId> {
        let step = &self.steps[pc as usize];
        let routine = match step.opcode {
            Opcode::Jump => self.routine_at(step.x).filter(|&routine| self.routine(routine).code.start == step.x),
            Opcode::Call | Opcode::Transfer => Some(step.x),
            _ => None,
        };
        routine.filter(|&routine| self.routine(routine).kind == RoutineKind::Node)
    }

    /// Where an instruction may go, other than to the next: a jump's target, or a dialogue block.
    pub fn target(&self, pc: Pc) -> Option<Pc> {
        let step = &self.steps[pc as usize];
        step.opcode
            .fields()
            .iter()
            .any(|field| matches!(field, Field::Offset | Field::Target | Field::BlockId))
            .then_some(step.x)
    }
}
