//! A pair that a plan replaces, with what is needed to judge its uses.

use indexmap::IndexMap;

use super::ledger::{Judgement, stop};
use crate::change::{Harm, Standing};
use crate::evidence::lexicon::{self, Reading};
use crate::evidence::{address, given, text};
use crate::hash::{HashMap, HashSet};
use crate::k8s::secret::{self, Part};
use crate::k8s::{Container, Id, Kind, Object, Workload};
use crate::proof::comparison::{Comparison, Move};
use crate::topology::{Maker, Peers, Server};

pub struct OldPair<'c> {
    comparison: &'c Comparison<'c>,
    /// The servers that have it. There is at least one.
    pub moves: Vec<&'c Move<'c>>,
    /// The Service of the first, in the input.
    pub cause: Id,
    pub namespace: &'c str,
    pub old_secret: Option<&'c str>,
    pub new_secret: Option<&'c str>,
    /// The install made its CA on the cluster, for this pair alone. Any other CA may have signed
    /// for others, and may be known to clients that the input does not show.
    pub is_self_made: bool,
    peers: Peers<'c>,
    /// By their containers in the output.
    servers: HashMap<(Id, &'static str, usize), &'c Move<'c>>,
    services: HashSet<&'c str>,
}

pub fn all<'c>(comparison: &'c Comparison<'c>) -> Vec<OldPair<'c>> {
    let mut sharing: IndexMap<_, Vec<_>> = IndexMap::new();
    for moved @ Move { before, after, .. } in &comparison.moves {
        let new = after.pair.secret.ok_or(after.endpoint.name);
        let key = (before.endpoint.namespace, before.pair.secret, new);
        sharing.entry(key).or_default().push(moved);
    }
    sharing.into_values().map(|moves| OldPair::new(comparison, moves)).collect()
}

fn is_self_made(server: &Server) -> bool {
    match server.maker {
        _ if server.serves_earlier() => true,
        Maker::Itself => !server.is_supplied_by_user(),
        Maker::Bootstrap | Maker::Retired | Maker::InitContainer(_) | Maker::Unverified => true,
        Maker::Offline(_) => true,
        _ => false,
    }
}

impl<'c> OldPair<'c> {
    fn new(comparison: &'c Comparison<'c>, moves: Vec<&'c Move<'c>>) -> Self {
        let Move { before, after, service } = moves[0];
        let by_container =
            |moved: &&'c Move<'c>| Some((moved.after.endpoint.backend()?.key(), *moved));
        Self {
            comparison,
            cause: *service,
            namespace: before.endpoint.namespace,
            old_secret: before.pair.secret,
            new_secret: after.pair.secret,
            is_self_made: moves.iter().all(|moved| is_self_made(moved.before)),
            peers: Peers::of(moves.iter().map(|moved| moved.before)),
            servers: moves.iter().rev().filter_map(by_container).collect(),
            services: moves.iter().map(|moved| moved.after.endpoint.name).collect(),
            moves,
        }
    }

    /// The Secret that the manifests shipped for it.
    pub fn shipped(&self) -> Option<&'c Object<'c>> {
        self.moves[0].before.pair.shipped
    }

    /// The server that `container` of the output is.
    pub fn server(&self, container: Container) -> Option<&'c Move<'c>> {
        self.servers.get(&container.key()).copied()
    }

    /// Whether `object` of the output runs one of its servers, or another part of their product.
    pub fn is_peer(&self, object: &Object) -> bool {
        let original = &self.comparison.before.install[self.comparison.origin(object.id)];
        Kind::WORKLOADS.contains(&object.kind) && self.peers.include(Workload::new(original))
    }

    /// Whether `container` is a server or another part of their product. A server's sidecar is one
    /// only if it has the server's image, or listens itself.
    pub fn is_part(&self, container: Container) -> bool {
        let mut servers = container.workload.containers().filter(|it| self.server(*it).is_some());
        let is_foreign =
            servers.next().is_some_and(|server| server.image().0 != container.image().0)
                && container.node["ports"].items().is_empty()
                && self.server(container).is_none();
        self.is_peer(container.workload.object) && !is_foreign
    }

