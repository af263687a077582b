//! In which stage each step of a group's cut-over is taken.
//!
//! One rule decides it: a caller must trust the new CA before a pod presents it, and the old CA
//! until the last pod has stopped. Whatever would write the old CA back stops in stage 1.

use crate::change::Stage::{self, First, Last, Second};
use crate::diagnostic::{Attempt, Obstacle};
use crate::k8s::Call;
use crate::path::parent_dir;
use crate::plan::host::Host;
use crate::plan::provider::own_ca;
use crate::topology::{Maker, Server, Topology};

#[derive(Clone, Copy)]
pub struct Schedule {
    /// The Issuers and Certificates are added.
    pub issue: Stage,
    /// cainjector adds the new CA to each bundle.
    pub trust: Stage,
    /// A `caBundle` leaves the manifests. cainjector by then co-owns the field, so a server-side apply
    /// keeps the live value.
    pub unpin: Stage,
    /// The pods that callers verify get the new pair.
    serve: Stage,
    /// `insecureSkipTLSVerify` gives way to cainjector.
    pub verify: Stage,
}

impl Schedule {
    /// For a group that is not cut over in stages.
    pub const AT_ONCE: Self =
        Self { issue: First, trust: First, unpin: First, serve: First, verify: First };

    /// The schedule of a group, or the reason why no order of steps keeps its calls working.
    pub fn of(topology: &Topology, host: &Host, servers: &[&Server]) -> Attempt<Self> {
        if servers.iter().any(|server| server.keeps_own_ca()) {
            return Err(refusal("it publishes one CA at a time, and nothing stops it"));
        }
        if servers.iter().any(|server| !server.further_secrets().is_empty()) {
            return Err(refusal("the other parts of its product trust one CA at a time"));
        }
        if servers.iter().any(|server| server.ca_secret().is_some()) {
            return Self::under_same_ca(servers);
        }
        let staged = Self { unpin: Second, verify: Second, ..Self::AT_ONCE };
        let mut verified = servers.to_vec();
        verified.retain(|server| is_verified(topology, server));
        if verified.is_empty() {
            return Ok(staged);
        }
        verified.iter().try_for_each(|server| keeps_old_pair(topology, server))?;
        verified.iter().try_for_each(|server| keeps_old_ca(topology, host, server))?;
        let any_call = |test: fn(&Call) -> bool| {
            verified.iter().any(|server| topology.calls_to(server).any(|(_, call)| test(call)))
        };
        let is_pinned = any_call(|call| !call.lacks_bundle());
        // One pair for both kinds of caller: it is trusted, then served, then verified.
        if any_call(|call| call.skips_verification()) {
            return match is_pinned {
                true => {
                    Err(refusal("one pair serves both a pinned bundle and `insecureSkipTLSVerify`"))
                }
                false => Ok(Self { serve: Second, verify: Last, ..staged }),
            };
        }
        // A running rotator would take the new CA out of the bundle again.
        let rotates = verified.iter().any(|server| matches!(server.maker, Maker::Itself));
        let trust = if rotates && !is_pinned { Second } else { First };
        Ok(Self { trust, serve: Last, ..staged })
    }

    /// A server that publishes the CA in a Secret of its own can change its leaf, but not that CA.
    fn under_same_ca(servers: &[&Server]) -> Attempt<Self> {
        let Some(other) = servers.iter().find(|server| server.adopted_ca().is_none()) else {
            return Ok(Self { issue: Second, trust: Second, serve: Second, ..Self::AT_ONCE });
        };
        let mut obstacle = refusal("it publishes one CA at a time, from a Secret");
        if other.endpoint.recipe.is_some_and(|recipe| recipe.own_ca.is_some()) {
            obstacle.remedy = own_ca::hint(other).into();
        }
        Err(obstacle)
    }

    /// When `server` gets the new pair.
    pub fn serve(&self, topology: &Topology, server: &Server) -> Stage {
        let waits = !server.serves_earlier() && is_verified(topology, server);
        if waits { self.serve } else { self.issue }
    }

