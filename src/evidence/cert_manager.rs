//! cert-manager itself, where the manifests install it: what its controller and cainjector will do.
//!
//! The flags and their fields in a configuration file are those of
//! <https://cert-manager.io/docs/cli/cainjector/>.

use super::text::yaml_files;
use crate::config::Version;
use crate::k8s::cert_manager::Program;
use crate::k8s::{Container, Install, Kind, Workload, boolean};
use crate::yaml::Node;

/// From this version on, cainjector adds to a `caBundle` unless it is told not to.
const MERGES_BY_DEFAULT: Version = Version::new(1, 19, 0);
const MERGING_GATE: &str = "CAInjectorMerging";

/// For each kind of consumer, its name in cainjector's configuration.
const INJECTABLES: [(Kind, &str); 4] = [
    (Kind::MutatingWebhookConfiguration, "mutatingWebhookConfigurations"),
    (Kind::ValidatingWebhookConfiguration, "validatingWebhookConfigurations"),
    (Kind::CustomResourceDefinition, "customResourceDefinitions"),
    (Kind::ApiService, "apiServices"),
];

/// Where a consumer asks cainjector to take its CA from. Each text is that source's namespace.
#[derive(Clone, Copy)]
pub enum Source<'s> {
    Certificate(&'s str),
    Secret(&'s str),
    ApiServer,
}

/// The parts of cert-manager that the manifests show.
#[derive(Clone, Default)]
pub struct CertManager(Vec<Part>);

#[derive(Clone)]
struct Part {
    program: Program,
    /// Such as `Deployment cert-manager/cert-manager-cainjector`.
    workload: String,
    tag: String,
    is_stopped: bool,
    /// The one namespace that it reads, if it is limited to one.
    namespace: Option<String>,
    ignored_namespaces: Vec<String>,
    reads_certificates: bool,
    skipped_kinds: Vec<Kind>,
    merges: Option<bool>,
}

impl CertManager {
    pub fn of<'a>(install: &'a Install<'a>) -> Self {
        let deployments = install.all(Kind::Deployment);
        let containers = deployments.flat_map(|object| Workload::new(object).containers());
        Self(containers.filter_map(|container| Part::of(install, container)).collect())
    }

    pub fn is_shown(&self) -> bool {
        !self.0.is_empty()
    }

    /// Why a consumer of this `kind` would get no CA from a Certificate in `namespace`.
    pub fn refusal(&self, kind: Kind, namespace: &str) -> Option<String> {
        let of = |program| self.refusal_by(program, kind, Source::Certificate(namespace));
        if self.is_shown() && self.all(Program::Injector).next().is_none() {
            return Some("cert-manager is installed without cainjector".into());
        }
        of(Program::Injector).or_else(|| of(Program::Controller))
    }

    /// Why none of the cainjectors that are shown would give a consumer of this `kind` its CA.
    pub fn injectors_refusal(&self, kind: Kind, source: Source) -> Option<String> {
        self.refusal_by(Program::Injector, kind, source)
    }

    /// Why no Deployment of `program` would serve this `kind` and `source`. One that would is enough,
    /// so this is `None` unless all refuse. Of several reasons, the last is given.
    fn refusal_by(&self, program: Program, kind: Kind, source: Source) -> Option<String> {
        let each = self.all(program).map(|part| part.refusal(kind, source));
        each.collect::<Option<Vec<_>>>()?.pop()
    }

    /// Why cainjector would put the new CA in place of the old one, and not beside it.
    pub fn replaces_bundles(&self) -> Option<String> {
        self.all(Program::Injector).find_map(|Part { workload, tag, merges, .. }| match merges {
            Some(true) => None,
            Some(false) => Some(format!("{workload} has the feature {MERGING_GATE} turned off")),
            None => (Version::in_tag(tag)? < MERGES_BY_DEFAULT)
                .then(|| format!("{workload} runs {tag}, which is older than 1.19")),
        })
    }

    fn all(&self, program: Program) -> impl Iterator<Item = &Part> {
        self.0.iter().filter(move |part| part.program == program)
    }
}

impl Part {
    fn of<'a>(install: &'a Install<'a>, container: Container<'a>) -> Option<Self> {
        let program = Program::of(container.image_node().text())?;
        let files = yaml_files(install, container);
        let named =
            files.iter().find(|(file, _)| container.flag_value("config") == Some(&file.path));
        let config = named.map(|(_, stream)| stream.root(0).clone()).unwrap_or_default();
        // A flag wins over the file.
        let is_on = |flag: &str, field: &Node| {
            container.flag(flag).and_then(|flag| flag.switch()).or(field.as_bool()) != Some(false)
        };
        let list = |flag| container.flag_value(flag).into_iter().flat_map(|all| all.split(','));
        let gate = list("feature-gates")
            .find_map(|gate| boolean(gate.trim().strip_prefix(MERGING_GATE)?.strip_prefix('=')?));
        let skipped = INJECTABLES.into_iter().filter(|(_, name)| {
            let flag = format!("enable-{}-injectable", name.to_lowercase());
            !is_on(&flag, &config["enableInjectableConfig"][*name])
        });
        let namespace = container.flag_value("namespace").or(config["namespace"].as_str());
        let ignored = list("ignore-namespaces").chain(config["ignoreNamespaces"].strings());
        Some(Self {
            program,
            workload: container.workload.object.to_string(),
            tag: container.image().1.into(),
            is_stopped: container.workload.is_scaled_to_zero(),
            namespace: namespace.filter(|name| !name.is_empty()).map(String::from),
            ignored_namespaces: ignored.map(String::from).collect(),
            reads_certificates: is_on(
                "enable-certificates-data-source",
                &config["enableDataSourceConfig"]["certificates"],
            ),
            skipped_kinds: skipped.map(|(kind, _)| kind).collect(),
            merges: gate.or(config["featureGates"][MERGING_GATE].as_bool()),
        })
    }

    fn refusal(&self, kind: Kind, source: Source) -> Option<String> {
        let fault = match source {
            _ if self.is_stopped => "has no replicas".into(),
            Source::Certificate(_) if !self.reads_certificates => {
                "does not inject from Certificates".into()
            }
            _ if self.skipped_kinds.contains(&kind) => {
                format!("does not inject into the kind {}", kind.name())
            }
            Source::ApiServer => return None,
            Source::Certificate(namespace) | Source::Secret(namespace) => match &self.namespace {
                Some(only) if only != namespace => format!("reads only the namespace {only}"),
                _ if self.ignored_namespaces.iter().any(|ignored| ignored == namespace) => {
                    format!("ignores the namespace {namespace}")
                }
                _ => return None,
            },
        };
        Some(format!("{} {fault}", self.workload))
    }
}
