//! Scopes and the tree of variables: looking at them a page at a time, and changing them.

use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::launch::{Program, stopped};
use super::live::Live;
use super::protocol::{Category, Client, Event};
use super::threads::FrameRef;
use super::{Adapter, Sequel};
use crate::commands::LineKind;
use crate::debugger::{Debugger, Evaluation, Group, Item};
use crate::source::{Error, Result, printable};

/// Where a row shortens a value. Copying it gives the whole.
pub const WIDEST: usize = 200;

/// Editors only page what is indexed, so any list longer than this is called so.
const LONGEST_UNPAGED: usize = 100;

/// Something with children, as seen from a frame.
#[derive(Clone)]
pub struct Container {
    frame: FrameRef,
    holder: Holder,
}

#[derive(Clone)]
enum Holder {
    Group(Listed),
    Stack,
    Options,
    Item(Item),
}

/// Kept, so that a page costs no more than its rows.
#[derive(Clone)]
struct Listed {
    group: Group,
    items: Rc<[Item]>,
    /// Of the debugger, at the time.
    moves: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OfFrame {
    frame_id: usize,
}

#[derive(Serialize)]
pub struct Scopes {
    scopes: Vec<Scope>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Scope {
    name: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    presentation_hint: Option<&'static str>,
    expensive: bool,
    #[serde(flatten)]
    children: Children,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Children {
    variables_reference: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    indexed_variables: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    variables_reference: usize,
    filter: Option<Filter>,
    start: Option<usize>,
    count: Option<usize>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Filter {
    Indexed,
    Named,
}

#[derive(Serialize)]
pub struct Variables {
    variables: Vec<Variable>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Variable {
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    evaluate_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    presentation_hint: Option<Hint>,
    #[serde(flatten)]
    shown: Shown,
}

#[derive(Serialize)]
struct Hint {
    attributes: [&'static str; 1],
}

/// What no expression names cannot be assigned to.
const READ_ONLY: Hint = Hint { attributes: ["readOnly"] };

#[derive(Default, Serialize)]
pub struct Shown {
    pub value: String,
    #[serde(flatten)]
    pub shape: Shape,
}

/// All that is said of a value, but its text.
#[derive(Default, Serialize)]
pub struct Shape {
    #[serde(rename = "type", skip_serializing_if = "String::is_empty")]
    type_name: String,
    #[serde(flatten)]
    children: Children,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetVariable {
    variables_reference: usize,
    name: String,
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetExpression {
    expression: String,
    value: String,
    frame_id: Option<usize>,
}

impl Adapter<'_> {
    pub(super) fn scopes(&mut self, of: OfFrame) -> Result<Scopes> {
        let program = stopped(&mut self.program)?;
        program.select(Some(of.frame_id))?;
        let group = |group: Group| (group.title(), Holder::Group(Listed::new(group, &program.console.debugger)));
        let always =
            [group(Group::Locals), group(Group::Globals), ("Stack", Holder::Stack), ("Option stack", Holder::Options)];
        let mut others = Vec::from([Group::Tables, Group::Objects, Group::Counters, Group::Once].map(group));
        others.retain(|(_, holder)| holder.count(&program.console.debugger) > 0);
        let scope = |(name, holder)| Scope {
            name,
            presentation_hint: matches!(holder, Holder::Group(Listed { group: Group::Locals, .. })).then_some("locals"),
            expensive: false,
            children: program.refer(holder),
        };
        Ok(Scopes { scopes: always.into_iter().chain(others).map(scope).collect() })
    }

    pub(super) fn variables(&mut self, page: Page) -> Result<Variables> {
        let program = stopped(&mut self.program)?;
        let holder = program.enter(page.variables_reference)?;
        let debugger = &program.console.debugger;
        let total = holder.count(debugger);
        let is_wanted =
            page.filter.is_none_or(|filter| (filter == Filter::Indexed) == holder.is_paged(debugger, total));
        let start = page.start.unwrap_or(0).min(total);
        let count = page.count.filter(|&count| count > 0).unwrap_or(total).min(total - start);
        let range = start..start + if is_wanted { count } else { 0 };
        let row = |name, value: String| Variable {
            name,
            evaluate_name: String::new(),
            presentation_hint: Some(READ_ONLY),
            shown: Shown { value: printable(&value).into(), ..Shown::default() },
        };
        let variables = match holder {
            Holder::Stack => {
                let slots = debugger.stack(range.clone(), WIDEST).into_iter().zip(range);
                slots.map(|(slot, depth)| row(depth.to_string(), slot.value)).collect()
            }
            Holder::Options => {
                let options = debugger.options().skip(start).zip(range).map(|(option, index)| {
                    let mark = if option.available { "" } else { " (unavailable)" };
                    let place = option.leads_to.map(|place| format!(" → {}", program.shorten_place(&place)));
                    row((index + 1).to_string(), format!("{}{mark}{}", option.label, place.unwrap_or_default()))
                });
                options.collect()
            }
            _ => holder.items(debugger, range).into_iter().map(|item| program.variable(item, &self.client)).collect(),
        };
        Ok(Variables { variables })
    }

    pub(super) fn set_variable(&mut self, set: SetVariable) -> Result<Shown> {
        let target = stopped(&mut self.program)?.child_expression(set.variables_reference, &set.name)?;
        self.assign(&target, &set.value)
    }

    pub(super) fn set_expression(&mut self, set: SetExpression) -> Result<Shown> {
        stopped(&mut self.program)?.select(set.frame_id)?;
        self.assign(&set.expression, &set.value)
    }

    fn assign(&mut self, target: &str, value: &str) -> Result<Shown> {
        let (program, live) = (stopped(&mut self.program)?, &mut Live::for_a_look(&mut self.link));
        let mut reply = program.console.execute(&format!("set {target} = {value}"), live)?;
        let found = program.console.debugger.look(target, WIDEST, live)?;
        reply.lines.retain(|line| line.kind == LineKind::Note);
        reply.lines.iter().for_each(|note| self.link.tell(Event::line(Category::Console, &note.text())));
        if reply.moved {
            self.sequel = Some(Sequel::Settle(reply));
        }
        Ok(program.show_evaluation(found, &self.client))
    }
}

impl Program {
    pub(super) fn show_evaluation(&mut self, found: Evaluation, client: &Client) -> Shown {
        self.shown(&found.text, found.type_name, found.item, client)
    }

    /// Names a container's child at the prompt, and selects the frame in which that holds.
    pub(super) fn child_expression(&mut self, reference: usize, name: &str) -> Result<String> {
        let (holder, debugger) = (self.enter(reference)?, &self.console.debugger);
        let index = name.trim_matches(['[', ']']).parse::<u32>().map(|index| index as usize);
        let range = match (&holder, index) {
            (Holder::Item(item), Ok(index)) if debugger.is_indexed(item) => index..index + 1,
            _ => 0..holder.count(debugger),
        };
        let child = holder.items(debugger, range).into_iter().find(|item| printable(&item.name) == name);
        let expression = child.map(|item| item.expression).filter(|expression| !expression.is_empty());
        expression.ok_or_else(|| Error::script(format!("`{name}` is nothing that the script can name")))
    }

    /// Selects the frame that a container was seen from.
    fn enter(&mut self, reference: usize) -> Result<Holder> {
        let stale = || Error::usage("those variables are gone, since the program has moved");
        let index = reference.wrapping_sub(1);
        self.select_frame(self.containers.get(index).ok_or_else(stale)?.frame)?;
        let (holder, debugger) = (&mut self.containers[index].holder, &self.console.debugger);
        if let Holder::Group(listed) = holder
            && listed.moves != debugger.moves()
        {
            *listed = Listed::new(listed.group, debugger);
        }
        Ok(holder.clone())
    }

    fn variable(&mut self, item: Item, client: &Client) -> Variable {
        let shown = self.console.debugger.show(&item, WIDEST);
        Variable {
            name: printable(&item.name).into(),
            evaluate_name: item.expression.clone(),
            presentation_hint: item.expression.is_empty().then_some(READ_ONLY),
            shown: self.shown(&shown.value, shown.type_name, Some(item), client),
        }
    }

    fn shown(&mut self, text: &str, type_name: String, item: Option<Item>, client: &Client) -> Shown {
        let holder = item.map(Holder::Item).filter(|holder| holder.count(&self.console.debugger) > 0);
        let shape = Shape {
            type_name: if client.supports_variable_type == Some(true) { type_name } else { String::new() },
            children: holder.map(|holder| self.refer(holder)).unwrap_or_default(),
        };
        Shown { value: printable(text).into(), shape }
    }

    fn refer(&mut self, holder: Holder) -> Children {
        let debugger = &self.console.debugger;
        let indexed_variables = Some(holder.count(debugger)).filter(|&count| holder.is_paged(debugger, count));
        self.containers.push(Container { frame: self.selected_frame(), holder });
        Children { variables_reference: self.containers.len(), indexed_variables }
    }
}

impl Listed {
    fn new(group: Group, debugger: &Debugger) -> Self {
        Self { group, items: debugger.variables(group).into(), moves: debugger.moves() }
    }
}

impl Holder {
    fn count(&self, debugger: &Debugger) -> usize {
        match self {
            Self::Group(listed) => listed.items.len(),
            Self::Stack => debugger.stack_depth(),
            Self::Options => debugger.options().len(),
            Self::Item(item) => debugger.child_count(item),
        }
    }

    fn is_paged(&self, debugger: &Debugger, count: usize) -> bool {
        count > LONGEST_UNPAGED || matches!(self, Self::Item(item) if debugger.is_indexed(item))
    }

    fn items(&self, debugger: &Debugger, range: Range<usize>) -> Vec<Item> {
        match self {
            Self::Group(listed) => listed.items.get(range).unwrap_or_default().into(),
            Self::Item(item) => debugger.children(item, range),
            Self::Stack | Self::Options => Vec::new(),
        }
    }
}
