//! A server: all that the stages concluded about one endpoint.

use super::bootstrap::Bootstrap;
use super::endpoint::{Endpoint, api_server_flag};
use super::maker::Maker;
use super::pair::Pair;
use super::rotation::Rotation;
use crate::config::FurtherSecret;
use crate::diagnostic::Conclusion;
use crate::evidence::effects::{Effect, SecretWrite};
use crate::k8s::pending::Pending;
use crate::k8s::{Certificate, secret};
use crate::recipes::MadeCa;

pub struct Server<'a> {
    pub endpoint: Endpoint<'a>,
    pub pair: Pair<'a>,
    pub bootstraps: Vec<Bootstrap<'a>>,
    pub rotation: Rotation<'a>,
    pub maker: Maker<'a>,
    /// That `maker` makes its certificate.
    pub made_by: Conclusion,
    /// The Certificate that certwire has emitted for it.
    pub earlier: Option<Certificate<'a>>,
}

impl<'a> Server<'a> {
    pub fn is_on_cert_manager(&self) -> bool {
        matches!(self.maker, Maker::CertManager(_))
    }

    /// The Certificate in the input that it serves with.
    pub fn leaf(&self) -> Option<Certificate<'a>> {
        match self.maker {
            Maker::CertManager(leaf) => leaf,
            _ => None,
        }
    }

    /// What an earlier stage of its cut-over recorded, if that is still under way.
    pub fn pending(&self) -> Option<Pending<'a>> {
        self.earlier.and_then(Pending::of)
    }

    /// Whether an earlier run took it all the way to cert-manager. A vendor's upgrade may since
    /// have brought the old objects back, but the cluster has certwire's CA.
    pub fn is_cut_over(&self) -> bool {
        self.earlier.is_some() && self.pending().is_none()
    }

    /// Whether its pods have the pair of the leaf that an earlier run emitted.
    pub fn serves_earlier(&self) -> bool {
        self.earlier.is_some_and(|leaf| Some(leaf.secret_name()) == self.pair.secret)
            && self.pending().is_none_or(|pending| pending.old_secret.is_none())
    }

    /// Whether a recipe, a setting or the library that it is built on shows that it reloads.
    pub fn is_known_to_reload(&self) -> bool {
        let by_recipe = self.endpoint.recipe.and_then(|recipe| recipe.reloads);
        let reloads = by_recipe.unwrap_or_else(|| self.has_reloading_library())
            || self.endpoint.is_told_to_reload();
        reloads && !self.serves_copy()
    }

    /// Whether it opens a copy of its pair, which an init container makes once for each pod.
    fn serves_copy(&self) -> bool {
        self.pair
            .reader
            .is_some_and(|it| Some(it.key()) != self.endpoint.backend().map(|it| it.key()))
    }

    /// Both `k8s.io/apiserver` and controller-runtime watch the files of their pair.
    fn has_reloading_library(&self) -> bool {
        let is_api_server = self.endpoint.is_aggregated
            && self.endpoint.backend().and_then(api_server_flag).is_some();
        // controller-runtime takes a directory, so a flag with the whole path shows another server.
        let is_controller_runtime = self.pair.is_at_default_path()
            && self.pair.cert.as_ref().is_some_and(|file| file.setting.is_none());
        (is_api_server && !self.pair.through_api) || is_controller_runtime
    }

    /// Whether its pair is in a Secret that the user fills, and that the manifests cannot restore.
    pub fn is_supplied_by_user(&self) -> bool {
        let mut switches = self.rotation.governing_switches();
        let is_unmade = match self.maker {
            // Its rights may be outside the input, and a switch that is on shows that it makes the pair.
            Maker::Nobody => !self.pair.through_api || switches.all(|switch| switch.is_off),
            // After stage 1 of a cut-over, it is certwire that has turned the switch off.
            Maker::Itself => {
                self.earlier.is_none()
                    && switches.clone().any(|switch| switch.is_visible)
                    && switches.all(|switch| switch.is_off)
            }
            _ => false,
        };
        // Each apply resets the keys that a shipped Secret has, so the user keeps nothing there.
        let is_reset = self.pair.has_shipped_keys()
            || self.pending().is_some_and(|pending| pending.old_keys.is_some());
        is_unmade && self.pair.secret.is_some() && !is_reset && !self.serves_earlier()
    }

    /// The names that the old certificate is shown to have, and whether it was also a client's.
    pub fn old_certificate(&self) -> (Vec<String>, bool) {
        match self.maker {
            Maker::Inline(old) | Maker::Offline(old) => {
                let firsts = secret::chains(old).filter_map(|chain| chain.into_iter().next());
                // A CA has no names, unless it is also the leaf.
                let Some(leaf) = firsts.max_by_key(|first| (!first.is_ca, first.dns_names.len()))
                else {
                    return (Vec::new(), false);
                };
                let addresses = leaf.ip_addresses.iter().map(ToString::to_string);
                (leaf.dns_names.iter().cloned().chain(addresses).collect(), leaf.client_auth)
            }
            // Where only some of a vendor's files are new, the Job that listed the names is still gone.
            Maker::CertManager(_) | Maker::Nobody | Maker::Retired => {
                let Some(old) = self.leaf().or(self.earlier) else { return (Vec::new(), false) };
                let names = old.dns_names().chain(old.ip_addresses());
                (names.map(String::from).collect(), old.has_usage("client auth"))
            }
            _ => {
                let effects = self.bootstraps.iter().flat_map(|bootstrap| bootstrap.effects());
                let names = effects.filter_map(|effect| match effect {
                    Effect::Names(names) => Some(names.clone()),
                    _ => None,
                });
                (names.flatten().collect(), false)
            }
        }
    }

    /// What its bootstraps write into Secrets.
    pub fn secret_writes(&self) -> impl Iterator<Item = &SecretWrite> {
        self.bootstraps.iter().flat_map(Bootstrap::secret_writes)
    }

    /// Its maker, as a phrase.
    pub fn mechanism(&self) -> String {
        self.maker.describe(&self.bootstraps)
    }

    /// The Secret from whose `tls.crt` it reads its CA.
    pub fn ca_secret(&self) -> Option<&'a str> {
        let (recipe, container) = (self.endpoint.recipe?, self.endpoint.backend()?);
        let flagged = recipe.ca_secret_flag.as_ref().and_then(|flag| container.flag_value(flag));
        flagged.or(recipe.ca_secret_name.as_deref())
    }

    /// The CA that it makes in that Secret when it manages its own certificate.
    pub fn own_ca(&self) -> Option<MadeCa<'a>> {
        self.endpoint.recipe?.own_ca.as_ref()?.made_by(self.endpoint.backend()?)
    }

    /// Whether it goes on looking after that CA, and so may make it before cert-manager does.
    pub fn keeps_own_ca(&self) -> bool {
        self.endpoint.recipe.is_some_and(|it| it.keeps_given_pair && it.own_ca.is_some())
    }

    /// That CA, if cert-manager's must be like it, or the user has cert-manager take it over.
    pub fn adopted_ca(&self) -> Option<MadeCa<'a>> {
        self.own_ca()
            .filter(|_| self.keeps_own_ca() || self.endpoint.given().adopt_ca == Some(true))
    }

    /// The Secrets that other parts of its product need from its CA.
    pub fn further_secrets(&self) -> &'a [FurtherSecret] {
        self.endpoint.recipe.map_or(&[], |recipe| &recipe.further_secrets)
    }

    pub fn conclusions(&self) -> impl Iterator<Item = &Conclusion> {
        [&self.endpoint.serves, &self.pair.conclusion, &self.made_by]
            .into_iter()
            .chain(self.bootstraps.iter().map(|bootstrap| &bootstrap.conclusion))
            .chain(self.rotation.switches.iter().map(|switch| &switch.conclusion))
    }
}
