//! A vendor's new release over certwire's earlier output must come out as a first render does.

use crate::install::*;
use crate::run::{Repo, objects, wired};

const IN_PLACE: [&str; 3] = ["render", "--in-place", "."];

fn repo(install: &str) -> Repo {
    Repo::new(&[("kustomization.yaml", "resources:\n- install.yaml\n"), ("install.yaml", install)])
}

fn rotating() -> String {
    let flags = FLAGS.swap("]", ", --enable-cert-rotation]");
    base().args(&flags).and(PLACEHOLDER).and(&rotator_rights())
}

fn unverified() -> String {
    SERVER.and(API_SERVICE).unmounted().args("[--secure-port=9443]")
}

#[test]
fn each_mechanism_comes_out_the_same_again() {
    for install in [with_certgen(), with_inline_secret(), rotating(), unverified(), base()] {
        for options in [&[][..], &["--set=provider=offline"]] {
            let (repo, command) = (repo(&install), [&IN_PLACE, options].concat());
            repo.run(&command).says(&["wrote"]);
            let first = repo.files();
            repo.write("install.yaml", &install);
            let run = repo.run(&command);
            assert_eq!(repo.files(), first, "{}", run.stderr);
        }
    }
}

#[test]
fn check_sees_through_earlier_output() {
    let repo = repo(&with_certgen());
    repo.in_place();
    repo.write("install.yaml", with_certgen());
    assert!(repo.run(&["check", "."]).stdout.contains("certgen-job"));
}

#[test]
fn new_names_reach_the_leaf_and_the_ca_stays() {
    let upgraded = with_certgen().swap("10.0.0.7", "new.example.com");
    let repo = repo(&with_certgen());
    repo.in_place();
    repo.write("install.yaml", &upgraded);
    repo.in_place();
    let all = repo.read("install.yaml").and(&repo.read("hook-certificates.yaml"));
    assert_eq!(objects(&all), objects(&wired(&upgraded, "").stdout));
}

#[test]
fn a_release_that_cannot_be_wired_says_what_applying_it_does() {
    let repo = repo(&with_certgen());
    repo.in_place();
    repo.write("install.yaml", with_certgen().swap("[create,", "[create, --also-seed,"));
    repo.in_place().says(&["takes it off cert-manager", "remove: [Job/create]"]);
}

#[test]
fn a_vendors_own_certificate_replaces_certwires() {
    let repo = repo(&base());
    repo.in_place();
    repo.write("install.yaml", on_cert_manager());
    repo.in_place().says(&["removed: Certificate hook-ca, Certificate hook-tls"]);
    assert_eq!(
        repo.files().into_keys().collect::<Vec<_>>(),
        ["install.yaml", "kustomization.yaml"]
    );
}

#[test]
fn certgen_beside_a_certificate_is_removed() {
    let run = wired(&with_certgen().injected("shop/serving").and(SELF_SIGNED), "");
    assert!(run.names("Job").is_empty());
    assert_eq!(run.opens("/tls/cert"), "hook-cert/tls.crt");
}
