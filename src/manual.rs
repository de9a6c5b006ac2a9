//! For tests: keeps the generated parts of the manual true.

const START: &str = "<!-- generated -->\n";
const END: &str = "\n<!-- end of generated -->";

/// Checks the part of a page between its two markers. With `BLESS=1`, rewrites that part instead.
#[track_caller]
pub fn check_generated(page: &str, generated: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
    let old = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (before, rest) = old.split_once(START).expect("the page marks its generated part");
    let (_, after) = rest.split_once(END).expect("the page ends its generated part");
    let new = format!("{before}{START}{generated}{END}{after}");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, new).unwrap();
    } else {
        assert!(old == new, "{page} is out of date: run the tests with BLESS=1");
    }
}
