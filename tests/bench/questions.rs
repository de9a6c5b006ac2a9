//! What a question costs, and the counts of the gutter.

use std::time::Instant;

use crate::measure::{Prompt, scratch, workloads};
use crate::support::Folder;
use crate::terminal::Terminal;

const ROUNDS: usize = 5;

/// About 100 million instructions, in ten stretches. `v10` comes from `v0` by one step between each two.
/// Line 2 is the hottest, and line 12 is turned away from at the very start.
fn entities() -> String {
    let globals: String = (0..=10).map(|step| format!("global int v{step}; ")).collect();
    let steps: String = (1..=10).map(|step| format!("spin()\nv{step} = v{} + 1\n", step - 1)).collect();
    let text = format!(
        "int mixed(int a, int b) {{\nreturn (a * 31 + b) % 1000003\n}}\n{globals}global int acc; global int key\n\
         void spin() {{\nfor (int i = 0; i < 1250000; i++)\nacc = mixed(acc, i)\n}}\n\
         main {{\nv0 = 1\nif (key > 0 and v0 > 0)\nprint(1)\n{steps}}}\n"
    );
    scratch("asked.gcs", &text)
}

/// The same, line for line.
fn torque() -> String {
    let steps: String = (1..=10).map(|step| format!("spin();\n$v{step} = $v{} + 1;\n", step - 1)).collect();
    let text = format!(
        "function mixed(%a, %b) {{\nreturn (%a * 31 + %b) % 100003;\n}}\n\n\
         function spin() {{\nfor (%i = 0; %i < 1000000; %i++)\n$acc = mixed($acc, %i);\n}}\n\
         \n$v0 = 1;\nif ($key > 0 && $v0 > 0)\necho(1);\n{steps}"
    );
    scratch("asked.cs", &text)
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

pub fn on_a_long_run() {
    let files = [entities(), torque()];
    println!("| question | entity script | TorqueScript |\n|---|---|---|");
    for question in [
        "hits 2 \"{%a}\"",
        "hits 2 \"{%a}\" if %a < 0",
        "hits 11",
        "when $acc < 0",
        "when $acc == 7",
        "when $v5 > 0",
        "whynot 12",
        "origin $v10",
        "origin $acc",
        "calls",
    ] {
        let [entity, torque] = [0, 1].map(|language| {
            let spelled = if language == 0 { question.replace(['$', '%'], "") } else { question.into() };
            let share = |_| {
                let mut prompt = Prompt::open(&files[language]);
                let forward = prompt.time("continue");
                prompt.time(&spelled) / forward
            };
            median((0..ROUNDS).map(share).collect())
        });
        println!("| `{question}` | {entity:.2} runs | {torque:.2} runs |");
    }
    println!("\n| workload | `continue` on the screen / at the prompt |\n|---|---|");
    let shipped = ["fib.gcs", "sieve.gcs", "sort.gcs", "fib.cs", "laps.yarn", "mix.npc", "mix.pinion"];
    let shipped = shipped.map(|name| workloads().join(name).display().to_string());
    let ratios = files.iter().chain(&shipped).map(|file| {
        let ratio = median((0..3 * ROUNDS).map(|_| on_screen(file) / Prompt::open(file).time("continue")).collect());
        println!("| `{}` | {ratio:.2} |", file.rsplit('/').next().unwrap());
        ratio.ln()
    });
    println!("| geometric mean | {:.2} |", (ratios.sum::<f64>() / (files.len() + shipped.len()) as f64).exp());
}

fn on_screen(file: &str) -> f64 {
    let folder = Folder::with(&[]);
    let mut terminal = Terminal::start(&folder, &["run", file]);
    terminal.shows("at the start");
    let start = Instant::now();
    terminal.types("continue\r").shows("■ ended");
    start.elapsed().as_secs_f64()
}
