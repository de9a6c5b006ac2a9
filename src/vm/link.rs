//! Adds a unit to the image: verifies it, joins its names to those already there, and decodes it.

use std::rc::Rc;

use super::fast_step::fast_form;
use super::fusion::fused;
use super::image::{Area, LinkedRoutine, LinkedUnit, Ref, RoutineEntry, Step, folded};
use super::{FunctionId, Image, Object, Pc, RoutineId, UnitId, Value, Vm, VmResult};
use crate::bytecode::{
    Arg, Constant, Conversion, DIALOGUE_BASE, Damage, Field, Format, Global, Instruction, Literal, Member, Opcode,
    Operand, Place, Role, RoutineKind, Scalar, Script, Shape, Test, Type, Unit, Verified, verify,
};

/// The global in which base code notes that a node was entered.
pub fn visited_flag(node: &str) -> String {
    format!("visited({})", super::json_quote(node))
}

pub struct Links(Image, super::patch::Patches);

impl Vm {
    /// Links a unit, and changes nothing that a script could notice.
    ///
    /// The first routine of a prompt's unit may use the slots of another frame: those below `borrowed`.
    pub fn link(&mut self, unit: Rc<Unit>, borrowed: Option<u32>) -> Result<UnitId, Damage> {
        self.link_without(unit, borrowed, &|_| false)
    }

    /// Saves the image. Until [`Vm::unlink`] restores it, units may be linked, but nothing may run.
    pub fn mark_links(&mut self) -> Links {
        Links(self.image.clone(), std::mem::take(&mut self.patches))
    }

    /// Forgets the units that were linked since the mark.
    pub fn unlink(&mut self, Links(image, patches): Links) {
        (self.image, self.patches) = (image, patches);
        self.state.globals.truncate(self.image.globals.len());
    }

    /// Leaves out the initialisers of the globals that are `given` from outside.
    pub(super) fn link_without(
        &mut self,
        unit: Rc<Unit>,
        borrowed: Option<u32>,
        given: &dyn Fn(&str) -> bool,
    ) -> Result<UnitId, Damage> {
        let mut verified = verify(&unit)?;
        let skipped = unit.initialisers.iter().filter(|each| given(&unit.globals[each.global as usize].name));
        verified.leave_out(skipped.map(|each| &each.code));
        let start = self.image.len();
        let mut linker = Linker::new(&mut self.image, &unit, &verified, borrowed)?;
        linker.add_routines(self.semantics.folds_variables());
        linker.add_scripts();
        linker.decode();
        let Linker { globals, routines, .. } = linker;
        self.image.typed_globals.extend(unit.globals.iter().filter(|global| !global.type_name.is_empty()).cloned());
        self.image.units.push(LinkedUnit { unit, code: start..self.image.len(), globals, routines });
        self.add_new_globals();
        self.patch_new_code(start);
        Ok(self.image.units.len() as UnitId - 1)
    }

    /// Gives a unit's unset globals their first values.
    pub(super) fn initialise(&mut self, unit: UnitId) -> VmResult<()> {
        let code = self.image.units[unit as usize].unit.clone();
        for (own, global) in code.globals.iter().enumerate() {
            let index = self.image.units[unit as usize].globals[own];
            if global.initial != Constant::Unset && self.state.globals[index as usize] == Value::NULL {
                let value = self.constant(&global.initial, self.image.globals[index as usize].ty)?;
                self.preset_global(index, value);
            }
        }
        Ok(())
    }

    fn constant(&mut self, constant: &Constant, ty: Type) -> VmResult<Value> {
        let items = match constant {
            Constant::Unset => return Ok(Value::NULL),
            Constant::Default => return Ok(self.default_of(ty)),
            Constant::Bool(value) => return Ok(Value::bool(*value)),
            Constant::Int(value) => return Ok(Value::int(*value)),
            Constant::Single(value) => return Ok(Value::single(*value)),
            Constant::Float(value) => return Ok(Value::float(*value)),
            Constant::Str(text) => return Ok(Value::text(self.image.intern_text(text))),
            Constant::Filled(length) => {
                self.reserve(self.state.heap.bytes + *length as usize * size_of::<Value>())?;
                vec![self.default_of(ty.element()); *length as usize]
            }
            Constant::List(items) => {
                items.iter().map(|item| self.constant(item, ty.element())).collect::<VmResult<_>>()?
            }
        };
        let value = self.new_array(ty.scalar, items);
        if let Some(Object::Array(array)) = self.state.heap.get_mut(value) {
            array.fixed = ty.shape == Shape::Fixed;
        }
        Ok(value)
    }
}

