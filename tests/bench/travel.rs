//! What going back costs, in time and in memory.

use crate::measure::{BINARY, Prompt, once, scratch, side_by_side};

/// About a billion instructions, each round of which writes that element of an array of that many ints.
fn array(length: usize, index: &str, rounds: usize) -> (&'static str, String) {
    let text = format!(
        "global int early = 1\nglobal array int cells\nint mixed(int a, int b) {{\n    return (a * 31 + b) % 1000003\n}}\n\
         main {{\n    cells[{length}] = 0\n    int acc = 0\n    for (int i = 0; i < {rounds}; i++) {{\n\
         acc = mixed(acc, i)\n        cells[{index}] = acc\n    }}\n    print(acc)\n}}\n"
    );
    ("long.gcs", text)
}

/// A million entities, of which that many act in each round.
fn entities(acting: usize) -> (&'static str, String) {
    let text = format!(
        "global int early = 1\nscript drone {{ int x; int speed; void tick() {{ x += speed }} }}\nmain {{\n    array drone swarm\n\
         for (int i = 0; i < 1000000; i++) swarm[i] = spawn(drone)\n    for (int i = 0; i < 80000000; i++) swarm[i % {acting}].tick()\n}}\n"
    );
    ("long.gcs", text)
}

fn objects() -> (&'static str, String) {
    let text = "$early = 1;\nfor ($i = 0; $i < 100000; $i++) $all[$i] = new ScriptObject() { hp = 1; title = \"Sir \" @ $i; };\n\
        for ($i = 0; $i < 30000000; $i++) $all[$i % 5000].hp++;\n";
    ("long.cs", text.into())
}

pub fn going_back() {
    println!(
        "| heap | forward | recording / play | first step back | each further step | `why`, written at the start |"
    );
    println!("|---|---|---|---|---|---|");
    let runs = [
        ("8 KB of ints", array(1000, "i % 1000", 80_000_000)),
        ("1 MB of ints, written in turn", array(125_000, "i % 125000", 80_000_000)),
        ("80 MB of ints, written in turn", array(10_000_000, "i % 10000000", 80_000_000)),
        ("80 MB of ints, written at random", array(10_000_000, "acc * 9", 40_000_000)),
        ("80 MB of ints, 8 KB of them written", array(10_000_000, "i % 1000", 80_000_000)),
        ("a million entities, 10,000 of them acting", entities(10_000)),
        ("a million entities, all acting", entities(1_000_000)),
        ("100,000 TorqueScript objects, 5,000 of them written", objects()),
    ];
    for (name, (file, text)) in runs {
        let (early, file) = (if file.ends_with(".cs") { "why $early" } else { "why early" }, scratch(file, &text));
        let [play, recording] =
            side_by_side([&[BINARY, "play", &file], &[BINARY, "run", &file, "--batch", "-x", "continue"]])
                .map(|cost| cost.unwrap().seconds);
        let mut prompt = Prompt::open(&file);
        let (forward, first) = (prompt.time("continue"), prompt.time("reverse-step"));
        let further = (0..20).map(|_| prompt.time("reverse-step")).sum::<f64>() / 20.0;
        let why = prompt.time(early);
        println!(
            "| {name} | {forward:.2} s | {:.2} | {:.1} ms ({:.1}%) | {:.1} ms | {:.3} runs |",
            recording / play,
            first * 1e3,
            first / forward * 100.0,
            further * 1e3,
            why / forward
        );
    }
}

pub fn memory() {
    println!("| garbage made | seconds | peak under `play` | peak under the debugger |\n|---|---|---|---|");
    for rounds in [1_000_000, 10_000_000, 100_000_000] {
        let text = format!(
            "script link {{ link next; str name; void leave() {{ die() }} }}\nmain {{\n    for (int i = 0; i < {rounds}; i++) {{\n        link one = spawn(link)\n\
             one.next = one\n        one.name = \"link\" + i\n        one.leave()\n    }}\n}}\n"
        );
        let file = scratch("garbage.gcs", &text);
        let (play, debugged) = (
            once(&[BINARY, "play", &file]).unwrap(),
            once(&[BINARY, "run", &file, "--batch", "-x", "continue"]).unwrap(),
        );
        println!(
            "| {rounds} cycles | {:.1} | {:.0} MiB | {:.0} MiB |",
            play.seconds, play.mebibytes, debugged.mebibytes
        );
    }
}
