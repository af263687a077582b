"""Running programs, and reading and writing the YAML that they exchange."""

import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"

Object = dict[str, Any]
Done = subprocess.CompletedProcess[str]


class Loader(yaml.CSafeLoader):
    """Reads a bare `=`, which real CRDs list in enums, as a string."""


Loader.add_constructor("tag:yaml.org,2002:value", lambda _loader, _node: "=")


def run(*command: str | Path, stdin: str = "", cwd: Path | None = None, code: int = 0) -> Done:
    done = subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == code, f"{command} exited with {done.returncode}, not {code}:\n{done.stderr}"
    return done


def build(folder: Path, code: int = 0) -> Done:
    return run("kustomize", "build", "--enable-alpha-plugins", "--enable-exec", folder, code=code)


def load(text: str) -> list[Object]:
    return [document for document in yaml.load_all(text, Loader) if document]


def dump(path: Path, *documents: Object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump_all(documents))


def of_kind(objects: Iterable[Object], kind: str) -> list[Object]:
    return [item for item in objects if item.get("kind") == kind]


def by_identity(objects: list[Object]) -> dict[tuple[str, str, str, str], Object]:
    """For comparing outputs whose order differs."""
    found = {
        (o["apiVersion"], o["kind"], o["metadata"].get("namespace", ""), o["metadata"]["name"]): o for o in objects
    }
    assert len(found) == len(objects), "an object occurs twice"
    return found


def function_config(**spec: object) -> Object:
    [config] = load((EXAMPLES / "certgen-job/certwire.yaml").read_text())
    return config | ({"spec": spec} if spec else {})


def kustomization(folder: Path, **fields: object) -> Path:
    dump(folder / "kustomization.yaml", dict(fields))
    return folder


def with_function(folder: Path, spec: Object | None = None, **fields: object) -> Path:
    """A kustomization that lists certwire under `transformers:`."""
    dump(folder / "certwire.yaml", function_config(**(spec or {})))
    return kustomization(folder, transformers=["certwire.yaml"], **fields)


def base(folder: Path, install: Path) -> Path:
    """A kustomization of one file."""
    kustomization(folder, resources=["install.yaml"])
    shutil.copyfile(install, folder / "install.yaml")
    return folder


def replace_in(path: Path, old: str, new: str) -> None:
    text = path.read_text()
    assert old in text, f"{path} lacks {old!r}"
    path.write_text(text.replace(old, new))


def snapshot(folder: Path) -> dict[str, bytes]:
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
