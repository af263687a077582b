//! The image under podman, run as kustomize, kubectl and kpt run it.

use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::wiring::*;

const AS_KPT: &str =
    "docker run --rm -i --pull=never --network=none --user=nobody --security-opt=no-new-privileges";
const INSTALL: &str = "examples/conversion-webhook/install.yaml";

#[test]
fn the_container_gives_what_render_gives() {
    let sandbox = Sandbox::with_image();
    for host in ["kustomize build", "kubectl kustomize"] {
        let objects = sandbox.objects(&format!("{host} --enable-alpha-plugins examples/container"));
        assert_eq!(wired_services(&objects), ["library/converter"]);
        assert_same_objects(&objects, &sandbox.objects(&format!("certwire render {INSTALL}")));
    }
}

#[test]
fn the_image_holds_the_binary_under_test() {
    let copy = r#"docker cp "$(docker create --pull=never certwire:local):/certwire" shipped"#;
    Sandbox::with_image().ok(&format!("{copy}; cmp shipped bin/certwire"));
}

#[test]
fn the_image_is_small_is_not_root_and_has_its_licences() {
    let sandbox = Sandbox::with_image();
    let images: Value =
        serde_json::from_str(&sandbox.ok("docker image inspect certwire:local")).unwrap();
    assert!(images[0]["Size"].as_u64().unwrap() < 24_000_000, "{}", images[0]["Size"]);
    assert_eq!(images[0]["Config"]["User"], "65534:65534");
    let export = r#"docker export "$(docker create --pull=never certwire:local)" > files.tar"#;
    sandbox
        .sh(&format!("{export}; tar -tf files.tar"))
        .exits(0)
        .says(&["licenses/certwire", "licenses/musl"]);
}

#[test]
fn it_mints_certificates_with_no_network_and_a_read_only_root() {
    let render = "--read-only certwire:local render --set provider=offline -";
    let output = Sandbox::with_image().ok(&format!("{AS_KPT} {render} < {INSTALL}"));
    assert!(output.contains("kubernetes.io/tls"));
}

#[test]
fn the_image_takes_arguments() {
    // No stdin: podman can lose the output of a container that exits with its input unread.
    let help = Sandbox::with_image().ok(&format!("{AS_KPT} certwire:local --help"));
    assert!(help.contains("cert-manager"));
}