    /// The keys that the old Secret is shown to have, and that cert-manager does not write.
    pub fn dropped_keys(&self) -> HashSet<String> {
        let mut keys: HashSet<String> = HashSet::default();
        if let Maker::Inline(inline) = self.moves[0].before.maker {
            keys.extend(secret::keys(inline).map(String::from));
        }
        for Move { before, .. } in &self.moves {
            let opened = before.pair.files().filter(|(_, file)| !file.is_assumed);
            keys.extend(opened.filter_map(|(_, file)| before.pair.secret_behind(file)?.1));
            keys.extend(
                before.secret_writes().flat_map(|write| &write.keys).map(|(key, _)| key.clone()),
            );
            let recorded = before.pending().filter(|pending| pending.had_bootstrap);
            let recorded = recorded.and_then(|pending| pending.old_keys).into_iter().flatten();
            keys.extend(recorded.map(|(_, key)| key.into()));
        }
        keys.retain(|key| Part::of_issued_key(key).is_none());
        keys
    }

    /// Who says that the flag or variable `label` is for the pair, if someone does.
    pub fn voucher(&self, container: Container, label: &str) -> Option<Standing> {
        let server = self.server(container).unwrap_or(self.moves[0]).before;
        let is_label = |word: &String| {
            let name = word.split('=').next().unwrap_or_default();
            name.trim_start_matches('-') == label.trim_start_matches('-')
        };
        let given = server.endpoint.given();
        let variables = given.env.iter().flat_map(|env| env.keys());
        let by_user = given.args.iter().flatten().chain(variables).any(is_label);
        let by_recipe = server.endpoint.recipe.is_some_and(|recipe| {
            let switches = recipe.switch.iter().flat_map(|it| it.args.iter().chain(it.env.keys()));
            let named = [&recipe.ca_flag, &recipe.secret_flag, &recipe.secret_env];
            switches
                .chain(named.into_iter().chain([&recipe.ca_secret_flag]).flatten())
                .any(is_label)
        });
        let by = [(by_user, "`services`"), (by_recipe, "the recipe")];
        let by = by.into_iter().find_map(|(vouches, by)| vouches.then_some(by));
        by.filter(|_| self.is_peer(container.workload.object)).map(Standing::Vouched)
    }

    /// Judges that `container` trusts the CA, which it is given under `label`.
    pub fn judge_trust(&self, container: Container, label: &str) -> Judgement {
        let object = container.workload.object;
        let reading = lexicon::reading(label, &text::product_words(container));
        match reading {
            Reading::Serving if self.is_part(container) && self.may_publish_ca(object) => {
                return Ok(Standing::Serves);
            }
            _ if self.is_self_made => return Ok(ONLY_SIGNS_THE_PAIR),
            Reading::OtherUse => {}
            _ if self.server(container).is_none() && self.is_called_by(container) => {
                return Ok(Standing::Works("it calls the server, and gets the new CA"));
            }
            _ => {}
        }
        let harm = if reading == Reading::OtherUse { Harm::Certain } else { Harm::Possible };
        let reason = format!(
            "{object} trusts the old CA as `{label}`, and the new CA signs for nobody else"
        );
        stop(harm, reason, "give it that CA in a Secret of its own")
    }

    /// Whether `object` of the output may need its own CA, to write it into a bundle.
    fn may_publish_ca(&self, object: &Object) -> bool {
        let (server, original) = (self.moves[0].before, self.comparison.origin(object.id));
        server.endpoint.recipe.is_some()
            || server.endpoint.given().ca_file.is_some()
            || server.rotation.rotators.iter().any(|rotator| rotator.id() == original)
    }

    fn is_called_by(&self, container: Container) -> bool {
        let namespace = container.workload.object.namespace;
        given::all(self.comparison.after.install, container).iter().any(|given| {
            let mut called = address::all(&given.text).filter_map(|it| it.service(namespace));
            called.any(|(stated, name)| stated == self.namespace && self.services.contains(name))
        })
    }
}

pub const ONLY_SIGNS_THE_PAIR: Standing =
    Standing::Works("the old CA was made for this pair alone, and it gets the new one");
