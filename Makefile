# The C library of the static binary: musl, as in the image, or gnu where Rust has no musl target.
LIBC ?= musl
TARGET := $(shell uname -m)-unknown-linux-$(LIBC)
STATIC_BINARY := $(CURDIR)/target/$(TARGET)/release/certwire

.PHONY: build static test lint docs test-hosts test-install e2e cluster score bench

# With STATIC=1 every target uses the image's binary, so that one release build serves them all.
ifdef STATIC
export CERTWIRE := $(STATIC_BINARY)
build: static
else
export CERTWIRE := $(CURDIR)/target/release/certwire
build:
	cargo build --release --locked
endif

static:
ifeq ($(LIBC),musl)
	scripts/tools musl musl-target
	cargo build --release --locked --target $(TARGET)
else
	RUSTFLAGS='-C target-feature=+crt-static' cargo build --release --locked --target $(TARGET)
endif

test:
	cargo test --locked

lint:
	scripts/lint

# Rewrites the generated pages and the golden files. Read the diff.
docs:
	UPDATE=1 cargo test --locked

test-hosts: static
	CERTWIRE=$(STATIC_BINARY) tests/hosts/run

test-install:
	tests/hosts/install

e2e: build
	tests/e2e/run

# Real pods on a one-node cluster; it needs root. `make cluster RUN='jobset inline'` runs some of the subjects.
cluster: build
	tests/e2e/pods/run $(RUN)

# Real installs with known answers, which are kept outside this repository.
SHARED ?= ../shared
score: build
	scripts/score $(SHARED)

# `make bench FILE=stream.yaml.gz` measures a stream of your own.
bench: build
	bench/run $(FILE)
