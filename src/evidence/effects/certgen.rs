//! The command line of kube-webhook-certgen, which its forks share.
//!
//! See <https://github.com/kubernetes/ingress-nginx/tree/main/images/kube-webhook-certgen>.

use super::effect::{Effect, Publication, SecretWrite};
use crate::k8s::command_line::flags;
use crate::k8s::secret::Part;
use crate::k8s::{Install, Kind, Object, Setting, SettingOrigin};
use crate::shell::Word;

const COMMON_FLAGS: [&str; 5] = ["secret-name", "namespace", "log-level", "log-format", "ca-name"];
const CREATE_FLAGS: [&str; 4] = ["host", "cert-name", "key-name", "secret-type"];
const PATCH_FLAGS: [&str; 9] = [
    "webhook-name",
    "apiservice-name",
    "crds",
    "crd-api-groups",
    "patch-mutating",
    "patch-validating",
    "patch-failure-policy",
    "patch-mode",
    "admission-registration-version",
];

struct Flags(Vec<Setting>);

impl Flags {
    fn get(&self, name: &str) -> Option<&Setting> {
        self.0.iter().rfind(|flag| flag.name.trim_start_matches('-') == name)
    }

    fn value(&self, name: &str) -> Option<&str> {
        self.get(name)?.value.as_deref().filter(|value| !value.is_empty())
    }

    fn list(&self, name: &str) -> impl Iterator<Item = String> {
        self.value(name).into_iter().flat_map(|list| list.split(',')).map(|item| item.trim().into())
    }
}

/// The effects of `words`, which `workload` runs; `None` if they are not certgen's.
pub fn effects(words: &[Word], workload: &Object, install: &Install) -> Option<Vec<Effect>> {
    let position =
        words.iter().take(2).position(|word| matches!(&*word.text, "create" | "patch"))?;
    let flags = Flags(flags(&words[position + 1..], |_| SettingOrigin::Script));
    // kustomize's `namespace:` does not reach into arguments, so it may have left an old one there.
    let is_current = |stated: &&str| workload.previous_identities().all(|(old, _)| old != *stated);
    let namespace = flags.value("namespace").filter(is_current).unwrap_or(workload.namespace);
    let namespace = if namespace.contains('$') { workload.namespace } else { namespace };
    let secret = (namespace.to_owned(), flags.value("secret-name")?.to_owned());
    let (mut effects, own_flags) = match &*words[position].text {
        "create" => (create(&flags, secret)?, &CREATE_FLAGS[..]),
        _ => (patch(&flags, &secret, install)?, &PATCH_FLAGS[..]),
    };
    let is_known = |flag: &Setting| {
        let name = flag.name.trim_start_matches('-');
        COMMON_FLAGS.contains(&name) || own_flags.contains(&name)
    };
    let expected: usize = flags.0.iter().map(|flag| 1 + usize::from(flag.is_separate)).sum();
    if !flags.0.iter().all(is_known) || words.len() > position + 1 + expected {
        effects.push(Effect::Unknown);
    }
    Some(effects)
}

fn create(flags: &Flags, (namespace, name): (String, String)) -> Option<Vec<Effect>> {
    flags.get("host")?;
    let keys =
        [(Part::Cert, "cert"), (Part::Key, "key"), (Part::Ca, "ca")].map(|(part, default)| {
            (flags.value(&format!("{default}-name")).unwrap_or(default).to_owned(), Some(part))
        });
    let is_tls_type = flags.value("secret-type") == Some("kubernetes.io/tls");
    let write = SecretWrite { namespace, name, keys: keys.into(), is_tls_type };
    Some(vec![Effect::WritesSecret(write), Effect::Names(flags.list("host").collect())])
}

fn patch(flags: &Flags, secret: &(String, String), install: &Install) -> Option<Vec<Effect>> {
    let publication = |kind, name| Publication {
        kind,
        name,
        is_implied: false,
        secret: Some(secret.clone()),
        failure_policy: None,
    };
    let mut targets = Vec::new();
    for (kind, flag) in [
        (Kind::MutatingWebhookConfiguration, "patch-mutating"),
        (Kind::ValidatingWebhookConfiguration, "patch-validating"),
    ] {
        let switch = flags.get(flag).map(Setting::switch);
        let Some(name) = flags.value("webhook-name").filter(|_| switch != Some(Some(false))) else {
            continue;
        };
        let failure_policy = flags.value("patch-failure-policy").map(|policy| Word {
            text: policy.into(),
            is_dynamic: policy.contains('$') || switch == Some(None),
        });
        let is_implied = switch.is_none();
        targets.push(Publication { is_implied, failure_policy, ..publication(kind, name.into()) });
    }
    targets.extend(flags.list("apiservice-name").map(|name| publication(Kind::ApiService, name)));
    targets
        .extend(flags.list("crds").map(|name| publication(Kind::CustomResourceDefinition, name)));
    let mut unseen = Vec::new();
    for group in flags.list("crd-api-groups") {
        let (kind, known) = (Kind::CustomResourceDefinition, targets.len());
        let members = install.all(kind).filter(|crd| crd.spec()["group"].text() == group);
        targets.extend(members.map(|crd| publication(kind, crd.name.into())));
        // The group's CRDs are installed apart, and may have conversion webhooks.
        unseen.extend((targets.len() == known).then_some(Effect::Unknown));
    }
    (!targets.is_empty())
        .then(|| targets.into_iter().map(Effect::PublishesCa).chain(unseen).collect())
}
