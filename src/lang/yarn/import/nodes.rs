//! From a compiled program back to a story: its nodes, its groups and its variables.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, NodeCode, Op, Read};
use super::schema::{Program, Value};
use super::stack::variable;
use super::statements::{Lifter, condition};
use super::tables::Tables;
use crate::lang::yarn::outline::{Content, Entry, Outline};
use crate::lang::yarn::saves::{is_internal, visited_node};
use crate::lang::yarn::tree::{Condition, Declaration, Expression, Form, Node, Slice, Story};
use crate::source::{Span, shorten};

const SMART_TAG: &str = "Yarn.SmartVariable";
const COUNTER_HEADER: &str = "$Yarn.Internal.TrackingVariable";
const CONDITIONS_HEADER: &str = "$Yarn.Internal.ContentSaliencyVariables";
const COMPLEXITY_HEADER: &str = "$Yarn.Internal.ContentSaliencyComplexity";

/// The limit on the text of all lines, each counted as often as it is used.
const MAX_TEXT: usize = 64 << 20;

#[derive(Default)]
pub struct Lifted<'a> {
    pub story: Story<'a>,
    /// The game's name for each node of the story. For a member of a group, it differs from the title.
    pub names: Vec<&'a str>,
    /// By title: whether its visits are counted, and its members in the order that they are offered.
    groups: FxHashMap<&'a str, (bool, Vec<&'a str>)>,
}

impl<'a> Lifted<'a> {
    pub fn of(program: &'a Program, code: &Code<'a>, tables: &'a Tables) -> Read<Self> {
        if code.lines().try_fold(MAX_TEXT, |left, (id, ..)| left.checked_sub(tables.text_size(id))).is_none() {
            return Err(format!("its lines come to more than the limit of {} MiB", MAX_TEXT >> 20));
        }
        let mut by_name = FxHashMap::default();
        if let Some(second) = code.nodes.iter().find(|node| by_name.insert(node.name, *node).is_some()) {
            return Err(format!("it has two nodes named `{}`", shorten(second.name, 60)));
        }
        let (mut lifted, mut titles) = (Self::default(), FxHashMap::default());
        for hub in code.nodes.iter().filter(|node| is_hub(node)) {
            let mut members = members(hub)?;
            // The compiler leaves an empty member out, but still offers it.
            members.retain(|member| by_name.contains_key(member));
            for member in &members {
                let is_plain = by_name.get(member).is_some_and(|node| !is_hub(node) && !is_smart(node));
                if !is_plain || titles.insert(*member, hub.name).is_some() {
                    return Err(hub.fault(0, &format!("the group's member `{}` is no plain node", shorten(member, 60))));
                }
            }
            lifted.groups.insert(hub.name, (is_counted(hub), members));
        }
        let mut conditions: FxHashMap<_, _> = by_name.into_iter().filter(|(_, node)| is_smart(node)).collect();
        for node in code.nodes.iter().filter(|node| !is_hub(node)) {
            let (mut lifter, last) = (Lifter::new(code, node, tables), node.ops.len() - 1);
            if is_smart(node) && !is_internal(node.name) {
                // Even a constant is a smart variable in parentheses.
                let (value, span) = (Box::new(lifter.value()?), code.span(node, 0..last + 1));
                lifted.declare(node.name, Form::Parentheses(value), span)?;
            } else if !is_smart(node) {
                let (body, end) = (lifter.body()?, code.span(node, last..last + 1));
                let title = titles.get(node.name).copied();
                let when = title.map(|_| when(node, &mut conditions, code, tables)).transpose()?.unwrap_or_default();
                let span = when.first().map_or(end, |first| first.span);
                let subtitle =
                    title.map(|title| node.name.strip_prefix(title).unwrap_or(node.name).trim_start_matches('.'));
                lifted.names.push(node.name);
                lifted.story.nodes.push(Node {
                    title: Slice { text: title.unwrap_or(node.name), span },
                    subtitle: subtitle.map(|text| Slice { text, span }),
                    tracking: Some(lifter.counts_visits || is_counted(node)),
                    when,
                    body,
                    end,
                });
            }
        }
        let mut declared: FxHashSet<_> = lifted.story.declarations.iter().map(|each| each.variable.text).collect();
        for entry in
            program.initial_values.iter().filter(|entry| !is_internal(&entry.name) && declared.insert(&entry.name))
        {
            let form = match &entry.operand.value {
                Some(Value::Text(text)) => Form::Text(text),
                Some(Value::Bool(truth)) => Form::Bool(*truth),
                Some(Value::Number(number)) => Form::Number(*number),
                None => return Err(format!("`{}` has no first value", shorten(&entry.name, 60))),
            };
            lifted.declare(&entry.name, form, Span::default())?;
        }
        // First values come last in the file, and a file that is cut off before them is still valid protobuf.
        let mut read = code.nodes.iter().flat_map(|node| &node.ops).filter_map(|op| match *op {
            Op::PushVariable(name) => Some(name),
            _ => None,
        });
        if let Some(name) = read.find(|name| !is_internal(name) && !declared.contains(name)) {
            return Err(format!("`{}` has no first value, so the file may be cut short", shorten(name, 60)));
        }
        if lifted.story.nodes.is_empty() { Err("it has no nodes".into()) } else { Ok(lifted) }
    }

