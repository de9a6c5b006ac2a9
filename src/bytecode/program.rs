//! A program as its files hold it: encoded code, and the names that it needs to run.

use std::ops::Range;
use std::rc::Rc;

use md5::{Digest, Md5};
use serde::Serialize;

use super::wire::{Damage, Read};
use super::{Stamp, Type, base_file, extended_file};
use crate::source::hex;

/// Code addresses share one space: dialogue code sits here, plus its offset.
pub const DIALOGUE_BASE: u32 = 0x8000_0000;

/// Base files name no language, since there is only this one.
pub const BASE_LANGUAGE: &str = "jacquard";

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub language: String,
    /// The first unit starts the run. A base program has no other.
    pub units: Vec<Unit>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    Base,
    #[default]
    Extended,
}

/// Code compiled at one time. Units share globals, scripts and functions by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit {
    pub format: Format,
    /// How other code asks for it, if it does.
    pub name: String,
    pub functions: Vec<String>,
    pub characters: Vec<String>,
    pub globals: Vec<Global>,
    pub strings: Vec<String>,
    pub routines: Vec<Routine>,
    pub scripts: Vec<Script>,
    pub code: Vec<u8>,
    pub dialogue: Option<Dialogue>,
    /// In code order.
    pub initialisers: Vec<Initialiser>,
    /// By the offset of the instruction that shows the line, or offers it as an option. Ascending.
    pub line_tags: Vec<(u32, Rc<LineTags>)>,
}

/// What a game is told of a line of dialogue, besides its text.
#[derive(Debug, PartialEq, Serialize)]
pub struct LineTags {
    /// As the game spells it, such as `line:hello`. Empty if it has none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
}

impl std::fmt::Display for LineTags {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let all = [&self.id].into_iter().filter(|id| !id.is_empty()).chain(&self.tags);
        formatter.write_str(&all.map(|tag| format!("#{tag}")).collect::<Vec<_>>().join(" "))
    }
}

/// Code that gives a global its first value. It is left out when the game gives one instead.
#[derive(Clone, Debug, PartialEq)]
pub struct Initialiser {
    pub global: u32,
    pub code: Range<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    /// As the language spells it, with any `$`.
    pub name: String,
    pub ty: Type,
    /// The name of a type that the instruction set cannot tell from `ty`, such as an enum; else empty.
    pub type_name: String,
    pub role: Role,
    pub initial: Constant,
    /// Where an array is a family of names: how many bytes of this one's name are the array's. Else 0.
    pub family: u32,
}

