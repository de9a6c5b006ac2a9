//! How the cost of a TorqueScript mission grows with its size.

use crate::measure::{BINARY, scratch, side_by_side};

/// About that many bytes, laid out as a mission editor saves them.
fn mission(bytes: usize) -> String {
    let item = |n: usize| {
        format!(
            "      new StaticShape(Prop{n}) {{\n         position = \"{n} -20.25 300\";\n         rotation = \"0 0 1 {}\";\n\
             \x20        scale = \"1 1 1\";\n         dataBlock = \"Crate\";\n         ammo[0] = \"{}\";\n      }};\n",
            n % 360,
            n % 7
        )
    };
    let (mut text, mut group) = (String::from("new SimGroup(MissionGroup) {\n"), 0);
    while text.len() < bytes {
        let items: String = (group * 100..group * 100 + 100).map(item).collect();
        text += &format!("   new SimGroup(Base{group}) {{\n{items}   }};\n");
        group += 1;
    }
    text + "};\n"
}

/// Where growth is linear, each column holds one figure.
pub fn compile_and_load() {
    println!("| mission | `check` | `play` | `build` | `build --emit js` |\n|---|---|---|---|---|");
    let [output, script] = ["mission.out", "mission.js"].map(|name| scratch(name, ""));
    for megabytes in [1, 3, 10] {
        let file = scratch("mission.mis", &mission(megabytes * 1_000_000));
        let costs = side_by_side([
            &[BINARY, "check", &file],
            &[BINARY, "play", &file],
            &[BINARY, "build", &file, "-o", &output],
            &[BINARY, "build", &file, "--emit", "js", "-o", &script],
        ]);
        let cells = costs.map(|cost| format!("{:.0} ms per MB", cost.unwrap().seconds * 1e3 / megabytes as f64));
        println!("| {megabytes} MB | {} |", cells.join(" | "));
    }
}
