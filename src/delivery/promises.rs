//! Whether a chart's own way to cert-manager keeps the promises that certwire's plan does.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crate::installs::Job;
use crate::k8s::{Answer, Call, Kind, Object, Signer};
use crate::plan::SAFE_REMAINDER;
use crate::topology::{Maker, Server};
use crate::yaml::Node;

/// What the promises are about, in one build.
pub struct Snapshot {
    servers: BTreeMap<String, Served>,
    /// Each admission webhook, by its name.
    webhooks: BTreeMap<String, Node>,
    /// The rights of all roles that are not limited by name, such as `get secrets`.
    rights: BTreeSet<String>,
    objects: BTreeSet<String>,
}

struct Served {
    mechanism: String,
    /// The `spec` and the `metadata` of its pods, a change to which rolls them.
    pods: Vec<Node>,
    secret: Option<String>,
    /// Its CA is only in the live bundles, where cainjector leaves it.
    keeps_old_ca: bool,
    reloads: Answer,
    leaf: Option<Leaf>,
}

struct Leaf {
    description: String,
    /// The least that is left of it when a pod starts.
    remainder: Duration,
    is_self_signed: bool,
}

/// A promise that is not kept.
pub struct Breach {
    pub text: String,
    /// Calls are known to fail for it, or something is weakened.
    pub is_grave: bool,
}

impl Snapshot {
    pub fn new(job: &Job) -> Self {
        let (topology, install) = (job.topology, job.install);
        let called = topology.servers.iter().filter(|server| server.endpoint.is_called());
        let webhooks = topology
            .facts
            .consumers
            .iter()
            .flat_map(|it| &it.calls)
            .filter_map(|call| call.webhook);
        let roles = install.all(Kind::Role).chain(install.all(Kind::ClusterRole));
        Self {
            servers: called
                .map(|it| (it.endpoint.qualified_name(), Served::new(job, it)))
                .collect(),
            webhooks: webhooks.map(|it| (it["name"].text().into(), it.clone())).collect(),
            rights: roles.flat_map(rights).collect(),
            objects: install
                .objects()
                .iter()
                .map(|it| format!("{} {}", it.kind_name(), it.name))
                .collect(),
        }
    }

    /// The servers that change their pair between `before` and this, and whose pods do not roll.
    pub fn unrolled<'s>(&'s self, before: &'s Self) -> impl Iterator<Item = &'s str> {
        self.moved(before).filter(|(_, old, new)| old.pods == new.pods).map(|(name, ..)| name)
    }

    /// What is wrong with going from `before` to this.
    pub fn breaches(&self, before: &Self) -> Vec<Breach> {
        let weakened = self.weakening(before).map(|text| Breach { text, is_grave: true });
        let of_servers = self.moved(before).flat_map(|(name, old, new)| new.breaches(name, old));
        weakened.into_iter().chain(of_servers).collect()
    }

    /// The lines of a summary of the move from `before` to this.
    pub fn summary(&self, before: &Self) -> Vec<(&'static str, String)> {
        let was: BTreeSet<_> =
            self.moved(before).map(|(_, old, _)| old.mechanism.clone()).collect();
        let leaves = self.moved(before).filter_map(|(.., new)| new.leaf.as_ref());
        let now: BTreeSet<_> = leaves.map(|leaf| leaf.description.clone()).collect();
        let removed = Vec::from_iter(before.objects.difference(&self.objects).map(String::as_str));
        let removed = (!removed.is_empty()).then(|| ("removed", removed.join(", ")));
        was.into_iter()
            .map(|it| ("was", it))
            .chain(now.into_iter().map(|it| ("now", it)))
            .chain(removed)
            .collect()
    }

