//! The commands in the examples' READMEs run as printed.

use crate::sandbox::{Sandbox, example_names};

const WITH_IMAGE: [&str; 2] = ["container", "kpt"];

fn assert_commands_run_and_leave_the_examples_alone(sandbox: &Sandbox, name: &str) {
    let readme = sandbox.read(&format!("examples/{name}/README.md"));
    let blocks = readme.split("\n```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let script: String = blocks.collect();
    assert_ne!(script, "", "{name} has no commands");
    let before = sandbox.snapshot("examples");
    sandbox.ok(&format!("cd examples/{name}\n{script}"));
    assert!(sandbox.snapshot("examples") == before, "{name} changed the examples");
    assert!(
        sandbox.read("examples/README.md").contains(&format!("]({name})")),
        "{name} is not listed"
    );
}

#[test]
fn those_that_use_the_binary() {
    for name in example_names().iter().filter(|name| !WITH_IMAGE.contains(&name.as_str())) {
        assert_commands_run_and_leave_the_examples_alone(&Sandbox::new(), name);
    }
}

#[test]
fn those_that_use_the_image() {
    for name in WITH_IMAGE {
        assert_commands_run_and_leave_the_examples_alone(&Sandbox::with_image(), name);
    }
}
