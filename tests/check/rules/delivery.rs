use super::{Rule, error, fine, rule, warning};
use crate::install::{INJECT, Install, SERVICE, bare, sound};
use crate::pair::valid_inline;

const OPTIONS: &str = "argocd.argoproj.io/sync-options";
const ELSEWHERE: &str = "service: {namespace: attic, name: till}";

/// `part`, and a second definition of it with `change`.
fn twice(part: &str, change: impl Fn(Install) -> Install) -> Install {
    Install::of(&["issuance", "server", part]).plus(change(Install::of(&[part])).text)
}

fn moved(install: Install) -> Install {
    install.with(SERVICE, ELSEWHERE)
}

fn application(install: Install, name: &str, destination: &str, option: &str) -> Install {
    let spec = format!(
        "spec: {{destination: {{namespace: {destination}}}, syncPolicy: {{syncOptions: [{option}]}}}}"
    );
    install.object("argoproj.io/v1alpha1", "Application", name, &spec)
}

pub(super) fn rules() -> Vec<Rule> {
    let replace = format!("{OPTIONS}: Replace=true");
    let patch = format!(
        "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingWebhookConfiguration\n\
         metadata: {{name: loans}}\nwebhooks: [{{name: loans.example.org, clientConfig: {{{ELSEWHERE}}}}}]"
    );
    let replacing = |install| application(install, "books", "library", "Replace=true");
    let tracked =
        |name| sound().after(INJECT, &format!("argocd.argoproj.io/tracking-id: '{name}:a/B:c/d'"));
    vec![
        rule(
            "duplicate-consumer",
            [
                error("a webhook configuration", twice("webhook", moved)),
                error("a CRD", twice("conversion", moved)),
                error("an APIService", twice("api-service", moved)),
                fine("an identical repeat", twice("webhook", |same| same)),
                fine("the same Service", twice("webhook", |other| other.with("CREATE", "UPDATE"))),
                fine(
                    "a hook twin",
                    twice("webhook", |other| {
                        moved(other.after(INJECT, "helm.sh/hook: post-install"))
                    }),
                ),
                fine(
                    "another kind",
                    twice("webhook", |other| moved(other.with("Validating", "Mutating"))),
                ),
                fine("a patch", sound().plus(patch)),
            ],
        ),
        rule(
            "replaced-ca-bundle",
            [
                warning("an injected object", sound().after(INJECT, &replace)),
                warning(
                    "among other options",
                    sound().after(INJECT, &format!("{OPTIONS}: Prune=false, Replace=true")),
                ),
                warning(
                    "one that its server patches",
                    bare().self_patching().after("team: desk", &replace),
                ),
                warning("its namespace's Application", replacing(sound())),
                warning(
                    "the Application that tracks it",
                    application(tracked("books"), "books", "attic", "Replace=true"),
                ),
                fine("another Application tracks it", replacing(tracked("maps"))),
                fine(
                    "one Application of two",
                    application(replacing(sound()), "maps", "library", "Prune=true"),
                ),
                fine(
                    "an Application for elsewhere",
                    application(sound(), "books", "attic", "Replace=true"),
                ),
                fine("turned off", sound().after(INJECT, &format!("{OPTIONS}: Replace=false"))),
                fine("on the Deployment", sound().annotating("front-desk", &replace)),
                fine("a bundle in the manifest", valid_inline().after("team: desk", &replace)),
            ],
        ),
    ]
}
