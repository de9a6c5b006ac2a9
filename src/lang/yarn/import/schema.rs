//! The protobuf messages of a `.yarnc`, for releases 2 and 3 at once: no field's number has two meanings.
//!
//! A map is read as the list of entries that it is on the wire, which keeps the order of the sources.

use prost::{Message, Oneof};

#[derive(Message)]
pub struct Program {
    #[prost(message, repeated, tag = "2")]
    pub nodes: Vec<NodeEntry>,
    #[prost(message, repeated, tag = "3")]
    pub initial_values: Vec<ValueEntry>,
}

#[derive(Message)]
pub struct NodeEntry {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, optional, boxed, tag = "2")]
    pub node: Option<Box<Node>>,
}

#[derive(Message)]
pub struct ValueEntry {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub operand: Operand,
}

#[derive(Message)]
pub struct Node {
    #[prost(message, repeated, tag = "2")]
    pub old_instructions: Vec<OldInstruction>,
    #[prost(message, repeated, tag = "3")]
    pub labels: Vec<TextAndNumbers>,
    #[prost(message, repeated, tag = "6")]
    pub headers: Vec<Header>,
    #[prost(message, repeated, tag = "7")]
    pub instructions: Vec<Instruction>,
}

#[derive(Message)]
pub struct Header {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

/// Of release 2.
#[derive(Message)]
pub struct OldInstruction {
    #[prost(int32, tag = "1")]
    pub opcode: i32,
    #[prost(message, repeated, tag = "2")]
    pub operands: Vec<Operand>,
}

#[derive(Message)]
pub struct Operand {
    #[prost(oneof = "Value", tags = "1, 2, 3")]
    pub value: Option<Value>,
}

#[derive(Oneof)]
pub enum Value {
    #[prost(string, tag = "1")]
    Text(String),
    #[prost(bool, tag = "2")]
    Bool(bool),
    #[prost(float, tag = "3")]
    Number(f32),
}

/// Of release 3.
#[derive(Message)]
pub struct Instruction {
    #[prost(
        oneof = "Kind",
        tags = "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23"
    )]
    pub kind: Option<Kind>,
}

#[derive(Oneof)]
pub enum Kind {
    #[prost(message, tag = "1")]
    JumpTo(i32),
    #[prost(message, tag = "2")]
    PeekAndJump(()),
    #[prost(message, tag = "3")]
    RunLine(TextAndNumbers),
    #[prost(message, tag = "4")]
    RunCommand(TextAndNumbers),
    #[prost(message, tag = "5")]
    AddOption(TextAndNumbers),
    #[prost(message, tag = "6")]
    ShowOptions(()),
    #[prost(message, tag = "7")]
    PushString(TextAndNumbers),
    #[prost(message, tag = "8")]
    PushFloat(f32),
    #[prost(message, tag = "9")]
    PushBool(bool),
    #[prost(message, tag = "10")]
    JumpIfFalse(i32),
    #[prost(message, tag = "11")]
    Pop(()),
    #[prost(message, tag = "12")]
    CallFunc(TextAndNumbers),
    #[prost(message, tag = "13")]
    PushVariable(TextAndNumbers),
    #[prost(message, tag = "14")]
    StoreVariable(TextAndNumbers),
    #[prost(message, tag = "15")]
    Stop(()),
    #[prost(message, tag = "16")]
    RunNode(TextAndNumbers),
    #[prost(message, tag = "17")]
    PeekAndRunNode(()),
    #[prost(message, tag = "18")]
    DetourToNode(TextAndNumbers),
    #[prost(message, tag = "19")]
    PeekAndDetourToNode(()),
    #[prost(message, tag = "20")]
    Return(()),
    #[prost(message, tag = "21")]
    AddSaliencyCandidate(TextAndNumbers),
    #[prost(message, tag = "22")]
    AddSaliencyCandidateFromNode(TextAndNumbers),
    #[prost(message, tag = "23")]
    SelectSaliencyCandidate(()),
}

/// The shape of a label, and of each instruction that starts with a text. Most leave some fields out.
#[derive(Message)]
pub struct TextAndNumbers {
    #[prost(string, tag = "1")]
    pub text: String,
    #[prost(int32, tag = "2")]
    pub first: i32,
    #[prost(int32, tag = "3")]
    pub second: i32,
    #[prost(bool, tag = "4")]
    pub flag: bool,
}
