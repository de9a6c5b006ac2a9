//! The instructions of both releases as one set, and their disassembly.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::schema::{self, Kind, OldInstruction, Value};
use crate::debuginfo::ForeignInstruction;
use crate::lang::yarn::release::Release;
use crate::source::{SourceFile, Span, shorten};

/// An `Err` says what is wrong with the file.
pub type Read<T> = Result<T, String>;

/// Why a file's instructions cannot be decoded.
pub enum Undecodable {
    /// Yarn Spinner 1 compiled it.
    Release1,
    /// With what is wrong.
    Damaged(String),
}

impl<T: Into<String>> From<T> for Undecodable {
    fn from(cause: T) -> Self {
        Self::Damaged(cause.into())
    }
}

/// A `usize` is a count of values, or the index of an instruction in the node.
#[derive(Clone, Copy, PartialEq)]
pub enum Op<'a> {
    PushText(&'a str),
    PushNumber(f32),
    PushBool(bool),
    PushVariable(&'a str),
    Call(&'a str),
    Store(&'a str),
    Pop,
    Line(&'a str, usize),
    Command(&'a str, usize),
    Goto(usize),
    GotoUnless(usize),
    /// To where a menu or a pick leads.
    GotoChosen,
    Option {
        id: &'a str,
        target: usize,
        values: usize,
        has_condition: bool,
    },
    Menu,
    LineCandidate {
        id: &'a str,
        complexity: i32,
        target: usize,
    },
    NodeCandidate {
        node: &'a str,
        target: usize,
    },
    Pick,
    /// With no name, the node's name is on the stack.
    Jump(Option<&'a str>),
    Detour(Option<&'a str>),
    Return,
    Stop,
}

pub struct Code<'a> {
    pub release: Release,
    pub nodes: Vec<NodeCode<'a>>,
    /// The instructions of all nodes.
    pub instructions: Vec<ForeignInstruction>,
    /// A line for each of them. The spans of a lifted story point into it.
    pub disassembly: Rc<SourceFile>,
}

pub struct NodeCode<'a> {
    pub name: &'a str,
    pub headers: &'a [schema::Header],
    pub ops: Vec<Op<'a>>,
    /// How many instructions come before it.
    first: usize,
}

impl<'a> NodeCode<'a> {
    pub fn header(&self, key: &str) -> Option<&'a str> {
        self.headers.iter().find(|header| header.key == key).map(|header| header.value.as_str())
    }

    pub fn fault(&self, index: usize, cause: &str) -> String {
        fault(self.name, index, cause)
    }
}

fn fault(node: &str, index: usize, cause: &str) -> String {
    format!("at instruction {index} of `{}`, {cause}", shorten(node, 60))
}

impl<'a> Code<'a> {
    pub fn of(program: &'a schema::Program, path: &Path) -> Result<Self, Undecodable> {
        let is_new = |entry: &schema::NodeEntry| entry.node.as_ref().is_some_and(|node| !node.instructions.is_empty());
        let release = if program.nodes.iter().any(is_new) { Release::Three } else { Release::Two };
        let (mut nodes, mut instructions) = (Vec::new(), Vec::new());
        // Previews of release 2 made a node with no name of what followed the last.
        for schema::NodeEntry { name, node } in program.nodes.iter().filter(|entry| !entry.name.is_empty()) {
            let decoded = node.as_ref().map(|node| (node, decode(node, release)));
            let Some((node, decoded)) = decoded.filter(|(_, decoded)| !decoded.is_empty()) else {
                return Err(format!("`{}` has no instructions", shorten(name, 60)).into());
            };
            let (routine, first, mut ops) = (Rc::<str>::from(name.as_str()), instructions.len(), Vec::new());
            for (index, each) in decoded.into_iter().enumerate() {
                let (op, mnemonic, operands) = each.map_err(|error| match error {
                    Undecodable::Damaged(cause) => fault(name, index, &cause).into(),
                    Undecodable::Release1 => error,
                })?;
                let (routine, offset) = (routine.clone(), index as u32);
                instructions.push(ForeignInstruction { routine, offset, mnemonic, operands, code: 0..0 });
                ops.push(op);
            }
            nodes.push(NodeCode { name, headers: &node.headers, ops, first });
        }
        if nodes.is_empty() {
            return Err("it has no nodes".into());
        }
        let text: String = instructions.iter().map(|each| format!("{} {}\n", each.mnemonic, each.operands)).collect();
        Ok(Self { release, nodes, instructions, disassembly: Rc::new(SourceFile::new(path, &text)) })
    }

    /// Each line and option: its id, how many values it has, and its node.
    pub fn lines(&self) -> impl Iterator<Item = (&'a str, usize, &'a str)> {
        self.nodes.iter().flat_map(|node| {
            node.ops.iter().filter_map(|op| match *op {
                Op::Line(id, values) | Op::Option { id, values, .. } => Some((id, values, node.name)),
                _ => None,
            })
        })
    }

    /// The span in the disassembly of some of a node's instructions.
    pub fn span(&self, node: &NodeCode, ops: Range<usize>) -> Span {
        let start = |index: usize| self.disassembly.line_start((node.first + index + 1) as u32);
        Span::new(0, start(ops.start), start(ops.end).saturating_sub(1).max(start(ops.start)))
    }
}

/// An instruction, with its mnemonic and its operands as the file's release spells them.
type Decoded<'a> = Result<(Op<'a>, &'static str, String), Undecodable>;

fn decode(node: &schema::Node, release: Release) -> Vec<Decoded<'_>> {
    if release == Release::Three {
        return node.instructions.iter().map(|each| decode_new(each.kind.as_ref())).collect();
    }
    let labels = node.labels.iter().map(|label| (label.text.as_str(), label.first)).collect();
    node.old_instructions.iter().map(|each| decode_old(each, &labels)).collect()
}

fn size(number: i32) -> Read<usize> {
    number.try_into().map_err(|_| format!("{number} is no count and no place"))
}

fn decode_new(kind: Option<&Kind>) -> Decoded<'_> {
    let bare = |op, name| (op, name, String::new());
    let named = |op, name, given: &schema::TextAndNumbers| (op, name, given.text.escape_debug().to_string());
    Ok(match kind.ok_or("this kind of instruction is unknown; a later release may have added it")? {
        &Kind::JumpTo(to) => (Op::Goto(size(to)?), "JumpTo", to.to_string()),
        &Kind::JumpIfFalse(to) => (Op::GotoUnless(size(to)?), "JumpIfFalse", to.to_string()),
        Kind::PeekAndJump(()) => bare(Op::GotoChosen, "PeekAndJump"),
        Kind::RunLine(line) => {
            (Op::Line(&line.text, size(line.first)?), "RunLine", format!("{} {}", line.text.escape_debug(), line.first))
        }
        Kind::RunCommand(command) => {
            let operands = format!("{:?} {}", command.text, command.first);
            (Op::Command(&command.text, size(command.first)?), "RunCommand", operands)
        }
        Kind::AddOption(schema::TextAndNumbers { text: id, first, second, flag }) => (
            Op::Option { id, target: size(*first)?, values: size(*second)?, has_condition: *flag },
            "AddOption",
            format!("{} {first} {second} {flag}", id.escape_debug()),
        ),
        Kind::ShowOptions(()) => bare(Op::Menu, "ShowOptions"),
        Kind::PushString(given) => (Op::PushText(&given.text), "PushString", format!("{:?}", given.text)),
        &Kind::PushFloat(number) => (Op::PushNumber(number), "PushFloat", number.to_string()),
        &Kind::PushBool(truth) => (Op::PushBool(truth), "PushBool", truth.to_string()),
        Kind::Pop(()) => bare(Op::Pop, "Pop"),
        Kind::CallFunc(given) => named(Op::Call(&given.text), "CallFunc", given),
        Kind::PushVariable(given) => named(Op::PushVariable(&given.text), "PushVariable", given),
        Kind::StoreVariable(given) => named(Op::Store(&given.text), "StoreVariable", given),
        Kind::Stop(()) => bare(Op::Stop, "Stop"),
        Kind::RunNode(given) => named(Op::Jump(Some(&given.text)), "RunNode", given),
        Kind::PeekAndRunNode(()) => bare(Op::Jump(None), "PeekAndRunNode"),
        Kind::DetourToNode(given) => named(Op::Detour(Some(&given.text)), "DetourToNode", given),
        Kind::PeekAndDetourToNode(()) => bare(Op::Detour(None), "PeekAndDetourToNode"),
        Kind::Return(()) => bare(Op::Return, "Return"),
        Kind::AddSaliencyCandidate(schema::TextAndNumbers { text: id, first, second, .. }) => (
            Op::LineCandidate { id, complexity: *first, target: size(*second)? },
            "AddSaliencyCandidate",
            format!("{} {first} {second}", id.escape_debug()),
        ),
        Kind::AddSaliencyCandidateFromNode(schema::TextAndNumbers { text: node, first, .. }) => (
            Op::NodeCandidate { node, target: size(*first)? },
            "AddSaliencyCandidateFromNode",
            format!("{} {first}", node.escape_debug()),
        ),
        Kind::SelectSaliencyCandidate(()) => bare(Op::Pick, "SelectSaliencyCandidate"),
    })
}

fn decode_old<'a>(instruction: &'a OldInstruction, labels: &FxHashMap<&str, i32>) -> Decoded<'a> {
    let operand = |index: usize| instruction.operands.get(index).and_then(|operand| operand.value.as_ref());
    let lacks = || "an operand is missing".to_string();
    let text = |index| if let Some(Value::Text(text)) = operand(index) { Ok(text.as_str()) } else { Err(lacks()) };
    let count = |index| if let Some(&Value::Number(count)) = operand(index) { size(count as i32) } else { Ok(0) };
    let label = |index| {
        let name = text(index)?;
        size(*labels.get(name).ok_or_else(|| format!("there is no label `{}`", shorten(name, 60)))?)
    };
    let (op, mnemonic) = match (instruction.opcode, operand(0)) {
        (0, _) => (Op::Goto(label(0)?), "JUMP_TO"),
        (1, _) => (Op::GotoChosen, "JUMP"),
        (2, _) => (Op::Line(text(0)?, count(1)?), "RUN_LINE"),
        (3, _) => (Op::Command(text(0)?, count(1)?), "RUN_COMMAND"),
        // In release 1, an option may lead to a node, and has no flag for a condition.
        (4, _) if operand(3).is_none() && label(1).is_err() => return Err(Undecodable::Release1),
        (4, _) => {
            let has_condition = matches!(operand(3), Some(Value::Bool(true)));
            (Op::Option { id: text(0)?, target: label(1)?, values: count(2)?, has_condition }, "ADD_OPTION")
        }
        (5, _) => (Op::Menu, "SHOW_OPTIONS"),
        (6, _) => (Op::PushText(text(0)?), "PUSH_STRING"),
        (7, Some(&Value::Number(number))) => (Op::PushNumber(number), "PUSH_FLOAT"),
        (8, Some(&Value::Bool(truth))) => (Op::PushBool(truth), "PUSH_BOOL"),
        (7 | 8, _) => return Err(lacks().into()),
        (9, _) => return Err(Undecodable::Release1),
        (10, _) => (Op::GotoUnless(label(0)?), "JUMP_IF_FALSE"),
        (11, _) => (Op::Pop, "POP"),
        // In release 1, an operator has no type before its name.
        (12, _) if matches!(text(0)?, "EqualTo" | "NotEqualTo" | "UnaryMinus") => return Err(Undecodable::Release1),
        (12, _) => (Op::Call(text(0)?), "CALL_FUNC"),
        (13, _) => (Op::PushVariable(text(0)?), "PUSH_VARIABLE"),
        (14, _) => (Op::Store(text(0)?), "STORE_VARIABLE"),
        (15, _) => (Op::Stop, "STOP"),
        (16, _) => (Op::Jump(None), "RUN_NODE"),
        (other, _) => return Err(format!("there is no opcode {other}").into()),
    };
    let show = |(index, value): (usize, &Value)| match (value, op, index) {
        (Value::Text(text), Op::PushText(_) | Op::Command(..), _) => format!("{text:?}"),
        (Value::Text(label), Op::Goto(to) | Op::GotoUnless(to), 0)
        | (Value::Text(label), Op::Option { target: to, .. }, 1) => {
            format!("{} ({to})", label.escape_debug())
        }
        (Value::Text(name), ..) => name.escape_debug().to_string(),
        (Value::Bool(truth), ..) => truth.to_string(),
        (Value::Number(number), ..) => number.to_string(),
    };
    let operands: Vec<_> = instruction.operands.iter().flat_map(|each| &each.value).enumerate().map(show).collect();
    Ok((op, mnemonic, operands.join(" ")))
}
