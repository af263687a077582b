//! How long leaves and their private CA last.
//!
//! Many servers read their pair once, when they start. cert-manager renews the Secret, the pod goes
//! on presenting the old leaf, and from its expiry every call fails while all looks Ready. So
//! under the private CA, such a server gets a leaf that has years left whenever a pod starts.

use std::time::Duration;

use super::reloading;
use crate::change::Verb;
use crate::config::{Ca, CertificateSettings, Config};
use crate::diagnostic::{Conclusion, Evidence, Notice};
use crate::duration;
use crate::k8s::{Certificate, Signer};
use crate::plan::engine::wiring::Wiring;
use crate::topology::Server;
use crate::yaml::Node;

/// The fields of a Certificate's `spec` that state a lifetime.
pub const FIELDS: [&str; 3] = ["duration", "renewBefore", "renewBeforePercentage"];
const YEAR: Duration = Duration::from_hours(8760);
/// With less than this left of its leaf, a pod that never reloads may live to see it expire.
pub const SAFE_REMAINDER: Duration = YEAR.saturating_mul(5);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Lifetime {
    pub duration: Duration,
    /// Also the least that is ever left of the certificate in the Secret. It is never written as a
    /// percentage, which overflows before cert-manager 1.21.
    pub renew_before: Duration,
}

impl Lifetime {
    pub const SHORT: Self = Self {
        duration: CertificateSettings::DURATION,
        renew_before: CertificateSettings::DURATION.checked_div(2).unwrap(),
    };
    pub const LONG: Self =
        Self { duration: YEAR.saturating_mul(10), renew_before: YEAR.saturating_mul(6) };

    /// That of a CA which is renewed before a leaf of this duration could outlive it.
    pub fn above(leaf: Duration) -> Self {
        let usual = Ca::default();
        let leaf = Duration::from_hours(leaf.as_secs().div_ceil(3600));
        let renew_before = usual.renew_before(leaf).max(leaf);
        Self { duration: usual.duration().max(renew_before * 2), renew_before }
    }

    /// That of a new private CA, before [`cover`].
    pub fn of_new_ca(Config { ca, certificate, .. }: &Config) -> Self {
        Self { duration: ca.duration(), renew_before: ca.renew_before(certificate.duration()) }
    }

    /// That of the private CA which signs `leaf` in the input, as it is planned so far.
    pub fn of_ca_above(wiring: &Wiring, leaf: Certificate) -> Option<Self> {
        Self::of(&wiring.changes.current(private_ca(wiring, leaf)?.object)["spec"])
    }

    /// `None` unless a Certificate's `spec` states both fields.
    pub fn of(spec: &Node) -> Option<Self> {
        let field = |key: &str| duration::parse(spec[key].text());
        Some(Self { duration: field("duration")?, renew_before: field("renewBefore")? })
    }

    pub fn write(self, spec: &mut Node) {
        if Self::of(spec) != Some(self) {
            spec.remove("renewBeforePercentage");
            spec.set("duration", duration::format(self.duration));
            spec.set("renewBefore", duration::format(self.renew_before));
        }
    }

    /// Whether certwire would give a CA this lifetime, so that no user has chosen it.
    fn is_default_for_ca(self) -> bool {
        self == Self::above(self.renew_before)
    }
}

/// The CA of certwire's that signs `leaf` in the input.
fn private_ca<'a>(wiring: &Wiring<'_, 'a>, leaf: Certificate<'a>) -> Option<Certificate<'a>> {
    match wiring.facts.issuance.signer(leaf) {
        Signer::Ca(ca) if ca.is_own() => Some(ca),
        _ => None,
    }
}

/// The lifetime of the leaf in `secret`, before the user's settings. `None` keeps that of `earlier`.
/// `ca` is the lifetime of the private CA, if that is to sign the leaf.
pub fn choose(
    wiring: &Wiring,
    (servers, secret): (&[&Server], &str),
    earlier: Option<Certificate>,
    ca: Option<Lifetime>,
) -> Option<Lifetime> {
    let config = wiring.config;
    let (was_long, otherwise) = match earlier.map(|leaf| (leaf, Lifetime::of(leaf.object.spec()))) {
        None | Some((_, Some(Lifetime::SHORT))) => (false, Some(Lifetime::SHORT)),
        Some((leaf, Some(Lifetime::LONG))) if private_ca(wiring, leaf).is_some() => {
            (true, Some(Lifetime::SHORT))
        }
        Some((leaf, _)) if !leaf.is_own() && !states_lifetime(leaf) => (false, None),
        // The user or the vendor has set this leaf's lifetime, so it stays.
        Some(_) => return None,
    };
    let has_room = ca.is_some_and(|ca| {
        ca.renew_before >= Lifetime::LONG.duration
            || (ca.is_default_for_ca() && !config.ca.has_lifetime())
    });
    // A long leaf stays so, because a render may add what looks like a sign of reloading.
    let needs_long = || was_long || !reloading::is_known_of_all(wiring.topology, servers, secret);
    let is_long = has_room && !config.certificate.has_lifetime() && needs_long();
    if is_long { Some(Lifetime::LONG) } else { otherwise }
}

fn states_lifetime(leaf: Certificate) -> bool {
    FIELDS.iter().any(|field| leaf.object.spec().get(field).is_some())
}

