//! Placeholders in manifests and settings, told apart by who is to fill them in.

/// What kubebuilder's scaffold leaves for `replacements` to fill in.
const SCAFFOLD: [&str; 4] =
    ["SERVICE_NAME", "SERVICE_NAMESPACE", "CERTIFICATE_NAME", "CERTIFICATE_NAMESPACE"];

/// A kustomize `$(VAR)` or a scaffold's marker, which nothing fills in once the build is over.
pub fn is_unresolved(text: &str) -> bool {
    text.contains("$(") || has_marker(text)
}

pub fn has_marker(text: &str) -> bool {
    text.split(['.', '/']).any(|part| SCAFFOLD.contains(&part))
}

/// `host` with a Service's name and namespace in place of the scaffold's markers for them.
pub fn fill_markers(host: &str, service: &str, namespace: &str) -> String {
    host.replace("SERVICE_NAMESPACE", namespace).replace("SERVICE_NAME", service)
}

/// A `${VAR}`, which Flux or clusterctl fills in just before the apply.
pub fn is_deferred(text: &str) -> bool {
    text.contains("${")
}

/// The Service reference that controller-gen writes into every webhook configuration.
pub fn is_scaffold_service(namespace: &str, name: &str) -> bool {
    namespace == "system" && name == "webhook-service"
}

/// Fills in the two variables that recipes and certificate settings may use.
pub fn fill(template: &str, service: &str, namespace: &str) -> String {
    template.replace("${SERVICE}", service).replace("${NAMESPACE}", namespace)
}