    fn declare(&mut self, name: &'a str, form: Form<'a>, span: Span) -> Read<()> {
        let variable = Slice { text: variable(name)?, span };
        self.story.declarations.push(Declaration { variable, value: Expression { form, span }, type_name: None });
        Ok(())
    }

    /// The compiler has settled the names and whose visits count, so nothing is left to work out.
    pub fn outline(&self) -> Outline<'_> {
        let nodes = || self.names.iter().copied().zip(&self.story.nodes);
        let (by_name, mut entries): (FxHashMap<_, _>, _) = (nodes().collect(), IndexMap::default());
        for (name, node) in nodes() {
            if let Some((is_counted, members)) = self.groups.get(node.title.text) {
                entries.entry(node.title.text.to_string()).or_insert_with(|| {
                    let members = members.iter().map(|member| (member.to_string(), by_name[member]));
                    Entry { content: Content::Group(members.collect()), is_counted: *is_counted }
                });
            }
            entries
                .insert(name.into(), Entry { content: Content::Node(node), is_counted: node.tracking == Some(true) });
        }
        Outline(entries)
    }
}

fn is_hub(node: &NodeCode) -> bool {
    matches!(node.ops[0], Op::NodeCandidate { .. })
}

fn is_smart(node: &NodeCode) -> bool {
    node.header("tags").is_some_and(|tags| tags.split(' ').any(|tag| tag == SMART_TAG))
}

fn is_counted(node: &NodeCode) -> bool {
    node.header(COUNTER_HEADER).and_then(visited_node) == Some(node.name)
}

/// A group's hub offers each member, picks one, spends its `once` and makes a detour there.
fn members<'a>(hub: &NodeCode<'a>) -> Read<Vec<&'a str>> {
    let offered = hub
        .ops
        .iter()
        .map_while(|op| if let Op::NodeCandidate { node, target } = *op { Some((node, target)) } else { None });
    let check = |(index, (member, target)): (usize, (&'a str, usize))| match hub.ops.get(target..).unwrap_or_default() {
        [Op::PushBool(true), Op::Store(_), Op::Pop, Op::Detour(Some(to)), ..] | [Op::Detour(Some(to)), ..]
            if *to == member =>
        {
            Ok(member)
        }
        _ => Err(hub.fault(index, "a member of the group is offered and not run")),
    };
    offered.enumerate().map(check).collect()
}

/// Each `when:` is a smart variable of its own, which is taken out of `conditions`.
fn when<'a>(
    member: &NodeCode<'a>,
    conditions: &mut FxHashMap<&'a str, &NodeCode<'a>>,
    code: &Code<'a>,
    tables: &'a Tables,
) -> Read<Vec<Condition<'a>>> {
    let missing = || member.fault(0, "a condition of this member of a group is missing");
    let mut score = member.header(COMPLEXITY_HEADER).and_then(|score| score.parse().ok()).ok_or_else(missing)?;
    let lift = |name| {
        let node = conditions.remove(name).ok_or_else(missing)?;
        let mut when = condition(Lifter::new(code, node, tables).value()?, code.span(node, 0..node.ops.len()));
        when.test.take_if(|test| matches!(test.form, Form::Bool(true)) && !when.once);
        // The header gives one score for all the conditions, so the first takes it.
        Ok(Condition { score: Some(std::mem::take(&mut score)), ..when })
    };
    member.header(CONDITIONS_HEADER).ok_or_else(missing)?.split(';').map(lift).collect()
}
