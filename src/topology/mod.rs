//! Conclusions about an install: consumer → Service → container → Secret → who makes it.
//!
//! They are drawn in stages, each from the finished ones before it. See [`Topology::new`].

pub mod admission;
mod backend;
mod bootstrap;
mod candidate;
mod endpoint;
mod fetched;
mod group;
mod injection;
mod leads;
pub mod live;
mod maker;
mod markers;
mod opaque;
mod pair;
mod peers;
mod ports;
mod products;
mod purpose;
mod recipe_switch;
mod rotation;
mod server;
mod setting_change;
mod stages;
mod switch;
#[cfg(test)]
mod tests;
mod trust;

pub use bootstrap::{Bootstrap, Role};
pub use endpoint::{Endpoint, api_server_flag};
pub use injection::Injection;
pub use leads::Lead;
pub use maker::Maker;
pub use markers::Marked;
pub use opaque::doubts_about_init;
pub use pair::{Certainty, File};
pub use peers::Peers;
pub use purpose::{Purpose, Reach};
pub use server::Server;
pub use setting_change::SettingChange;
pub use stages::Topology;
pub use switch::Switch;
pub use trust::ALLOW_DIRECT_INJECTION;
