//! One target for each reader of what users give us.

use std::path::Path;

use super::Rig;
use super::tour::{Tour, check_build, render_warnings};
use crate::bytecode::verify;
use crate::commands::Startup;
use crate::compile::Purpose;
use crate::debugger::Session;
use crate::debuginfo::dwarf::reseal;
use crate::host::{Route, join_steps};
use crate::lang;
use crate::project::{Attachment, Project, Recipe};
use crate::source::{Error, Result, SourceFile, read_source};
use crate::story::Plan;
use crate::trace::{Playthrough, Replayer};

pub struct Target {
    pub name: &'static str,
    /// The repository's files with this ending serve as seeds.
    pub ending: &'static str,
    pub feed: fn(&Rig, &[u8]) -> Result<()>,
}

pub static TARGETS: &[Target] = &[
    Target { name: "jacquard", ending: ".yarn.txt", feed: source },
    Target { name: "yarn", ending: ".yarn", feed: source },
    Target { name: "pinion", ending: ".pinion", feed: source },
    Target { name: "npc", ending: ".npc", feed: source },
    Target { name: "entity", ending: ".gcs", feed: source },
    Target { name: "torque", ending: ".cs", feed: source },
    Target { name: "torque_engines", ending: ".cs", feed: under_engine },
    Target { name: "dso", ending: ".dso", feed: dso },
    Target { name: "archive", ending: ".zip", feed: archive },
    Target { name: "logic", ending: ".bin", feed: logic },
    Target { name: "dialogue", ending: ".jqrdd", feed: dialogue },
    Target { name: "sourcemap", ending: ".sourcemap", feed: sourcemap },
    Target { name: "dwarf", ending: ".dwarf", feed: dwarf },
    Target { name: "debug_text", ending: ".jqrd.debug", feed: debug_text },
    Target { name: "dap", ending: ".requests", feed: super::editor::converse },
    Target { name: "host", ending: "host.toml", feed: host },
    Target { name: "session", ending: "session.json", feed: session },
    Target { name: "commands", ending: ".commands", feed: commands },
    Target { name: "plan", ending: ".testplan", feed: plan },
    Target { name: "yarn_project", ending: ".yarnproject", feed: yarn_project },
    Target { name: "translation", ending: ".csv", feed: translation },
    Target { name: "unity_meta", ending: ".yarnproject.meta", feed: unity_meta },
    Target { name: "definitions", ending: ".ysls.json", feed: definitions },
    Target { name: "layout", ending: "layout.json", feed: layout },
    Target { name: "game_host", ending: "fair/host.toml", feed: game_host },
    Target { name: "save", ending: "save.json", feed: save },
    Target { name: "route", ending: ".route", feed: route },
    Target { name: "yarnc", ending: ".yarnc", feed: yarnc },
    Target { name: "yarnc_lines", ending: "-Lines.csv", feed: yarnc },
    Target { name: "yarnc_tags", ending: "-Metadata.csv", feed: yarnc },
    Target { name: "trace", ending: ".trace", feed: trace },
];

fn layout(rig: &Rig, data: &[u8]) -> Result<()> {
    crate::tui::lay_out_stored(&rig.write("layout.json", data))
        .then_some(())
        .ok_or_else(|| Error::script("it is ignored"))
}

fn tour(recipe: Recipe) -> Result<()> {
    Tour::start(Project::open(recipe)?, Startup::default()).map(Tour::everywhere)
}

/// Tours a file that another toolchain compiled.
fn tour_imported(recipe: Recipe) -> Result<()> {
    let project = Project::open(recipe)?;
    for unit in &project.setup.program.units {
        assert_eq!(verify(unit).err().map(|damage| damage.to_string()), None, "an imported program verifies");
    }
    Tour::start(project, Startup::default()).map(Tour::everywhere)
}

fn source(rig: &Rig, data: &[u8]) -> Result<()> {
    source_under(None, rig, data)
}

/// The input's length picks the engine.
fn under_engine(rig: &Rig, data: &[u8]) -> Result<()> {
    let engines = lang::engines(lang::named("torque").unwrap());
    source_under(Some(engines[data.len() % engines.len()].engine().into()), rig, data)
}

fn source_under(engine: Option<String>, rig: &Rig, data: &[u8]) -> Result<()> {
    let path = rig.write(format!("input/game{}", rig.target.ending), data);
    let (language, text) = (lang::of_file(&path).unwrap(), String::from_utf8_lossy(data));
    language.completeness(&text);
    for line in text.lines() {
        language.highlight_line(line).into_iter().for_each(|piece| _ = &line[piece.range]);
    }
    let project = Project::open(engine_recipe(engine, rig.recipe(path)))?;
    check_build(&project)?;
    _ = project.setup.language.transpile(&project.setup.request, Path::new("game.js"));
    Tour::start(project, Startup::default()).map(Tour::everywhere)
}

