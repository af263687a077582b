//! A CA that the server made itself, in the Secret where certwire's CA must go.
//!
//! cert-manager never replaces the key of certwire's CA, so it issues nothing into a Secret that
//! holds a key of another type. The manifests do not show whose key the cluster has, and a wrong
//! guess either way leaves a CA that is never renewed. So the user is asked.

use crate::change::Verb;
use crate::config::Algorithm;
use crate::diagnostic::{Attempt, Conclusion, Evidence, Notice, Obstacle};
use crate::diagnostic::{Hint, Key, Remedy};
use crate::plan::engine::hint;
use crate::plan::engine::wiring::Wiring;
use crate::recipes::MadeCa;
use crate::topology::Server;
use crate::yaml::{Node, node};

pub fn hint(server: &Server) -> Hint {
    let lead = "if it ran on the cluster before certwire, have cert-manager take that CA over";
    hint::entry(server, lead, []).with(Key::AdoptCa, "false if it never did")
}

/// Gives the `spec` of a CA the subject and key type of `own`, so that what it signed stays valid.
pub fn adopt(own: MadeCa, spec: &mut Node) {
    spec.set("commonName", own.common_name);
    let mut key = node!({"algorithm": own.algorithm});
    if let Some(size) = own.size {
        key.set("size", node!(size));
    }
    if let Some(encoding) = own.encoding {
        key.set("encoding", node!(encoding));
    }
    key.set("rotationPolicy", "Never");
    spec.set("privateKey", key);
}

/// Asks for cert-manager's label on the CA's Secret before the first Certificate names it.
///
/// cert-manager would add the label itself, which moves the Secret from one of its caches to the
/// other. For a moment it is in neither, and cert-manager may then make a new key in spite of
/// `rotationPolicy: Never` (cert-manager/cert-manager#6494).
pub fn ask_for_label(wiring: &mut Wiring, namespace: &str, secret: &str) {
    let step = format!(
        "if Secret {namespace}/{secret} is on the cluster, label it \
         `controller.cert-manager.io/fao=true`, or cert-manager may replace its key"
    );
    wiring.report.advise("first", step);
}

/// Whether the type of key is known, for a CA that the user wants taken over.
pub fn check(server: &Server) -> Attempt {
    let flag =
        server.endpoint.recipe.and_then(|recipe| recipe.own_ca.as_ref()?.algorithm_flag.as_ref());
    let is_wanted = server.keeps_own_ca() || server.endpoint.given().adopt_ca == Some(true);
    match flag.filter(|_| is_wanted && server.own_ca().is_none()) {
        Some(flag) => Err(Obstacle::new(
            format!("`--{flag}` does not show what type of key its CA has"),
            "write RSA, ECDSA or Ed25519 into that flag",
        )),
        None => Ok(()),
    }
}

/// Follows `adoptCa` in the CA of an earlier run, or asks for that setting.
pub fn settle(wiring: &mut Wiring, server: &Server) {
    let (Some(recipe), Some(secret)) = (server.endpoint.recipe, server.ca_secret()) else { return };
    let is_vendors = server.leaf().is_some_and(|leaf| !leaf.is_own());
    if recipe.own_ca.is_none() || is_vendors {
        return;
    }
    let (writers, wish) = (
        wiring.facts.issuance.writers(server.endpoint.namespace, secret),
        server.endpoint.given().adopt_ca,
    );
    let is_alike = |own: MadeCa| writers.iter().any(|ca| ca.common_name() == own.common_name);
    if let Some(own) = server.own_ca().filter(|_| wish == Some(true)) {
        let because = Conclusion::configured("adoptCa");
        for ca in writers.iter().filter(|ca| ca.is_own()) {
            let edit = |draft: &mut Node| adopt(own, draft.entry("spec"));
            wiring.edit(Verb::Edit, ca.object, "takes over the server's own CA", &because, edit);
        }
    } else if wish.is_none() && !server.keeps_own_ca() && !server.own_ca().is_some_and(is_alike) {
        let (harm, cause) = match server.own_ca().map(|own| own.algorithm) {
            Some(Algorithm::Ecdsa) => ("replace it", "its CA has another subject than certwire's"),
            _ => ("not renew it", "its CA has another type of key than certwire's, which is ECDSA"),
        };
        let message = format!(
            "if {} has made its own CA in Secret {}/{secret}, cert-manager will {harm}",
            recipe.name, server.endpoint.namespace
        );
        let warning = Notice::warning(server.endpoint.service.map(|service| service.id), message);
        let evidence = Evidence::recipe(recipe, cause);
        wiring.report.remind(
            warning.with("help", Remedy::from(hint(server)).to_string()).citing([evidence]),
        );
    }
}
