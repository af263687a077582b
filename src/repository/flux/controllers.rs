//! The version and feature gates of Flux's controllers, where the repository shows them.

use crate::config::Version;
use crate::k8s::split_image;
use crate::repository::cluster::Cluster;
use crate::repository::part::scalar_text;
use crate::yaml;

/// The first Flux with Helm 4, which applies server-side and shows hooks to post-renderers.
const HELM_4: Version = Version::new(2, 8, 0);
/// From here until Flux 2.9, hooks are hidden again:
/// <https://github.com/fluxcd/helm-controller/issues/1469>.
const HOOKS_HIDDEN_AGAIN: Version = Version::new(2, 8, 6);
const FLUX_2_9: Version = Version::new(2, 9, 0);

pub struct Controller {
    /// The release of Flux that it is part of. The latest, if none is pinned.
    version: Version,
    /// What shows that version, as a clause.
    shown_by: String,
    /// Its flags, or the patches that may set them.
    flags: String,
}

impl Controller {
    /// The one called `name`: its Deployment, or else what the Flux Operator would install.
    pub fn find(cluster: Cluster, name: &str) -> Option<Self> {
        if let Some(deployment) = cluster.find("Deployment", "", name) {
            let container = &deployment.spec()["template"]["spec"]["containers"][0];
            let tag = split_image(container["image"].text()).1;
            return Some(Self {
                version: Version::of(tag).map_or(Version::MAX, |own| flux_version(name, own)),
                shown_by: format!("{name} is {tag}"),
                flags: yaml::flow(&container["args"]),
            });
        }
        let instance = cluster.find("FluxInstance", "", "flux")?.spec();
        let range = scalar_text(&instance["distribution"]["version"]);
        Some(Self {
            version: highest_in(&range),
            shown_by: format!("the FluxInstance has the version {range}"),
            flags: yaml::flow(&instance["kustomize"]),
        })
    }

    /// Whether kustomize-controller fails on a variable that has no value.
    pub fn is_strict(&self) -> bool {
        self.gate("StrictPostBuildSubstitutions").unwrap_or(self.version >= FLUX_2_9)
    }

    /// Why helm-controller cannot apply server-side.
    pub fn lacks_helm_4(&self) -> Option<String> {
        (self.version < HELM_4).then(|| format!("{}, from before Flux 2.8", self.shown_by))
    }

    /// Why helm-controller keeps hooks from post-renderers, unless a release says otherwise.
    pub fn hides_hooks(&self) -> Option<String> {
        if self.gate("UseHelm3Defaults") == Some(true) {
            return Some("helm-controller runs with `UseHelm3Defaults`".into());
        }
        let is_between = (HOOKS_HIDDEN_AGAIN..FLUX_2_9).contains(&self.version);
        let between =
            is_between.then(|| format!("{}, from Flux 2.8.6 or a later 2.8", self.shown_by));
        self.lacks_helm_4().or(between)
    }

    fn gate(&self, name: &str) -> Option<bool> {
        [true, false].into_iter().find(|value| self.flags.contains(&format!("{name}={value}")))
    }
}

/// The release of Flux that has the version `own` of a controller, as nearly as matters here.
fn flux_version(controller: &str, own: Version) -> Version {
    match controller {
        _ if own.major() == 0 => Version::MIN,
        "helm-controller" if own.minor() == 5 && own >= Version::new(1, 5, 4) => HOOKS_HIDDEN_AGAIN,
        "helm-controller" => Version::new(own.major() + 1, own.minor().saturating_add(3), 0),
        _ => Version::new(own.major() + 1, own.minor(), 0),
    }
}

/// The highest version that a range such as `2.7.5`, `2.7.x`, `~2.7` or `2.x` allows.
fn highest_in(range: &str) -> Version {
    let mut parts = range.trim_start_matches(['~', 'v', '=']).split('.').map(str::parse::<u32>);
    let mut next = || parts.next().and_then(Result::ok).unwrap_or(u32::MAX);
    let (major, minor, patch) = (next(), next(), next());
    Version::new(major, minor, if range.starts_with('~') { u32::MAX } else { patch })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hides_hooks(version: Version) -> bool {
        Controller { version, shown_by: String::new(), flags: String::new() }
            .hides_hooks()
            .is_some()
    }

    #[test]
    fn hooks_are_hidden_before_flux_2_8_and_late_in_it() {
        for range in ["2.7.5", "v2.7.x", "~2.8.0", "2.8.x", "2.8.6"] {
            assert!(hides_hooks(highest_in(range)), "{range}");
        }
        for range in ["2.8.5", "2.9.0", "2.x", ">=2.5.0", "^2.3"] {
            assert!(!hides_hooks(highest_in(range)), "{range}");
        }
        let tags = ["v0.37.4", "v1.4.5", "v1.5.3", "v1.5.4", "v1.6.0"];
        let of_tag = |tag| hides_hooks(flux_version("helm-controller", Version::of(tag).unwrap()));
        assert_eq!(tags.map(of_tag), [true, true, false, true, false]);
    }
}
