//! What going back costs, in time and in memory.

use crate::measure::{BINARY, Prompt, once, scratch, side_by_side};

/// About a billion instructions, over a heap of that many ints.
fn long_run(heap: usize) -> String {
    let text = format!(
        "global int early = 1\nglobal array int cells\nint mixed(int a, int b) {{\n    return (a * 31 + b) % 1000003\n}}\n\
         main {{\n    cells[{heap}] = 0\n    int acc = 0\n    for (int i = 0; i < 80000000; i++) {{\n\
         acc = mixed(acc, i)\n        cells[i % {heap}] = acc\n    }}\n    print(acc)\n}}\n"
    );
    scratch(&format!("long{heap}.gcs"), &text)
}

pub fn going_back() {
    println!(
        "| heap | forward | recording / play | first step back | each further step | `why`, written at the start |"
    );
    println!("|---|---|---|---|---|---|");
    for (name, heap) in [("8 KB", 1000), ("1 MB", 125_000), ("80 MB", 10_000_000)] {
        let file = long_run(heap);
        let [play, recording] =
            side_by_side([&[BINARY, "play", &file], &[BINARY, "run", &file, "--batch", "-x", "continue"]])
                .map(|cost| cost.unwrap().seconds);
        let mut prompt = Prompt::open(&file);
        let (forward, first) = (prompt.time("continue"), prompt.time("reverse-step"));
        let further = (0..20).map(|_| prompt.time("reverse-step")).sum::<f64>() / 20.0;
        let why = prompt.time("why early");
        println!(
            "| {name} | {forward:.2} s | {:.2} | {:.1} ms ({:.2}%) | {:.1} ms | {:.2} runs |",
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
