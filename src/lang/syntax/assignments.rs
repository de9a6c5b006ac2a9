//! C's assignment operators, each with the arithmetic that it does.

use crate::bytecode::Opcode;

pub const ASSIGNMENTS: [(&str, Option<Opcode>); 6] = [
    ("=", None),
    ("+=", Some(Opcode::Sum)),
    ("-=", Some(Opcode::Difference)),
    ("*=", Some(Opcode::Product)),
    ("/=", Some(Opcode::Quotient)),
    ("%=", Some(Opcode::Remainder)),
];

pub const INCREMENTS: [(&str, Opcode); 2] = [("++", Opcode::Sum), ("--", Opcode::Difference)];
