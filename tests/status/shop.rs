//! A healthy cluster with one webhook on cert-manager, for a test to break.

use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use time::format_description::well_known::Rfc3339;
use time::{Duration, OffsetDateTime};
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::rustls::{self, ServerConfig};

use crate::api_server::{self, Pod, State};
use crate::support::{command, piped};

pub const HOST: &str = "hook.shop.svc";
pub const WEBHOOK: &str = "ValidatingWebhookConfiguration/hook";
pub const BUNDLE: &str = "/webhooks/0/clientConfig/caBundle";

pub struct Ca(CertifiedIssuer<'static, KeyPair>);

pub struct Pair {
    pub pod: Pod,
    pub pem: String,
    pub key: String,
    pub end: OffsetDateTime,
}

/// It was made a year before its end, which is in this many days.
fn params(name: &str, days: i64) -> CertificateParams {
    let mut params = CertificateParams::new([name.to_owned()]).unwrap();
    let now = OffsetDateTime::now_utc().replace_nanosecond(0).unwrap();
    params.not_after = now + Duration::days(days) + Duration::HOUR;
    params.not_before = (params.not_after - Duration::days(365)).min(now - Duration::DAY);
    params.distinguished_name.push(rcgen::DnType::CommonName, name);
    params
}

impl Ca {
    pub fn new(days: i64) -> Self {
        let mut params = params("ca", days);
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    pub fn issue(&self, name: &str, days: i64) -> Pair {
        let (params, key) = (params(name, days), KeyPair::generate().unwrap());
        let leaf = params.signed_by(&key, &self.0).unwrap();
        #[expect(deprecated, reason = "the program has no other provider")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ServerConfig::builder_with_provider(provider);
        let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let der = PrivateKeyDer::try_from(key.serialize_der()).unwrap();
        let config = builder.with_single_cert(vec![leaf.der().clone()], der).unwrap();
        let (pod, end) = (Pod::Tls(config.into()), params.not_after);
        Pair { pod, pem: leaf.pem(), key: key.serialize_pem(), end }
    }
}

pub fn bundle(cas: &[&Ca]) -> String {
    encode(&cas.iter().map(|ca| ca.0.pem()).collect::<String>())
}

pub fn encode(text: &str) -> String {
    BASE64_STANDARD.encode(text)
}

pub struct Shop {
    pub ca: Ca,
    pub state: Arc<Mutex<State>>,
    kubeconfig: NamedTempFile,
}

pub struct Run {
    pub status: i32,
    pub text: String,
}

impl Run {
    #[track_caller]
    pub fn says(&self, status: i32, words: &[&str]) {
        assert_eq!(self.status, status, "{}", self.text);
        words
            .iter()
            .for_each(|word| assert!(self.text.contains(word), "no {word:?} in\n{}", self.text));
    }

    /// The rule of each finding.
    pub fn rules(&self) -> Vec<&str> {
        let titles = self.text.lines().filter_map(|line| line.split_once("]: ")?.0.split_once('['));
        titles.map(|(_, rule)| rule).collect()
    }
}

pub fn certwire(args: &[&str], stdin: &str) -> Run {
    let output = piped(&mut command(args), stdin.as_bytes());
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    Run { status: output.status.code().unwrap(), text }
}

pub fn kubeconfig(url: &str) -> NamedTempFile {
    let (file, context) = (NamedTempFile::new().unwrap(), json!({"cluster": "a", "user": "a"}));
    let config = json!({
        "clusters": [{"name": "a", "cluster": {"server": url}}],
        "users": [{"name": "a", "user": {"token": "t"}}],
        "contexts": [{"name": "shop", "context": context}],
        "current-context": "shop",
    });
    std::fs::write(&file, config.to_string()).unwrap();
    file
}

impl Shop {
    pub fn new() -> Self {
        let state = Arc::default();
        let shop =
            Self { ca: Ca::new(3000), kubeconfig: kubeconfig(&api_server::start(&state)), state };
        shop.add(include_str!("shop.yaml"));
        shop.set(WEBHOOK, BUNDLE, bundle(&[&shop.ca]));
        let pair = shop.ca.issue(HOST, 300);
        shop.record(&pair);
        shop.serve(&["hook-a", "hook-b"], &pair.pod);
        shop
    }

    pub fn add(&self, yaml: &str) {
        for document in yaml_serde::Deserializer::from_str(yaml) {
            let mut object = Value::deserialize(document).unwrap();
            (object["metadata"]["uid"], object["metadata"]["resourceVersion"]) =
                ("u".into(), "1".into());
            self.state.lock().unwrap().objects.push(object);
        }
    }

    pub fn get(&self, resource: &str, pointer: &str) -> Value {
        let state = self.state.lock().unwrap();
        state
            .objects
            .iter()
            .find(|object| is(object, resource))
            .unwrap()
            .pointer(pointer)
            .unwrap()
            .clone()
    }

    /// Sets a field of `KIND/NAME`. With null, takes it away.
    #[track_caller]
    pub fn set(&self, resource: &str, pointer: &str, value: impl Into<Value>) {
        let (mut state, (parent, key)) =
            (self.state.lock().unwrap(), pointer.rsplit_once('/').unwrap());
        let object = state.objects.iter_mut().find(|object| is(object, resource)).unwrap();
        let fields = object.pointer_mut(parent).unwrap().as_object_mut().unwrap();
        fields.insert(key.replace("~1", "/"), value.into());
        fields.retain(|_, value| !value.is_null());
    }

    pub fn delete(&self, resource: &str) {
        self.state.lock().unwrap().objects.retain(|object| !is(object, resource));
    }

    /// Has cert-manager issue `pair`.
    pub fn record(&self, pair: &Pair) {
        let time = |days| (pair.end - Duration::days(days)).format(&Rfc3339).unwrap();
        for (key, days) in [("notAfter", 0), ("renewalTime", 5), ("notBefore", 365)] {
            self.set("Certificate/hook-tls", &format!("/status/{key}"), time(days));
        }
        self.set("CertificateRequest/hook-tls-1", "/status/certificate", encode(&pair.pem));
    }

    pub fn serve(&self, names: &[&str], pod: &Pod) {
        self.state
            .lock()
            .unwrap()
            .pods
            .extend(names.iter().map(|&name| (name.into(), pod.clone())));
    }

    pub fn refuse(&self, path: &'static str, code: u16) {
        self.state.lock().unwrap().refusals.push((path, code));
    }

    pub fn status(&self, args: &[&str]) -> Run {
        let kubeconfig = self.kubeconfig.path().to_str().unwrap();
        certwire(&[&["status", "--kubeconfig", kubeconfig], args].concat(), "")
    }

    /// Runs a command on what `kubectl get -o yaml` would print.
    pub fn on_dump(&self, args: &[&str]) -> Run {
        let mut items = self.state.lock().unwrap().objects.clone();
        for item in &mut items {
            item["metadata"].as_object_mut().unwrap().remove("managedFields");
        }
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
        certwire(args, &yaml_serde::to_string(&list).unwrap())
    }
}

fn is(object: &Value, resource: &str) -> bool {
    resource.split_once('/') == object["kind"].as_str().zip(object["metadata"]["name"].as_str())
}