/// An engine takes some thousand instructions to start.
fn engine_recipe(engine: Option<String>, mut recipe: Recipe) -> Recipe {
    recipe.settings.max_steps = recipe.settings.max_steps.map(|steps| if engine.is_some() { 2 * steps } else { steps });
    Recipe { engine, ..recipe }
}

fn dso(rig: &Rig, data: &[u8]) -> Result<()> {
    tour_imported(engine_recipe(Some("tge".into()), rig.recipe(rig.write("input/game.cs.dso", data))))
}

fn archive(rig: &Rig, data: &[u8]) -> Result<()> {
    tour(engine_recipe(Some("blockland".into()), rig.recipe(rig.write("input/game.zip", data))))
}

/// The program, or one of its tables.
fn yarnc(rig: &Rig, data: &[u8]) -> Result<()> {
    rig.write(format!("yarnc/shop{}", rig.target.ending), data);
    tour_imported(rig.recipe("yarnc/shop.yarnc"))
}

/// Read whole, and a line at a time as `attach` does, which must come to the same; and then on its sources.
fn trace(rig: &Rig, data: &[u8]) -> Result<()> {
    let mut recipe = Recipe { host: Attachment::None, ..rig.recipe(rig.write("input/game.trace", data)) };
    recipe.paths.push(rig.folder.join("inn.yarn"));
    let project = Project::open(recipe)?;
    let (playtest, part) = project.playtest.clone().expect("it is named as a trace");
    let (whole, trace) = (playtest.play(part, None)?, playtest.trace());
    let (mut replayer, mut growing) = (Replayer::new(project.setup.clone(), &trace, part)?, Playthrough::default());
    let (mut come, events) = (trace.parts[part].clone(), &trace.parts[part].events);
    come.events.clear();
    for event in events {
        come.events.push(event.clone());
        let before = growing.inputs.clone();
        let kept = replayer.advance(&trace, &come, false, &mut growing);
        assert!(before[..kept].iter().zip(&growing.inputs).all(|(old, new)| old.time == new.time), "kept inputs stay");
    }
    replayer.advance(&trace, &come, true, &mut growing);
    assert_eq!((whole.end, whole.inputs.len()), (growing.end, growing.inputs.len()), "a trace that grows is the same");
    drop(trace);
    let mut tour = Tour::start(project, Startup::default())?;
    for command in ["info trace", "info route", "reverse-next", "reload", "goto end", "restart", "continue"] {
        tour.enter(command);
    }
    tour.everywhere();
    Ok(())
}

fn logic(rig: &Rig, data: &[u8]) -> Result<()> {
    let dialogue = Some(rig.folder.join("jacquard/game.jqrdd"));
    tour(Recipe { dialogue, ..rig.recipe(rig.write("input/game.bin", data)) })
}

fn dialogue(rig: &Rig, data: &[u8]) -> Result<()> {
    tour(Recipe { dialogue: Some(rig.write("input/dialogue", data)), ..rig.recipe("jacquard/game.bin") })
}

fn sourcemap(rig: &Rig, data: &[u8]) -> Result<()> {
    let sample = sample_described_by(data);
    let sourcemap = Some(rig.write(format!("{sample}/input"), data));
    tour_with_lines(Recipe { sourcemap, ..rig.recipe(format!("{sample}/game.bin")) })
}

fn dwarf(rig: &Rig, data: &[u8]) -> Result<()> {
    let sample = sample_described_by(data);
    rig.write(format!("{sample}/game.dwarf"), reseal(data).as_deref().unwrap_or(data));
    // Or the sourcemap would stand in for a file that is refused.
    rig.write(format!("{sample}/game.jqrd.sourcemap"), b"");
    tour_with_lines(rig.recipe(format!("{sample}/game.bin")))
}

/// A refused debug file is only a warning, and a tour without it would be the same each time.
fn tour_with_lines(recipe: Recipe) -> Result<()> {
    let project = Project::open(recipe)?;
    if project.setup.debug.iter().all(|info| info.rows.is_empty()) {
        render_warnings(&project);
        return Err(Error::usage("the debug file was ignored"));
    }
    Tour::start(project, Startup::default()).map(Tour::everywhere)
}

/// The folder of the sample whose source a debug file names.
fn sample_described_by(data: &[u8]) -> &'static str {
    let text = String::from_utf8_lossy(data);
    let named = lang::ALL.iter().find(|language| text.contains(&format!("game{}", language.endings()[0])));
    named.unwrap_or(&lang::ALL[0]).name()
}

fn debug_text(rig: &Rig, data: &[u8]) -> Result<()> {
    rig.write("jacquard/game.jqrd.debug", data);
    let project = Project::open(rig.recipe("jacquard/game.bin"))?;
    Tour::start(project, Startup::default()).map(|mut tour| _ = tour.enter("disasm"))
}

