//! A product's version, as recipes, tags and labels write it.

/// Major, minor and patch. It is parsed loosely, since tags are seldom strict semantic versions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u32; 3]);

impl Version {
    pub const MIN: Self = Self([0; 3]);
    pub const MAX: Self = Self([u32::MAX; 3]);

    pub const fn new(major: u32, minor: u32, patch: u32) -> Self {
        Self([major, minor, patch])
    }

    /// The version that `text` starts with. `None` for `latest`, or the `v0.0.0` of a source tree.
    pub fn of(text: &str) -> Option<Self> {
        Self::parse(parts(text).next()?).filter(|&version| version != Self::MIN)
    }

    /// The first version anywhere in `tag`, as in `release-1.2` or `v1beta2-1.3.8-3.1.1`.
    pub fn in_tag(tag: &str) -> Option<Self> {
        parts(tag).find_map(Self::parse).filter(|&version| version != Self::MIN)
    }

    fn parse(text: &str) -> Option<Self> {
        let numbers = text.trim_start_matches('v').split('.');
        let mut numbers = numbers.map(|number| number.parse().ok().filter(|&it| it < u32::MAX));
        Some(Self([numbers.next()??, numbers.next()??, numbers.next().unwrap_or(Some(0))?]))
    }

    pub fn major(self) -> u32 {
        self.0[0]
    }

    pub fn minor(self) -> u32 {
        self.0[1]
    }

    /// The least version above it.
    pub fn next(self) -> Self {
        let Self([major, minor, patch]) = self;
        Self([major, minor, patch.saturating_add(1)])
    }
}

/// Splits off suffixes such as `-rc.1`. A tag or a label cannot hold a `+`, and has `_` in its place.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(['-', '+', '_'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_may_have_more_than_its_version() {
        for tag in ["v1.2.0", "1.2", "1.2.0-debian-12-r7", "1.2.0_corp.4", "v1beta2-1.2.0-3.5.0"] {
            assert_eq!(Version::in_tag(tag), Some(Version([1, 2, 0])), "{tag}");
        }
        for tag in ["", "latest", "v1", "v0.0.0-1.2.0", "sha-1234567", "1.99999999999999999999"] {
            assert_eq!(Version::in_tag(tag), None, "{tag}");
        }
    }
}
