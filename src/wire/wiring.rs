//! The work in progress on one group: its change, and what to tell the user about it.

use super::Environment;
use crate::config::{Config, Provider};
use crate::k8s::{Id, Kind, Object};
use crate::notice::Notice;
use crate::obstacle::Obstacle;
use crate::plan::{Change, Plan};
use crate::topology::{Consumer, File, MARK, Server, Topology, is_own};
use crate::yaml::{Node, node};

const SYNC_WAVE: &str = "argocd.argoproj.io/sync-wave";
const ARGO_HOOK: &str = "argocd.argoproj.io/hook";
const HELM_HOOK: &str = "helm.sh/hook";
const HELM_WEIGHT: &str = "helm.sh/hook-weight";

pub struct Wiring<'t, 'a> {
    pub topology: &'t Topology<'a>,
    pub config: &'a Config,
    pub environment: &'t Environment,
    pub change: Change<'t>,
    /// New objects are written beside this one.
    subject: Id,
    /// The objects that the decisions rest on.
    involved: Vec<&'a Object<'a>>,
    headline: String,
    details: Vec<(&'static str, String)>,
    warnings: Vec<Notice>,
}

impl<'t, 'a> Wiring<'t, 'a> {
    pub fn new(
        topology: &'t Topology<'a>,
        environment: &'t Environment,
        base: &'t Plan,
        subject: Id,
    ) -> Self {
        Self {
            topology,
            config: topology.config,
            environment,
            change: Change::new(topology.install, base),
            subject,
            involved: vec![&topology.install[subject]],
            headline: String::new(),
            details: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Starts work on `servers`, and returns their consumers.
    pub fn begin(&mut self, servers: &[&Server<'a>], headline: &str) -> Vec<&'t Consumer<'a>> {
        self.headline(format!("{}: {headline}", title(servers)));
        let mut consumers: Vec<_> =
            servers.iter().flat_map(|server| self.topology.consumers_of(server)).collect();
        consumers.sort_by_key(|consumer| (consumer.object.kind, consumer.object.name));
        consumers.dedup_by_key(|consumer| consumer.object.id);
        self.involved.extend(consumers.iter().map(|consumer| consumer.object));
        for server in servers {
            self.involved.extend(server.service.into_iter().chain(server.leaf()));
            self.involved.extend(server.backend().map(|container| container.workload.object));
        }
        consumers
    }

    pub fn headline(&mut self, headline: String) {
        self.headline = headline;
    }

    /// Adds a line to the summary.
    pub fn say(&mut self, label: &'static str, text: impl Into<String>) {
        let detail = (label, text.into());
        if !self.details.contains(&detail) {
            self.details.push(detail);
        }
    }

    /// Adds a warning, which is shown if anything changes.
    pub fn warn(&mut self, message: String, help: impl Into<String>) {
        let warning = Notice::warning(Some(self.subject), message).with("help", help);
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Edits an object and, if that changes it, says `what` was mended.
    pub fn mend(&mut self, object: &Object, what: &str, edit: impl FnOnce(&mut Node)) {
        self.watch(object, what, |wiring| edit(wiring.change.edit(object)));
    }

    /// Does `work` and, if that changes `object`, says `what` was mended.
    pub fn watch<T>(
        &mut self,
        object: &Object,
        what: &str,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let before = self.change.edit(object).clone();
        let result = work(self);
        if *self.change.edit(object) != before {
            self.say("changed", format!("{object}: {what}"));
        }
        result
    }

    /// Adds an object, marked as certwire's. `namespace` is empty for a cluster-scoped one.
    pub fn add(
        &mut self,
        (api_version, kind): (&str, &str),
        namespace: &str,
        name: &str,
        body: Node,
    ) -> Result<(), Obstacle> {
        let mut object =
            node!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
        if !namespace.is_empty() {
            object.entry("metadata").set("namespace", namespace);
        }
        for (key, value) in body.entries() {
            object.set(key, value.clone());
        }
        self.add_object(object)
    }

    pub fn add_object(&mut self, mut object: Node) -> Result<(), Obstacle> {
        let (kind, metadata) = (object["kind"].text(), &object["metadata"]);
        let (namespace, name) = (metadata["namespace"].text(), metadata["name"].text());
        if self.change.is_taken(Kind::of(object["apiVersion"].text(), kind), namespace, name) {
            return Err(Obstacle::new(
                format!("there already is a {kind} called {name}"),
                "rename or remove that object",
            ));
        }
        let provider =
            if self.config.provider == Provider::Offline { "offline" } else { "cert-manager" };
        let annotations = object.entry("metadata").entry("annotations");
        annotations.set(MARK, provider);
        for (key, value) in self.ordering() {
            annotations.set(key, value);
        }
        self.change.add(object, self.subject);
        Ok(())
    }

    /// Annotations that get a new object applied no later than the pods that wait for it.
    fn ordering(&self) -> Vec<(&'static str, String)> {
        let pods = || self.involved.iter().filter(|object| !object.spec()["template"].is_null());
        let least = |key| {
            pods().filter_map(|object| object.annotation(key)?.trim().parse::<i32>().ok()).min()
        };
        let hook = |key, early: &str| {
            pods()
                .find_map(|it| it.annotation(key).filter(|it| it.contains(early)))
                .map(String::from)
        };
        let helm = hook(HELM_HOOK, "pre-install");
        let weight = helm
            .as_ref()
            .map(|_| least(HELM_WEIGHT).unwrap_or(0).min(0).saturating_sub(1).to_string());
        let wave = least(SYNC_WAVE).filter(|wave| *wave < 0).map(|wave| wave.to_string());
        let annotations = [
            (SYNC_WAVE, wave),
            (ARGO_HOOK, hook(ARGO_HOOK, "PreSync")),
            (HELM_HOOK, helm),
            (HELM_WEIGHT, weight),
        ];
        annotations.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }

    /// The object of this identity, if an earlier run emitted it.
    pub fn emitted_earlier(
        &self,
        kind: Kind,
        namespace: &str,
        name: &str,
    ) -> Option<&'a Object<'a>> {
        let object = self.topology.install.resolve(kind, namespace, name)?;
        (is_own(object) && !self.change.is_removed(object)).then_some(object)
    }

    /// `name`, or a variant of it if an object of one of these kinds has it.
    pub fn free_name(&self, kinds: &[Kind], namespace: &str, name: String) -> String {
        let (issuance, secrets) = (&self.topology.issuance, &self.topology.secrets);
        let in_use = || {
            issuance.writers(namespace, &name).iter().any(|writer| !self.change.is_removed(writer))
                || !secrets.volumes(namespace, &name).is_empty()
        };
        let taken = kinds.iter().any(|&kind| {
            self.change.is_taken(kind, namespace, &name) || (kind == Kind::Secret && in_use())
        });
        if taken { format!("{name}-certwire") } else { name }
    }

    /// The change and its notices, unless the work failed or rests on objects that are in doubt.
    pub fn finish(self, worked: Result<(), Obstacle>) -> Result<(Plan, Vec<Notice>), Obstacle> {
        let (install, plan) = (self.topology.install, self.change.finish());
        if plan.is_empty() && worked.is_ok() {
            return Ok((plan, Vec::new()));
        }
        let removed = || plan.removals.iter().map(|&id| &install[id]);
        let mut touched = self
            .involved
            .into_iter()
            .chain(plan.edits.keys().map(|&id| &install[id]))
            .chain(removed());
        if let Some(doubt) = touched
            .find_map(|it| it.caveat.as_ref())
            .or(removed().find_map(|it| it.pinned.as_ref()))
        {
            return Err(doubt.clone());
        }
        worked?;
        let mut details = self.details;
        details.sort_by_key(|(label, _)| {
            ["was", "now", "renewed", "added", "changed"].iter().position(|it| it == label)
        });
        let summary = Notice { details, ..Notice::info(Some(self.subject), self.headline) };
        Ok((plan, [summary].into_iter().chain(self.warnings).collect()))
    }
}

/// The Services of `servers`, as a phrase.
pub fn title(servers: &[&Server]) -> String {
    let mut names: Vec<_> = servers.iter().map(|server| server.qualified_name()).collect();
    names.dedup();
    format!("Service{} {}", if names.len() == 1 { "" } else { "s" }, names.join(", "))
}

/// The configuration that would tell certwire what it cannot see about `server`.
pub fn settings_hint(server: &Server, lead: &str, extra: &str) -> String {
    let dir = server
        .pair
        .mount
        .as_ref()
        .filter(|_| server.pair.secret.is_some())
        .map_or("/PATH", |mount| &mount.path);
    let path = |file: &Option<File>, name| {
        file.as_ref().map_or(format!("{dir}/{name}"), |it| it.path.clone())
    };
    format!(
        "{lead}:\nservices:\n- name: {}\n  certFile: {}\n  keyFile: {}{extra}",
        server.qualified_name(),
        path(&server.pair.cert, "CERT_FILE"),
        path(&server.pair.key, "KEY_FILE"),
    )
}
