//! Scopes and the tree of variables: looking at them a page at a time, and changing them.

use serde::{Deserialize, Serialize};

use super::debuggee::{Debuggee, stopped};
use super::handles::{Container, Parent, ScopeItems};
use super::live::Live;
use super::protocol::{Answer, Category, Client, Event};
use super::{Adapter, FollowUp};
use crate::commands::{Command, LineKind};
use crate::debugger::{Evaluation, Group, Item};
use crate::source::{Error, Result, printable};

/// Where a row shortens a value. Copying it gives the whole.
pub const WIDEST: usize = 200;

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

/// For a row that no expression names, and that therefore cannot be assigned to.
const READ_ONLY: Hint = Hint { attributes: ["readOnly"] };

#[derive(Default, Serialize)]
pub struct Shown {
    pub value: String,
    #[serde(flatten)]
    pub shape: Shape,
}

/// A value's type and children.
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
    pub(super) fn scopes(&mut self, of: OfFrame) -> Answer<Scopes> {
        let debuggee = stopped(&mut self.debuggee)?;
        debuggee.select(Some(of.frame_id))?;
        let group = |group: Group| (group.title(), Parent::Group(ScopeItems::new(group, &debuggee.console.debugger)));
        let always =
            [group(Group::Locals), group(Group::Globals), ("Stack", Parent::Stack), ("Option stack", Parent::Options)];
        let mut others = Vec::from([Group::Tables, Group::Objects, Group::Counters, Group::Once].map(group));
        others.retain(|(_, parent)| parent.count(&debuggee.console.debugger) > 0);
        let scope = |(name, parent)| Scope {
            name,
            presentation_hint: matches!(parent, Parent::Group(ScopeItems { group: Group::Locals, .. }))
                .then_some("locals"),
            expensive: false,
            children: debuggee.refer(parent),
        };
        Ok(Scopes { scopes: always.into_iter().chain(others).map(scope).collect() })
    }

    pub(super) fn variables(&mut self, page: Page) -> Answer<Variables> {
        let debuggee = stopped(&mut self.debuggee)?;
        let parent = debuggee.enter(page.variables_reference)?;
        let debugger = &debuggee.console.debugger;
        let total = parent.count(debugger);
        let is_wanted =
            page.filter.is_none_or(|filter| (filter == Filter::Indexed) == parent.is_paged(debugger, total));
        let start = page.start.unwrap_or(0).min(total);
        let count = page.count.filter(|&count| count > 0).unwrap_or(total).min(total - start);
        let range = start..start + if is_wanted { count } else { 0 };
        let row = |name, value: String| Variable {
            name,
            evaluate_name: String::new(),
            presentation_hint: Some(READ_ONLY),
            shown: Shown { value: printable(&value).into(), ..Shown::default() },
        };
        let variables = match parent {
            Parent::Stack => {
                let slots = debugger.stack(range.clone(), WIDEST).into_iter().zip(range);
                slots.map(|(slot, depth)| row(depth.to_string(), slot.value)).collect()
            }
            Parent::Options => {
                let options = debugger.options().skip(start).zip(range).map(|(option, index)| {
                    let mark = if option.available { "" } else { " (unavailable)" };
                    let place = option.leads_to.map(|place| format!(" → {}", debuggee.shorten_place(&place)));
                    row((index + 1).to_string(), format!("{}{mark}{}", option.label, place.unwrap_or_default()))
                });
                options.collect()
            }
            _ => parent.items(debugger, range).into_iter().map(|item| debuggee.variable(item, &self.client)).collect(),
        };
        Ok(Variables { variables })
    }

    pub(super) fn set_variable(&mut self, set: SetVariable) -> Answer<Shown> {
        let target = stopped(&mut self.debuggee)?.child_expression(set.variables_reference, &set.name)?;
        self.assign(&target, &set.value)
    }

    pub(super) fn set_expression(&mut self, set: SetExpression) -> Answer<Shown> {
        stopped(&mut self.debuggee)?.select(set.frame_id)?;
        self.assign(&set.expression, &set.value)
    }

    fn assign(&mut self, target: &str, value: &str) -> Answer<Shown> {
        let (debuggee, live) = (stopped(&mut self.debuggee)?, &mut Live::with_deadline(&mut self.connection));
        let mut reply = debuggee.console.run(Command::Set { target: target.into(), value: value.into() }, live)?;
        let found = debuggee.console.debugger.evaluate(target, WIDEST, live)?;
        reply.lines.retain(|line| line.kind == LineKind::Note);
        reply.lines.iter().for_each(|note| self.connection.send_event(Event::line(Category::Console, &note.text())));
        if reply.moved {
            debuggee.forget_handles();
            self.follow_up = Some(FollowUp::AfterCommand(reply));
        }
        Ok(debuggee.show_evaluation(found, &self.client))
    }
}

impl Debuggee {
    pub(super) fn show_evaluation(&mut self, found: Evaluation, client: &Client) -> Shown {
        self.shown(&found.text, found.type_name, found.item, client)
    }

    /// The expression for a container's child. Selects the frame in which that expression is valid.
    pub(super) fn child_expression(&mut self, reference: usize, name: &str) -> Result<String> {
        let (parent, debugger) = (self.enter(reference)?, &self.console.debugger);
        let index = name.trim_matches(['[', ']']).parse::<u32>().map(|index| index as usize);
        let range = match (&parent, index) {
            (Parent::Item(item), Ok(index)) if debugger.is_indexed(item) => index..index + 1,
            _ => 0..parent.count(debugger),
        };
        let child = parent.items(debugger, range).into_iter().find(|item| printable(&item.name) == name);
        let expression = child.map(|item| item.expression).filter(|expression| !expression.is_empty());
        expression.ok_or_else(|| Error::script(format!("`{name}` is nothing that the script can name")))
    }

    /// Selects the frame that a container was seen from.
    fn enter(&mut self, reference: usize) -> Result<Parent> {
        let frame = self.handles.container(reference)?.frame;
        self.select_frame(frame)?;
        let (parent, debugger) = (&mut self.handles.container(reference)?.parent, &self.console.debugger);
        if let Parent::Group(listed) = parent
            && listed.moves != debugger.moves()
        {
            *listed = ScopeItems::new(listed.group, debugger);
        }
        Ok(parent.clone())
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
        let parent = item.map(Parent::Item).filter(|parent| parent.count(&self.console.debugger) > 0);
        let shape = Shape {
            type_name: if client.supports_variable_type == Some(true) { type_name } else { String::new() },
            children: parent.map(|parent| self.refer(parent)).unwrap_or_default(),
        };
        Shown { value: printable(text).into(), shape }
    }

    fn refer(&mut self, parent: Parent) -> Children {
        let debugger = &self.console.debugger;
        let indexed_variables = Some(parent.count(debugger)).filter(|&count| parent.is_paged(debugger, count));
        let container = Container { frame: self.selected_frame(), parent };
        Children { variables_reference: self.handles.add_container(container), indexed_variables }
    }
}
