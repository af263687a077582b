//! Who else writes a consumer's `caBundle`.

use super::context::Context;
use crate::evidence::lexicon;
use crate::k8s::Consumer;
use crate::topology::Role;

/// Whether something in the cluster writes the bundle, whatever the manifest holds.
pub(super) fn writes_bundle(cx: &Context, consumer: &Consumer) -> bool {
    consumer.active_injectors().next().is_some()
        || has_unknown_injector(consumer)
        || cx.is_self_patched(consumer)
        || cx
            .servers_of(consumer)
            .any(|server| server.bootstraps.iter().any(|found| found.role != Role::CleansUp))
}

/// OLM, or a tool whose annotation or label says that it injects a CA.
fn has_unknown_injector(consumer: &Consumer) -> bool {
    let object = consumer.object;
    object.labels().entries().chain(object.annotations().entries()).any(|(key, _)| {
        let is_known = consumer.injectors().any(|(known, _)| known == key);
        key.starts_with("olm.")
            || key.starts_with("operators.coreos.com/")
            || (lexicon::says_ca_injection(key) && !is_known)
    })
}
