//! TorqueScript under each engine's rules, and a server with a player.

use crate::support::Folder;

const ENGINES: [&str; 5] = ["none", "tribes2", "tge", "blockland", "torque3d"];

/// Prints 2 under any engine, and 1 under none.
const TWICE: [(&str, &str); 2] = [("main.cs", "exec(\"a.cs\");\nexec(\"a.cs\");\necho($n);"), ("a.cs", "$n++;")];

const SERVER: &str = r#"if ($Game::argv[1] $= "-dedicated") echo("serving" SPC $Game::argv[$Game::argc - 1]);
datablock ItemData(Flag) {};
datablock PlayerData(Armor) {};
new Item(Flag) { dataBlock = Flag; position = "1 2 3"; };
new ScriptObject(Game);
$missionSequence = 4;
function GameConnection::onConnect(%client, %name) { %client.name = %name; }
function serverCmdMissionStartPhase3Done(%client, %sequence) { commandToClient(%client, 'Ready', %sequence); }
function Game::spawnPlayer(%game, %client) { %client.player = new Player() { dataBlock = Armor; client = %client; }; }
function Flag::onCollision(%data, %flag, %player)
{
   %flag.setTransform("0 0 9");
   $score[%player.client.name]++;
}
"#;

#[test]
fn each_engine_has_its_own_rules_in_source_and_in_a_build() {
    let folder = Folder::copy_of("tests/engines");
    for engine in ENGINES {
        let expected = folder.text(&format!("{engine}.out"));
        folder.run(&["play", "rules.cs", "--engine", engine]).succeeds().prints(&expected);
        folder.run(&["build", "rules.cs", "--engine", engine, "-o", "game.bin"]).succeeds();
        folder.run(&["play", "game.bin"]).succeeds().prints(&expected);
    }
    assert_eq!(folder.text("notes.txt"), "stored\n");
}

#[test]
fn a_folder_is_recognised_and_the_sign_is_named() {
    let signs: [(&[&str], &str); 7] = [
        (&["console_start.cs", "Add-Ons/x"], "tribes2`, because of console_start.cs"),
        (&["base/scripts.vl2"], "tribes2`, because of scripts.vl2"),
        (&["Add-Ons/x", "common/x"], "blockland`, because of the folder Add-Ons"),
        (&["Description.txt", "Server.cs"], "blockland`, because of description.txt beside server.cs"),
        (&["main.tscript", "common/x"], "torque3d`, because of main.tscript"),
        (&["b.tscript", "c.tscript"], "torque3d`, because of b.tscript"),
        (&["common/x"], "tge`, because of main.cs beside common/"),
    ];
    for (files, said) in signs {
        let folder = Folder::with(&TWICE);
        files.iter().for_each(|file| folder.write(file, ""));
        folder
            .run(&["play", "main.cs"])
            .succeeds()
            .prints("2\n")
            .complains(&[&format!("note: taking `--engine {said}")]);
        folder.run(&["play", "main.cs", "--engine", "none"]).succeeds().prints("1\n").never_complains();
    }
    Folder::with(&TWICE).run(&["play", "main.cs"]).succeeds().prints("1\n").never_complains();
}

#[test]
fn a_build_and_a_session_keep_their_rules_when_the_folder_changes() {
    let folder = Folder::with(&TWICE);
    folder.run(&["build", "main.cs", "-o", "game.bin"]).succeeds();
    folder.debug(&["main.cs"], &["continue", "save plain.json"]).succeeds();
    folder.debug(&["main.cs", "--engine", "tge"], &["continue", "save tge.json"]).succeeds();
    folder.write("older.json", folder.text("plain.json").replace("\"engine\": \"none\",", ""));
    folder.write("console_start.cs", "");
    folder.run(&["play", "game.bin"]).prints("1\n").never_complains();
    folder.run(&["play", "game.bin", "--engine", "tge"]).prints("1\n").complains(&["was built for `none`"]);
    for (session, engine) in [("plain.json", "none"), ("older.json", "none"), ("tge.json", "tge")] {
        let ran = folder.debug(&["--replay", session], &["reload", "info engine"]).succeeds();
        ran.prints_in_order(&[&format!("--engine {engine}.")]).never_shows("another build").never_complains();
    }
    folder.edit("tge.json", "\"stand_ins\": \"", "\"stand_ins\": \"0");
    folder.debug(&["--replay", "tge.json"], &["print $n"]).succeeds().prints_in_order(&["another build", "2\n"]);
    folder.run(&["run", "--replay", "tge.json", "--engine", "none"]).exits(2).complains(&["contradicts the session"]);
}

#[test]
fn an_engine_has_its_own_encoding_and_counts_its_bytes() {
    let folder = Folder::with(&[(
        "utf8.cs",
        "$a = \"é!\"; echo(strlen($a), strpos($a, \"!\"), getSubStr($a, 0, 1), getSubStr($a, 1, 2));",
    )]);
    folder.write("old.cs", b"echo(strlen(\"\xe9\"), \"\xe9\");");
    folder.run(&["play", "old.cs", "--engine", "tribes2"]).prints("1é\n").never_complains();
    folder.run(&["play", "old.cs", "--engine", "tge"]).complains(&["not valid UTF-8"]);
    folder.run(&["play", "utf8.cs", "--engine", "tribes2", "--encoding", "utf-8"]).prints("32é!\n");
    folder.run(&["play", "utf8.cs"]).prints("21é!\n");
}

