//! What a workload, a container or an image is for, going by its name.

use super::files::NEUTRAL;
use super::words::{Vocabulary, Words, is_in};

/// As a [`Vocabulary`], for words that are compared as they are written.
type Spellings = &'static str;

/// Words in the names of containers that run beside a server without being it.
const SIDECARS: Vocabulary = "proxy sidecar etcd redis reloader exporter logger \
    fluent fluentd";

/// What a rebuilder appends to an image's name. A number may follow, as in `ubi9`.
const FLAVOURS: Spellings = "fips ubi rhel redhat debian ubuntu alpine wolfi \
    distroless static slim minimal hardened nonroot rootless iamguarded linux amd arm mirror";

/// Words that many products use, and that so tell none from another.
const COMMON: Spellings = "admission agent api cache cert cleanup cluster cmd \
    controller deployer gateway generator injector k8s kube kubernetes main manager operator \
    patch policy proxy server service start system webhook workspace";

/// Whether a name says "certificate", other than by naming cert-manager.
pub fn says_certificates(name: &str) -> bool {
    let words = Words::of(name);
    words.has_one_of("tls pki openssl cfssl")
        || (words.has("cert") && !words.has_phrase("cert-manager"))
        || words.has_phrase("caBundle")
}

/// Whether a workload is named like a product's own manager of certificates.
pub fn says_rotator(name: &str) -> bool {
    Words::of(name).has_one_of("cert pki")
}

/// Whether a name speaks of work that has nothing to do with making a certificate. The words of
/// the `product` do not count.
pub fn says_other_work(name: &str, product: &Words) -> bool {
    const WORK: Vocabulary = "admin alert audit backup backups check copy database db expiry export import \
        migrate migration migrations monitor notify password report restore schema seed sync test \
        upload verify";
    Words::of(name).iter().any(|word| is_in(WORK, word) && !product.has(word))
}

/// Whether a program that only makes a certificate could have a flag, a variable or a subcommand of
/// this name. `product` is the words of its own names and of its server's.
pub fn serves_cert_making(name: &str, product: &Words) -> bool {
    const MAKING: Vocabulary = "generate create make mint issue init setup install run patch update \
        renew rotate manage manager controller bootstrap deploy deployer inject self signed sign \
        force overwrite overlap";
    const OBJECTS: Vocabulary = "secret service svc namespace ns config configuration hook api crd \
        conversion validation mutation csr label selector value";
    const CONTENTS: Vocabulary = "ca bundle root host hostname dns san domain cluster ip common cn \
        subject organization days validity duration lifetime expiry ttl size bits algorithm rsa";
    const RUNNING: Vocabulary = "log level format json v verbose debug zap timeout interval leader \
        elect election enable pod deployment release kube k8s kubernetes in sh bin app usr local \
        stderrthreshold logtostderr alsologtostderr vmodule";
    Words::of(name).has_only(&[NEUTRAL, MAKING, OBJECTS, CONTENTS, RUNNING], product)
}

pub fn says_webhook(name: &str) -> bool {
    Words::of(name).has("webhook")
}

/// Whether a flag or variable gives the name of a webhook configuration.
pub fn names_webhook_configuration(label: &str) -> bool {
    let words = Words::of(label);
    words.has("webhook")
        && words.has_one_of("config configuration")
        && !words.has_one_of("file path dir")
}

/// Whether a label or a flag is about electing one replica.
pub fn says_leader(name: &str) -> bool {
    Words::of(name).has_one_of("leader active")
}

/// Whether a container is named like one that only helps the server. A sidecar injector is a
/// server.
pub fn says_sidecar(name: &str) -> bool {
    let words = Words::of(name);
    words.has_one_of(SIDECARS) && !words.has("inject")
}

pub fn says_cert_manager(name: &str) -> bool {
    Words::of(name).has_phrase("cert-manager")
}

pub fn is_image_flavour(word: &str) -> bool {
    is_in(FLAVOURS, word.trim_end_matches(|c: char| c.is_ascii_digit()))
}

pub fn is_common_in_product_names(word: &str) -> bool {
    COMMON.split(' ').any(|common| common.eq_ignore_ascii_case(word))
}
