//! The uses of the old Secret by its name, and of its annotations.

use super::ledger::{Judgement, Ledger, stop};
use super::old_pair::{ONLY_SIGNS_THE_PAIR, OldPair};
use crate::change::{Harm, Standing};
use crate::config::RELOAD_ANNOTATION;
use crate::diagnostic::Evidence;
use crate::evidence::lexicon::{self, Reading};
use crate::evidence::mentions::{self, Mention, Target};
use crate::evidence::text;
use crate::hash::HashMap;
use crate::k8s::permissions::Request;
use crate::k8s::secret::Part;
use crate::k8s::{Container, Id, Kind, Object, Workload};
use crate::multimap::MultiMap;
use crate::proof::comparison::Comparison;

/// How the annotations begin that only tell a deployment tool what to do with the object.
const BOOKKEEPING: [&str; 13] = [
    "helm.sh/",
    "meta.helm.sh/",
    "argocd.argoproj.io/",
    "kubectl.kubernetes.io/",
    "config.kubernetes.io/",
    "config.k8s.io/",
    "internal.config.kubernetes.io/",
    "kustomize.",
    "internal.kpt.dev/",
    "kapp.k14s.io/",
    "cert-manager.io/",
    "certwire.dev/",
    "checksum/",
];

const ONLY_A_TEST: Standing = Standing::Works("only `helm test` runs it");

/// What becomes of the old Secret.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// The new pair goes into it.
    Reissued,
    /// Its maker goes, and the new pair has another Secret.
    Gone,
    /// It is the user's, and stays as it is.
    Kept,
}

struct OldSecret<'s, 'c> {
    comparison: &'c Comparison<'c>,
    pair: &'s OldPair<'c>,
    name: &'c str,
    fate: Fate,
}

pub fn enter(ledger: &mut Ledger, pairs: &[OldPair]) {
    let comparison = ledger.comparison;
    let (mut secrets, mut targets) = (Vec::new(), Vec::new());
    for pair in pairs {
        let Some(name) = pair.old_secret else { continue };
        let fate = match pair.new_secret {
            Some(new) if new == name => Fate::Reissued,
            _ if pair.moves[0].before.is_supplied_by_user() => Fate::Kept,
            _ => Fate::Gone,
        };
        for written in pair.moves[0].before.pair.secret_names() {
            secrets.push(OldSecret { comparison, pair, name, fate });
            targets.push(Target { kind: Kind::Secret, namespace: pair.namespace, name: written });
        }
        annotations(ledger, pair);
        if fate == Fate::Gone {
            unseen_servers(ledger, pair);
        }
    }
    let readers = config_readers(comparison);
    for mention in mentions::find(&targets, &comparison.remaining) {
        let (secret, user) =
            (&secrets[mention.target], &comparison.after.install[mention.referrer]);
        if !user.is_own() && !secret.is_judged_as_file(user, &mention) {
            let judgement = secret.judge(user, readers.get(&user.id), &mention);
            ledger.enter(secret.pair.cause, user, mention.evidence(user), judgement);
        }
    }
    api_readers(ledger, &secrets);
}

/// By ConfigMap, the containers that mount it or take variables from it.
fn config_readers<'c>(comparison: &Comparison<'c>) -> MultiMap<Id, Container<'c>> {
    let (after, install) = (comparison.after, comparison.after.install);
    let containers = after.facts.workloads.all().flat_map(Workload::all_containers);
    let read = |container| text::config_maps(install, container).map(move |it| (it.id, container));
    containers.flat_map(read).collect()
}