#[cfg(unix)]
#[test]
fn a_piped_source_is_read_in_the_encoding_of_the_engine() {
    let arguments = ["play", "/dev/stdin", "--lang", "torque", "--engine", "tribes2"];
    Folder::with(&[]).run_with_stdin(&arguments, "echo(\"é\");").prints("Ã©\n");
}

#[test]
fn a_client_joins_and_a_touch_can_be_stopped_in_and_gone_back_from() {
    let commands = [
        "continue",
        "$c = joinClient(\"Ayla\")",
        "break Flag::onCollision",
        "collide($c.player, Flag)",
        "continue",
        "step",
        "backtrace",
        "continue",
        "why Flag.position",
        "reverse-continue",
        "print Flag.getPosition() SPC \"[\" @ $scoreAyla @ \"]\"",
    ];
    Folder::with(&[("console_start.cs", SERVER)])
        .debug(&["."], &commands)
        .succeeds()
        .never_shows("scriptdbg::")
        .prints_in_order(&[
            "serving -nologin\n",
            "<<commandToClient(1029, \"Ready\", 4)>>",
            "console_start.cs:12 in Flag::onCollision",
            "Now at ./console_start.cs:13 in Flag::onCollision",
            "It was written at ./console_start.cs:12",
            "\"1 2 3 []\"",
        ]);
}

#[test]
fn the_later_engines_take_a_client_as_far_as_its_entering_the_game() {
    let script = "function GameConnection::onConnect(%client, %name) { if (%name !$= \"\") %client.name = %name; }\n\
                  function GameConnection::onClientEnterGame(%client) { echo(%client.name SPC ClientGroup.getCount()); }\n\
                  joinClient(\"Ayla\");";
    for engine in ["tge", "blockland", "torque3d"] {
        Folder::with(&[("main.cs", script)])
            .run(&["play", "main.cs", "--engine", engine])
            .prints("Ayla 1\n")
            .never_complains();
    }
}

#[test]
fn the_game_is_given_its_command_line() {
    let folder = Folder::with(&[("console_start.cs", SERVER)]);
    folder.run(&["play", ".", "--game-args", "-dedicated  -mission Ice"]).prints("serving Ice\n");
    folder.run(&["play", ".", "--game-args", ""]).prints("");
}

#[test]
fn unknown_functions_are_one_ranked_summary_that_goes_back_in_time() {
    let folder = Folder::with(&[("main.cs", "rare();\nfor (%i = 0; %i < 30; %i++)\n   RootGroup.often();")]);
    let ran = folder.run(&["play", "main.cs", "--engine", "tge"]).succeeds().never_shows("unknown method");
    ran.complains(&["calls of 2 unknown functions", "30  SimGroup::often at main.cs:3\n", " 1  rare at main.cs:1\n"]);
    let commands = ["continue", "info missed", "prnt(1)", "restart", "catch call", "continue", "info missed"];
    let ran = folder.debug(&["main.cs", "--engine", "tge"], &commands).complains(&["unknown function `prnt`"]);
    ran.prints_in_order(&[
        "2 unknown functions",
        "30  SimGroup::often at main.cs:3\n     1  rare",
        "rare()",
        "     1  rare at main.cs:1\n",
    ]);
}

#[test]
fn a_script_or_the_host_file_replaces_a_stand_in() {
    let script = "function getRandomSeed() { return \"mine\"; }\n\
                  package P { function isDemo() { return \"was \" @ Parent::isDemo(); } };\nactivatePackage(P);\n\
                  echo(getRandomSeed() SPC isDemo() SPC findFirstFile(\"*\") SPC new Player().getPosition());\nlogIn();\n\
                  function last() { logIn(); }\nlast();";
    let host =
        "[functions]\nfindFirstFile.returns = \"hosted\"\n\"Player::getPosition\".returns = \"7 7 7\"\nlogIn = {}";
    let folder = Folder::with(&[("main.cs", script), ("host.toml", host)]);
    let ran = folder.run(&["play", "main.cs", "--engine", "tribes2", "--host", "host.toml"]);
    ran.succeeds().prints("mine was 0 hosted 7 7 7\n<<logIn()>>\n<<logIn()>>\n");
}

#[test]
fn an_engine_alone_opens_a_prompt_and_goes_with_no_other_language() {
    let folder = Folder::with(&[("a.npc", "")]);
    folder
        .run(&["repl", "--engine", "torque3d", "--batch", "-x", "getToken(\"a,b\", \",\", 1)"])
        .succeeds()
        .prints_in_order(&["\"b\""]);
    folder.run(&["play", "a.npc", "--engine", "tge"]).exits(2).complains(&["--engine does not go with npc"]);
}
