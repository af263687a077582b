use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::k8s::cert_manager::CERTIFICATE_CRD;
use crate::k8s::{Kind, Object};

pub static RULE: Rule = Rule {
    name: "early-cert-manager-object",
    severity: Severity::Error,
    summary: "Flux applies cert-manager's HelmRelease together with an object of its CRDs.",
    explanation: "\
Flux tries a whole Kustomization with a dry run before it applies any of it. On a new
cluster the Issuer or Certificate fails that, since its CRD comes only with the release.
So the HelmRelease is never applied either.

It is fine if the install has the CRDs too, or if the release does not install them, as
they then come from elsewhere. Other charts, such as a DNS solver's, do not count.",
    fix: "Move those objects to a Kustomization that `dependsOn` the one with the release.",
};

pub(super) const CHECKS: &[Check] = &[Check::Install(check)];

fn check(cx: &Context) -> Vec<Finding> {
    let has_crds = cx.install.get(Kind::CustomResourceDefinition, "", CERTIFICATE_CRD).is_some();
    let mut releases = cx.install.all(Kind::Other).filter(|it| !has_crds && installs_crds(cx, it));
    let Some(release) = releases.next() else { return Vec::new() };
    let kinds = [Kind::ClusterIssuer, Kind::Issuer, Kind::Certificate];
    let mut early = kinds.into_iter().flat_map(|kind| cx.install.all(kind));
    let finding = early.next().map(|first| {
        let finding = RULE.finding(
            Place::object(first, "its CRD is not there yet"),
            format!("on a new cluster Flux will apply nothing: {first} is applied with {release}"),
            "move it to a Kustomization that `dependsOn` this one",
        );
        let others = early.map(|object| Place::object(object, "so is this"));
        finding.with_related([Place::object(release, "installs the CRDs")]).with_related(others)
    });
    finding.into_iter().collect()
}

/// Whether `object` is a HelmRelease of cert-manager that brings its CRDs.
fn installs_crds(cx: &Context, object: &Object) -> bool {
    let (spec, is_chart) =
        (object.spec(), |path: &str| path.rsplit('/').next() == Some("cert-manager"));
    let is_its_source = |source: &Object| {
        source.is_a("source.toolkit.fluxcd.io", "OCIRepository")
            && source.name == spec["chartRef"]["name"].text()
            && is_chart(source.spec()["url"].text())
    };
    object.is_a("helm.toolkit.fluxcd.io", "HelmRelease")
        && !object.is_live()
        && (spec["values"]["crds"]["enabled"].is_true() || spec["values"]["installCRDs"].is_true())
        && (is_chart(spec["chart"]["spec"]["chart"].text())
            || cx.install.all(Kind::Other).any(is_its_source))
}
