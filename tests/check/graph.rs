//! `certwire graph`.

use crate::install::{Install, assert_golden, bare, sound};

/// A chain with two broken links: the pod mounts another Secret, and the annotation names one.
fn broken() -> Install {
    let install = sound().with("secret: {secretName: desk-pair}", "secret: {secretName: old-pair}");
    install.with("library/serving", "library/desk-pair")
}

#[test]
fn the_tree_follows_each_chain_once() {
    assert_golden("graph.txt", &sound().and("conversion").stdout(&["graph"]));
}

#[test]
fn broken_links_and_faults_are_marked() {
    assert_golden("graph-broken.txt", &broken().stdout(&["graph"]));
    assert_golden("graph-broken.mmd", &broken().stdout(&["graph", "--format", "mermaid"]));
}

#[test]
fn a_stale_issuer_is_a_broken_link() {
    let install = sound().with("{name: root, namespace", "{name: root-2, namespace");
    let tree = install.with("{name: authority,", "{name: authority-2,").stdout(&["graph"]);
    assert!(tree.contains("issued by Issuer library/root-2  [broken: written as root]"), "{tree}");
}

#[test]
fn a_cycle_of_issuers_ends() {
    let tree =
        sound().with("issuerRef: {name: root}", "issuerRef: {name: signer}").stdout(&["graph"]);
    assert!(tree.contains("issued by Issuer library/signer (see above)"), "{tree}");
}

#[test]
fn a_chain_ends_where_the_input_does() {
    for (install, end) in [
        (Install::of(&["webhook"]), "calls Service library/desk:443 (not in the input)"),
        (bare(), "made by nothing in the input"),
        (Install::of(&["issuance"]), "no webhooks or aggregated APIs"),
    ] {
        let tree = install.stdout(&["graph"]);
        assert!(tree.contains(end), "{tree}");
    }
}
