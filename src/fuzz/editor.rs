//! Plays an editor to a debug adapter in memory.

use std::io::{Cursor, Write};

use serde_json::Value;

use super::Rig;
use crate::commands::{Console, Startup};
use crate::dap::{self, Load, Loaded, Loader};
use crate::debugger::Debugger;
use crate::project::Project;
use crate::source::{Error, Result};

/// Each line of the input is the body of a message, in which `PROGRAM` stands for the sample's path.
pub fn converse(rig: &Rig, data: &[u8]) -> Result<()> {
    // The bare input tries the framing. With no program, it has no command to run.
    serve(data.into(), &|_, _| Err(Error::usage("there is nothing to launch")));

    let recipe = rig.sample_for(data);
    let path = Value::from(recipe.paths[0].to_string_lossy()).to_string();
    let lines = data.split(|&byte| byte == b'\n');
    let bodies: Vec<_> = lines.map(|line| harmless(line, &path)).collect();
    let mut input = Vec::new();
    for body in &bodies {
        write!(input, "Content-Length: {}\r\n\r\n", body.len()).unwrap();
        input.extend(body);
    }
    let leaves = String::from_utf8_lossy(&input).contains("disconnect");
    // Whatever a launch names, it gets the sample: the input must not choose what is read.
    let output = serve(input, &|_, _| {
        let console = Console::new(Debugger::new(Project::open(recipe.clone())?)?, Startup::default());
        Ok(Load::Ready(Box::new(Loaded { console, commands: Vec::new(), is_replay: false })))
    });
    let responses = output.matches(r#""type":"response""#).count();
    assert!(responses == bodies.len() || leaves, "{} messages got {responses} responses", bodies.len());
    Ok(())
}

/// The input must not choose where a file is written. JSON is spelled afresh, so that no escape hides a `save`.
fn harmless(line: &[u8], path: &str) -> Vec<u8> {
    let respell = |json: Value| json.to_string().replace("save", "help").replace(r#""PROGRAM""#, path).into_bytes();
    serde_json::from_slice(line).map_or_else(|_| line.into(), respell)
}

fn serve(input: Vec<u8>, loader: Loader) -> String {
    let mut output = Vec::new();
    dap::serve(Cursor::new(input), &mut output, loader).expect("memory can be written to");
    String::from_utf8(output).expect("the adapter writes UTF-8")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_cannot_save_however_it_spells_the_command() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("chosen.json");
        let save = serde_json::json!({ "expression": format!("save {}", file.display()) }).to_string();
        let request = |command, arguments| {
            format!(r#"{{"seq":1,"type":"request","command":"{command}","arguments":{arguments}}}"#)
        };
        let lines = [
            request("launch", r#"{"stopOnEntry":true}"#),
            request("configurationDone", "{}"),
            request("evaluate", &save),
            request("evaluate", &save.replace("save", r"s\u0061ve")),
        ];
        Rig::new("dap", folder.path()).feed(lines.join("\n").as_bytes());
        assert!(!file.exists());
    }
}
