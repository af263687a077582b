//! How every suite builds an install: from the files in `testdata/parts`, by edits to their text.

pub trait Builder {
    /// Appends a document.
    fn and(&self, document: &str) -> String;
    /// Replaces text that must be there.
    fn swap(&self, from: &str, to: &str) -> String;
    /// Adds a line after the one that has `anchor`, starting in the same column.
    fn after(&self, anchor: &str, line: &str) -> String;
}

impl Builder for str {
    fn and(&self, document: &str) -> String {
        format!("{self}---\n{document}")
    }

    #[track_caller]
    fn swap(&self, from: &str, to: &str) -> String {
        assert!(self.contains(from), "no {from:?} in:\n{self}");
        self.replace(from, to)
    }

    #[track_caller]
    fn after(&self, anchor: &str, line: &str) -> String {
        let found = self.lines().find(|it| it.contains(anchor)).unwrap();
        let indent = " ".repeat(found.find(anchor).unwrap());
        self.swap(&format!("{found}\n"), &format!("{found}\n{indent}{line}\n"))
    }
}
