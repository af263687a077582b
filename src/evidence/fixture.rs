//! Installs for unit tests, from YAML text.

use super::facts::Facts;
use crate::config::Config;
use crate::k8s::{Install, objects_in};
use crate::source::Source;

/// The facts of `text`, with `shop` for the namespace of its objects. The memory is never freed.
pub fn facts(text: &str) -> Facts<'static> {
    let source = Box::leak(Box::new(Source::parse("test", text.into()).unwrap()));
    let install = Box::leak(Box::new(Install::new(objects_in(source, 0).unwrap(), "shop")));
    Facts::new(install, Box::leak(Box::<Config>::default()), &[])
}

/// A Job that runs as `setup`. `container` is the further fields of its one container.
pub fn job(name: &str, container: &str) -> String {
    format!(
        "---\n{{apiVersion: batch/v1, kind: Job, metadata: {{name: {name}}}, spec: {{template: \
         {{spec: {{serviceAccountName: setup, containers: [{{name: main, {container}}}]}}}}}}}}\n"
    )
}

/// The fields of a container that runs `script`.
pub fn shell(script: &str) -> String {
    format!("command: [sh, -c, {}]", serde_json::json!(script))
}