    /// The servers that come to cert-manager: each one's name, and it before and after.
    fn moved<'s>(
        &'s self,
        before: &'s Self,
    ) -> impl Iterator<Item = (&'s str, &'s Served, &'s Served)> {
        self.servers.iter().filter_map(|(name, new)| {
            Some((name.as_str(), before.servers.get(name).filter(|old| old.leaf.is_none())?, new))
        })
    }

    fn weakening(&self, before: &Self) -> Option<String> {
        let changed = before.webhooks.iter().find_map(|(name, old)| {
            let new = self.webhooks.get(name)?;
            let is_same = |key: &str| match key {
                "clientConfig" => true,
                "failurePolicy" => new[key].text() != "Ignore" || old[key] == new[key],
                _ => old[key] == new[key],
            };
            let (field, _) = old.entries().chain(new.entries()).find(|(key, _)| !is_same(key))?;
            Some(format!("the `{field}` of the webhook {name} changes too"))
        });
        let granted =
            || Some(format!("a role gains `{}`", self.rights.difference(&before.rights).next()?));
        changed.or_else(granted)
    }
}

impl Served {
    fn new(job: &Job, server: &Server) -> Self {
        let (topology, workload) = (job.topology, server.endpoint.workload());
        let has_no_bundle =
            |call: &Call| call.written_bundle().is_none() && !call.skips_verification();
        let is_known_not_to =
            server.endpoint.recipe.is_some_and(|recipe| recipe.reloads == Some(false));
        let leaf = server.leaf().map(|leaf| Leaf {
            description: format!(
                "Certificate {} writes Secret {}, signed by {}, and lasts {}",
                leaf.object.name,
                leaf.secret_name(),
                leaf.issuer_name(),
                days(leaf.duration())
            ),
            remainder: leaf.renew_before(),
            is_self_signed: matches!(topology.facts.issuance.signer(leaf), Signer::Itself),
        });
        Self {
            mechanism: server.mechanism(),
            pods: workload
                .iter()
                .flat_map(|it| [it.pod(), it.pod_labels(), it.pod_annotations()])
                .cloned()
                .collect(),
            secret: server.pair.secret.map(String::from),
            keeps_old_ca: matches!(server.maker, Maker::Bootstrap | Maker::Nobody | Maker::Itself)
                && topology.calls_to(server).all(|(_, call)| has_no_bundle(call))
                && job.host().cert_manager.replaces_bundles().is_none(),
            reloads: match server.is_known_to_reload() || job.config.restart_on_renewal {
                true => Answer::Yes,
                false if is_known_not_to => Answer::No,
                false => Answer::Unknown,
            },
            leaf,
        }
    }

    fn breaches(&self, name: &str, old: &Self) -> Vec<Breach> {
        let Some(leaf) = &self.leaf else { return Vec::new() };
        let reloads = self.reloads == Answer::Yes;
        let doubt = match self.reloads {
            Answer::No => format!("the server behind {name} reads its pair only when it starts"),
            _ => format!("nothing shows that the server behind {name} reloads its pair"),
        };
        let mut breaches = Vec::new();
        let mut add = |text, is_grave| breaches.push(Breach { text, is_grave });
        if old.pods == self.pods {
            add(
                format!("the pods of {name} do not roll, and may keep the old pair"),
                !old.keeps_old_ca,
            );
        } else if old.secret == self.secret && !old.keeps_old_ca {
            // Such a pod keeps the old pair until the kubelet's next sync, or until it restarts.
            add(format!("a new pod of {name} may find the old pair still in its Secret"), !reloads);
        }
        if !reloads && leaf.remainder < SAFE_REMAINDER {
            let text = format!(
                "{doubt}, and a pod may start with only {} of it left",
                days(leaf.remainder)
            );
            add(text, self.reloads == Answer::No);
        }
        if leaf.is_self_signed {
            add(
                format!(
                    "the leaf of {name} is its own CA, so each renewal changes what is trusted"
                ),
                false,
            );
        }
        breaches
    }
}

fn rights(role: &Object) -> Vec<String> {
    let rules =
        role.node["rules"].items().iter().filter(|rule| rule["resourceNames"].items().is_empty());
    let of_rule = |rule: &Node| {
        let with_verbs =
            |resource| rule["verbs"].strings().map(move |verb| format!("{verb} {resource}"));
        rule["resources"].strings().flat_map(with_verbs).collect::<Vec<_>>()
    };
    rules.flat_map(of_rule).collect()
}

fn days(duration: Duration) -> String {
    format!("{} days", duration.as_secs() / 86400)
}
