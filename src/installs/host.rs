//! What a repository shows of an install's cluster, and of the tool that applies it.

use crate::diagnostic::Obstacle;
use crate::evidence::cert_manager::CertManager;
use crate::k8s::{Install, Object, Origin};
use crate::plan::Host;
use crate::repository::{Definition, Unit};

pub fn of(unit: &Unit) -> Host {
    let objects = unit.cert_manager.iter().map(|item| Object::new(&item.node, Origin::default()));
    let replaces = unit.definition.as_ref().is_some_and(|definition| {
        definition.spec()["syncPolicy"]["syncOptions"].lists("Replace=true")
    });
    let client_side =
        unit.releases().find_map(|release| release.client_side.as_ref()).map(|cause| {
            Obstacle::new(
                format!("Helm would apply it client-side and so delete the live caBundle: {cause}"),
                "it can be staged from Flux 2.8 on, with `upgrade.serverSideApply: enabled`",
            )
        });
    Host {
        cert_manager: CertManager::of(&Install::new(objects.collect(), "")),
        is_helm: unit.is(Definition::HelmRelease),
        is_one_release: unit.is(Definition::HelmRelease) || unit.is(Definition::Application),
        replacing_application: replaces.then(|| unit.title()),
        client_side,
        minted_secrets: None,
    }
}
