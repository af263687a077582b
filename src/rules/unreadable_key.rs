use super::{Check, Context, Finding, Place, Rule, Severity};
use crate::topology::{Maker, Server};

pub static RULE: Rule = Rule {
    name: "unreadable-key",
    severity: Severity::Error,
    summary: "The mode of the key file shuts the server's user out.",
    explanation: "\
Files from a Secret belong to root. A container that is sure to run as another user
cannot read one with a mode such as `0400`, and crashes at start.

It is fine with `fsGroup`, which makes the files readable to the pod, and if the mode
lets group 0 read and the container may be in that group. An item's own `mode` overrides
`defaultMode`.",
    fix: "Set `fsGroup` on the pod, or widen the mode.",
};

pub(super) const CHECKS: &[Check] = &[Check::Server(check)];

fn check(_: &Context, server: &Server) -> Option<Finding> {
    let (container, path) = (server.pair.reader?, &server.pair.key.as_ref()?.path);
    let mount = container.mount_of(path)?;
    let (source, key) = mount.secret_behind(path)?;
    let (parent, field, mode) = mount.mode(source, key.as_deref())?;
    // OpenShift gives every pod an fsGroup.
    let is_readable = container.may_read(mode) || matches!(server.maker, Maker::ServiceCa);
    let workload = container.workload.object;
    (!is_readable).then(|| {
        RULE.finding(
            Place::field(workload, parent, field, format!("mode {mode:04o}, owned by root")),
            format!("{workload} will not start: it does not run as root, and cannot read {path}"),
            "set `securityContext.fsGroup` on the pod, or the mode to 0444",
        )
    })
}
