//! All objects of the input, indexed by identity.

use std::ops::Index;

use super::sync_order::HELM_HOOK;
use super::{Caveat, Id, Kind, Object, namespace};
use crate::hash::HashMap;

pub struct Install<'a> {
    objects: Vec<Object<'a>>,
    by_kind: HashMap<Kind, Vec<Id>>,
    /// Objects by kind, namespace and name.
    current: HashMap<(Kind, &'a str, &'a str), Id>,
    /// The same by each namespace and name that kustomize has replaced; `None` where several fit.
    renamed: HashMap<(Kind, &'a str, &'a str), Option<Id>>,
    /// The definitions of an object that come before its last one, and are equal to it.
    copies: HashMap<Id, Vec<Id>>,
    /// By a vendor's Secret, Issuer or Certificate, the one of the same name that certwire emitted.
    shadowed: HashMap<Id, Id>,
    /// The host is `kustomize build`, which substitutes `$(VARS)` after the function has run.
    pub in_kustomize: bool,
}

impl<'a> Install<'a> {
    /// `namespace` is that of objects that name none. If empty, it is inferred.
    pub fn new(mut objects: Vec<Object<'a>>, namespace: &'a str) -> Self {
        let default =
            Some(namespace).filter(|name| !name.is_empty()).or_else(|| namespace::infer(&objects));
        for (index, object) in objects.iter_mut().enumerate() {
            object.id = Id(index);
            if let Some(prefix) = object.name_prefix() {
                object.name = prefix;
                let reason = format!(
                    "{} {prefix} has only a `generateName`, so a change could not name it",
                    object.kind_name()
                );
                object.caveat.get_or_insert(Caveat::new(reason, "give it a `name`"));
            }
            if object.kind.is_cluster_scoped() {
                object.namespace = "";
            } else if object.namespace.is_empty()
                && ![Kind::Other, Kind::Kustomization].contains(&object.kind)
            {
                object.namespace = default.unwrap_or_default();
            }
        }
        let mut install = Self {
            in_kustomize: objects
                .iter()
                .any(|object| object.annotation("kustomize.config.k8s.io/id").is_some()),
            current: HashMap::default(),
            objects,
            by_kind: HashMap::default(),
            renamed: HashMap::default(),
            copies: HashMap::default(),
            shadowed: HashMap::default(),
        };
        // As in an apply, the last definition wins. certwire's own objects yield to a vendor's.
        let last_first = install.objects.iter().rev();
        let (own, others): (Vec<_>, Vec<_>) = last_first.partition(|object| object.is_own());
        for id in others.iter().chain(&own).map(|object| object.id).collect::<Vec<_>>() {
            install.register(id);
        }
        let Self { objects, by_kind, .. } = &mut install;
        for ids in by_kind.values_mut() {
            ids.sort_by_key(|id| (objects[id.index()].namespace, objects[id.index()].name, *id));
        }
        install
    }

    fn register(&mut self, id: Id) {
        let object = &self.objects[id.index()];
        let kind = object.kind;
        // Objects with one `generateName` are each made under a name of their own.
        if !matches!(kind, Kind::Other | Kind::Kustomization) && object.name_prefix().is_none() {
            if object.is_local_config() || object.name.is_empty() {
                return;
            }
            if let Some(last) = self.get(kind, object.namespace, object.name) {
                return self.note_duplicate(id, last.id);
            }
            self.current.insert((kind, object.namespace, object.name), id);
            let namespaces = object.previous_identities().map(|(namespace, _)| namespace);
            let written = Some(object.written_namespace())
                .filter(|name| !name.is_empty())
                .unwrap_or("default");
            let moved = (!object.namespace.is_empty()).then_some(written);
            for namespace in namespaces.chain([object.namespace]).chain(moved) {
                let namespace = if kind.is_cluster_scoped() { "" } else { namespace };
                for name in object.names() {
                    if (namespace, name) != (object.namespace, object.name) {
                        let known = self.renamed.entry((kind, namespace, name)).or_insert(Some(id));
                        *known = known.filter(|&known| known == id);
                    }
                }
            }
        }
        self.by_kind.entry(kind).or_default().push(id);
    }

