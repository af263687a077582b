//! Whole outputs, kept in `testdata/render`. They pin the names that must never change.

use std::path::Path;

use crate::run::certwire_in;
use crate::support::assert_file;

#[test]
fn outputs_match_the_golden_files() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let cases: Vec<_> = root
        .join("testdata/render")
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().path())
        .filter(|it| it.is_dir())
        .collect();
    assert!(!cases.is_empty());
    for case in cases {
        let example = root.join("examples").join(case.file_name().unwrap()).join("install.yaml");
        let input = std::fs::read(if example.exists() { example } else { case.join("input.yaml") })
            .unwrap();
        let args = if case.join("certwire.yaml").exists() {
            &["render", "--config", "certwire.yaml"][..]
        } else {
            &["render"]
        };
        let run = certwire_in(&case, args, &input);
        assert_eq!(run.status, 0, "{}", run.stderr);
        assert_eq!(certwire_in(&case, args, run.stdout.as_bytes()).stdout, run.stdout);
        assert_file(&case.join("output.yaml"), &run.stdout);
        assert_file(&case.join("messages.txt"), &run.stderr);
    }
}

#[test]
fn the_committed_schema_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    assert_file(
        &root.join("docs/certwire.schema.json"),
        &certwire_in(root, &["schema"], b"").stdout,
    );
}
