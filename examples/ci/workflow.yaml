# Goes in .github/workflows/. Set the repository variable CERTWIRE_GIT to the URL that you cloned certwire from.
name: webhook TLS
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Install certwire
        run: cargo install --locked --git "$CERTWIRE_GIT" certwire
        env:
          CERTWIRE_GIT: ${{ vars.CERTWIRE_GIT }}
      # Exit 1 means findings. The last step fails on those, after they have been uploaded.
      - name: Write SARIF
        run: certwire check --format sarif manifests > certwire.sarif || [ $? -eq 1 ]
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: certwire.sarif
      - name: Annotate the change
        run: certwire check --format github manifests
