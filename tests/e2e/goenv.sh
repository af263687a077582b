# shellcheck shell=bash
# Sourced before Go is run in this module, so that the lints and both suites share one build cache.
# Compiling Kubernetes' libraries takes longer than the tests, so only the standard library is optimised.
export CGO_ENABLED=0 GOWORK=off
export GOFLAGS="-buildvcs=false '-gcflags=all=-N -l -dwarf=false' -gcflags=std=-dwarf=false '-ldflags=-s -w'"
# Flux's controllers need this version. An older Go downloads it.
export GOTOOLCHAIN=go1.27.3
