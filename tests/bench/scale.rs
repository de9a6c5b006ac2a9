//! Jobs at their usual size and at ten times that: the cost, and how fast the screen answers a key.

use std::time::Instant;

use crate::measure::{BINARY, scratch, side_by_side};
use crate::stories::{link, story};
use crate::support::Folder;
use crate::terminal::Terminal;

struct Job {
    name: &'static str,
    /// The larger size.
    size: usize,
    /// Gives a file, and the commands to run on it.
    make: fn(usize) -> (String, String),
}

const JOBS: [Job; 4] = [
    Job {
        name: "lines of a story",
        size: 300_000,
        make: |lines| (scratch("large.yarn.txt", &story(lines, link)), format!("jump Scene{}\nstep", lines / 15)),
    },
    Job {
        name: "elements on screen",
        size: 1_000_000,
        make: |count| {
            let text = format!(
                "global array int a\nmain {{\nfor (int i = 0; i < {count}; i++) a[i] = i\nwhile (1) a[{}]++\n}}",
                count / 2
            );
            (scratch("array.gcs", &text), "until 4".into())
        },
    },
    Job {
        name: "transcript lines",
        size: 1_000_000,
        make: |count| {
            let text =
                format!("main {{\nfor (int i = 0; i < {count}; i++) print(\"Line \" + i)\nwhile (1) print(0)\n}}");
            (scratch("chatter.gcs", &text), "until 3".into())
        },
    },
    Job {
        name: "breakpoints",
        size: 1000,
        make: |count| {
            let text = format!("global int n\nmain {{ while (1) {{\n{}}} }}", "n++\n".repeat(count));
            let points: String = (0..count).map(|line| format!("break {} if n > 100000\n", line + 3)).collect();
            (scratch("points.gcs", &text), points + "continue")
        },
    },
];

pub fn ten_times_the_size() {
    println!(
        "| job | time | of a tenth | memory | of a tenth | a step, on screen | a step back |\n|---|---|---|---|---|---|---|"
    );
    for job in JOBS {
        let [(tenth, _), (whole, arguments)] = [job.size / 10, job.size].map(|size| {
            let (file, commands) = (job.make)(size);
            let arguments = ["run".into(), file, "--commands".into(), scratch("commands.txt", &commands)];
            let command: Vec<_> =
                [BINARY].into_iter().chain(arguments.iter().map(String::as_str)).chain(["--batch"]).collect();
            let [cost] = side_by_side([&command]);
            (cost.unwrap(), arguments)
        });
        let [forward, back] = key_latency(&arguments.each_ref().map(String::as_str));
        println!(
            "| {} {} | {:.0} ms | {:.1}× | {:.0} MiB | {:.1}× | {forward:.1} ms | {back:.1} ms |",
            job.size,
            job.name,
            whole.seconds * 1e3,
            whole.seconds / tenth.seconds,
            whole.mebibytes,
            whole.mebibytes / tenth.mebibytes
        );
    }
}

/// The median milliseconds from F8, and from Shift-F8, to the first bytes of the frame that answers it.
fn key_latency(arguments: &[&str]) -> [f64; 2] {
    let folder = Folder::with(&[]);
    let mut terminal = Terminal::start(&folder, arguments);
    terminal.shows("F1 help").resize(140, 42).types("900000 + 87654\r").shows("987654");
    ["\x1b[19~", "\x1b[19;2~"].map(|key| {
        let mut times = [(); 3].map(|()| {
            while terminal.read(Instant::now() + std::time::Duration::from_millis(100)) {}
            let start = Instant::now();
            assert!(terminal.types(key).read(start + std::time::Duration::from_secs(60)));
            start.elapsed().as_secs_f64() * 1e3
        });
        times.sort_by(f64::total_cmp);
        times[1]
    })
}
