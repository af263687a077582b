//! Access to the files around the input.

/// A command can look at the disk. A KRM function knows only the paths of its items.
pub trait Files {
    fn exists(&self, path: &str) -> bool;
    fn read(&self, path: &str) -> Option<String>;
}
