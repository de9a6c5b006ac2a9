//! The engine's classes. Their names are folded here, as they are in a method chain.

pub const SIM_OBJECT: &str = "simobject";
pub const SIM_SET: &str = "simset";
pub const SIM_GROUP: &str = "simgroup";
pub const GAME_BASE: &str = "gamebase";
pub const SCRIPT_OBJECT: &str = "scriptobject";
pub const SCRIPT_GROUP: &str = "scriptgroup";

/// A class and its ancestors, nearest first. `unlisted` is its parent if the engine has no such class.
pub fn ancestry(class: &str, unlisted: &str) -> Vec<String> {
    let own = class.to_ascii_lowercase();
    let first = parent(&own).unwrap_or(&unlisted.to_ascii_lowercase()).to_string();
    let ancestors = std::iter::successors((own != SIM_OBJECT).then_some(&*first), |&class| parent(class));
    [&*own].into_iter().chain(ancestors).map(String::from).collect()
}

fn parent(class: &str) -> Option<&'static str> {
    Some(match class {
        SIM_SET | SCRIPT_OBJECT | "simdatablock" | "sceneobject" => SIM_OBJECT,
        SIM_GROUP => SIM_SET,
        SCRIPT_GROUP | "guicontrol" => SIM_GROUP,
        GAME_BASE => "sceneobject",
        "shapebase" => GAME_BASE,
        "player" | "item" | "staticshape" | "vehicle" | "camera" => "shapebase",
        "aiplayer" => "player",
        "gamebasedata" => "simdatablock",
        "shapebasedata" => "gamebasedata",
        "playerdata" | "itemdata" | "staticshapedata" | "vehicledata" | "cameradata" => "shapebasedata",
        "aiplayerdata" => "playerdata",
        _ if class.starts_with("gui") && class.ends_with("ctrl") => "guicontrol",
        _ => return None,
    })
}
