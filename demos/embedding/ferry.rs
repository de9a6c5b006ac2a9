//! A tiny game that plays a story, and records it for the debugger.
//!
//!     cargo run --example ferry --no-default-features -- ferry.json
//!     scriptdbg run --replay ferry.json

use scriptdbg::{Error, Event, Options, Program, Returns, Run};

const STORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/demos/embedding/ferry.yarn.txt");

fn main() -> Result<(), Error> {
    let options = Options::new().function("player_name", Returns::Text).function("roll", Returns::Int);
    let program = Program::open(&[STORY], &options)?;

    let mut run = Run::new(&program, 0)?;
    run.register("player_name", |_| "Ayla");
    run.register("roll", |_| 2);
    run.set("$coins", 7)?;

    while let Some(event) = run.next_event()? {
        match event {
            Event::Line { speaker: Some(speaker), text, .. } => println!("{speaker}: {text}"),
            Event::Line { text, .. } => println!("{text}"),
            Event::Command(command) => println!("(the game does: {command})"),
            Event::Menu(choices) => {
                // This player always gambles.
                let last = choices.len() - 1;
                println!("> {}", choices[last].text);
                run.choose(last)?;
            }
            other => println!("{other:?}"),
        }
    }
    println!("The game reads {:?} from $coins.", run.get("$coins"));

    if let Some(path) = std::env::args().nth(1) {
        run.save_recording(&path)?;
        println!("To see where the debt came from: scriptdbg run --replay {path} -x 'why $coins'");
    }
    Ok(())
}
