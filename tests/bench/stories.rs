//! Building and playing stories, beside the original Jacquard toolchain where that is installed.

use crate::measure::{BINARY, once, scratch, side_by_side, workloads};

/// A story of about that many lines. `jump` spells a jump to a node.
pub fn story(lines: usize, jump: fn(&str) -> String) -> String {
    let nodes = lines / 14;
    let node = |n: usize| {
        let title = if n == 0 { "Start".into() } else { format!("Scene{n}") };
        let onward = if n + 1 == nodes { "The end.".into() } else { jump(&format!("Scene{}", n + 1)) };
        let trust = format!("$trust{}", n % 200);
        format!(
            "title: {title}\n---\n<<set {trust} to {trust} + 1>>\nKeeper: This is room {n}, and the lamp is out.\n\
             <<if {trust} > 2>>\nKeeper: We have met before room {n}.\n<<endif>>\n\
             -> Light lamp {n}\n    <<set $lit to true>>\n-> Leave lamp {n}\n    Keeper: Room {n} stays dark.\n\n{onward}\n===\n"
        )
    };
    (0..nodes).map(node).collect()
}

pub fn link(node: &str) -> String {
    format!("[[{node}]]")
}

pub fn jump(node: &str) -> String {
    format!("<<jump {node}>>")
}

/// `JACQUARD_PEER` may name a folder with drivers for the original: `compile.js SOURCE FOLDER` and `play.js FOLDER`.
pub fn build_and_play() {
    let peer = std::env::var("JACQUARD_PEER").ok();
    let original = |driver: &str, arguments: &[&str]| {
        once(&[&["node", &format!("{}/{driver}", peer.as_ref()?)], arguments].concat()).map(|cost| cost.seconds)
    };
    let row = |job: &str, command: &[&str], original: Option<f64>| {
        let [ours] = side_by_side([command]).map(|cost| cost.unwrap().seconds);
        let beside =
            original.map_or("not measured".into(), |theirs| format!("{theirs:.1} s, {:.0}× as long", theirs / ours));
        println!("| {job} | {:.0} ms | {beside} |", ours * 1e3);
    };
    println!("| job | scriptdbg | the original toolchain |\n|---|---|---|");
    let output = scratch("story.bin", "");
    let (count, folder) = (workloads().join("count.yarn.txt").display().to_string(), format!("{output}.original"));
    let compiled = original("compile.js", &[&count, &folder]).map_or(count, |_| format!("{folder}/output.jqrdl"));
    row("play `count.yarn.txt`", &[BINARY, "play", &compiled], original("play.js", &[&folder]));
    let classic = scratch("story.yarn.txt", &story(10_000, link));
    let theirs = original("compile.js", &[&classic, &folder]);
    row("build 10,000 lines of classic Yarn", &[BINARY, "build", &classic, "-o", &output], theirs);
    let build = |lines| {
        [
            BINARY.into(),
            "build".into(),
            scratch(&format!("story{lines}.yarn"), &story(lines, jump)),
            "-o".into(),
            output.clone(),
        ]
    };
    row("build the same story in Yarn Spinner 3", &build(10_000).each_ref().map(String::as_str), theirs);
    row("build 100,000 lines of it", &build(100_000).each_ref().map(String::as_str), None);
}

/// Each choice leaves a mark that a later room reads, so few states are alike.
pub fn explore() {
    println!("| story of 1,000 lines | states | states a second | memory |\n|---|---|---|---|");
    for (name, file, jump) in
        [("classic Yarn", "paths.yarn.txt", link as fn(&str) -> String), ("Yarn Spinner 3", "paths.yarn", jump)]
    {
        let text = story(1000, jump).replace("$lit to true", "$lit to $lit * 2 + 1");
        let text = text.replace("    Keeper: Room", "    <<set $lit to $lit * 3>>\n    Keeper: Room");
        let file = scratch(file, &text.replace("The end.", "{$lit}"));
        let [cost] = side_by_side([&[BINARY, "explore", &file, "--max-states", "300000"]]);
        let cost = cost.unwrap();
        assert!(cost.stdout.contains("budget of 300,000 states"), "{}", cost.stdout);
        println!("| {name} | 300,000 | {:.0} | {:.0} MiB |", 300_000.0 / cost.seconds, cost.mebibytes);
    }
}
