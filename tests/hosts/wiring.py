"""Judges a build as a cluster would: consumer, Service, pod, Secret, Certificate, Issuer, CA."""

from support import Object, of_kind

INJECT = "cert-manager.io/inject-ca-from"


def client_configs(item: Object) -> list[Object]:
    match item.get("kind"):
        case "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration":
            return [webhook["clientConfig"] for webhook in item["webhooks"]]
        case "APIService":
            return [item["spec"]]
        case "CustomResourceDefinition" if "webhook" in item["spec"].get("conversion", {}):
            return [item["spec"]["conversion"]["webhook"]["clientConfig"]]
    return []


def only(candidates: list[Object], what: str) -> Object:
    assert len(candidates) == 1, f"{len(candidates)} of {what}"
    return candidates[0]


def named(objects: list[Object], kind: str, name: str) -> Object:
    return only([o for o in of_kind(objects, kind) if o["metadata"]["name"] == name], f"{kind} {name}")


def leaf_of(local: list[Object], service: str) -> Object:
    """The Certificate whose Secret the Service's pods mount."""
    selector = named(local, "Service", service)["spec"]["selector"].items()
    pods = [o["spec"]["template"] for o in of_kind(local, "Deployment")]
    pod = only([p for p in pods if selector <= p["metadata"]["labels"].items()], f"workloads behind {service}")["spec"]
    mounted = {mount["name"] for container in pod["containers"] for mount in container.get("volumeMounts", [])}
    secrets = {v["secret"]["secretName"] for v in pod["volumes"] if "secret" in v and v["name"] in mounted}
    leaves = [o for o in of_kind(local, "Certificate") if o["spec"]["secretName"] in secrets]
    return only(leaves, f"Certificates mounted behind {service}")


def wired_services(objects: list[Object], default_namespace: str = "default") -> set[str]:
    """Asserts that every call from the API server would verify, and returns the Services called, as NS/NAME."""
    services = set()
    for consumer in objects:
        for config in client_configs(consumer):
            namespace, name = config["service"]["namespace"], config["service"]["name"]
            local = [o for o in objects if o.get("metadata", {}).get("namespace", default_namespace) == namespace]
            leaf = leaf_of(local, name)["spec"]
            assert f"{name}.{namespace}.svc" in leaf["dnsNames"]
            assert "server auth" in leaf["usages"]

            ca_secret = named(local, "Issuer", leaf["issuerRef"]["name"])["spec"]["ca"]["secretName"]
            ca = only([o for o in of_kind(local, "Certificate") if o["spec"]["secretName"] == ca_secret], "CAs")
            assert ca["spec"]["isCA"]
            assert "selfSigned" in named(local, "Issuer", ca["spec"]["issuerRef"]["name"])["spec"]

            assert consumer["metadata"]["annotations"][INJECT] == f"{namespace}/{ca['metadata']['name']}"
            assert not {"caBundle", "insecureSkipTLSVerify"} & config.keys()
            services.add(f"{namespace}/{name}")
    return services


def dns_names(objects: list[Object]) -> set[str]:
    return {name for o in of_kind(objects, "Certificate") for name in o["spec"].get("dnsNames", [])}


def dangling_bindings(objects: list[Object]) -> list[str]:
    """The bindings whose role or ServiceAccount is not in the build, Kubernetes' own roles aside."""
    present = {(o["kind"], o["metadata"].get("namespace"), o["metadata"]["name"]) for o in objects}
    dangling = []
    for binding in of_kind(objects, "RoleBinding") + of_kind(objects, "ClusterRoleBinding"):
        home, role = binding["metadata"].get("namespace"), binding["roleRef"]
        needed = {
            (s["kind"], s.get("namespace", home), s["name"]) for s in of_kind(binding["subjects"], "ServiceAccount")
        }
        if not role["name"].startswith("system:"):
            needed.add((role["kind"], home if role["kind"] == "Role" else None, role["name"]))
        if not needed <= present:
            dangling.append(binding["metadata"]["name"])
    return dangling
