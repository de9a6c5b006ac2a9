//! The ELF file around the DWARF sections, and the stamp that ties it to one build.

use md5::{Digest, Md5};
use object::read::elf::{FileHeader as _, SectionHeader as _};
use object::write::elf::{FileHeader, SectionHeader, Writer};
use object::{Endianness, LittleEndian, elf};

use super::Refusal;
use crate::bytecode::DIALOGUE_BASE;
use crate::source::hex;

/// A section that is left out is empty.
#[derive(Clone, Copy)]
pub struct Contents<'a> {
    pub logic_fingerprint: &'a str,
    pub dialogue_fingerprint: &'a str,
    pub abbreviations: &'a [u8],
    pub entries: &'a [u8],
    pub lines: &'a [u8],
    pub ranges: &'a [u8],
    /// The sizes of the logic's code and of the dialogue's.
    pub code_sizes: [u64; 2],
}

const VERSION: &str = "scriptdbg-dwarf-1";
const STAMP: &str = ".scriptdbg";
const SECTIONS: [&str; 4] = [".debug_abbrev", ".debug_info", ".debug_line", ".debug_rnglists"];
/// Each with its address. They hold no bytes, but `addr2line` and gdb look up only addresses that lie in a section.
const CODE_SECTIONS: [(&str, u32); 2] = [(".text", 0), (".text.dialogue", DIALOGUE_BASE)];
/// Far more than we write, and few enough that looking up their names is cheap.
const MAX_SECTIONS: usize = 64;

impl<'a> Contents<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, Refusal> {
        let (contents, checksum) = Self::read_unchecked(bytes)?;
        if contents.checksum() == checksum { Ok(contents) } else { Err("its checksum does not match".into()) }
    }

    /// With the checksum that the file claims.
    fn read_unchecked(bytes: &'a [u8]) -> Result<(Self, &'a str), Refusal> {
        let header = elf::FileHeader32::<LittleEndian>::parse(bytes).map_err(|_| "it is not a 32-bit ELF file")?;
        let table = header.sections(LittleEndian, bytes).ok().filter(|table| table.len() <= MAX_SECTIONS);
        let table = table.ok_or("it is cut short, or its table of sections is wrong")?;
        let section = |name: &str| match table.section_by_name(LittleEndian, name.as_bytes()) {
            Some((_, section)) => section.data(LittleEndian, bytes).map_err(|_| "a section is cut short"),
            None => Ok(&[][..]),
        };
        let stamp = std::str::from_utf8(section(STAMP)?).unwrap_or_default();
        let words: Vec<_> = stamp.splitn(4, ' ').collect();
        let (logic_fingerprint, dialogue_fingerprint, checksum) = match words[..] {
            [VERSION, logic, dialogue, checksum] => (logic, dialogue, checksum),
            [version, ..] if version != VERSION && version.starts_with("scriptdbg-dwarf-") => {
                return Err(Refusal::OtherVersion);
            }
            _ => return Err("it lacks the stamp that scriptdbg writes".into()),
        };
        let [abbreviations, entries, lines, ranges] = SECTIONS.map(section);
        let (abbreviations, entries, lines, ranges) = (abbreviations?, entries?, lines?, ranges?);
        let code_sizes = CODE_SECTIONS.map(|(name, _)| {
            table
                .section_by_name(LittleEndian, name.as_bytes())
                .map_or(0, |(_, code)| code.sh_size(LittleEndian).into())
        });
        Ok((
            Self { logic_fingerprint, dialogue_fingerprint, abbreviations, entries, lines, ranges, code_sizes },
            checksum,
        ))
    }

    /// `object`'s higher-level writer refuses a machine that it does not know.
    pub fn write(self) -> object::write::Result<Vec<u8>> {
        let stamp = [VERSION, self.logic_fingerprint, self.dialogue_fingerprint, &self.checksum()].join(" ");
        let sections = SECTIONS.into_iter().zip(self.sections()).chain([(STAMP, stamp.as_bytes())]);
        let mut file = Vec::new();
        let mut writer = Writer::new(Endianness::Little, false, &mut file);
        writer.reserve_file_header();
        let (mut code, mut placed) = (Vec::new(), Vec::new());
        for ((name, address), size) in CODE_SECTIONS.into_iter().zip(self.code_sizes).filter(|(_, size)| *size > 0) {
            writer.reserve_section_index();
            code.push((writer.add_section_name(name.as_bytes()), address, size));
        }
        for (name, data) in sections.filter(|(_, data)| !data.is_empty()) {
            writer.reserve_section_index();
            placed.push((writer.add_section_name(name.as_bytes()), writer.reserve(data.len() as u64, 1), data));
        }
        writer.reserve_shstrtab_section_index();
        writer.reserve_shstrtab()?;
        writer.reserve_section_headers();

        writer.write_file_header(&FileHeader {
            e_type: elf::ET_EXEC,
            e_machine: elf::EM_NONE,
            ..Default::default()
        })?;
        placed.iter().for_each(|(_, _, data)| writer.write(data));
        writer.write_shstrtab();
        writer.write_null_section_header();
        for (name, address, size) in code {
            writer.write_section_header(&SectionHeader {
                sh_name: writer.section_name_offset(Some(name)),
                sh_type: elf::SHT_NOBITS,
                sh_flags: elf::SHF_ALLOC | elf::SHF_EXECINSTR,
                sh_addr: address.into(),
                sh_size: size,
                sh_addralign: 1,
                ..Default::default()
            });
        }
        for (name, offset, data) in placed {
            writer.write_section_header(&SectionHeader {
                sh_name: writer.section_name_offset(Some(name)),
                sh_type: elf::SHT_PROGBITS,
                sh_offset: offset,
                sh_size: data.len() as u64,
                sh_addralign: 1,
                ..Default::default()
            });
        }
        writer.write_shstrtab_section_header();
        Ok(file)
    }

    fn sections(self) -> [&'a [u8]; 4] {
        [self.abbreviations, self.entries, self.lines, self.ranges]
    }

    /// Most damage to DWARF leaves it readable, and wrong.
    fn checksum(self) -> String {
        let digest = Md5::new().chain_update(self.logic_fingerprint).chain_update(self.dialogue_fingerprint);
        hex(&self.sections().into_iter().fold(digest, Digest::chain_update).finalize())
    }
}

/// Gives a damaged file a true checksum, or a fuzzer would never reach the reader behind it.
#[cfg(all(feature = "terminal", any(test, fuzzing)))]
pub fn reseal(bytes: &[u8]) -> Option<Vec<u8>> {
    Contents::read_unchecked(bytes).ok()?.0.write().ok()
}
