//! What `status` asks of a cluster, and what it says when that is refused.

use serde_json::Value;

use crate::api_server::Pod;
use crate::shop::{Shop, WEBHOOK, certwire, kubeconfig};

fn webhook(name: &str, client: &str) -> String {
    format!(
        "{{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, \
         metadata: {{name: {name}}}, webhooks: [{{name: a, rules: [{{}}], clientConfig: {client}}}]}}"
    )
}

#[test]
fn the_printed_role_allows_each_request_and_no_secret() {
    let shop = Shop::new();
    shop.status(&[]).says(0, &[]);
    let role = certwire(&["status", "--print-role"], "").text;
    assert!(!role.contains("secrets") && !role.contains('*'), "{role}");
    let requests = shop.state.lock().unwrap().requests.clone();
    for request in &requests {
        let resource = request.rsplit('/').next().unwrap();
        assert!(
            request.starts_with("GET ") && role.contains(&format!("{resource}\n")),
            "{request}"
        );
    }
    assert_eq!(requests.iter().filter(|request| request.ends_with("/portforward")).count(), 2);
}

#[test]
fn every_page_is_read_and_a_url_is_not_dialled() {
    let shop = Shop::new();
    for name in ["a", "b", "c", "d", "e"] {
        shop.add(&webhook(
            name,
            &format!("{{url: 'https://me:hunter2@{name}.example.com/token'}}"),
        ));
    }
    let run = shop.status(&["--format=json"]);
    let report: Value = serde_json::from_str(&run.text).unwrap();
    assert_eq!((run.status, report["calls"].as_array().unwrap().len()), (0, 6));
    assert_eq!(report["calls"][4]["server"], "e.example.com");
    assert_eq!(report["calls"][4]["verifies"], "not dialled");
    assert!(!run.text.contains("hunter2"));
}

#[test]
fn a_namespace_leaves_out_the_faults_of_others() {
    let shop = Shop::new();
    shop.add(&webhook("lost", "{service: {namespace: attic, name: lost}}"));
    shop.status(&[]).says(1, &["Service attic/lost is gone"]);
    shop.status(&["-n", "shop"]).says(0, &["examined 1 server"]);
    shop.status(&["-n", "shopp"]).says(1, &["no webhook or aggregated API"]);
}

#[test]
fn a_name_from_the_cluster_never_becomes_a_path() {
    let shop = Shop::new();
    shop.set(WEBHOOK, "/webhooks/0/clientConfig/service/namespace", "shop/secrets?");
    shop.status(&[]).says(1, &[]);
    assert!(shop.state.lock().unwrap().requests.iter().all(|it| !it.contains("secrets")));
}

#[test]
fn what_is_out_of_reach_is_no_all_clear() {
    for (path, reason) in [
        ("/portforward", "may not use pods/portforward"),
        ("/services", "may not list services"),
        ("/endpointslices", "may not list endpointslices"),
        ("/certificates", "may not list certificates"),
        ("/apiservices", "may not list apiservices"),
    ] {
        let shop = Shop::new();
        shop.refuse(path, 403);
        shop.status(&[]).says(1, &[reason, "not everything was examined"]);
    }
    let shop = Shop::new();
    shop.serve(&["hook-b"], &Pod::Closed);
    shop.status(&[]).says(1, &["nothing listens on its port 8443", "unknown"]);
}

#[test]
fn a_cluster_that_cannot_be_read_is_an_error() {
    let shop = Shop::new();
    shop.status(&["--context=absent"]).says(2, &["absent"]);
    shop.refuse("", 401);
    shop.status(&["--wait=1h"]).says(2, &["may have expired"]);

    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let file = kubeconfig(&format!("http://{address}"));
    let status = |path| certwire(&["status", "--kubeconfig", path], "");
    status(file.path().to_str().unwrap()).says(2, &["cannot be reached", "refused"]);
    status("absent.yaml").says(2, &["absent.yaml"]);
}