impl<'c> OldSecret<'_, 'c> {
    /// Whether `mention` is a volume or a key of the new Secret, which `files` judges.
    fn is_judged_as_file(&self, user: &Object, mention: &Mention) -> bool {
        let is_in_pod = Kind::WORKLOADS.contains(&user.kind)
            && mention.path.iter().any(|it| ["volumes", "valueFrom", "envFrom"].contains(it));
        let is_key = user.kind == Kind::Other && mention.parent.get("key").is_some();
        self.fate == Fate::Reissued && (is_in_pod || is_key)
    }

    /// `readers` are the containers that read `user`, if it is a ConfigMap.
    fn judge(&self, user: &Object, readers: &[Container], mention: &Mention) -> Judgement {
        let name = self.name;
        let is_presented = user.kind == Kind::Other
            && lexicon::says_ingress(user.kind_name())
            && mention.path.contains(&"tls");
        // Pods behind a Service of their own present the pair, as an Ingress does.
        let is_served = || {
            Kind::WORKLOADS.contains(&user.kind)
                && mention.path.contains(&"volumes")
                && mention.parent.get("items").is_none()
                && !self.comparison.after.facts.services_of(Workload::new(user)).is_empty()
        };
        let is_own = self.own_setting(user, readers, mention);
        match self.fate {
            Fate::Reissued if is_presented => {
                let reason = format!(
                    "{user} presents Secret {name} too, and its clients do not know the new CA"
                );
                stop(Harm::Certain, reason, "give it a Secret of its own")
            }
            Fate::Reissued => is_own.map_or_else(|| self.judge_stranger(user, mention), Ok),
            Fate::Kept
                if is_own.is_none() && (is_presented || is_served() || mention.is_comment()) =>
            {
                Ok(Standing::Works("the user's Secret stays as it is"))
            }
            Fate::Kept if is_own.is_none() => {
                let reason = format!(
                    "{user} stays with the user's Secret {name}, and may need the server to have \
                     that pair"
                );
                stop(Harm::Possible, reason, "have it use the issued Secret")
            }
            Fate::Kept => {
                let reason =
                    format!("{user} is told the name of Secret {name}, which is the user's");
                stop(Harm::NeedsOldName, reason, "take that reference out")
            }
            Fate::Gone => {
                let reason = format!("{user} refers to Secret {name}, which would be gone");
                stop(Harm::NeedsOldName, reason, "take that reference out")
            }
        }
    }

    /// The standing of a mention with which the server's product is told where its pair is.
    fn own_setting(
        &self,
        user: &Object,
        readers: &[Container],
        mention: &Mention,
    ) -> Option<Standing> {
        let (pair, after) = (self.pair, self.comparison.after);
        let server = pair.moves[0].after;
        let switched =
            server.endpoint.recipe.and_then(|recipe| recipe.switch.as_ref()?.resource.as_ref());
        if switched.is_some_and(|resource| resource.kind == user.kind_name()) {
            return Some(Standing::Vouched("the recipe"));
        }
        let is_wiring = server.leaf().is_some_and(|leaf| leaf.object.id == user.id)
            || after.consumers_of(server).iter().any(|consumer| consumer.object.id == user.id);
        if is_wiring {
            return Some(Standing::Serves);
        }
        let own = Some(Workload::new(user)).filter(|_| Kind::WORKLOADS.contains(&user.kind));
        let containers = own.into_iter().flat_map(Workload::all_containers);
        let mut peers = (containers.chain(readers.iter().copied()))
            .filter(|container| pair.is_peer(container.workload.object));
        peers.find_map(|container| {
            let reading = lexicon::reading(&mention.label, &text::product_words(container));
            // A server that fetches its Secret must be told the name in some way.
            let naming =
                container.settings().iter().filter(|it| it.value.as_deref() == Some(self.name));
            let is_only_way = server.pair.through_api
                && pair.server(container).is_some()
                && naming.map(|setting| setting.name.as_str()).eq([&*mention.label]);
            let is_plain = match reading {
                Reading::OtherUse | Reading::Monitoring => false,
                _ if is_only_way => true,
                Reading::Unknown => false,
                Reading::Serving | Reading::Webhook | Reading::Bare => {
                    lexicon::suggests_pair_secret(&mention.label)
                        && !mention.statement.contains("kubectl")
                }
            };
            pair.voucher(container, &mention.label).or(is_plain.then_some(Standing::Serves))
        })
    }

    /// Judges a mention of a Secret that keeps its name, by anything but its own product.
    fn judge_stranger(&self, user: &Object, mention: &Mention) -> Judgement {
        let (name, dropped) = (self.name, self.pair.dropped_keys());
        // A JSONPath escapes the dots in a key.
        let statement = mention.statement.replace('\\', "");
        let items = mention.parent["items"].items().iter().map(|item| item["key"].text());
        let words = text::tokens(&statement).map(|word| word.trim_start_matches('.'));
        let keys: Vec<_> = words.map(|key| key.trim_start_matches("data.")).chain(items).collect();
        let parts: Vec<_> = keys.iter().filter_map(|key| Part::of_issued_key(key)).collect();
        if mention.is_comment() {
            return Ok(Standing::Works("it is a comment"));
        }
        if mention.path.last() == Some(&RELOAD_ANNOTATION) {
            return Ok(Standing::Works("it only restarts the pods when the Secret changes"));
        }
        let lost = keys.iter().find(|key| dropped.contains(**key));
        // A chart that supports cert-manager has its test try the keys of both makers.
        if user.is_test()
            && (lost.is_none() || ["tls", ".crt"].iter().any(|it| mention.node.text().contains(it)))
        {
            return Ok(ONLY_A_TEST);
        }
        if let Some(key) = lost {
            let reason = format!(
                "{user} reads `{key}`, but Secret {name} would hold only tls.crt, tls.key and ca.crt"
            );
            return stop(Harm::Certain, reason, "have it use one of those, or another Secret");
        }
        if parts == [Part::Ca] && self.pair.is_self_made {
            return Ok(ONLY_SIGNS_THE_PAIR);
        }
        if reads_no_value(&statement) {
            return Ok(Standing::Works("it only waits for the Secret, or deletes it"));
        }
        let reason = format!("{user} refers to Secret {name}, and nothing shows what for");
        stop(Harm::Possible, reason, "give that use a Secret of its own")
    }
}

