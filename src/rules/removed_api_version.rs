use super::words::is_templated;
use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::k8s::{Consumer, Object};

pub static RULE: Rule = Rule {
    name: "removed-api-version",
    severity: Severity::Error,
    summary: "A cert-manager object or a consumer has an API version that is no longer served.",
    explanation: "\
cert-manager 1.6 stopped serving `v1alpha2`, `v1alpha3` and `v1beta1`, and 0.11 dropped
the group `certmanager.k8s.io`. The apply fails with \"no matches for kind\". A chart that
picks the version from the cluster's capabilities falls back on an old one under
`helm template`.

Kubernetes 1.22 stopped serving `v1beta1` of webhook configurations, APIServices and CRDs.

Other groups, such as `trust.cert-manager.io`, have versions of their own.",
    fix: "Write `v1`. Some fields moved too, which `cmctl convert` follows for cert-manager's.",
};

pub(super) const CHECKS: &[Check] = &[Check::Install(check), Check::Consumer(beta)];

fn check(cx: &Context) -> Vec<Finding> {
    cx.install.objects().iter().filter_map(judge).collect()
}

fn beta(_: &Context, consumer: &Consumer) -> Option<Finding> {
    let object = consumer.object;
    consumer.is_beta().then(|| {
        RULE.finding(
            Place::field(object, object.node, "apiVersion", "no longer served"),
            format!(
                "the API server will refuse {object}: Kubernetes 1.22 removed {}",
                object.api_version()
            ),
            "convert it to v1; a chart may need `--api-versions` to choose that",
        )
    })
}

fn judge(object: &Object) -> Option<Finding> {
    let written = object.api_version();
    let current = match written.split_once('/')? {
        ("certmanager.k8s.io", _) => "cert-manager.io",
        (group @ ("cert-manager.io" | "acme.cert-manager.io"), version) if version != "v1" => group,
        _ => return None,
    };
    (!object.is_local_config() && !is_templated(written)).then(|| {
        RULE.finding(
            Place::field(object, object.node, "apiVersion", "no longer served"),
            format!("the API server will refuse {object}: cert-manager does not serve {written}"),
            format!("convert it to {current}/v1"),
        )
    })
}
