//! Shares equal strings. Manifests repeat a few hundred keys and values endlessly.

use std::cell::RefCell;
use std::hash::BuildHasher;

use arcstr::ArcStr;

/// Longer strings seldom repeat.
const LONGEST: usize = 64;
const SLOTS: usize = 4096;

thread_local! {
    /// The last string with each hash. Its size is fixed, so a collision costs only a copy.
    static RECENT: RefCell<Vec<ArcStr>> = RefCell::new(vec![ArcStr::new(); SLOTS]);
}

/// `text`, in the allocation of a recent equal string if there is one.
pub fn intern(text: &str) -> ArcStr {
    if text.len() > LONGEST {
        return text.into();
    }
    let hash = foldhash::fast::FixedState::default().hash_one(text);
    RECENT.with_borrow_mut(|recent| {
        let slot = &mut recent[hash as usize % SLOTS];
        if *slot != text {
            *slot = text.into();
        }
        slot.clone()
    })
}
