//! Generated installs. Each is made of renamed parts of the certgen-job example.

use std::path::Path;
use std::{fs, io};

pub const EXAMPLE: &str = include_str!("../../examples/certgen-job/install.yaml");
/// How many files [`write_tree`] writes for each server.
pub const FILES: usize = 12;

const SEPARATOR: &str = "---\n";
const CONFIGURATION: &str = "ValidatingWebhookConfiguration";

/// The example's documents, of the kinds that `is_wanted` picks.
fn documents(is_wanted: impl Fn(&str) -> bool) -> String {
    let kind =
        |document: &'static str| document.lines().find_map(|line| line.strip_prefix("kind: "));
    let wanted = EXAMPLE.split(SEPARATOR).filter(|document| kind(document).is_some_and(&is_wanted));
    wanted.map(|document| format!("{SEPARATOR}{document}")).collect()
}

fn only(wanted: &str) -> String {
    documents(|kind| kind == wanted)
}

/// Fails if the example has changed so that a replacement finds nothing.
fn replaced(text: &str, replacements: &[(&str, &str)]) -> String {
    replacements.iter().fold(text.into(), |text, (old, new)| {
        assert!(text.contains(old), "the example no longer has {old:?}");
        text.replace(old, new)
    })
}

fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

fn crd(number: usize, properties: usize) -> String {
    let property = |number| {
        format!(
            "          field{number}:
            description: One of many settings of a thing, described at the length that is
              usual for a schema generated from the comments of a Go type.
            type: object
            required:
            - name
            properties:
              name:
                type: string
              replicas:
                format: int32
                type: integer
"
        )
    };
    format!(
        "---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: things.group{number}.example.com
spec:
  group: group{number}.example.com
  names:
    kind: Thing
    plural: things
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
{}",
        repeated(properties, property)
    )
}

/// A Service with its Deployment, webhook configuration, two certgen Jobs and their RBAC.
fn server(number: usize, has_own_namespace: bool) -> String {
    let namespace = if has_own_namespace { format!("team{number}") } else { "bakery".into() };
    let text = replaced(
        &documents(|kind| !matches!(kind, "Namespace" | "CustomResourceDefinition")),
        &[
            (": webhook", &format!(": webhook{number}")),
            ("=webhook-cert", &format!("=webhook{number}-cert")),
            ("=webhook.bakery", &format!("=webhook{number}.{namespace}")),
            ("name: certgen", &format!("name: certgen{number}")),
            ("Name: certgen", &format!("Name: certgen{number}")),
            ("name: bakery", &format!("name: bakery{number}")),
            ("name=bakery", &format!("name=bakery{number}")),
            ("bakery.example.com", &format!("bakery{number}.example.com")),
            ("namespace: bakery", &format!("namespace: {namespace}")),
            ("namespace=bakery", &format!("namespace={namespace}")),
        ],
    );
    if has_own_namespace || number == 0 {
        return only("Namespace").replace("bakery", &namespace) + &text;
    }
    text
}

pub fn servers(count: usize, have_own_namespaces: bool) -> String {
    repeated(count, |number| server(number, have_own_namespaces))
}

/// A stream like a real platform's, where most of the bytes are CRD schemas.
pub fn platform(server_count: usize, megabytes: usize) -> String {
    let crds = megabytes * 1_000_000 / crd(0, 300).len();
    repeated(crds, |number| crd(number, 300)) + &servers(server_count, true)
}

/// One object a file, and one server a folder.
pub fn write_tree(root: &Path, files: usize) -> io::Result<()> {
    for number in 0..files / FILES {
        let (folder, text) =
            (root.join(number.to_string()), server(number, true) + &crd(number, 1));
        fs::create_dir_all(&folder)?;
        for (index, document) in text.split(SEPARATOR).skip(1).enumerate() {
            fs::write(folder.join(format!("{index}.yaml")), document)?;
        }
    }
    Ok(())
}

/// The Service selects many Deployments, which all mount its Secret.
pub fn workloads_on_one_secret(count: usize) -> String {
    let deployment = only("Deployment");
    let copy = |number| replaced(&deployment, &[("name: webhook", &format!("name: copy{number}"))]);
    EXAMPLE.to_owned() + &repeated(count, copy)
}

/// Many Services select the Deployment, each with a webhook configuration of its own.
pub fn services_on_one_pod(count: usize) -> String {
    let pair = only(CONFIGURATION) + &only("Service");
    let copy = |number| {
        let (service, name) = (format!("name: front{number}"), format!("name: bakery{number}"));
        replaced(&pair, &[("name: webhook", &service), ("name: bakery", &name)])
    };
    EXAMPLE.to_owned() + &repeated(count, copy)
}

/// The server mounts many other Secrets, and a flag names a certificate in each.
pub fn mounts_with_flags(count: usize) -> String {
    let flag = |number| format!("            - --peer{number}-ca-file=/etc/peer{number}/ca.crt\n");
    let mount =
        |number| format!("            - {{name: peer{number}, mountPath: /etc/peer{number}}}\n");
    let volume = |number| {
        format!("        - {{name: peer{number}, secret: {{secretName: peer{number}}}}}\n")
    };
    replaced(
        EXAMPLE,
        &[
            ("          ports:\n", &(repeated(count, flag) + "          ports:\n")),
            ("volumeMounts:\n", &("volumeMounts:\n".to_owned() + &repeated(count, mount))),
            ("volumes:\n", &("volumes:\n".to_owned() + &repeated(count, volume))),
        ],
    )
}

/// The example, with a further webhook for each of `services` in its configuration.
fn with_webhooks(services: impl Iterator<Item = String>) -> String {
    let configuration = only(CONFIGURATION);
    let (_, webhook) = configuration.split_once("webhooks:\n").unwrap_or_default();
    let copy = |(number, service): (usize, String)| {
        let (name, service) = (format!("name: orders{number}"), format!("name: {service}"));
        replaced(webhook, &[("name: orders", &name), ("name: webhook", &service)])
    };
    let further: String = services.enumerate().map(copy).collect();
    replaced(EXAMPLE, &[(webhook, &(webhook.to_owned() + &further))])
}

pub fn webhooks_of_one_server(count: usize) -> String {
    with_webhooks(std::iter::repeat_n("webhook".into(), count))
}

/// One configuration calls many Services, each with a Deployment, so all are wired as one group.
pub fn servers_in_one_configuration(count: usize) -> String {
    let pair = only("Service") + &only("Deployment");
    let copy = |number| {
        let (name, label) = (format!("name: webhook{number}"), format!("app: webhook{number}"));
        replaced(&pair, &[("name: webhook", &name), ("app: webhook", &label)])
    };
    with_webhooks((0..count).map(|number| format!("webhook{number}"))) + &repeated(count, copy)
}

/// Each server's webhook is for pods, and each server is a workload that the cluster needs.
pub fn servers_that_admit_pods(count: usize) -> String {
    repeated(count, |number| {
        replaced(
            &server(number, true),
            &[
                (&format!("[bakery{number}.example.com]"), "[\"\"]"),
                ("[orders]", "[pods]"),
                (
                    "      volumes:\n",
                    "      priorityClassName: system-cluster-critical\n      volumes:\n",
                ),
            ],
        )
    })
}
