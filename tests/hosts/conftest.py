"""Fixtures: the binary on PATH, a scratch copy of the examples, and the image under podman."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("component", "support", "wiring")

from support import EXAMPLES, ROOT, run  # noqa: E402

# crun refuses hybrid cgroups, and podman's default limits exceed what a nested container may set.
CONTAINERS_CONF = """
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
"""


@pytest.fixture(autouse=True)
def _isolated(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> None:
    """Puts the binary under test on PATH, and keeps the hosts away from the user's own settings."""
    home = tmp_path_factory.mktemp("home")
    (home / "certwire").symlink_to(Path(os.environ["CERTWIRE"]).resolve(strict=True))
    monkeypatch.setenv("PATH", str(home), prepend=os.pathsep)
    for name in ("HELM_DATA_HOME", "HELM_CONFIG_HOME", "HELM_CACHE_HOME", "PRE_COMMIT_HOME", "TMPDIR"):
        (home / name).mkdir()
        monkeypatch.setenv(name, str(home / name))
    monkeypatch.delenv("HELM_PLUGINS", raising=False)
    monkeypatch.setenv("KUBECONFIG", os.devnull)


@pytest.fixture
def examples(tmp_path: Path) -> Path:
    return Path(shutil.copytree(EXAMPLES, tmp_path / "examples", symlinks=True))


@pytest.fixture(scope="session")
def image_store() -> Iterator[Path]:
    """A folder whose `docker` is podman on a private store, which holds certwire:local.

    The Dockerfile's final stage is built as it stands. A folder takes the place of its build stage, so that
    nothing is pulled and cargo's cache is used.
    """
    # Not pytest's folder: podman limits the length of these paths.
    with tempfile.TemporaryDirectory(prefix="certwire") as name:
        store = Path(name)
        (store / "containers.conf").write_text(CONTAINERS_CONF)
        docker = store / "docker"
        docker.write_text(
            f"#!/bin/sh\nexport CONTAINERS_CONF={store}/containers.conf\n"
            f'exec podman --storage-driver vfs --root {store}/root --runroot {store}/run "$@"\n'
        )
        docker.chmod(0o755)

        static = ["--", "-C", "target-feature=+crt-static"]
        run("cargo", "rustc", "--release", "--locked", "--bin", "certwire", *static, cwd=ROOT)
        stage = store / "stage"
        (stage / "etc").mkdir(parents=True)
        shutil.copy("/etc/passwd", stage / "etc")
        shutil.copy(Path(os.environ["CARGO_TARGET_DIR"], "release/certwire"), stage)
        run(docker, "build", "--pull=never", f"--build-context=build={stage}", "--tag=certwire:local", ROOT)
        yield store
        run(docker, "rmi", "--force", "certwire:local")


@pytest.fixture
def docker(image_store: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PATH", str(image_store), prepend=os.pathsep)
