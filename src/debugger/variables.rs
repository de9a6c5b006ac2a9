//! The tree of variables. Items are cheap handles, good until the next move; only those that are
//! looked at are spelled out, so a million elements cost nothing.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Debugger, Listener};
use crate::bytecode::{Role, RoutineKind};
use crate::compile::Part;
use crate::host::{Game, Memo};
use crate::vm::{Location, Object, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// Of the selected frame.
    Locals,
    Globals,
    /// The entries of the game's tables that differ from their defaults.
    Tables,
    /// Entities and objects.
    Objects,
    /// What the program counts for the script, such as visits.
    Counters,
    /// Whether each `once` is spent.
    Once,
}

impl Group {
    pub const ALL: [Group; 6] = [Self::Locals, Self::Globals, Self::Tables, Self::Objects, Self::Counters, Self::Once];

    pub fn title(self) -> &'static str {
        ["Locals", "Globals", "Tables", "Objects", "Visits", "Once"][self as usize]
    }
}

#[derive(Clone)]
pub struct Item {
    pub name: String,
    /// Names it at the prompt; empty if nothing does.
    pub expression: String,
    pub is_parameter: bool,
    /// Its declared type, where that says more than its value does.
    declared: Option<String>,
    pub(super) location: Option<Location>,
    pub(super) content: Content,
}

#[derive(Clone)]
pub(super) enum Content {
    Value(Value),
    /// A smart variable, which is evaluated when it is shown. Those of one list share a memo.
    Computed(Rc<RefCell<Memo>>),
    /// Globals whose names start alike, where a language spells arrays so.
    Family(Rc<[u32]>),
}

pub struct Shown {
    pub value: String,
    pub type_name: String,
    /// What it held before the last move or edit, if that was different.
    pub was: Option<String>,
}

impl Item {
    pub(super) fn of(name: &str, expression: &str, value: Value) -> Self {
        Self {
            name: name.into(),
            expression: expression.into(),
            is_parameter: false,
            declared: None,
            location: None,
            content: Content::Value(value),
        }
    }

    fn at(self, location: Location) -> Self {
        Self { location: Some(location), ..self }
    }

    fn part(part: Part) -> Self {
        Self::of(&part.name, &part.expression, part.value)
    }
}

pub(super) fn type_name(game: &Game, value: Value) -> String {
    match game.language().inspector().expand(game.vm(), value) {
        Some(expansion) => expansion.label,
        None if value == Value::NULL => String::new(),
        None => game.vm().type_name(game.vm().type_of(value)),
    }
}

impl Debugger {
    pub fn variables(&self, group: Group) -> Vec<Item> {
        let (vm, language) = (self.game.vm(), self.game.language());
        match group {
            Group::Locals => self.locals(),
            Group::Globals => {
                let computed = vm.image().routines.iter().filter(|routine| routine.kind == RoutineKind::Computed);
                let memo = Rc::default();
                let computed = computed.map(|routine| Item {
                    content: Content::Computed(Rc::clone(&memo)),
                    ..Item::of(&routine.name, &routine.name, Value::NULL)
                });
                self.globals(&[Role::Variable, Role::Constant]).into_iter().chain(computed).collect()
            }
            Group::Tables => self.game.entries().map(|global| self.global(global)).collect(),
            Group::Objects => {
                let entities = vm.entities().map(|entity| (vm.entity_number(entity), entity));
                let entities = entities.map(|(number, entity)| Item::of(&number, &number, entity));
                entities.chain(language.inspector().roots(vm).into_iter().map(Item::part)).collect()
            }
            Group::Counters => self.globals(&[Role::Counter]),
            Group::Once => {
                let flags = (0..).zip(&vm.image().globals).filter(|(_, global)| language.once_name(global).is_some());
                flags.map(|(index, _)| self.global(index)).collect()
            }
        }
    }

    /// Whether a word means a variable in the selected frame.
    pub fn has_variable(&self, word: &str) -> bool {
        let (vm, (info, address)) = (self.game.vm(), self.game.debug_at(self.frame_pc()));
        let this = vm.frames().get(self.frame).and_then(|frame| vm.living(frame.this));
        let mut properties = this.iter().flat_map(|this| &vm.image().scripts[usize::from(this.script)].properties);
        vm.image().global(word).is_some()
            || info.locals_at(address).any(|local| local.variable.name == word)
            || properties.any(|property| property.name == word)
    }

    /// The fields and the methods that may follow an expression and a dot.
    pub fn members(&mut self, owner: &str, listener: &mut dyn Listener) -> Vec<String> {
        let Some(item) = self.evaluate(owner, 0, listener).ok().and_then(|found| found.item) else { return Vec::new() };
        let (vm, Content::Value(value)) = (self.game.vm(), &item.content) else { return Vec::new() };
        let script = vm.living(*value).map(|entity| &vm.image().scripts[usize::from(entity.script)]);
        let methods = script.into_iter().flat_map(|script| &script.methods).map(|method| method.name.clone());
        let has_fields = script.is_some() || self.game.language().inspector().expand(vm, *value).is_some();
        let children = self.children(&item, 0..if has_fields { self.child_count(&item) } else { 0 });
        let fields = children.iter().filter_map(|child| child.expression.strip_prefix(owner)?.strip_prefix('.'));
        let names = fields.map(String::from).chain(methods).chain(self.game.language().inspector().methods(vm, *value));
        names.filter(|name| !name.starts_with('(')).collect()
    }

