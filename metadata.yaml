# The entry for the kpt function catalog. The image is the one built from the Dockerfile, and paths are
# relative to this repository; the catalog needs public addresses in their place.
image: localhost/certwire
description: Move the TLS of admission webhooks, conversion webhooks and aggregated APIs to cert-manager.
tags:
  - mutator
  - validator
sourceURL: .
examplePackageURLs:
  - examples/kpt/package
license: Apache-2.0
