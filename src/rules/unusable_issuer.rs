use std::collections::HashMap;

use super::issuing;
use super::{Check, Context, Finding, Place, Rule, Severity, replication};
use crate::k8s::secret::{self, CERT_KEY, KEY_KEY};
use crate::k8s::{CaIssuer, Certificate, Kind, Object};

pub static RULE: Rule = Rule {
    name: "unusable-issuer",
    severity: Severity::Error,
    summary: "An issuer cannot sign a serving certificate.",
    explanation: "\
A CA issuer's Secret holds a certificate that is no CA, lacks `tls.crt` or `tls.key`, or
comes from a Certificate without `isCA`. Or the chain is a circle, as when a leaf is
written to the Secret that its own issuer signs from. The issuer is never Ready, and the
pod waits for its Secret.

A public ACME server signs no `.svc` name. One inside the cluster is not judged.

A ClusterIssuer reads its Secret in cert-manager's namespace. One that is only in another
is a warning, since `--cluster-resource-namespace` can move that; set
`certManagerNamespace` if it does. For an Issuer it is info. A Secret that is outside the
input, or that a replicator copies, is fine.",
    fix: "Give the issuer a Secret of its own with a CA in it, where cert-manager looks for it.",
};

pub(super) const CHECKS: &[Check] = &[
    Check::Certificate(circle),
    Check::Certificate(issued_signer),
    Check::Certificate(inline_signer),
    Check::Certificate(acme),
    Check::Install(misplaced),
];

fn place(issuer: &CaIssuer, label: impl Into<String>) -> Place {
    Place::field(issuer.object, &issuer.object.spec()["ca"], "secretName", label)
}

fn inline_secret<'a>(cx: &Context<'a>, issuer: &CaIssuer) -> Option<&'a Object<'a>> {
    cx.install.secret(issuer.namespace, issuer.secret)
}

fn circle(cx: &Context, certificate: Certificate) -> Option<Finding> {
    let issuer = cx.facts.issuance.ca_issuer(certificate);
    let issuer = issuer.filter(|_| issuing::is_circular(cx, certificate))?;
    let chain = cx.facts.issuance.chain(certificate).into_iter();
    // Each link of a circle sees it, and the first reports it.
    let mut links = chain.filter(|&link| issuing::is_circular(cx, link));
    links.all(|link| link.object.id >= certificate.object.id).then(|| {
        let finding = RULE.finding(
            Place::spec(certificate.object, "secretName", "its own chain signs from this Secret"),
            format!("{certificate} will never be issued: it is needed to sign itself"),
            "give it a `secretName` of its own, and end the chain at a SelfSigned issuer",
        );
        finding.with_related([place(&issuer, "its issuer signs from here")])
    })
}

fn issued_signer(cx: &Context, certificate: Certificate) -> Option<Finding> {
    let (issuer, signer) =
        (cx.facts.issuance.ca_issuer(certificate)?, issuing::unfit_signer(cx, certificate)?);
    (!issuing::is_circular(cx, certificate)).then(|| {
        let finding = RULE.finding(
            place(&issuer, "holds no CA"),
            format!("{} will sign nothing: {signer} is no CA", issuer.object),
            format!("set `isCA: true` on {signer}"),
        );
        finding.with_related([Place::spec(signer.object, "isCA", "lacks `isCA: true`")])
    })
}

fn inline_signer(cx: &Context, certificate: Certificate) -> Option<Finding> {
    let issuer = cx.facts.issuance.ca_issuer(certificate)?;
    let inline = inline_secret(cx, &issuer).filter(|inline| !secret::is_empty(inline))?;
    if is_supplied(cx, &issuer) {
        return None;
    }
    let signer = secret::certificates(inline, CERT_KEY).into_iter().next();
    let absent = [CERT_KEY, KEY_KEY].into_iter().find(|key| secret::node(inline, key).is_null());
    let cause = match absent {
        Some(key) => format!("has no {key}"),
        None => signer.filter(|signer| !signer.is_ca).map(|_| "holds no CA")?.into(),
    };
    let finding = RULE.finding(
        place(&issuer, &cause),
        format!("{} will sign nothing: {inline} {cause}", issuer.object),
        format!("put a CA's certificate in {CERT_KEY}, and its key in {KEY_KEY}"),
    );
    Some(finding.with_related([Place::secret_key(inline, CERT_KEY, cause)]))
}

fn acme(cx: &Context, certificate: Certificate) -> Option<Finding> {
    let issuer = cx.facts.issuance.issuer(certificate)?;
    let is_internal = |host: &str| host.split(['.', ':', '/']).any(|label| label == "svc");
    let is_public = issuer.spec()["acme"]["server"].as_str().is_some_and(|url| !is_internal(url));
    let name = certificate.dns_names().find(|name| is_public && name.ends_with(".svc"))?;
    let finding = RULE.finding(
        Place::spec(certificate.object, "dnsNames", "only the cluster knows this name"),
        format!("{certificate} will never be issued: an ACME server cannot validate {name}"),
        "name a CA issuer in `issuerRef`",
    );
    Some(finding.with_related([Place::spec(issuer, "acme", "its issuer")]))
}

/// Whether a Certificate or another controller writes the issuer's Secret.
fn is_supplied(cx: &Context, CaIssuer { namespace, secret, .. }: &CaIssuer) -> bool {
    !cx.facts.issuance.writers(namespace, secret).is_empty()
        || cx.facts.secrets.is_supplied(namespace, secret)
}

fn misplaced(cx: &Context) -> Vec<Finding> {
    let issuers =
        cx.certificates().into_iter().filter_map(|link| cx.facts.issuance.ca_issuer(link));
    let lacking: Vec<_> = issuers
        .filter(|issuer| inline_secret(cx, issuer).is_none() && !is_supplied(cx, issuer))
        .collect();
    if lacking.is_empty() {
        return Vec::new();
    }
    let shipped = cx.install.all(Kind::Secret).map(|object| (object.name, object));
    let issued = cx.facts.issuance.certificates().filter(|found| found.is_ca());
    let namesakes: HashMap<_, _> =
        shipped.chain(issued.map(|ca| (ca.secret_name(), ca.object))).collect();
    let containers = cx.facts.workloads.all().flat_map(|workload| workload.containers());
    let moved =
        containers.filter_map(|found| found.flag_value("cluster-resource-namespace")).last();
    let finding = |issuer: &CaIssuer| {
        let found = namesakes.get(issuer.secret).filter(|found| Some(found.namespace) != moved)?;
        elsewhere(cx, issuer, found)
    };
    lacking.iter().filter_map(finding).collect()
}

/// `found` is the Secret, or its Certificate, in a namespace where `issuer` does not look.
fn elsewhere(cx: &Context, issuer: &CaIssuer, found: &Object) -> Option<Finding> {
    let CaIssuer { object, namespace, secret } = issuer;
    let is_known = !found.namespace.is_empty() && !namespace.is_empty();
    if !is_known || replication::may_copy(cx, secret, found.namespace, namespace) {
        return None;
    }
    let finding = RULE.finding(
        place(issuer, format!("looked up in {namespace}")),
        format!("{object} will not find its CA: Secret {secret} is in {}", found.namespace),
        format!("move {found} to {namespace}"),
    );
    let finding = finding.with_related([Place::object(found, "in another namespace")]);
    let is_own_namespace = object.kind == Kind::Issuer;
    Some(finding.with_severity(Severity::Warning).unless(is_own_namespace, "it has one of its own"))
}