    fn locals(&self) -> Vec<Item> {
        let (vm, (info, address)) = (self.game.vm(), self.game.debug_at(self.frame_pc()));
        let Some(frame) = vm.frames().get(self.frame) else { return Vec::new() };
        let receivers = [("this", frame.this), ("other", frame.other)];
        let living = receivers.into_iter().filter(|(_, value)| vm.living(*value).is_some());
        let mut items: Vec<_> = living.map(|(name, value)| Item::of(name, name, value)).collect();
        let mut innermost = FxHashMap::default();
        for local in info.locals_at(address) {
            let name = &self.game.language().inspector().variable_expression(&local.variable.name, None);
            let location = vm.slot_location(self.frame, local.variable.index);
            let Some(value) = vm.peek(&location).filter(|_| !receivers.iter().any(|(own, _)| own == name)) else {
                continue;
            };
            if let Some(outer) = innermost.insert(&local.variable.name, items.len()) {
                (items[outer].name, items[outer].expression) = (format!("{name} (shadowed)"), String::new());
            }
            items.push(Item {
                is_parameter: local.parameter,
                declared: Some(local.variable.ty.to_string()),
                ..Item::of(name, name, value).at(location)
            });
        }
        let late = self.game.language().inspector().late_locals(vm, self.frame).into_iter();
        let late = late.map(|(name, at)| (self.game.language().inspector().variable_expression(&name, None), at));
        items.extend(late.filter_map(|(name, at)| Some(Item::of(&name, &name, vm.peek(&at)?).at(at))));
        items
    }

    fn globals(&self, roles: &[Role]) -> Vec<Item> {
        let (vm, language) = (self.game.vm(), self.game.language());
        let mut families = IndexMap::new();
        // Input at the prompt names globals too, even by a slip: those are listed once they hold something.
        let own = self.game.file_units().flat_map(|unit| &vm.image().units[unit as usize].globals).max().copied();
        for (index, global) in (0..).zip(&vm.image().globals).filter(|(_, global)| roles.contains(&global.role)) {
            let lists_unset = language.inspector().lists_unset() && global.role != Role::Counter && Some(index) <= own;
            if lists_unset || vm.peek(&Location::Global(index)) != Some(Value::NULL) {
                let key = global.family_name().map_or(Err(index), |name| Ok(name.to_ascii_lowercase()));
                families.entry(key).or_insert((global.family_name(), Vec::new())).1.push(index);
            }
        }
        let declared: FxHashMap<_, _> = self
            .game
            .debug
            .iter()
            .flat_map(|info| &info.globals)
            .map(|variable| (variable.name.as_str(), &variable.ty))
            .collect();
        let item = |(family, members): (Option<&str>, Vec<u32>)| match family {
            None => {
                let item = self.global(members[0]);
                Item { declared: declared.get(&*item.name).map(|ty| ty.to_string()).or(item.declared.clone()), ..item }
            }
            Some(name) => {
                Item { content: Content::Family(members.into()), ..Item::of(&format!("{name}[…]"), "", Value::NULL) }
            }
        };
        families.into_values().map(item).collect()
    }

    pub(super) fn global(&self, index: u32) -> Item {
        let (global, location) = (&self.game.vm().image().globals[index as usize], Location::Global(index));
        let name = self.game.global_name(index);
        let item = Item::of(&name, &name, self.game.vm().peek(&location).unwrap_or(Value::NULL));
        Item { declared: Some(global.type_name.clone()).filter(|name| !name.is_empty()), ..item.at(location) }
    }

    pub fn child_count(&self, item: &Item) -> usize {
        let vm = self.game.vm();
        match &item.content {
            Content::Computed(_) => 0,
            Content::Family(members) => members.len(),
            Content::Value(value) => match (vm.living(*value), self.game.language().inspector().expand(vm, *value)) {
                (Some(entity), _) => entity.properties.len(),
                (_, Some(expansion)) => vm.size(expansion.fields).unwrap_or(0) + expansion.members.len(),
                _ => vm.size(*value).unwrap_or(0),
            },
        }
    }

    /// Whether its children are the elements of an array.
    pub fn is_indexed(&self, item: &Item) -> bool {
        matches!(item.content, Content::Value(value) if matches!(self.game.vm().object(value), Some(Object::Array(_))))
    }

