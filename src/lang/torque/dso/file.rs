//! Reading a compiled script into instructions.

use std::rc::Rc;

use encoding_rs::Encoding;
use rustc_hash::FxHashMap;

use super::opcodes::{Action, Opcode};

const MAX_TEXT_BYTES: usize = 64 << 20;
/// Blockland hides its strings with this.
const MASK: &[u8] = b"cl3buotro";
const CUT_SHORT: &str = "it is cut short or damaged";

/// What is wrong with a file.
pub type Damage = String;

pub struct Compiled {
    pub code: Vec<Instruction>,
    /// The address past the last instruction.
    pub end: u32,
    /// The line of each statement that has one, by its address.
    pub lines: FxHashMap<u32, u32>,
}

pub struct Instruction {
    pub address: u32,
    pub opcode: &'static Opcode,
    pub operands: Vec<Operand>,
}

#[derive(Clone)]
pub enum Operand {
    /// Empty where there is none.
    Name(Rc<str>),
    Text(Rc<str>),
    Number(u32),
    Float(f64),
}

impl Instruction {
    pub fn text(&self, index: usize) -> &str {
        if let Some(Operand::Name(text) | Operand::Text(text)) = self.operands.get(index) { text } else { "" }
    }

    pub fn number(&self, index: usize) -> u32 {
        if let Some(&Operand::Number(number)) = self.operands.get(index) { number } else { 0 }
    }
}

/// `bytes` follow the version.
pub fn read(version: u32, bytes: &[u8], encoding: &'static Encoding) -> Result<Compiled, Damage> {
    let (mut reader, mut tables) = (Reader(bytes), [Tables::default(), Tables::default()]);
    let order = if version == 36 {
        [(0, true), (1, true), (0, false), (1, false)]
    } else {
        [(0, true), (0, false), (1, true), (1, false)]
    };
    for (index, is_strings) in order {
        let count = reader.number()? as usize;
        if is_strings {
            let masks = if version == 190 { MASK } else { &[0] }.iter().cycle();
            tables[index].strings = reader.take(count)?.iter().zip(masks).map(|(byte, mask)| byte ^ mask).collect();
        } else {
            tables[index].floats =
                reader.take(count.saturating_mul(8))?.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
        }
    }
    let (cell_count, line_count) = (reader.number()?, reader.number()?);
    let cells: Vec<_> = (0..cell_count).map(|_| reader.cell()).collect::<Result<_, _>>()?;
    let pair = |_| reader.number().and_then(|line| Ok((reader.number()?, line)));
    let lines = (0..line_count).map(pair).collect::<Result<_, _>>()?;
    let mut names = FxHashMap::default();
    for _ in 0..reader.number()? {
        let offset = reader.number()?;
        for _ in 0..reader.number()? {
            names.insert(reader.number()?, offset);
        }
    }
    if !reader.0.is_empty() {
        return Err("it goes on past its last table".into());
    }
    let code =
        Decoder { cells: &cells, tables, names, version, encoding, texts: FxHashMap::default(), spelled: 0 }.all()?;
    Ok(Compiled { code, end: cell_count, lines })
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8], Damage> {
        self.0.split_off(..count).ok_or(CUT_SHORT.into())
    }

    fn number(&mut self) -> Result<u32, Damage> {
        self.take(4).map(|bytes| u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]))
    }

    fn cell(&mut self) -> Result<u32, Damage> {
        match self.take(1)?[0] {
            u8::MAX => self.number(),
            small => Ok(small.into()),
        }
    }
}

#[derive(Default)]
struct Tables {
    strings: Vec<u8>,
    floats: Vec<f64>,
}

struct Decoder<'a> {
    cells: &'a [u32],
    /// The tables of the top level, and those of functions.
    tables: [Tables; 2],
    /// The offset of each identifier, by the address of its cell.
    names: FxHashMap<u32, u32>,
    version: u32,
    encoding: &'static Encoding,
    texts: FxHashMap<(usize, u32), Rc<str>>,
    /// How many bytes the texts come to, each as often as it is used.
    spelled: usize,
}

impl Decoder<'_> {
    fn all(mut self) -> Result<Vec<Instruction>, Damage> {
        let (opcodes, mut code, mut next, mut function_end) = (Opcode::table(self.version), Vec::new(), 0, 0);
        while let Some(&number) = self.cells.get(next as usize) {
            let (address, table) = (next, usize::from(next < function_end));
            let opcode = opcodes.get(number as usize).copied().flatten();
            let opcode = opcode.ok_or_else(|| format!("there is no opcode {number}, at address {address}"))?;
            let mut instruction = Instruction { address, opcode, operands: Vec::new() };
            let mut add = |instruction: &mut Instruction, kind| {
                let operand = self.operand(kind, address + 1 + instruction.operands.len() as u32, table);
                operand.map(|operand| instruction.operands.push(operand))
            };
            opcode.operands.chars().try_for_each(|kind| add(&mut instruction, kind))?;
            if opcode.action == Action::Function {
                function_end = instruction.number(4);
                (0..instruction.number(5)).try_for_each(|_| add(&mut instruction, 'i'))?;
            }
            next += 1 + instruction.operands.len() as u32;
            code.push(instruction);
        }
        Ok(code)
    }

    fn operand(&mut self, kind: char, address: u32, table: usize) -> Result<Operand, Damage> {
        let cell = *self.cells.get(address as usize).ok_or("its last instruction is cut short")?;
        let beyond = || format!("the operand at address {address} lies outside its table");
        Ok(match kind {
            'i' => Operand::Name(self.text(0, self.names.get(&address).copied().unwrap_or(u32::MAX))?),
            's' if cell as usize >= self.tables[table].strings.len() => return Err(beyond()),
            's' => Operand::Text(self.text(table, cell)?),
            'f' => Operand::Float(*self.tables[table].floats.get(cell as usize).ok_or_else(beyond)?),
            _ => Operand::Number(cell),
        })
    }

    /// Garbage may lie between strings, so each is found by its offset alone.
    fn text(&mut self, table: usize, offset: u32) -> Result<Rc<str>, Damage> {
        let decode = || {
            let rest = self.tables[table].strings.get(offset as usize..).unwrap_or_default();
            let bytes = rest.iter().copied().take_while(|&byte| byte != 0);
            // In version 174, the codes of `\c0` to `\c6` are each one higher than ours.
            let bytes: Vec<_> =
                bytes.map(|byte| byte - u8::from(self.version == 174 && (2..=8).contains(&byte))).collect();
            self.encoding.decode_without_bom_handling(&bytes).0.into()
        };
        let text = self.texts.entry((table, offset)).or_insert_with(decode).clone();
        self.spelled += text.len();
        if self.spelled > MAX_TEXT_BYTES {
            return Err(format!("its texts come to more than the limit of {} MiB", MAX_TEXT_BYTES >> 20));
        }
        Ok(text)
    }
}