fn host(rig: &Rig, data: &[u8]) -> Result<()> {
    tour(Recipe { host: Attachment::File(rig.write("input/host.toml", data)), ..rig.sample_for(data) })
}

/// The demo of a game, which has a use for all that a host file can say.
fn fair(rig: &Rig) -> Recipe {
    Recipe { host: Attachment::File(rig.folder.join("fair/host.toml")), ..rig.recipe("fair/fair.yarnproject") }
}

fn follow(mut recipe: Recipe, route: &str) -> Result<()> {
    let mut route = Route { steps: Route::parse(route).map_err(Error::usage)?, ..Route::default() };
    assert_eq!(Route::parse(&join_steps(&route.steps)).as_ref(), Ok(&route.steps), "a route is spelled as it is read");
    recipe.open_with(&mut route);
    Tour::start(Project::open(recipe)?, Startup { route, ..Startup::default() }).map(Tour::everywhere)
}

fn game_host(rig: &Rig, data: &[u8]) -> Result<()> {
    rig.write("fair/host.toml", data);
    follow(fair(rig), "@Goat,@Orchard,1,@Miller,1,@Kitchen")
}

fn save(rig: &Rig, data: &[u8]) -> Result<()> {
    follow(Recipe { load: Attachment::File(rig.write("input/save.json", data)), ..fair(rig) }, "@Goat,@Judge")
}

fn route(rig: &Rig, data: &[u8]) -> Result<()> {
    follow(fair(rig), &String::from_utf8_lossy(data))
}

fn session(rig: &Rig, data: &[u8]) -> Result<()> {
    let session = Session::read(&rig.write("input/session.json", data))?;
    let recipe = Recipe { host: Attachment::None, ..rig.sample_for(data) };
    let mut project = session.open(recipe.clone(), &[])?;
    let settings = &mut project.setup.settings;
    (settings.max_steps, settings.max_memory) = (recipe.settings.max_steps, recipe.settings.max_memory);
    Tour::start(project, Startup { replay: Some(session), ..Startup::default() }).map(Tour::everywhere)
}

fn commands(rig: &Rig, data: &[u8]) -> Result<()> {
    let mut tour = Tour::start(Project::open(rig.sample_for(data))?, Startup::default())?;
    for line in SourceFile::decode(Path::new("commands"), data, None, &mut Vec::new()).text().lines() {
        tour.type_in(line);
        // The input must not choose where a file is written.
        if line.contains("save") {
            tour.enter(&format!("save {}", rig.folder.join("saved.json").display()));
        } else {
            tour.enter(line);
        }
    }
    Ok(())
}

fn plan(rig: &Rig, data: &[u8]) -> Result<()> {
    let plan =
        Plan::read(read_source(&rig.write("input/game.testplan", data), None, &mut Vec::new())?, &mut Vec::new())?;
    plan.play(Project::open(rig.recipe("yarn/game.yarn"))?.setup, None).map(drop)
}

fn yarn_project(rig: &Rig, data: &[u8]) -> Result<()> {
    // The input must not lead out of the rig's folder, in any encoding.
    let source = SourceFile::decode(Path::new("project"), data, None, &mut Vec::new());
    if ["..", "\"/", "\\", "${", "res:"].iter().any(|way_out| source.text().contains(way_out)) {
        return Err(Error::usage("this project may name files elsewhere"));
    }
    rig.write("yarn/game.yarnproject", data);
    in_german(rig)
}

fn translation(rig: &Rig, data: &[u8]) -> Result<()> {
    rig.write("yarn/de.csv", data);
    in_german(rig)
}

fn unity_meta(rig: &Rig, data: &[u8]) -> Result<()> {
    rig.write("yarn/game.yarnproject", b"title: Program\n---\n===\n");
    rig.write("yarn/game.yarnproject.meta", data);
    rig.write("yarn/game.yarn", b"title: Start\n---\nHalt, {1} and {2}. #line:halt\n===\n");
    rig.write("yarn/game.yarn.meta", b"guid: a1");
    rig.write("yarn/de.csv.meta", b"guid: b2");
    in_german(rig)
}

fn definitions(rig: &Rig, data: &[u8]) -> Result<()> {
    rig.write("yarn/game.yarnproject", br#"{"definitions": "game.ysls.json"}"#);
    rig.write("yarn/game.ysls.json", data);
    tour(rig.recipe("yarn/game.yarnproject"))
}

fn in_german(rig: &Rig) -> Result<()> {
    let recipe = rig.recipe("yarn/game.yarnproject");
    match Project::open(Recipe { locale: Some("all".into()), purpose: Purpose::Check, ..recipe.clone() }) {
        Ok(project) => render_warnings(&project),
        Err(error) => drop(error.render(true)),
    }
    tour(Recipe { locale: Some("de".into()), ..recipe })
}
