//! Each workload beside its Lua twin, and under the debugger.

use std::path::Path;

use crate::measure::{BINARY, side_by_side, workloads};

const COLUMNS: [&str; 4] = ["play / Lua", "recording / play", "false condition / play", "idle watch / play"];

pub fn beside_lua() {
    table(&workloads());
}

pub fn beside_coroutines() {
    table(&workloads().join("threads"));
}

fn table(folder: &Path) {
    println!("| workload | play | {} |\n|---|---|---|---|---|---|", COLUMNS.join(" | "));
    let mut scripts: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    scripts.retain(|script| {
        script.with_extension("lua").exists() && script.extension().is_some_and(|ending| ending != "lua")
    });
    scripts.sort_by_key(|script| (script.extension().is_some_and(|ending| ending != "gcs"), script.clone()));
    let rows: Vec<_> = scripts.iter().map(|script| measure(script)).collect();
    let mean = |column: usize| {
        let ratios: Vec<f64> = rows.iter().filter_map(|row| row[column]).collect();
        (!ratios.is_empty()).then(|| (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp())
    };
    println!("| geometric mean | | {} |", cells([0, 1, 2, 3].map(mean)));
}

fn cells(ratios: [Option<f64>; 4]) -> String {
    ratios.map(|ratio| ratio.map_or("no Lua".into(), |ratio| format!("{ratio:.2}"))).join(" | ")
}

/// A workload marks its hottest line with `// hot: CONDITION`, where that condition never holds.
fn measure(script: &Path) -> [Option<f64>; 4] {
    let text = std::fs::read_to_string(script).unwrap();
    let (line, condition) =
        (1..).zip(text.lines()).find_map(|(number, line)| Some((number, line.split_once("// hot:")?.1))).unwrap();
    let (file, twin) = (script.to_str().unwrap(), script.with_extension("lua"));
    let [declare, watch] = match script.extension().unwrap().to_str().unwrap() {
        "gcs" => ["global array int idle", "watch idle"],
        "pinion" => ["declare(int[], $idle, 4)", "watch $idle"],
        "yarn" => ["<<declare $idle = 0>>", "watch $idle"],
        "npc" => ["idle = 0", "watch idle"],
        _ => ["$idle = 0", "watch $idle"],
    };
    // No workload runs into this limit.
    let (play, run) =
        ([BINARY, "play", file, "--frames", "1000000"], [BINARY, "run", file, "--frames", "1000000", "--batch"]);
    let [lua, play, recording, armed, watching] = side_by_side([
        &["lua5.4", twin.to_str().unwrap()],
        &play,
        &[&run[..], &["-x", "continue"]].concat(),
        &[&run[..], &["-x", &format!("break {line} if{condition}"), "-x", "continue"]].concat(),
        &[&run[..], &["-x", declare, "-x", watch, "-x", "continue"]].concat(),
    ]);
    let play = play.unwrap();
    let debugged = [recording, armed, watching].map(|cost| {
        cost.inspect(|cost| assert!(cost.stdout.contains(&play.stdout), "{file} stopped early"))
            .map(|cost| cost.seconds / play.seconds)
    });
    let lua = lua.inspect(|lua| assert_eq!(lua.stdout, play.stdout, "{file} and its twin differ"));
    let ratios = [lua.map(|lua| play.seconds / lua.seconds), debugged[0], debugged[1], debugged[2]];
    println!("| `{}` | {:.0} ms | {} |", script.file_name().unwrap().display(), play.seconds * 1e3, cells(ratios));
    ratios
}