/// Gives a leaf of the input what [`choose`] gave, and has its private CA outlast it.
pub fn follow(
    wiring: &mut Wiring,
    leaf: Certificate,
    servers: &[&Server],
    chosen: Option<Lifetime>,
) {
    let (description, because) = match chosen {
        Some(Lifetime::LONG) => {
            let claim = "a pod that has its key may never reload it";
            ("lasts ten years", Conclusion::new(claim, servers[0].pair.conclusion.evidence()))
        }
        _ => ("follows `certificate`", Conclusion::configured("certificate")),
    };
    let settings = &wiring.config.certificate;
    let spec = wiring.edit(Verb::Edit, leaf.object, description, &because, |draft| {
        apply(chosen, settings, draft.entry("spec"));
        draft["spec"].clone()
    });
    if wiring.config.issuer_ref.is_none() {
        cover_earlier(wiring, leaf, &[chosen]);
    }
    warn(wiring, servers, Some(leaf), &spec);
}

/// Writes what [`choose`] gave into a leaf's `spec`, and over that what `settings` name.
pub fn apply(chosen: Option<Lifetime>, settings: &CertificateSettings, spec: &mut Node) {
    if let Some(chosen) = chosen {
        chosen.write(spec);
    }
    let written = |key: &str| duration::parse(spec[key].text());
    let (lasts, renews) = (written("duration"), written("renewBefore"));
    let as_given = |text: &Option<String>, value| text.clone().unwrap_or(duration::format(value));
    // A time of renewal that was derived from the old lifetime follows the new one.
    let is_stale = renews.is_some_and(|renews| {
        renews >= settings.duration() || Some(renews) == lasts.map(|lasts| lasts / 2)
    });
    if settings.renew_before.is_some() || (settings.duration.is_some() && is_stale) {
        spec.remove("renewBeforePercentage");
        spec.set("renewBefore", as_given(&settings.renew_before, settings.renew_before()));
    }
    let is_too_short = settings.renew_before.is_some() && lasts <= Some(settings.renew_before());
    if settings.duration.is_some() || is_too_short {
        spec.set("duration", as_given(&settings.duration, settings.duration()));
    }
}

/// Lengthens a private CA so that no leaf outlives it, unless someone has chosen its lifetime.
/// `leaves` are the results of [`choose`]. The CA keeps its key and subject, so trust is unchanged.
pub fn cover(config: &Config, leaves: &[Option<Lifetime>], spec: &mut Node) {
    let durations = leaves.iter().flatten().map(|leaf| leaf.duration);
    let longest = durations.fold(config.certificate.duration(), Duration::max);
    if Lifetime::of(spec).is_some_and(|ca| ca.is_default_for_ca() && ca.renew_before < longest) {
        Lifetime::above(longest).write(spec);
    }
}

/// Runs [`cover`] on the private CA that signs `leaf` in the input.
pub fn cover_earlier(wiring: &mut Wiring, leaf: Certificate, leaves: &[Option<Lifetime>]) {
    let (Some(ca), config) = (private_ca(wiring, leaf), wiring.config) else { return };
    let evidence = Evidence::of(leaf.object, format!("{ca} signs {leaf}"));
    let because = Conclusion::new("no leaf may outlive its CA", [evidence]);
    wiring.edit(Verb::Edit, ca.object, "outlasts its leaves", &because, |draft| {
        cover(config, leaves, draft.entry("spec"))
    });
}

/// A warning if a leaf becomes long, since the pods that it is for do not pick the new one up.
/// `old` is the whole Certificate, and `spec` is its new one.
fn ask_for_restart(old: &Node, spec: &Node) -> Option<Notice> {
    let was_short = Certificate::duration_in(&old["spec"]) <= Lifetime::SHORT.duration;
    if !was_short || Lifetime::of(spec) != Some(Lifetime::LONG) {
        return None;
    }
    let (name, secret) = (old["metadata"]["name"].text(), spec["secretName"].text());
    let message = format!(
        "Certificate {name} now lasts ten years, but a pod that does not reload keeps the \
         shorter leaf that it started with"
    );
    let help = format!(
        "once cert-manager has issued the new leaf, restart the pods that use Secret {secret}"
    );
    Some(Notice::warning(None, message).with("help", help))
}

/// Warns if one of `servers` may outlive its certificate, of which a pod starts with `left` or more.
pub fn warn_about_expiry(wiring: &mut Wiring, servers: &[&Server], left: Duration) {
    if left >= SAFE_REMAINDER || wiring.config.restart_on_renewal {
        return;
    }
    for server in servers.iter().filter(|server| !server.is_known_to_reload()) {
        let name = server.endpoint.qualified_name();
        let recipe = server.endpoint.recipe.filter(|recipe| recipe.reloads == Some(false));
        let doubt = match recipe {
            Some(_) => {
                format!("the server behind {name} reads its certificate only when it starts")
            }
            None => format!("nothing shows that the server behind {name} reloads its certificate"),
        };
        let left = match left.as_secs() / 3600 {
            hours @ 48.. => format!("{} days", hours / 24),
            _ => duration::format(left),
        };
        wiring.report.warn(
            format!("{doubt}, and a pod may start with only {left} of it left"),
            "restart it after each renewal, or run Reloader and set `restartOnRenewal: true`",
            recipe.map(|recipe| Evidence::recipe(recipe, "it does not reload")),
        );
    }
}

/// Warns of a restart that is needed or a leaf that may expire, when `earlier` is to get `spec`.
pub fn warn(wiring: &mut Wiring, servers: &[&Server], earlier: Option<Certificate>, spec: &Node) {
    if let Some(earlier) = earlier
        && let Some(warning) = ask_for_restart(earlier.object.node, spec)
    {
        wiring.report.remind(Notice { subject: Some(earlier.object.id), ..warning });
    }
    warn_about_expiry(wiring, servers, Certificate::renew_before_in(spec));
}