/// Whether a command that names a Secret does nothing with its values.
fn reads_no_value(statement: &str) -> bool {
    let words: Vec<_> = statement.split_whitespace().collect();
    let prints =
        |word: &&str| ["-o", "--output", "--template"].iter().any(|it| word.starts_with(it));
    let has_verb = words.iter().any(|word| ["get", "wait", "describe", "delete"].contains(word));
    let is_kubectl = has_verb && lexicon::says_secret(statement) && !words.iter().any(prints);
    let tests_for_emptiness =
        words.windows(2).any(|pair| matches!(pair, ["[" | "[[", "-z" | "-n"]));
    is_kubectl
        || tests_for_emptiness
        || (words.contains(&"echo") && !statement.contains(['`', '(', '>', '|']))
}

/// Workloads whose role lists the Secret, so that they may read it with no other mention.
fn api_readers(ledger: &mut Ledger, secrets: &[OldSecret]) {
    let after = ledger.comparison.after;
    let by_name: HashMap<_, _> =
        secrets.iter().map(|secret| ((secret.pair.namespace, secret.name), secret)).collect();
    for workload in after.facts.workloads.all().filter(|_| !by_name.is_empty()) {
        let (object, permissions) = (workload.object, after.facts.rbac.permissions(workload));
        for grant in permissions.grants.iter().filter(|grant| !grant.role.is_own()) {
            let namespace = Some(grant.binding.namespace).filter(|name| !name.is_empty());
            let namespace = namespace.unwrap_or(object.namespace);
            for name in grant.resource_names().strings() {
                let request = Request::secret(namespace, name);
                let secret = by_name.get(&(namespace, name));
                let Some(secret) = secret.filter(|_| grant.allows("get", request)) else {
                    continue;
                };
                let may_read = format!("{object} may read Secret {name}");
                let judgement = match (secret.fate, secret.pair.is_peer(object)) {
                    _ if permissions.may_write(request) && secret.pair.is_self_made => {
                        Ok(Standing::Works("these were the rights of its maker, which stops"))
                    }
                    (Fate::Reissued, true) => Ok(Standing::Serves),
                    (Fate::Reissued, false) if object.is_test() => Ok(ONLY_A_TEST),
                    (Fate::Gone, _) | (Fate::Kept, true) => {
                        let reason = format!("{may_read}, which would not hold the new pair");
                        stop(Harm::NeedsOldName, reason, "take that rule out")
                    }
                    (Fate::Reissued | Fate::Kept, false) => {
                        let reason = format!("{may_read}, and nothing shows what for");
                        stop(Harm::Possible, reason, "give that use a Secret of its own")
                    }
                };
                ledger.enter(secret.pair.cause, object, Evidence::grant(grant), judgement);
            }
        }
    }
}

/// A Service that the old certificate names and the input lacks. An operator may start its pods, and
/// have them mount the Secret by its name.
fn unseen_servers(ledger: &mut Ledger, pair: &OldPair) {
    let (install, moved) = (ledger.comparison.after.install, pair.moves[0]);
    let (Some(shipped), Some(leaf)) = (pair.shipped(), moved.after.leaf()) else { return };
    let (names, suffix) = (moved.before.old_certificate().0, format!(".{}.svc", pair.namespace));
    let is_unseen = |host: &&String| {
        let service = host.strip_suffix(&suffix).filter(|name| *name != "*");
        service.is_some_and(|name| install.get(Kind::Service, pair.namespace, name).is_none())
            && leaf.covers(host)
    };
    if let Some(host) = names.iter().find(is_unseen) {
        let reason = format!("whatever serves {host} may need {shipped}, which would be gone");
        let judgement = stop(Harm::NeedsOldName, reason, "include that Service in the input");
        let evidence = Evidence::of(shipped, format!("its certificate is also for {host}"));
        ledger.enter_from_input(pair.cause, shipped.id, evidence, judgement);
    }
}

/// The annotations of a Secret that goes. A controller may act on one, and copy the Secret.
fn annotations(ledger: &mut Ledger, pair: &OldPair) {
    let Comparison { plan, .. } = ledger.comparison;
    let Some(shipped) = pair.shipped().filter(|it| plan.removes(it)) else { return };
    let (before, after) = (pair.moves[0].before, pair.moves[0].after);
    let workload = before.endpoint.workload().map(|workload| workload.object);
    let others = before.endpoint.service.into_iter().chain(workload);
    for (key, value) in shipped.annotations().entries() {
        // A chart's common annotations are on all of its objects.
        let is_common = others.clone().any(|other| other.annotations()[key] == *value);
        let is_carried = after
            .leaf()
            .is_some_and(|leaf| leaf.secret_template()["annotations"].get(key).is_some());
        let judgement = if is_carried {
            Ok(Standing::Works("the new Secret has it too"))
        } else if BOOKKEEPING.iter().any(|start| key.starts_with(start))
            || is_common
            || lexicon::says_description(key)
        {
            continue;
        } else {
            let reason = format!("{shipped} has the annotation `{key}`, which would be lost");
            stop(Harm::Possible, reason, "set it in `certificate.secretTemplate.annotations`")
        };
        let evidence =
            Evidence::at(shipped, value, format!("{shipped} has the annotation `{key}`"));
        ledger.enter_from_input(pair.cause, shipped.id, evidence, judgement);
    }
}
