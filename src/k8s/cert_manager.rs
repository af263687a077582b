//! The objects that install cert-manager itself.

use super::container::split_image;
use crate::yaml::Node;

pub const CERTIFICATE_CRD: &str = "certificates.cert-manager.io";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Program {
    Controller,
    Injector,
}

impl Program {
    /// The one that an image holds. Mirrors and rebuilds keep these words in its name.
    pub fn of(image: &str) -> Option<Self> {
        match split_image(image).0.rsplit('/').next()? {
            name if name.contains("cainjector") => Some(Self::Injector),
            name => name.contains("cert-manager-controller").then_some(Self::Controller),
        }
    }
}

/// Whether `object` runs one of cert-manager's programs, or defines its Certificates.
pub fn is_part(object: &Node) -> bool {
    let containers = object["spec"]["template"]["spec"]["containers"].items();
    match object["kind"].text() {
        "Deployment" => containers.iter().any(|it| Program::of(it["image"].text()).is_some()),
        "CustomResourceDefinition" => object["metadata"]["name"].text() == CERTIFICATE_CRD,
        _ => false,
    }
}
