//! Where the program is: its calls, its instructions and its error.

use serde::{Deserialize, Serialize};

use super::Adapter;
use super::debuggee::{launched, stopped};
use super::handles::FrameRef;
use super::protocol::{Answer, Client, Nothing, Region, Source};
use crate::debugger::{CallFrame, HitKind, Reason};
use crate::host::{Game, Place};
use crate::project::list_instruction;
use crate::source::{Error, printable};
use crate::vm::{Pc, ThreadId};

/// An address is this plus the instruction's index, so that the rows that an editor asks for before the first
/// instruction have addresses too.
const FIRST_ADDRESS: i64 = 0x10_0000;

const MOST_INSTRUCTIONS: i64 = 100_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StackRange {
    thread_id: Option<ThreadId>,
    start_frame: Option<usize>,
    levels: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StackTrace {
    stack_frames: Vec<StackFrame>,
    total_frames: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StackFrame {
    id: usize,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Source>,
    #[serde(flatten)]
    region: Region,
    instruction_pointer_reference: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExceptionInfo {
    exception_id: &'static str,
    description: String,
    break_mode: &'static str,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Disassemble {
    memory_reference: String,
    offset: Option<i32>,
    instruction_offset: Option<i32>,
    instruction_count: u32,
}

#[derive(Serialize)]
pub struct Disassembly {
    instructions: Vec<Instruction>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Instruction {
    address: String,
    instruction: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<Source>,
    #[serde(flatten)]
    region: Option<Region>,
    presentation_hint: &'static str,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceQuestion {
    source_reference: u32,
}

#[derive(Serialize)]
pub struct SourceText {
    content: String,
}

impl Adapter<'_> {
    pub(super) fn stack_trace(&mut self, range: StackRange) -> Answer<StackTrace> {
        let debuggee = stopped(&mut self.debuggee)?;
        debuggee.select_thread(range.thread_id)?;
        let (thread, debugger) = (debuggee.selected_frame().thread, &debuggee.console.debugger);
        let (first, count) = (range.start_frame.unwrap_or(0), range.levels.filter(|&levels| levels > 0));
        let describe = |frame: CallFrame| {
            let (source, region) = locate(frame.place, &self.client).unzip();
            StackFrame {
                id: debuggee.handles.frame_id(FrameRef { thread, number: frame.number }),
                name: printable(&frame.function).into(),
                source,
                region: region.unwrap_or_default(),
                instruction_pointer_reference: address(FIRST_ADDRESS + i64::from(frame.pc)),
            }
        };
        let frames = debugger.calls(first..first.saturating_add(count.unwrap_or(usize::MAX)));
        Ok(StackTrace { stack_frames: frames.into_iter().map(describe).collect(), total_frames: debugger.call_count() })
    }

    pub(super) fn exception_info(&mut self, _: Nothing) -> Answer<ExceptionInfo> {
        let debuggee = stopped(&mut self.debuggee)?;
        let stop = debuggee.console.debugger.stop();
        let (exception_id, break_mode, advice) = match (&stop.reason, stop.hits.first().map(|hit| &hit.kind)) {
            (Reason::Failed(fault), _) => ("runtime error", "unhandled", fault.advice()),
            (_, Some(HitKind::Caught(_))) => ("caught event", "always", None),
            _ => return Err(Error::usage("the program has not stopped at an error").into()),
        };
        let lines: Vec<_> = debuggee.stop_details().into_iter().chain(advice.map(String::from)).collect();
        Ok(ExceptionInfo { exception_id, description: printable(&lines.join("\n")).into(), break_mode })
    }

    pub(super) fn source(&mut self, wanted: SourceQuestion) -> Answer<SourceText> {
        let files = launched(&mut self.debuggee)?.console.debugger.code().files();
        let mut sources = files.iter().filter_map(|file| file.source.as_ref());
        let source = sources.find(|source| Source::of(source.path()).source_reference == Some(wanted.source_reference));
        let source = source.ok_or_else(|| Error::usage("the program has no such source"))?;
        Ok(SourceText { content: source.text().into() })
    }

    pub(super) fn disassemble(&mut self, wanted: Disassemble) -> Answer<Disassembly> {
        let game = launched(&mut self.debuggee)?.console.debugger.game();
        let reference = wanted.memory_reference;
        let base = reference.strip_prefix("0x").map_or_else(|| reference.parse(), |hex| u32::from_str_radix(hex, 16));
        let base = base.map_err(|_| Error::usage(format!("`{reference}` is not an address")))?;
        let count = i64::from(wanted.instruction_count);
        if count > MOST_INSTRUCTIONS {
            return Err(Error::usage(format!("ask for at most {MOST_INSTRUCTIONS} instructions at a time")).into());
        }
        let offsets = [wanted.offset, wanted.instruction_offset].into_iter().flatten().map(i64::from);
        let first = i64::from(base) + offsets.sum::<i64>();
        Ok(Disassembly { instructions: (first..first + count).map(|at| instruction(game, at, &self.client)).collect() })
    }
}

fn instruction(game: &Game, at: i64, client: &Client) -> Instruction {
    let (image, address) = (game.vm().image(), address(at));
    let Some(pc) = Pc::try_from(at - FIRST_ADDRESS).ok().filter(|&pc| pc < image.len()) else {
        return Instruction { address, presentation_hint: "invalid", ..Instruction::default() };
    };
    let routine = image.routine_at(pc).map(|routine| image.routine(routine));
    let (location, region) = locate(game.place(pc), client).unzip();
    Instruction {
        address,
        instruction: printable(list_instruction(game, pc).text().trim_start()).into(),
        symbol: routine.filter(|routine| routine.code.start == pc).map(|routine| printable(&routine.name).into()),
        location,
        region,
        presentation_hint: "normal",
    }
}

fn locate(place: Option<Place>, client: &Client) -> Option<(Source, Region)> {
    place.and_then(|place| Some((Source::of_place(&place)?, client.region(&place))))
}

fn address(at: i64) -> String {
    format!("{:#08x}", at.max(0))
}
