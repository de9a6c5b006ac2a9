//! Jobs at their usual size and at ten times that: the cost, and how fast the screen answers a key.

use std::time::Instant;

use serde_json::json;

use crate::editor::Editor;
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

const JOBS: [Job; 9] = [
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
    Job {
        name: "files loaded, with a breakpoint that waits",
        size: 5000,
        make: |count| (loader(count, EXEC), "break last.cs:2\ncontinue".into()),
    },
    Job {
        name: "files loaded, each with two that wait and one that grows",
        size: 5000,
        make: |count| {
            let points: String = (0..count).map(|n| format!("break part{n}.cs:2\nbreak Part{n}::onAdd\n")).collect();
            (loader(count, EXEC), points + "break onAdd if %this > 0\nbreak last.cs:2\ncontinue")
        },
    },
    Job {
        name: "evals, with a breakpoint that waits and one that grows",
        size: 50_000,
        make: |count| {
            let eval = r#"eval("function made() { return " @ %n @ "; }")"#;
            (loader(count, eval), "break made\nbreak last.cs:2\ncontinue".into())
        },
    },
    Job {
        name: "locals",
        size: 50_000,
        make: |count| {
            let commands = format!("break {} if v0 == 1000\ncontinue\ninfo locals\nstep\nprint v1", count + 3);
            (scratch("locals.gcs", &locals(count)), commands)
        },
    },
    Job {
        name: "smart variables in a chain",
        size: 8000,
        make: |count| (scratch("chain.yarn", &chain(count)), "vars".into()),
    },
];

const EXEC: &str = r#"exec("./part" @ %n @ ".cs")"#;

/// A script that runs a statement for each `%n`, and then a last file that loops.
fn loader(count: usize, statement: &str) -> String {
    let main = format!("for (%n = 0; %n < {count}; %n++) {statement};\nexec(\"./last.cs\");");
    let (folder, parts) = (format!("loader{count}"), if statement == EXEC { count } else { 0 });
    std::fs::create_dir_all(std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(&folder)).unwrap();
    for n in 0..parts {
        scratch(&format!("{folder}/part{n}.cs"), &format!("function Part{n}::onAdd(%this) {{\nreturn {n};\n}}"));
    }
    scratch(&format!("{folder}/last.cs"), "while (1)\n$laps++;");
    scratch(&format!("{folder}/main.cs"), &main)
}

/// The last line but one is in an endless loop.
fn locals(count: usize) -> String {
    let declarations: String = (0..count).map(|n| format!("int v{n} = {n}\n")).collect();
    format!("main {{\n{declarations}while (1)\nv0++\n}}")
}

fn chain(count: usize) -> String {
    let links: String = (1..count).map(|n| format!("<<declare $v{n} = $v{} + 1>>\n", n - 1)).collect();
    format!("title: Start\n---\n<<declare $v0 = 0>>\n{links}<<set $v0 += 1>>\n<<jump Start>>\n===")
}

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
    println!("\n| job | time | of a tenth |\n|---|---|---|");
    let row = |name: &str, size: usize, seconds: fn(usize) -> f64| {
        let [tenth, whole] = [size / 10, size].map(seconds);
        println!("| {size} {name} | {:.0} ms | {:.1}× |", whole * 1e3, whole / tenth);
    };
    row("locals, built", 50_000, |count| {
        let (source, output) = (scratch("locals.gcs", &locals(count)), scratch("locals.bin", ""));
        let [cost] = side_by_side([&[BINARY, "build", &source, "-o", &output, "--force"]]);
        cost.unwrap().seconds
    });
    row("locals, in an editor", 50_000, |count| scope_latency("locals.gcs", &locals(count), "Locals"));
    row("smart variables, in an editor", 8000, |count| scope_latency("chain.yarn", &chain(count), "Globals"));
}

/// The median seconds that an editor waits for all of a scope, at a file's last line but one.
fn scope_latency(file: &str, text: &str, scope: &str) -> f64 {
    let mut times = [(); 3].map(|()| {
        let mut editor = Editor::at_entry(&[(file, text)]);
        editor.break_in(file, json!([{ "line": text.lines().count() - 1 }]));
        editor.go("continue", "breakpoint");
        let start = Instant::now();
        let reference = editor.scope(scope);
        editor.variables(&reference);
        start.elapsed().as_secs_f64()
    });
    times.sort_by(f64::total_cmp);
    times[1]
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
