//! What a leaf records while its cut-over is under way.
//!
//! A stage that was written in place is the input of the next one, and no longer shows all that
//! the vendor's objects did. The last stage takes these annotations away.

use super::certificate::Certificate;
use super::secret::Part;

pub const STATE: &str = "certwire.dev/cutover";
const OLD_MAKER: &str = "certwire.dev/old-maker";
const OLD_SECRET: &str = "certwire.dev/old-secret";
const OLD_KEYS: &str = "certwire.dev/old-keys";
const OLD_BUNDLE: &str = "certwire.dev/old-bundle";
const OLD_CONFIG_MAPS: &str = "certwire.dev/old-config-maps";

#[derive(Default)]
pub struct Pending<'a> {
    /// The value of `cutover` that it was rendered with. certwire 0.1.0 did not record that.
    pub stage: Option<u8>,
    /// The Secret that the pods still serve from.
    pub old_secret: Option<&'a str>,
    /// A Job or deployer wrote that Secret, and is gone.
    pub had_bootstrap: bool,
    /// What each key of that Secret holds, if only that Job or the Secret's blank values showed it.
    pub old_keys: Option<Vec<(Part, &'a str)>>,
    /// The ConfigMaps that only that Job or deployer mounted, so that nothing runs their scripts.
    pub old_config_maps: Vec<&'a str>,
    /// The manifests have a `caBundle`, which the next stage takes out. A live object cannot show it.
    pub has_written_bundle: bool,
}

impl<'a> Pending<'a> {
    /// `None` unless `leaf` is certwire's, from a stage before its last.
    pub fn of(leaf: Certificate<'a>) -> Option<Self> {
        let leaf = leaf.object;
        let state = leaf.annotation(STATE).filter(|_| leaf.is_own())?;
        let items = |list: &'a str| list.split(',').filter(|item| !item.is_empty());
        let key = |item: &'a str| {
            let (old, issued) = item.split_once('=')?;
            Some((Part::of_issued_key(issued)?, old))
        };
        Some(Self {
            stage: state.strip_prefix("stage-").and_then(|number| number.parse().ok()),
            old_secret: leaf.annotation(OLD_SECRET),
            had_bootstrap: leaf.annotation(OLD_MAKER).is_some(),
            old_keys: leaf.annotation(OLD_KEYS).map(|list| items(list).filter_map(key).collect()),
            old_config_maps: leaf.annotation(OLD_CONFIG_MAPS).into_iter().flat_map(items).collect(),
            has_written_bundle: leaf.annotation(OLD_BUNDLE).is_some(),
        })
    }

    /// The annotations of a leaf in this state. One without a value is to be removed.
    pub fn annotations(pending: Option<&Self>) -> [(&'static str, Option<String>); 6] {
        let Some(Self {
            stage,
            old_secret,
            had_bootstrap,
            old_keys,
            old_config_maps,
            has_written_bundle,
        }) = pending
        else {
            return [STATE, OLD_MAKER, OLD_SECRET, OLD_KEYS, OLD_CONFIG_MAPS, OLD_BUNDLE]
                .map(|key| (key, None));
        };
        let keys = old_keys.as_ref().map(|keys| {
            let mut items: Vec<_> =
                keys.iter().map(|(part, old)| format!("{old}={}", part.issued_key())).collect();
            items.sort_unstable();
            items.join(",")
        });
        [
            (STATE, Some(stage.map_or("pending".into(), |number| format!("stage-{number}")))),
            (OLD_MAKER, had_bootstrap.then(|| "bootstrap".into())),
            (OLD_SECRET, old_secret.map(String::from)),
            (OLD_KEYS, keys),
            (OLD_CONFIG_MAPS, Some(old_config_maps.join(",")).filter(|list| !list.is_empty())),
            (OLD_BUNDLE, has_written_bundle.then(|| "in-manifests".into())),
        ]
    }
}
