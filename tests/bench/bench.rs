//! The benchmark: `cargo bench`, or `cargo bench -- SECTION` for a part of it.
//!
//! It times the real binary. Most figures are ratios of processor time taken side by side, so they
//! hold on a noisy machine.

mod conditions;
#[allow(dead_code, reason = "the test suite uses the rest")]
#[path = "../suite/editor.rs"]
mod editor;
mod games;
mod measure;
mod missions;
mod questions;
mod scale;
mod speed;
mod stories;
#[allow(dead_code, reason = "the test suite uses the rest")]
#[path = "../suite/support.rs"]
mod support;
#[allow(dead_code, reason = "the test suite uses the rest")]
#[path = "../suite/terminal.rs"]
mod terminal;
#[path = "../suite/town.rs"]
mod town;
mod traces;
mod travel;

const SECTIONS: &[(&str, fn())] = &[
    ("speed", speed::beside_lua),
    ("threads", speed::beside_coroutines),
    ("conditions", conditions::beside_written_tests),
    ("stories", stories::build_and_play),
    ("explore", stories::explore),
    ("games", games::verdicts),
    ("menus", games::wide_menus),
    ("missions", missions::compile_and_load),
    ("travel", travel::going_back),
    ("questions", questions::on_a_long_run),
    ("traces", traces::opening),
    ("memory", travel::memory),
    ("scale", scale::ten_times_the_size),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, section) in
        SECTIONS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|each| each == name))
    {
        println!("\n## {name}\n");
        section();
    }
}