struct Linker<'a> {
    image: &'a mut Image,
    unit: &'a Unit,
    verified: &'a Verified,
    borrowed: Option<u32>,
    start: Pc,
    // The image's number for each entry of the unit's tables.
    globals: Vec<u32>,
    routines: Vec<RoutineId>,
    scripts: Vec<u16>,
    functions: Vec<FunctionId>,
}

impl<'a> Linker<'a> {
    /// Resolves names. All that can fail does so here, before any code is added.
    fn new(
        image: &'a mut Image,
        unit: &'a Unit,
        verified: &'a Verified,
        borrowed: Option<u32>,
    ) -> Result<Self, Damage> {
        let start = image.len();
        let functions: Vec<_> = unit.functions.iter().map(|name| image.intern_function(name)).collect();
        let mut linker = Self {
            image,
            unit,
            verified,
            borrowed,
            start,
            functions,
            globals: Vec::new(),
            routines: Vec::new(),
            scripts: Vec::new(),
        };
        linker.resolve_scripts()?;
        linker.resolve_routines()?;
        for global in &unit.globals {
            let global = Global { ty: linker.ty(global.ty), initial: Constant::Unset, ..global.clone() };
            linker.globals.push(linker.image.intern_global(global));
        }
        Ok(linker)
    }

    fn resolve_scripts(&mut self) -> Result<(), Damage> {
        let mut next = self.image.scripts.len();
        for script in &self.unit.scripts {
            let known = self.image.scripts.iter().position(|known| known.name == script.name);
            let sizes = |script: &Script| (script.properties.len(), script.methods.len());
            if known.is_some_and(|known| sizes(&self.image.scripts[known]) != sizes(script)) {
                return Err(Damage::new(format!("the script `{}` is defined in two ways", script.name)));
            }
            let index = known.unwrap_or(next);
            next += usize::from(known.is_none());
            self.scripts.push(u16::try_from(index).map_err(|_| Damage::new("there are more than 65,535 scripts"))?);
        }
        Ok(())
    }

    /// The unit's own routines in code order, which is the order of the image's.
    fn defined(&self) -> Vec<usize> {
        let mut own: Vec<_> =
            (0..self.unit.routines.len()).filter(|&own| self.unit.routines[own].offset.is_some()).collect();
        own.sort_by_key(|&own| self.unit.routines[own].offset);
        own
    }

    fn resolve_routines(&mut self) -> Result<(), Damage> {
        self.routines = vec![0; self.unit.routines.len()];
        for (position, own) in self.defined().into_iter().enumerate() {
            self.routines[own] = (self.image.routines.len() + position) as RoutineId;
        }
        for (own, routine) in self.unit.routines.iter().enumerate().filter(|(_, routine)| routine.offset.is_none()) {
            let fits = |&found: &RoutineId| self.image.routine(found).parameters.len() == routine.parameters.len();
            let found = self.image.routine_named(&routine.name).filter(fits);
            self.routines[own] =
                found.ok_or_else(|| Damage::new(format!("it calls `{}`, which is not defined", routine.name)))?;
        }
        Ok(())
    }

    fn ty(&self, ty: Type) -> Type {
        match ty.scalar {
            Scalar::Script(own) => Type { scalar: Scalar::Script(self.scripts[usize::from(own)]), ..ty },
            _ => ty,
        }
    }

    fn pc(&self, address: u32) -> Pc {
        self.start + self.verified.addresses.partition_point(|&known| known < address) as Pc
    }

    fn add_routines(&mut self, folds: bool) {
        let defined = self.defined();
        let offset = |position: usize| defined.get(position).and_then(|&own| self.unit.routines[own].offset);
        for (position, &own) in defined.iter().enumerate() {
            let routine = &self.unit.routines[own];
            let code = self.pc(offset(position).unwrap_or(0))..self.pc(offset(position + 1).unwrap_or(DIALOGUE_BASE));
            let frame_size = self.verified.frame_sizes.get(own).copied().unwrap_or(0);
            let parameters = routine.parameters.len() as u32;
            self.image.entries.push(RoutineEntry {
                pc: code.start,
                parameters,
                slots: routine.slots,
                frame_size,
                reach: 0,
            });
            let named = routine.slot_names.iter().zip(0..).filter(|(name, _)| !name.is_empty());
            let linked = LinkedRoutine {
                name: routine.name.clone(),
                kind: match routine.kind {
                    RoutineKind::Method(script) => RoutineKind::Method(self.scripts[usize::from(script)]),
                    kind => kind,
                },
                unit: self.image.units.len() as UnitId,
                index: own,
                code,
                parameters: routine.parameters.iter().map(|&ty| self.ty(ty)).collect(),
                result: routine.result.map(|ty| self.ty(ty)),
                slots: routine.slots,
                frame_size,
                answer: None,
                changes_this: false,
                borrows: self.borrowed.is_some() && own == 0,
                slots_by_name: named.map(|(name, slot)| (folded(name, folds).into_owned(), slot)).collect(),
            };
            self.image.routines.push(linked);
            if self.borrowed.is_none() || own > 0 {
                self.image.routines_by_name.insert(routine.name.clone(), self.routines[own]);
            }
        }
    }

