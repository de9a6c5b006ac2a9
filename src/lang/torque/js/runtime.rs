//! The runtime's modules, joined into one scope.

/// Each comes after those that it uses while it loads.
const MODULES: &[&str] = &[
    include_str!("runtime/settings.js"),
    include_str!("runtime/report.js"),
    include_str!("runtime/values.js"),
    include_str!("runtime/operators.js"),
    include_str!("runtime/store.js"),
    include_str!("runtime/functions.js"),
    include_str!("runtime/words.js"),
    include_str!("runtime/strings.js"),
    include_str!("runtime/maths.js"),
    include_str!("runtime/classes.js"),
    include_str!("runtime/objects.js"),
    include_str!("runtime/methods.js"),
    include_str!("runtime/events.js"),
    include_str!("runtime/lifetime.js"),
    include_str!("runtime/simulation.js"),
    include_str!("runtime/files.js"),
    include_str!("runtime/api.js"),
];

/// Without `import` and `export`.
pub fn lines() -> impl Iterator<Item = &'static str> {
    let mut in_import = false;
    let mut after_blank = false;
    MODULES.iter().flat_map(|module| module.lines().chain([""])).filter_map(move |line| {
        let imports = in_import || line.starts_with("import ");
        in_import = imports && !line.ends_with(';');
        if imports || line.starts_with("/** @import ") || (line.is_empty() && after_blank) {
            return None;
        }
        after_blank = line.is_empty();
        Some(line.strip_prefix("export ").unwrap_or(line))
    })
}
