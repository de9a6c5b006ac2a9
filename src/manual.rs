//! For tests: keeps the generated parts of the manual true.

const START: &str = "<!-- generated -->\n";
const END: &str = "\n<!-- end of generated -->";

/// Checks the part of a page between its two markers. With `BLESS=1`, rewrites that part instead.
#[track_caller]
pub fn check_generated(page: &str, generated: &str) {
    let old = read(page);
    let (before, rest) = old.split_once(START).expect("the page marks its generated part");
    let (_, after) = rest.split_once(END).expect("the page ends its generated part");
    check_file(page, &format!("{before}{START}{generated}{END}{after}"));
}

/// The same for a file that is generated whole.
#[track_caller]
pub fn check_file(name: &str, generated: &str) {
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path(name), generated).unwrap();
    } else {
        assert!(read(name) == generated, "{name} is out of date: run the tests with BLESS=1");
    }
}

fn path(name: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn read(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap().replace("\r\n", "\n")
}