    pub fn children(&self, item: &Item, range: Range<usize>) -> Vec<Item> {
        let vm = self.game.vm();
        let value = match &item.content {
            Content::Computed(_) => return Vec::new(),
            Content::Family(members) => {
                return members.iter().skip(range.start).take(range.len()).map(|&index| self.global(index)).collect();
            }
            Content::Value(value) => *value,
        };
        let (holder, members) = self
            .game
            .language()
            .inspector()
            .expand(vm, value)
            .map_or((value, Vec::new()), |found| (found.fields, found.members));
        let child = |name: &str, location: Location, value| {
            let expression = if item.expression.is_empty() {
                String::new()
            } else {
                self.game.part_name(&item.expression, &location)
            };
            Item::of(name, &expression, value).at(location)
        };
        let (owner, indexes) = (vm.identity(holder), range.start as u32..range.end.min(u32::MAX as usize) as u32);
        let cells = |values: &'_ [Value]| {
            indexes.clone().map_while(|index| Some((index, *values.get(index as usize)?))).collect::<Vec<_>>()
        };
        let mut children: Vec<_> = match vm.object(holder) {
            Some(Object::Array(array)) => cells(&array.items)
                .into_iter()
                .map(|(index, value)| child(&format!("[{index}]"), Location::Element(owner, index), value))
                .collect(),
            Some(Object::Entity(entity)) if entity.alive => {
                let property = |(index, value)| {
                    child(self.game.property_name(owner, index), Location::Property(owner, index), value)
                };
                cells(&entity.properties).into_iter().map(property).collect()
            }
            Some(Object::Hash { table, .. }) => {
                let name = |key: &str| match holder == value {
                    true => format!("[{}]", vm.semantics().quote(key)),
                    false => self.game.language().inspector().member_expression("_", key).split_off("_.".len()),
                };
                let entries = table.iter_from(range.start).take(range.len());
                entries.map(|(key, value)| child(&name(key), Location::Entry(owner, key.clone()), value)).collect()
            }
            _ => Vec::new(),
        };
        let skipped = range.start.saturating_sub(vm.size(holder).unwrap_or(0));
        children.extend(members.into_iter().skip(skipped).take(range.len() - children.len()).map(Item::part));
        children
    }

    /// Spells an item out, cut to `width` characters.
    pub fn show(&mut self, item: &Item, width: usize) -> Shown {
        let (value, held) = match &item.content {
            // An entity that is listed by its number needs only its name beside that.
            Content::Value(value)
                if self.game.vm().living(*value).is_some() && item.name == self.game.vm().entity_number(*value) =>
            {
                (self.game.vm().semantics().quote(&self.game.vm().text(*value)), type_name(&self.game, *value))
            }
            Content::Value(value) => (self.game.vm().preview(*value, width), type_name(&self.game, *value)),
            Content::Family(members) => (crate::source::plural(members.len(), "variable"), String::new()),
            Content::Computed(memo) => {
                let describe = |game: &mut Game, value| {
                    (game.vm().preview(value, width), format!("smart {}", type_name(game, value)))
                };
                let code = self.game.compile_at(&item.expression, self.frame_pc(), true);
                code.and_then(|code| self.game.evaluate_with_memo(code, self.frame, &mut memo.borrow_mut(), describe))
                    .unwrap_or_else(|error| (format!("<{}>", error.message()), "smart".into()))
            }
        };
        let was = item.location.as_ref().and_then(|location| {
            self.before_the_move(|this| {
                let old = this.game.vm().peek(location).filter(|_| this.is_in_scope(item))?;
                Some(this.game.vm().preview(old, width))
            })?
        });
        // A declared type that takes anything says less than the value's own.
        let any = self.game.vm().type_name(crate::bytecode::Type::VAR);
        let type_name = item.declared.clone().filter(|declared| *declared != any).unwrap_or(held);
        let type_name = match item.content {
            Content::Value(value) => {
                self.game.language().case_name(self.game.vm(), &type_name, value).unwrap_or(type_name)
            }
            _ => type_name,
        };
        let type_name = self.line_of_once(item).map_or(type_name, |line| format!("line {line}"));
        Shown { was: was.filter(|was| *was != value), value, type_name }
    }

    /// Where the `once` of a flag is written, which says more than its type would.
    fn line_of_once(&self, item: &Item) -> Option<u32> {
        let (image, Some(Location::Global(index))) = (self.game.vm().image(), &item.location) else { return None };
        self.game.language().once_name(&image.globals[*index as usize])?;
        Some(self.game.place(self.code.first_store(image, *index)?)?.start.line)
    }

    /// False for a local whose slot is not yet, or no longer, its own.
    pub(super) fn is_in_scope(&self, item: &Item) -> bool {
        let Some(Location::Slot { call, slot, .. }) = item.location else { return true };
        let Some((info, address)) = self.game.vm().call_pc(call).map(|pc| self.game.debug_at(pc)) else { return false };
        info.slot_name(address, slot).is_some_and(|name| {
            item.name.starts_with(&self.game.language().inspector().variable_expression(name, None))
        })
    }

    /// Calls `read` with the state from before the last move, if that was kept.
    pub(super) fn before_the_move<T>(&mut self, read: impl FnOnce(&Self) -> T) -> Option<T> {
        let mut other = self.previous.take()?;
        self.game.swap_state(&mut other);
        let found = read(self);
        self.game.swap_state(self.previous.insert(other));
        Some(found)
    }
}
