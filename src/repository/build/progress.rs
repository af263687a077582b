//! Counts builds, for a progress line.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub struct Progress<'a> {
    done: AtomicUsize,
    expected: AtomicUsize,
    show: &'a (dyn Fn(&str) + Sync),
}

impl<'a> Progress<'a> {
    pub fn new(show: &'a (dyn Fn(&str) + Sync)) -> Self {
        Self { done: AtomicUsize::new(0), expected: AtomicUsize::new(0), show }
    }

    pub fn expect(&self, more: usize) {
        let expected = self.expected.fetch_add(more, Relaxed) + more;
        (self.show)(&format!("building {}/{expected}", self.done.load(Relaxed)));
    }

    pub fn clear(&self) {
        (self.show)("");
    }

    pub fn finish(&self, name: &str) {
        let done = self.done.fetch_add(1, Relaxed) + 1;
        (self.show)(&format!("building {done}/{}: {name}", self.expected.load(Relaxed)));
    }
}