impl Global {
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        let (role, initial) = (Role::Variable, Constant::Default);
        Self { name: name.into(), ty, type_name: String::new(), role, initial, family: 0 }
    }

    /// The name of the array that it is an element of.
    pub fn family_name(&self) -> Option<&str> {
        self.name.get(..self.family as usize).filter(|name| !name.is_empty())
    }

    /// Whether it is an element of the array with that name, in any case.
    pub fn is_of_family(&self, name: &str) -> bool {
        self.family_name().is_some_and(|family| family.eq_ignore_ascii_case(name))
    }

    /// A variable of a base unit, whose files leave the `$` out.
    pub fn base(name: &str) -> Self {
        Self { initial: Constant::Unset, ..Self::new(format!("${name}"), Type::VAR) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Variable,
    Constant,
    /// Kept by the program for the script, and worth showing: a visit count, say.
    Counter,
    /// Bookkeeping that is not shown.
    Hidden,
    /// An entry of one of the game's tables. No file has these.
    Entry,
}

/// What a global holds before anything runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Unset,
    /// The default of its type.
    Default,
    Bool(bool),
    Int(i32),
    Single(f32),
    Float(f64),
    Str(String),
    /// An array of that many defaults.
    Filled(u32),
    /// An array of these, none of which is an array.
    List(Vec<Constant>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoutineKind {
    Function,
    /// A place where a story may start, or jump to.
    Node,
    /// Takes its entity as a first argument, and may use that script's properties.
    Method(u16),
    /// Gives the value of a variable that is computed at each read.
    Computed,
    /// Shares the locals of its caller.
    Inline,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Routine {
    pub name: String,
    pub kind: RoutineKind,
    /// None for one that an earlier unit defines.
    pub offset: Option<u32>,
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
    /// Slots of its frame, the parameters included.
    pub slots: u32,
    /// For languages that find locals by name as they run; else empty.
    pub slot_names: Vec<String>,
}

impl Routine {
    pub fn new(name: impl Into<String>, kind: RoutineKind) -> Self {
        Self {
            name: name.into(),
            kind,
            offset: None,
            parameters: Vec::new(),
            result: None,
            slots: 0,
            slot_names: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    pub name: String,
    pub properties: Vec<Member<Type>>,
    /// Each with the index of its routine.
    pub methods: Vec<Member<u32>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member<T> {
    pub name: String,
    pub what: T,
}

/// The text of a base program in one human language.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dialogue {
    pub language: String,
    pub characters: Vec<String>,
    pub strings: Vec<String>,
    pub blocks: Vec<Block>,
    pub code: Vec<u8>,
    /// The stamp of the logic file that it was loaded for.
    pub built_with: Option<Stamp>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DialogueFit {
    Same,
    /// The dialogue is a translation with another layout, so positions within it no longer fit.
    Translated,
    OtherBuild,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub id: Box<[u8]>,
    pub offset: u32,
}

impl Program {
    pub const MAGIC: &[u8] = b"JQRDL";

    /// Reads a logic file of either format. Its code is not looked at: see [`super::verify`].
    pub fn read(bytes: &[u8]) -> Read<Self> {
        let (version, reader) = base_file::header(bytes, Self::MAGIC, "logic")?;
        if version == base_file::VERSION {
            return base_file::read_logic(reader, bytes);
        }
        let known = extended_file::Version::ALL.into_iter().find(|known| known.name() == version);
        let unknown = || {
            let names = extended_file::Version::ALL.map(extended_file::Version::name).join(", ");
            let base = base_file::VERSION;
            Damage::new(format!("its format version is {version}; this scriptdbg reads {base}, {names}"))
        };
        extended_file::read(reader, known.ok_or_else(unknown)?)
    }

    /// The logic file.
    pub fn write(&self) -> Vec<u8> {
        match self.units.first() {
            Some(unit) if unit.format == Format::Base => base_file::write_logic(unit, Stamp::of(unit)),
            _ => extended_file::write(self, extended_file::Version::needed_by(self)),
        }
    }

    /// The dialogue file; empty if there is none.
    pub fn write_dialogue(&self) -> Vec<u8> {
        self.dialogue().map_or(Vec::new(), |dialogue| dialogue.write(Stamp::of(&self.units[0])))
    }

    /// The logic file with no stamp, initialisers or tags. Debug files and sessions store digests of this.
    pub fn write_bare(&self) -> Vec<u8> {
        match self.units.first() {
            Some(unit) if unit.format == Format::Base => base_file::write_logic(unit, None),
            _ => extended_file::write(self, extended_file::Version::First),
        }
    }

    pub fn dialogue(&self) -> Option<&Dialogue> {
        self.units.first()?.dialogue.as_ref()
    }

    /// Tells one build of the logic from another. The dialogue is left out, since it may be translated.
    pub fn fingerprint(&self) -> String {
        hex(&Md5::digest(self.write_bare()))
    }

    /// For a debug file: a digest of the dialogue's code, and after a dash one of its wording.
    pub fn dialogue_fingerprint(&self) -> String {
        let layout = hex(&Md5::digest(self.dialogue().map_or(&[][..], |dialogue| &dialogue.code)));
        let wording = self.units.first().and_then(Stamp::of).map(|stamp| format!("-{}", hex(&stamp.dialogue)));
        layout + &wording.unwrap_or_default()
    }

    /// Judges a debug file by its [`Program::dialogue_fingerprint`], which lacks the wording in version 1.
    pub fn dialogue_fit(&self, recorded: &str) -> DialogueFit {
        let own = self.dialogue_fingerprint();
        let [(layout, wording), (own_layout, own_wording)] =
            [recorded, &own].map(|both| both.split_once('-').unwrap_or((both, "")));
        let built_with = self.units.first().and_then(|unit| unit.dialogue.as_ref()?.built_with);
        if built_with.is_some_and(|stamp| !["", own_wording, &hex(&stamp.dialogue)].contains(&wording)) {
            DialogueFit::OtherBuild
        } else if layout == own_layout {
            DialogueFit::Same
        } else {
            DialogueFit::Translated
        }
    }
}

impl Unit {
    pub fn tags_at(&self, offset: u32) -> Option<&Rc<LineTags>> {
        self.line_tags.binary_search_by_key(&offset, |&(at, _)| at).ok().map(|index| &self.line_tags[index].1)
    }

    /// The code that holds an address, and the offset within it.
    pub fn code_at(&self, address: u32) -> (&[u8], u32) {
        match (&self.dialogue, address.checked_sub(DIALOGUE_BASE)) {
            (Some(dialogue), Some(offset)) => (&dialogue.code, offset),
            _ => (&self.code, address),
        }
    }
}
