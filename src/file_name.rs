//! Names for the files that new objects and patches go in.

/// `name` with only the characters that are safe in a file's name.
pub fn file_stem(name: &str) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.');
    let safe = |c: char| if is_safe(c) { c.to_ascii_lowercase() } else { '_' };
    name.trim_start_matches('.').chars().map(safe).take(200).collect()
}

/// The first of `stem`, `stem-2`, `stem-3` and so on that is free, each followed by `extension`.
pub fn numbered(stem: &str, extension: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let further = (2..).map(|count| format!("{stem}-{count}{extension}"));
    let mut names = [format!("{stem}{extension}")].into_iter().chain(further);
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// `path` with its last element replaced by that of `other`. Its directory keeps its spelling.
pub fn sibling(path: &str, other: &str) -> String {
    let start = |path: &str| path.rfind('/').map_or(0, |slash| slash + 1);
    format!("{}{}", &path[..start(path)], &other[start(other)..])
}