    fn add_scripts(&mut self) {
        for (script, &index) in self.unit.scripts.iter().zip(&self.scripts) {
            if usize::from(index) < self.image.scripts.len() {
                continue;
            }
            let properties =
                script.properties.iter().map(|own| Member { name: own.name.clone(), what: self.ty(own.what) });
            let methods = script
                .methods
                .iter()
                .map(|own| Member { name: own.name.clone(), what: self.routines[own.what as usize] });
            let linked =
                Script { name: script.name.clone(), properties: properties.collect(), methods: methods.collect() };
            for (position, property) in linked.properties.iter().enumerate() {
                let name = self.image.intern_text(&property.name);
                self.image.properties_by_name.insert((index, name), position as u32);
            }
            for method in &linked.methods {
                let name = self.image.intern_text(&method.name);
                self.image.methods_by_name.insert((index, name), method.what);
            }
            self.image.scripts.push(linked);
        }
    }

    fn decode(&mut self) {
        self.image.steps.reserve(self.verified.addresses.len());
        let dialogue = self.unit.dialogue.iter().flat_map(|dialogue| Instruction::all(&dialogue.code));
        let code =
            Instruction::all(&self.unit.code).chain(dialogue.map(|(offset, each)| (DIALOGUE_BASE + offset, each)));
        let mut kept = self.verified.addresses.iter().peekable();
        for (index, (address, instruction)) in code.filter(|(at, _)| kept.next_if_eq(&at).is_some()).enumerate() {
            let base = self.unit.format == Format::Base;
            let opcode = instruction.opcode;
            let mut step = Step {
                opcode,
                base,
                allocates: false,
                test: Test(0),
                refs: [Ref::NONE; 3],
                x: 0,
                y: 0,
                count: 0,
                top: 0,
                address,
            };
            let pc = self.start + index as Pc;
            let routine = self.image.routine_at(pc).filter(|_| !base || self.borrowed.is_some());
            let borrowed = self.borrowed.filter(|_| routine == self.routines.first().copied());
            if let Some(routine) = routine.filter(|_| !base) {
                step.top = self.image.routine(routine).slots + self.verified.depths[index];
                self.decode_moded(&instruction, &mut step, routine, borrowed.unwrap_or(0));
                if let (Opcode::Reply, Area::Slot) = (opcode, step.refs[0].area) {
                    self.image.routines[routine as usize].answer = Some(step.refs[0].index);
                }
                self.image.routines[routine as usize].changes_this |= opcode == Opcode::Enter;
                self.image.idles |= opcode == Opcode::Idle && borrowed.is_none();
            }
            self.decode_plain(&instruction, &mut step);
            step.allocates = allocates(&step);
            self.image.steps.push(step);
            let fast = fast_form(self.image, pc, routine);
            self.image.fast.push(fast);
        }
        for pc in (self.start..self.image.len()).rev() {
            if let Some(fast) = fused(self.image, pc) {
                self.image.fast[pc as usize] = fast;
            }
        }
    }

    /// Turns stack operands into slots: the last operand is the top, and arguments lie above them all.
    fn decode_moded(&mut self, instruction: &Instruction, step: &mut Step, routine: RoutineId, borrowed: u32) {
        step.count = instruction.index(Field::Arguments).unwrap_or(0);
        let args = || {
            instruction.fields().filter_map(|(field, operand)| match operand {
                Operand::Arg(arg) => Some((field.is_result(), *arg)),
                _ => None,
            })
        };
        let pops = args().filter(|(written, arg)| !written && arg.on_stack()).count() as u32;
        let bottom = step.top - step.count - pops;
        let mut next = bottom;
        for (position, (written, arg)) in args().enumerate() {
            let (area, index) = match arg {
                Arg::Literal(Literal::None) if written => (Area::None, 0),
                Arg::Literal(literal) => self.literal(literal),
                Arg::Place { place, .. } => match place {
                    Place::Stack if written => (Area::Temporary, bottom),
                    Place::Stack => {
                        next += 1;
                        (Area::Temporary, next - 1)
                    }
                    Place::Slot(slot) if slot < borrowed => (Area::Borrowed, slot),
                    Place::Slot(slot) => (Area::Slot, slot),
                    Place::Global(own) => (Area::Global, self.globals[own as usize]),
                    Place::Property(property) => {
                        let reach = &mut self.image.entries[routine as usize].reach;
                        *reach = (*reach).max(property + 1);
                        (Area::Property, property)
                    }
                },
            };
            let converts = matches!(arg.conversion(), Conversion::InPlace | Conversion::Copy);
            step.refs[position] = Ref { area, index, converts, ty: self.ty(arg.ty()) };
        }
    }

