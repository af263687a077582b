//! What the user can do about an obstacle.

use std::fmt;
use std::mem::discriminant;

use crate::config::{SecretAccess, ServiceSettings};
use crate::printable::printable;
use crate::yaml::flow;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Remedy {
    /// A step that certwire cannot try for the user.
    Manual(String),
    Hint(Box<Hint>),
}

/// An entry of `services` that the user can paste.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hint {
    /// When the entry is right, such as "if it does nothing else that you need".
    pub condition: String,
    /// The Service's `namespace/name`.
    pub service: String,
    /// Each key, with the comment that is printed after it.
    pub keys: Vec<(Key, &'static str)>,
    /// The entries for other Services of the group, which must be pasted with it.
    pub others: Vec<Hint>,
}

/// A key of such an entry.
#[derive(Debug, Clone, PartialEq, Eq)]
#[expect(clippy::enum_variant_names, reason = "each is named as the key that users write")]
pub enum Key {
    Skip,
    Container(String),
    Recipe(String),
    Version,
    SecretName(String),
    ReadsThroughApi,
    CertFile(String),
    KeyFile(String),
    CaFile(String),
    Args(Vec<String>),
    Remove(Vec<String>),
    Ignore(Vec<String>),
    AdoptCa,
}

impl Key {
    pub fn write(&self, settings: &mut ServiceSettings) {
        match self.clone() {
            Self::Skip => settings.skip = true,
            Self::Container(name) => settings.container = Some(name),
            Self::Recipe(name) => settings.recipe = Some(name),
            // A version that is no number fits every recipe.
            Self::Version => settings.version = Some("any".into()),
            Self::SecretName(name) => settings.secret_name = Some(name),
            Self::ReadsThroughApi => settings.secret_access = Some(SecretAccess::Api),
            Self::CertFile(path) => settings.cert_file = Some(path),
            Self::KeyFile(path) => settings.key_file = Some(path),
            Self::CaFile(path) => settings.ca_file = Some(path),
            Self::Args(flags) => settings.args = Some(flags),
            Self::Remove(objects) => settings.remove = objects,
            Self::Ignore(objects) => settings.ignore = objects,
            Self::AdoptCa => settings.adopt_ca = Some(true),
        }
    }
}

impl Hint {
    pub fn new(service: String, condition: &str, keys: impl IntoIterator<Item = Key>) -> Self {
        let keys = keys.into_iter().map(|key| (key, "")).collect();
        Self { condition: condition.into(), service, keys, others: Vec::new() }
    }

    pub fn skip(service: String) -> Self {
        Self::new(service, "to silence this warning", [Key::Skip])
    }

    /// Adds `key`, in place of any other value for it.
    pub fn with(mut self, key: Key, comment: &'static str) -> Self {
        match self.keys.iter_mut().find(|(own, _)| discriminant(own) == discriminant(&key)) {
            Some(entry) => *entry = (key, comment),
            None => self.keys.push((key, comment)),
        }
        self
    }

    pub fn has(&self, test: impl Fn(&Key) -> bool) -> bool {
        self.entries().flat_map(|entry| &entry.keys).any(|(key, _)| test(key))
    }

    pub fn entries(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.others)
    }

    /// Adds the keys of `next` to the entry for its Service.
    pub fn merged(mut self, next: &Self) -> Self {
        let fill = |entry: Self| {
            next.keys.iter().cloned().fold(entry, |all, (key, comment)| all.with(key, comment))
        };
        if next.service == self.service {
            return fill(self);
        }
        match self.others.iter_mut().find(|other| other.service == next.service) {
            Some(other) => *other = fill(other.clone()),
            None => self.others.push(next.clone()),
        }
        self
    }
}

impl From<Hint> for Remedy {
    fn from(hint: Hint) -> Self {
        Self::Hint(hint.into())
    }
}

impl From<String> for Remedy {
    fn from(step: String) -> Self {
        Self::Manual(step)
    }
}

impl From<&str> for Remedy {
    fn from(step: &str) -> Self {
        Self::Manual(step.into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list = |items: &[String]| flow(&items.iter().map(String::as_str).collect());
        let line = match self {
            Self::Skip => "skip: true".into(),
            Self::Container(name) => format!("container: {name}"),
            Self::Recipe(name) => format!("recipe: {}", flow(&name.as_str().into())),
            Self::Version => "version: X.Y.Z".into(),
            Self::SecretName(name) => format!("secretName: {name}"),
            Self::ReadsThroughApi => "secretAccess: api".into(),
            Self::CertFile(path) => format!("certFile: {path}"),
            Self::KeyFile(path) => format!("keyFile: {path}"),
            Self::CaFile(path) => format!("caFile: {path}"),
            Self::Args(flags) => format!("args: {}", list(flags)),
            Self::Remove(objects) => format!("remove: {}", list(objects)),
            Self::Ignore(objects) => format!("ignore: {}", list(objects)),
            Self::AdoptCa => "adoptCa: true".into(),
        };
        f.write_str(&printable(&line))
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let hint = match self {
            Self::Manual(step) => return f.write_str(step),
            Self::Hint(hint) => hint,
        };
        write!(f, "{}:\nservices:", hint.condition)?;
        for Hint { service, keys, .. } in hint.entries() {
            write!(f, "\n- name: {}", printable(service))?;
            keys.iter().try_for_each(|(key, comment)| match *comment {
                "" => write!(f, "\n  {key}"),
                _ if comment.len() > 50 => write!(f, "\n  {key}\n  # {comment}"),
                _ => write!(f, "\n  {key}  # {comment}"),
            })?;
        }
        Ok(())
    }
}
