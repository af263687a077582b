# shellcheck shell=bash
# Sourced by the scripts beside it: puts the pinned Python packages and the test tools on PATH.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tools=${CERTWIRE_TOOLS:-$root/.tools}
venv=$tools/hosts-venv

if ! cmp -s "$root/tests/hosts/requirements.txt" "$venv/requirements.txt"; then
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$root/tests/hosts/requirements.txt"
  cp "$root/tests/hosts/requirements.txt" "$venv/requirements.txt"
fi

export PATH=$venv/bin:$tools/bin:$PATH
# Not target/, where a static link or `cargo install` would replace the binary under test.
export CARGO_TARGET_DIR=$tools/hosts-target
