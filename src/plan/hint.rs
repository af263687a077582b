//! The configuration that a warning offers, ready to paste.

use indexmap::IndexSet;

use crate::k8s::Object;
use crate::topology::{File, Server};

/// An entry of `services` for `server`, with these `key: value` lines.
pub fn entry(server: &Server, lead: &str, lines: &[&str]) -> String {
    let lines: String = lines.iter().map(|line| format!("\n  {line}")).collect();
    format!("{lead}:\nservices:\n- name: {}{lines}", server.qualified_name())
}

/// The same, with the server's files as far as they are known.
pub fn with_files(server: &Server, lead: &str, lines: &[&str]) -> String {
    let mount = server.pair.mount.as_ref().filter(|_| server.pair.secret.is_some());
    let directory = mount.map_or("/PATH", |mount| &mount.path);
    let line = |key, file: &Option<File>, blank| match file {
        Some(file) => format!("{key}: {}", file.path),
        None => format!("{key}: {directory}/{blank}"),
    };
    let cert = line("certFile", &server.pair.cert, "CERT_FILE");
    let key = line("keyFile", &server.pair.key, "KEY_FILE");
    entry(server, lead, &[&[&*cert, &*key], lines].concat())
}

pub fn skip(server: &Server) -> String {
    entry(server, "to silence this warning", &["skip: true"])
}

/// An entry whose `key`, which is `remove` or `ignore`, lists `objects` and what it lists already.
pub fn listing(server: &Server, lead: &str, key: &str, objects: &[&Object]) -> String {
    let reference = |object: &&Object| match object.namespace {
        namespace if ["", server.namespace].contains(&namespace) => {
            format!("{}/{}", object.kind_name(), object.name)
        }
        _ => object.resource(),
    };
    let given =
        server.settings.map(|given| if key == "remove" { &given.remove } else { &given.ignore });
    let all: IndexSet<_> =
        given.into_iter().flatten().cloned().chain(objects.iter().map(reference)).collect();
    let list = crate::yaml::flow(&all.into_iter().collect());
    entry(server, lead, &[&format!("{key}: {list}")])
}