    /// The stage after which nothing is left to do.
    pub fn end(&self) -> Stage {
        self.issue.max(self.trust).max(self.unpin).max(self.serve).max(self.verify)
    }
}

/// Whether some caller would notice a change of the server's pair.
fn is_verified(topology: &Topology, server: &Server) -> bool {
    let mut calls =
        topology.sharing_pair(server).flat_map(|other| topology.calls_to(other)).peekable();
    match calls.peek() {
        Some(_) => calls.any(|(_, call)| !call.skips_verification()),
        // A further pair, such as one for metrics, had no CA that anyone could have been given.
        None => server.endpoint.extra_pair.is_none(),
    }
}

/// Whether the server can go on presenting its old certificate while the trust moves.
fn keeps_old_pair(topology: &Topology, server: &Server) -> Attempt {
    if server.serves_earlier() {
        return Ok(());
    }
    let is_generated = server.endpoint.recipe.is_some_and(|recipe| !recipe.consumers.is_empty());
    if !is_generated && topology.sharing_pair(server).all(|other| !other.endpoint.is_called()) {
        return Err(refusal("its consumers are not in the input, so cainjector cannot reach them"));
    }
    if server.endpoint.recipe.is_some_and(|recipe| recipe.replaces_bundles) {
        return Err(refusal("it replaces each bundle with its own CA whenever a pod starts"));
    }
    let is_self_made = matches!(server.maker, Maker::Itself);
    let is_unmounted = server.pair.secret.is_none() || server.pair.through_api;
    if server.endpoint.extra_pair.is_some() || (is_self_made && is_unmounted) {
        return Err(refusal("it needs a new pair as soon as it stops making its own"));
    }
    if let (Maker::InitContainer(init), Some(recipe)) = (server.maker, server.endpoint.recipe)
        && recipe.may_be_bootstrap(init)
    {
        return Err(refusal("its init container registers a CA whenever a pod starts"));
    }
    let switches = server.rotation.switches.iter().filter(|switch| !switch.is_off);
    let given = server.endpoint.settings.filter(|_| is_self_made).into_iter().flat_map(|given| {
        let values = given.env.iter().flatten().filter_map(|(_, value)| value.as_ref());
        given.args.iter().flatten().chain(values).cloned()
    });
    let mut changes = switches.map(|switch| switch.change.to_string()).chain(given);
    let directory = server.pair.cert.as_ref().map(|file| parent_dir(&file.path));
    match changes.find(|change| directory.is_some_and(|directory| change.contains(directory))) {
        Some(change) => {
            Err(refusal(&format!("`{change}` stops its rotator and changes its files at once")))
        }
        None => Ok(()),
    }
}

/// Whether the old CA stays in the live bundles, and stays the one that signed the pods' pair.
fn keeps_old_ca(topology: &Topology, host: &Host, server: &Server) -> Attempt {
    if let Some(cause) = host.cert_manager.replaces_bundles() {
        let remedy = "have cainjector keep the old CA beside the new, as it does from 1.19".into();
        return Err(Obstacle { remedy, ..refusal(&cause) });
    }
    if let Maker::Inline(secret) = server.maker
        && host.minted_secrets.as_ref().is_some_and(|all| all.contains(secret.name))
    {
        return Err(refusal(&format!("its chart puts a new pair in {secret} at each upgrade")));
    }
    let has_bundle = topology.calls_to(server).any(|(_, call)| call.written_bundle().is_some());
    match host.client_side.as_ref().filter(|_| has_bundle) {
        Some(Obstacle { reason, remedy, .. }) => {
            Err(Obstacle { remedy: remedy.clone(), ..refusal(reason) })
        }
        None => Ok(()),
    }
}

fn refusal(cause: &str) -> Obstacle {
    Obstacle::new(
        format!("`cutover` cannot stage it, since {cause}"),
        "it moves in one step when `cutover` is not set; choose a time when calls may fail",
    )
}
