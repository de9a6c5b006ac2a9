//! Files' names as people type them: any last parts of a path, in any case and with either slash.

/// With whatever follows it, such as a line's number.
pub fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// How many last parts two paths have in common.
pub fn shared_ending(a: &str, b: &str) -> usize {
    path_parts(a).zip(path_parts(b)).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count()
}

/// Last first, and as a script would spell them: `a.zip/b.cs` is `a/b.cs`, and both `a.vl2/b.cs` and the listing
/// `b.cs.dso/b.cs` are `b.cs`.
pub fn path_parts(path: &str) -> impl Iterator<Item = &str> {
    let mut all = path.rsplit(['/', '\\']);
    let last = all.next().unwrap_or(path);
    let folders = all.filter_map(move |part| match part.rsplit_once('.') {
        Some((stem, ending)) if ending.eq_ignore_ascii_case("zip") => Some(stem),
        Some((stem, ending)) if ending.eq_ignore_ascii_case("vl2") || stem.eq_ignore_ascii_case(last) => None,
        _ => Some(part),
    });
    [last].into_iter().chain(folders)
}

/// Whether a path ends with all the parts of a name.
pub fn ends_with_name(path: &str, name: &str) -> bool {
    path_parts(name).count() == shared_ending(path, name)
}