    fn note_duplicate(&mut self, id: Id, last: Id) {
        let (this, other) = (&self[id], &self[last]);
        let (kind, is_displaced) = (this.kind, this.is_own() && !other.is_own());
        if is_displaced && matches!(kind, Kind::Secret | Kind::Issuer | Kind::Certificate) {
            self.shadowed.insert(last, id);
            // The vendor's Secret is the one that counts. The others still form certwire's chain.
            self.by_kind.entry(kind).or_default().extend((kind != Kind::Secret).then_some(id));
            return;
        }
        let caveat = match (this.file, other.file) {
            _ if is_displaced => Caveat::new(
                format!("{other} has the name of one that certwire added"),
                "delete the one that has the annotation `certwire.dev/provider`",
            ),
            (Some(one), Some(two)) if one != two => Caveat::new(
                format!("both {one} and {two} define {this}, and two overlays are not one install"),
                "run certwire on one overlay, or `kustomize build OVERLAY | \
                 certwire overlay --output DIR`",
            ),
            _ if are_hook_twins(this, other) => {
                return self.by_kind.entry(this.kind).or_default().push(id);
            }
            _ if this.node != other.node => {
                Caveat::new(format!("{this} is defined twice, differently"), "keep one")
            }
            _ => return self.copies.entry(last).or_default().push(id),
        };
        self.objects[last.index()].caveat.get_or_insert(caveat);
    }

    /// Every object in input order, with duplicates and local configuration.
    pub fn objects(&self) -> &[Object<'a>] {
        &self.objects
    }

    /// The objects of one kind, sorted by namespace and name.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Object<'a>> {
        self.by_kind.get(&kind).into_iter().flatten().map(|&id| &self[id])
    }

    /// The object that has this name now. Cluster-scoped kinds ignore `namespace`.
    pub fn get(&self, kind: Kind, namespace: &str, name: &str) -> Option<&Object<'a>> {
        let namespace = if kind.is_cluster_scoped() { "" } else { namespace };
        self.current.get(&(kind, namespace, name)).map(|&id| &self[id])
    }

    pub fn secret(&self, namespace: &str, name: &str) -> Option<&Object<'a>> {
        self.get(Kind::Secret, namespace, name)
    }

    /// The object that a reference means, by its current name or one that kustomize replaced.
    pub fn resolve(&self, kind: Kind, namespace: &str, name: &str) -> Option<&Object<'a>> {
        let namespace = if kind.is_cluster_scoped() { "" } else { namespace };
        self.get(kind, namespace, name)
            .or_else(|| Some(&self[(*self.renamed.get(&(kind, namespace, name))?)?]))
    }

    /// The object of this name that certwire emitted, even if a vendor's has the name too.
    pub fn own(&self, kind: Kind, namespace: &str, name: &str) -> Option<&Object<'a>> {
        let object = self.resolve(kind, namespace, name)?;
        let shadowed = self.shadowed.get(&object.id).map(|&id| &self[id]);
        shadowed.or(object.is_own().then_some(object))
    }

    /// certwire's own Issuers and Certificates whose name a vendor's has taken.
    pub fn displaced(&self) -> Vec<&Object<'a>> {
        let own = self.shadowed.values().map(|&id| &self[id]);
        let mut all: Vec<_> = own.filter(|object| object.kind != Kind::Secret).collect();
        all.sort_by_key(|object| object.id);
        all
    }

    /// Equal definitions of an object, which must change with it.
    pub fn copies(&self, id: Id) -> &[Id] {
        self.copies.get(&id).map_or(&[], Vec::as_slice)
    }
}

/// A chart may apply one webhook configuration in two forms, under different Helm hooks. Each is a
/// consumer of its own.
fn are_hook_twins(one: &Object, other: &Object) -> bool {
    matches!(one.kind, Kind::MutatingWebhookConfiguration | Kind::ValidatingWebhookConfiguration)
        && one.annotation(HELM_HOOK) != other.annotation(HELM_HOOK)
}

impl<'a> Index<Id> for Install<'a> {
    type Output = Object<'a>;

    fn index(&self, id: Id) -> &Object<'a> {
        &self.objects[id.index()]
    }
}
