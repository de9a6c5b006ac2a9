//! Deciding whole games.

use std::time::Instant;

use crate::measure::{BINARY, once, scratch};
use crate::town::{IDIOMS, score, town};

/// The worst of a few seeds. Time is by the clock, since every core works.
pub fn verdicts() {
    println!("| idiom | quests | lines and options | decided | wrong | time | memory |\n|---|---|---|---|---|---|---|");
    for (quests, seeds) in [(100, 5), (1000, 1)] {
        for idiom in IDIOMS {
            let (mut lines, mut share, mut wrong, mut seconds, mut mebibytes) = (0, 100.0f64, 0, 0.0f64, 0.0f64);
            for seed in 0..seeds {
                let (file, began) = (scratch("town.yarn", &town(idiom, quests, seed)), Instant::now());
                let cost = once(&[BINARY, "explore", &file, "--game", "--json"]).unwrap();
                (seconds, mebibytes) = (seconds.max(began.elapsed().as_secs_f64()), mebibytes.max(cost.mebibytes));
                let [all, decided, wrongly] = score(&cost.stdout);
                (lines, share, wrong) =
                    (lines.max(all), share.min(100.0 * decided as f64 / all as f64), wrong + wrongly);
            }
            println!(
                "| {idiom:?} | {quests} | {lines} | {share:.1}% | {wrong} | {seconds:.1} s | {mebibytes:.0} MiB |"
            );
        }
    }
}

/// One menu, which ends the story or comes round again.
pub fn wide_menus() {
    println!("| options | once | in a loop |\n|---|---|---|");
    for count in [1000, 10_000] {
        let options: String = (0..count).map(|n| format!("-> Option {n}\n    Line {n}\n")).collect();
        let [plain, looping] = ["", "<<jump Start>>"].map(|after| {
            let file =
                scratch("menu.yarn", &format!("title: Start\n---\n{options}-> Leave\n    <<stop>>\n{after}\n===\n"));
            once(&[BINARY, "explore", &file]).unwrap().seconds * 1e3
        });
        println!("| {count} | {plain:.0} ms | {looping:.0} ms |");
    }
}
