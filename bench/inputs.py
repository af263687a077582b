"""Generated inputs. Each server is a renamed copy of the certgen-job example."""

from pathlib import Path

SMALL = Path(__file__).resolve().parents[1] / "examples/certgen-job/install.yaml"
DOCUMENTS = SMALL.read_text().split("---\n")
NAMESPACE = next(document for document in DOCUMENTS if "\nkind: Namespace\n" in document)
SERVER = "---\n".join(d for d in DOCUMENTS if d != NAMESPACE and "\nkind: CustomResourceDefinition\n" not in d)

CRD = """\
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
"""
PROPERTY = """\
          field{number}:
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
"""


def server(number: int, spread: bool) -> str:
    """A Service with its Deployment, webhook configuration, two certgen Jobs and their RBAC."""
    namespace = f"team{number}" if spread else "bakery"
    text = SERVER
    for old, new in [
        (": webhook", f": webhook{number}"),
        ("=webhook-cert", f"=webhook{number}-cert"),
        ("=webhook.bakery", f"=webhook{number}.{namespace}"),
        ("name: certgen", f"name: certgen{number}"),
        ("Name: certgen", f"Name: certgen{number}"),
        ("name: bakery", f"name: bakery{number}"),
        ("name=bakery", f"name=bakery{number}"),
        ("bakery.example.com", f"bakery{number}.example.com"),
        ("namespace: bakery", f"namespace: {namespace}"),
        ("namespace=bakery", f"namespace={namespace}"),
    ]:
        assert old in text, f"{SMALL} no longer has {old!r}"
        text = text.replace(old, new)
    if spread or number == 0:
        return NAMESPACE.replace("bakery", namespace) + "---\n" + text
    return text


def servers(count: int, spread: bool) -> str:
    return "---\n".join(server(number, spread) for number in range(count))


def platform(server_count: int, megabytes: int) -> str:
    """A stream like a real platform's, where most of the bytes are CRD schemas."""
    schema = "".join(PROPERTY.format(number=number) for number in range(300))
    crds = [CRD.format(number=number) + schema for number in range(megabytes * 10**6 // len(schema))]
    return "---\n".join([*crds, servers(server_count, spread=True)])


def write_tree(folder: Path, file_count: int) -> int:
    """One object a file, one server a folder. Returns the number of servers."""
    count = file_count // len(DOCUMENTS)
    for number in range(count):
        (folder / str(number)).mkdir(parents=True)
        documents = [*server(number, spread=True).split("---\n"), CRD.format(number=number) + PROPERTY.format(number=0)]
        for index, document in enumerate(documents):
            (folder / f"{number}/{index}.yaml").write_text(document)
    return count
