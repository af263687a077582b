//! A map with any number of values for each key, which is built once.

/// Most keys of an install's indexes have one value. A hash map of vectors would take four times
/// the memory for that.
pub struct MultiMap<K, V> {
    /// Sorted, with a key for each value.
    keys: Box<[K]>,
    values: Box<[V]>,
}

impl<K: Ord, V> MultiMap<K, V> {
    /// The values of `key`, in the order in which they were given.
    pub fn get(&self, key: &K) -> &[V] {
        let start = self.keys.partition_point(|other| other < key);
        let count = match &self.keys[start..] {
            [first, ..] if first != key => 0,
            [_, second, ..] if second != key => 1,
            rest => rest.partition_point(|other| other == key),
        };
        &self.values[start..start + count]
    }
}

impl<K, V> Default for MultiMap<K, V> {
    fn default() -> Self {
        Self { keys: Box::default(), values: Box::default() }
    }
}

impl<K: Ord, V> FromIterator<(K, V)> for MultiMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by(|one, other| one.0.cmp(&other.0));
        let (keys, values): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        Self { keys: keys.into(), values: values.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_has_its_values_in_their_order() {
        let map = MultiMap::from_iter([("b", 3), ("d", 0), ("b", 1), ("a", 2)]);
        let found = ["a", "b", "c", "d", "e"].map(|key| map.get(&key));
        assert_eq!(found, [&[2][..], &[3, 1], &[], &[0], &[]]);
    }
}
