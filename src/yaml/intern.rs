//! Shares equal values. Manifests repeat a few hundred keys and strings endlessly.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};

use arcstr::ArcStr;
use foldhash::fast::FixedState;

/// The last value with each hash. Its size is fixed, so a collision costs only a copy.
pub struct Recent<T>(RefCell<Box<[Option<T>]>>);

impl<T: Clone> Recent<T> {
    const SLOTS: usize = 4096;

    pub fn new() -> Self {
        Self(RefCell::new(vec![None; Self::SLOTS].into()))
    }

    /// The recent value that `fits`, or else a `new` one. Values that fit have the same `identity`.
    pub fn get(
        &self,
        identity: impl Hash,
        fits: impl Fn(&T) -> bool,
        new: impl FnOnce() -> T,
    ) -> T {
        let hash = FixedState::default().hash_one(identity);
        match &mut self.0.borrow_mut()[hash as usize % Self::SLOTS] {
            Some(recent) if fits(recent) => recent.clone(),
            slot => slot.insert(new()).clone(),
        }
    }
}

/// `text`, in the allocation of a recent equal string if there is one.
pub fn intern(text: &str) -> ArcStr {
    /// Longer strings seldom repeat.
    const LONGEST: usize = 64;
    thread_local!(static STRINGS: Recent<ArcStr> = Recent::new());
    if text.len() > LONGEST {
        return text.into();
    }
    STRINGS.with(|strings| strings.get(text, |recent| recent == text, || text.into()))
}
