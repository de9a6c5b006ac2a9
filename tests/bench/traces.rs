//! Opening a long trace, which is `stall.trace` with its two conversations played again and again.

use crate::measure::{BINARY, once, scratch, side_by_side, workloads};

fn trace(events: usize, keeps: fn(&&str) -> bool) -> String {
    let text = std::fs::read_to_string(workloads().join("stall.trace")).unwrap();
    let lines: Vec<_> = text.split_inclusive('\n').filter(keeps).collect();
    let (head, lap) = lines.split_at(2);
    head.concat() + &lap.concat().repeat(events.div_ceil(lap.len()))
}

pub fn opening() {
    let source = workloads().join("stall.yarn").display().to_string();
    println!("| job | 100,000 events | 1,000,000 | ratio | memory of the longer |\n|---|---|---|---|---|");
    let all: fn(&&str) -> bool = |_| true;
    for (job, keeps, before, after) in [
        ("`run`, and `why` at the end", all, &["run"][..], &["--batch", "-x", "why $coins"][..]),
        (
            "the same, with no choice recorded",
            |line| !line.contains("\"choice\""),
            &["run"],
            &["--batch", "-x", "why $coins"],
        ),
        ("`play`", all, &["play"], &[]),
        ("`run` with its source, and `reload`", all, &["run"], &[&source, "--batch", "-x", "reload"]),
        ("`test`", all, &["test", &source, "--plan"], &[]),
    ] {
        let files = [100_000, 1_000_000].map(|events| scratch(&format!("stall{events}.trace"), &trace(events, keeps)));
        let [short, long] = files.each_ref().map(|file| [&[BINARY], before, &[file], after].concat());
        let [short, long] = side_by_side([&short, &long]).map(Option::unwrap);
        let ratio = long.seconds / short.seconds;
        println!("| {job} | {:.2} s | {:.2} s | {ratio:.1} | {:.0} MiB |", short.seconds, long.seconds, long.mebibytes);
    }
    let game = std::env::var("RECORDER_BENCH").ok().and_then(|line| once(&line.split_whitespace().collect::<Vec<_>>()));
    println!("\nThe recorder: {}", game.map_or("not measured".into(), |cost| cost.stdout));
}
