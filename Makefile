IMAGE := target/image/certwire.tar
STATIC_BINARY := $(CURDIR)/target/image/certwire

.PHONY: build image test lint advisories docs test-hosts test-install e2e cluster score bench

# With STATIC=1 every target uses the image's binary, so that one release build serves them all.
ifdef STATIC
export CERTWIRE := $(STATIC_BINARY)
build: image
else
export CERTWIRE := $(CURDIR)/target/release/certwire
build:
	cargo build --release --locked
endif

image: $(IMAGE)
$(IMAGE): Dockerfile .dockerignore Cargo.toml Cargo.lock build.rs LICENSE scripts/image $(shell find src)
	scripts/image

test:
	cargo test --locked

lint:
	scripts/lint

# It downloads the RustSec database, so it is not part of lint.
advisories:
	scripts/tools cargo-deny
	"$${CERTWIRE_TOOLS:-.tools}/bin/cargo-deny" --locked check advisories

# Rewrites the generated pages and the golden files. Read the diff.
docs:
	UPDATE=1 cargo test --locked

test-hosts: image
	CERTWIRE=$(STATIC_BINARY) tests/hosts/run

test-install:
	tests/hosts/install

e2e: build
	tests/e2e/run

# Real pods and Flux on a one-node cluster; it needs root. `make cluster RUN='client-side jobset'` runs some of the subjects.
cluster: build
	tests/e2e/pods/run $(RUN)

# Real installs with known answers, which are kept outside this repository.
SHARED ?= ../shared
score: build
	scripts/score $(SHARED)

# `make bench FILE=stream.yaml.gz` measures a stream of your own.
bench: build
	bench/run $(FILE)
	bench/fleet
