//! Each workload beside its Lua twin, and under the debugger.

use std::path::{Path, PathBuf};

use crate::measure::{BINARY, side_by_side, workloads};

const COLUMNS: [&str; 6] = [
    "play / Lua",
    "play / LuaJIT",
    "recording / play",
    "false condition / play",
    "idle watch / play",
    "false condition / Lua",
];

/// By their endings, in the order of the table.
const LANGUAGES: [(&str, &str); 6] = [
    ("gcs", "entity scripts"),
    ("cs", "TorqueScript"),
    ("pinion", "Pinion"),
    ("npc", "NPC scripts"),
    ("yarn", "Yarn Spinner"),
    ("yarn.txt", "classic Yarn"),
];

type Row = [Option<f64>; COLUMNS.len()];

pub fn beside_lua() {
    table(&workloads());
}

pub fn beside_coroutines() {
    table(&workloads().join("threads"));
}

fn table(folder: &Path) {
    println!("| workload | play | {} |\n|---|---|{}", COLUMNS.join(" | "), "---|".repeat(COLUMNS.len()));
    let mut scripts: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    scripts.retain(|script| twin_of(script).exists());
    scripts.sort();
    let mut all = Vec::new();
    for (ending, language) in LANGUAGES {
        let rows: Vec<_> =
            scripts.iter().filter(|script| ending_of(script) == ending).map(|script| measure(script)).collect();
        if rows.len() > 1 {
            println!("| **{language}** | | {} |", cells(mean(&rows)));
        }
        all.extend(rows);
    }
    if scripts.iter().any(|script| !["gcs", "lua"].contains(&ending_of(script))) {
        println!("| **all** | | {} |", cells(mean(&all)));
    }
}

fn ending_of(script: &Path) -> &str {
    script.file_name().unwrap().to_str().unwrap().split_once('.').unwrap_or_default().1
}

fn twin_of(script: &Path) -> PathBuf {
    script.with_file_name(script.file_prefix().unwrap()).with_extension("lua")
}

/// The geometric one.
fn mean(rows: &[Row]) -> Row {
    std::array::from_fn(|column| {
        let ratios: Vec<f64> = rows.iter().filter_map(|row| row[column]).collect();
        (!ratios.is_empty()).then(|| (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp())
    })
}

fn cells(ratios: Row) -> String {
    ratios.map(|ratio| ratio.map_or("not installed".into(), |ratio| format!("{ratio:.2}"))).join(" | ")
}

/// A workload marks its hottest line with `// hot: CONDITION`, where that condition never holds.
fn measure(script: &Path) -> Row {
    let text = std::fs::read_to_string(script).unwrap();
    let (line, condition) =
        (1..).zip(text.lines()).find_map(|(number, line)| Some((number, line.split_once("// hot:")?.1))).unwrap();
    let (file, twin) = (script.to_str().unwrap(), twin_of(script));
    let [declare, watch] = match ending_of(script) {
        "gcs" => ["global array int idle", "watch idle"],
        "pinion" => ["declare(int[], $idle, 4)", "watch $idle"],
        "yarn" => ["<<declare $idle = 0>>", "watch $idle"],
        "npc" => ["idle = 0", "watch idle"],
        _ => ["$idle = 0", "watch $idle"],
    };
    // No workload runs into this limit.
    let (play, run) =
        ([BINARY, "play", file, "--frames", "1000000"], [BINARY, "run", file, "--frames", "1000000", "--batch"]);
    let [lua, jit, play, recording, armed, watching] = side_by_side([
        &["lua5.4", twin.to_str().unwrap()],
        &["luajit", "-joff", twin.to_str().unwrap()],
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
    let [lua, jit] = [lua, jit].map(|peer| {
        peer.inspect(|peer| assert_eq!(peer.stdout, play.stdout, "{file} and its twin differ"))
            .map(|peer| play.seconds / peer.seconds)
    });
    let ratios =
        [lua, jit, debugged[0], debugged[1], debugged[2], lua.zip(debugged[1]).map(|(lua, armed)| lua * armed)];
    println!("| `{}` | {:.0} ms | {} |", script.file_name().unwrap().display(), play.seconds * 1e3, cells(ratios));
    ratios
}
