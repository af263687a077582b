//! The stages in which a live cluster is cut over.

use crate::config::Config;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    First,
    Second,
    /// The plain output.
    Last,
}

impl Stage {
    /// The stage that the configuration asks for.
    pub fn of(config: &Config) -> Self {
        match config.cutover {
            Some(1) => Self::First,
            Some(_) => Self::Second,
            None => Self::Last,
        }
    }
}
