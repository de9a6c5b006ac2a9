//! The engines' instructions: their numbers in each version, their names, and what they do.

/// Where a value is: on the stack of integers, on that of floats, or in the current text.
#[derive(Clone, Copy, PartialEq)]
pub enum Register {
    Integer,
    Float,
    Text,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Function,
    CreateObject,
    AddObject,
    EndObject,
    /// Jumps if the value's truth is this.
    Branch(Register, bool),
    /// The left of `&&` or `||`.
    ShortCircuit(&'static str),
    Jump,
    Return,
    /// From, to.
    Binary(Register, Register, &'static str),
    Unary(Register, Register, &'static str),
    SelectVariable,
    SelectElement,
    SelectObject,
    SelectNewObject,
    SelectField,
    IndexField,
    Load(Register),
    Save(Register),
    Convert(Register, Register),
    Discard(Register),
    Literal(Register),
    Tagged,
    Word,
    Call,
    /// Saves the current text. If it has an operand, that character is put between this text and the next.
    Advance,
    /// Likewise, between two indices.
    NextIndex,
    Join,
    Restore,
    CompareTexts,
    Argument,
    Frame,
}

pub struct Opcode {
    /// In versions 33 and 174.
    code: u8,
    blockland: u8,
    pub name: &'static str,
    /// One cell each: `i` an identifier, `a` an address, `s` a string, `f` a float, `n` a number.
    pub operands: &'static str,
    pub action: Action,
}

impl Opcode {
    /// The opcodes, indexed by their numbers in a version.
    pub fn table(version: u32) -> [Option<&'static Self>; 256] {
        let mut table = [None; 256];
        for opcode in OPCODES {
            let number = match (version, opcode.code) {
                (190, _) => opcode.blockland,
                (36, code @ 4..=71) => code - 2,
                (36, code @ 73..) => code - 3,
                (_, code) => code,
            };
            table[usize::from(number)] = Some(opcode);
        }
        table
    }
}

const fn row(code: u8, blockland: u8, name: &'static str, operands: &'static str, action: Action) -> Opcode {
    Opcode { code, blockland, name, operands, action }
}

static OPCODES: &[Opcode] = {
    use Action::*;
    use Register::{Float as F, Integer as U, Text as S};
    &[
        row(0, 83, "FUNC_DECL", "iiinan", Function),
        row(1, 82, "CREATE_OBJECT", "ina", CreateObject),
        row(4, 9, "ADD_OBJECT", "n", AddObject),
        row(5, 59, "END_OBJECT", "n", EndObject),
        row(6, 42, "JMPIFFNOT", "a", Branch(F, false)),
        row(7, 17, "JMPIFNOT", "a", Branch(U, false)),
        row(8, 26, "JMPIFF", "a", Branch(F, true)),
        row(9, 43, "JMPIF", "a", Branch(U, true)),
        row(10, 70, "JMPIFNOT_NP", "a", ShortCircuit("&&")),
        row(11, 25, "JMPIF_NP", "a", ShortCircuit("||")),
        row(12, 27, "JMP", "a", Jump),
        row(13, 72, "RETURN", "", Return),
        row(14, 49, "CMPEQ", "", Binary(F, U, "==")),
        row(15, 50, "CMPGR", "", Binary(F, U, ">")),
        row(16, 74, "CMPGE", "", Binary(F, U, ">=")),
        row(17, 60, "CMPLT", "", Binary(F, U, "<")),
        row(18, 22, "CMPLE", "", Binary(F, U, "<=")),
        row(19, 51, "CMPNE", "", Binary(F, U, "!=")),
        row(20, 73, "XOR", "", Binary(U, U, "^")),
        row(21, 40, "MOD", "", Binary(U, U, "%")),
        row(22, 77, "BITAND", "", Binary(U, U, "&")),
        row(23, 29, "BITOR", "", Binary(U, U, "|")),
        row(24, 64, "NOT", "", Unary(U, U, "!")),
        row(25, 65, "NOTF", "", Unary(F, U, "!")),
        row(26, 78, "ONESCOMPLEMENT", "", Unary(U, U, "~")),
        row(27, 31, "SHR", "", Binary(U, U, ">>")),
        row(28, 30, "SHL", "", Binary(U, U, "<<")),
        row(29, 71, "AND", "", Binary(U, U, "&&")),
        row(30, 52, "OR", "", Binary(U, U, "||")),
        row(31, 68, "ADD", "", Binary(F, F, "+")),
        row(32, 45, "SUB", "", Binary(F, F, "-")),
        row(33, 46, "MUL", "", Binary(F, F, "*")),
        row(34, 47, "DIV", "", Binary(F, F, "/")),
        row(35, 48, "NEG", "", Unary(F, F, "-")),
        row(36, 66, "SETCURVAR", "i", SelectVariable),
        row(37, 62, "SETCURVAR_CREATE", "i", SelectVariable),
        row(38, 67, "SETCURVAR_ARRAY", "", SelectElement),
        row(39, 69, "SETCURVAR_ARRAY_CREATE", "", SelectElement),
        row(40, 15, "LOADVAR_UINT", "", Load(U)),
        row(41, 1, "LOADVAR_FLT", "", Load(F)),
        row(42, 0, "LOADVAR_STR", "", Load(S)),
        row(43, 44, "SAVEVAR_UINT", "", Save(U)),
        row(44, 18, "SAVEVAR_FLT", "", Save(F)),
        row(45, 16, "SAVEVAR_STR", "", Save(S)),
        row(46, 35, "SETCUROBJECT", "", SelectObject),
        row(47, 63, "SETCUROBJECT_NEW", "", SelectNewObject),
        row(48, 23, "SETCURFIELD", "i", SelectField),
        row(49, 24, "SETCURFIELD_ARRAY", "", IndexField),
        row(50, 41, "LOADFIELD_UINT", "", Load(U)),
        row(51, 3, "LOADFIELD_FLT", "", Load(F)),
        row(52, 75, "LOADFIELD_STR", "", Load(S)),
        row(53, 38, "SAVEFIELD_UINT", "", Save(U)),
        row(54, 2, "SAVEFIELD_FLT", "", Save(F)),
        row(55, 76, "SAVEFIELD_STR", "", Save(S)),
        row(56, 34, "STR_TO_UINT", "", Convert(S, U)),
        row(57, 58, "STR_TO_FLT", "", Convert(S, F)),
        row(58, 32, "STR_TO_NONE", "", Discard(S)),
        row(59, 12, "FLT_TO_UINT", "", Convert(F, U)),
        row(60, 13, "FLT_TO_STR", "", Convert(F, S)),
        row(61, 81, "FLT_TO_NONE", "", Discard(F)),
        row(62, 4, "UINT_TO_FLT", "", Convert(U, F)),
        row(63, 6, "UINT_TO_STR", "", Convert(U, S)),
        row(64, 7, "UINT_TO_NONE", "", Discard(U)),
        row(65, 53, "LOADIMMED_UINT", "n", Literal(U)),
        row(66, 54, "LOADIMMED_FLT", "f", Literal(F)),
        row(67, 56, "TAG_TO_STR", "s", Tagged),
        row(68, 57, "LOADIMMED_STR", "s", Literal(S)),
        row(69, 55, "LOADIMMED_IDENT", "i", Word),
        row(70, 11, "CALLFUNC_RESOLVE", "iin", Call),
        row(71, 39, "CALLFUNC", "iin", Call),
        row(73, 21, "ADVANCE_STR", "", Advance),
        row(74, 19, "ADVANCE_STR_APPENDCHAR", "n", Advance),
        row(75, 79, "ADVANCE_STR_COMMA", "", NextIndex),
        row(76, 5, "ADVANCE_STR_NUL", "", Advance),
        row(77, 37, "REWIND_STR", "", Join),
        row(78, 20, "TERMINATE_REWIND_STR", "", Restore),
        row(79, 33, "COMPARE_STR", "", CompareTexts),
        row(80, 80, "PUSH", "", Argument),
        row(81, 36, "PUSH_FRAME", "", Frame),
    ]
};
