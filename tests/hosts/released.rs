//! What a released version generated in a repository is still known for certwire's own.
//! See `testdata/released/README.md`.

use std::path::Path;

use crate::cluster::Cluster;
use crate::workspace::{Workspace, files};

const REPOSITORY: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/released/eb90068/repository");

#[test]
fn components_and_post_renderers_are_made_anew_under_the_same_ca() {
    let (workspace, released) = (Workspace::with(|_| false), files(Path::new(REPOSITORY)));
    released.iter().for_each(|(name, text)| workspace.write(name, text));
    let clusters = || ["staging", "production"].map(|name| Cluster::build(&workspace, name));
    let before = clusters();

    let messages = workspace.render().stderr;
    let files = workspace.files();
    assert!(released.keys().all(|name| files.contains_key(name)), "{messages}");
    workspace.certwire("check --build --set strict=true .").exits(0);
    let mut lengthened = Vec::new();
    for (before, after) in before.iter().zip(clusters()) {
        assert_eq!(after.wired(), before.wired());
        assert_eq!(after.objects.len(), before.objects.len());
        for kind in ["Issuer", "Certificate"] {
            for (old, new) in before.all(kind).zip(after.all(kind)) {
                let mut expected = old.clone();
                if old["spec"]["duration"] != new["spec"]["duration"] {
                    for field in ["duration", "renewBefore"] {
                        expected["spec"][field] = new["spec"][field].clone();
                    }
                    lengthened.push(new["spec"]["secretName"].as_str().unwrap().to_owned());
                }
                assert_eq!(*new, expected);
            }
        }
    }
    lengthened.sort();
    lengthened.dedup();
    assert_eq!(
        lengthened,
        ["ferry-ca", "ferry-tls", "library-cert", "library-test-ca", "post-ca", "post-cert"]
    );
    assert!(messages.contains("Certificate ferry-tls now lasts ten years"), "{messages}");
}