    fn literal(&mut self, literal: Literal) -> (Area, u32) {
        let value = match literal {
            Literal::All => return (Area::All, 0),
            Literal::AllOther => return (Area::AllOther, 0),
            Literal::This => return (Area::This, 0),
            Literal::Other => return (Area::Other, 0),
            Literal::None | Literal::Nothing => Value::NULL,
            Literal::Int(value) => Value::int(value),
            Literal::Float(value) => Value::float(value),
            Literal::Single(value) => Value::single(value),
            Literal::Bool(value) => Value::bool(value),
            Literal::Str(own) => Value::text(self.image.intern_text(&self.unit.strings[own as usize])),
        };
        (Area::Constant, self.image.intern_constant(value))
    }

    /// Fills `x` and `y` from the operands that have no mode.
    fn decode_plain(&mut self, instruction: &Instruction, step: &mut Step) {
        let mut filled = 0;
        for (field, operand) in instruction.fields() {
            let value = match (field, operand) {
                (Field::Arguments, _) | (_, Operand::Arg(_)) => continue,
                (_, Operand::Test(test)) => {
                    step.test = *test;
                    continue;
                }
                (_, Operand::Index(index)) => self.index(field, *index, step),
                (_, Operand::Type(ty)) => {
                    let ty = self.ty(*ty);
                    self.image.types.push(ty);
                    self.image.types.len() as u32 - 1
                }
                (Field::Character, Operand::Number(character)) => *character as i32 as u32,
                (_, Operand::Number(number)) => self.image.intern_constant(Value::float(*number)),
                (Field::BlockId, Operand::Bytes(id)) => self.pc(self.verified.blocks[id]),
                (_, Operand::Bytes(depths)) => {
                    self.image.depth_lists.push(depths.clone());
                    self.image.depth_lists.len() as u32 - 1
                }
            };
            *(if filled == 0 { &mut step.x } else { &mut step.y }) = value;
            filled += 1;
        }
    }

    fn index(&mut self, field: Field, own: u32, step: &Step) -> u32 {
        let index = own as usize;
        match field {
            Field::Offset | Field::Target => self.pc(own),
            Field::Variable => self.globals.get(index).copied().unwrap_or(u32::MAX),
            Field::Function => self.functions[index],
            Field::Script => self.scripts[index].into(),
            Field::Method => self.image.scripts[step.x as usize].methods[index].what,
            Field::Routine if step.base => {
                let flag = Global::new(visited_flag(&self.unit.routines[index].name), Type::BOOL);
                self.image.intern_global(Global { role: Role::Counter, ..flag })
            }
            Field::Routine => self.routines[index],
            Field::Text => match &self.unit.dialogue {
                Some(dialogue) if step.address >= DIALOGUE_BASE => self.image.intern_text(&dialogue.strings[index]),
                _ => self.image.intern_text(&self.unit.strings[index]),
            },
            _ => own,
        }
    }
}

fn allocates(step: &Step) -> bool {
    use Opcode::*;
    let on_heap = |ty: Type| ty.is_collection() || matches!(ty.scalar, Scalar::Str | Scalar::Var);
    let converts = step.refs.iter().any(|operand| operand.converts && on_heap(operand.ty));
    converts
        || match step.opcode {
            Sum => on_heap(step.refs[1].ty),
            Convert => on_heap(step.refs[0].ty),
            Send | SendChecked | LoadMember | LoadMemberChecked => step.refs[0].ty.is_collection(),
            Add | FunctionReturn | CallNamed | CallBuiltin | CallGame | Collect | StoreElement | Spawn | Gather
            | GatherScript | SendNamed | LoadMemberNamed | StoreMemberNamed | Idle => true,
            _ => false,
        }
}
