# Goes in .github/workflows/. Set the repository variable CERTWIRE_URL to a release's archive for
# linux-amd64, and CERTWIRE_SHA256 to its sum. GitHub's runners have helm and kustomize.
name: webhook TLS
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  check:
    runs-on: ubuntu-24.04
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@11d5960a326750d5838078e36cf38b85af677262 # v4.4.0
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Install certwire
        run: |
          cd "$RUNNER_TEMP"
          curl --fail --silent --show-error --location --output certwire.tar.gz "$CERTWIRE_URL"
          echo "$CERTWIRE_SHA256  certwire.tar.gz" | sha256sum --check
          tar -xzf certwire.tar.gz ./certwire
          pwd >> "$GITHUB_PATH"
        env:
          CERTWIRE_URL: ${{ vars.CERTWIRE_URL }}
          CERTWIRE_SHA256: ${{ vars.CERTWIRE_SHA256 }}
      - name: Find new faults
        id: check
        run: certwire check --build --since "$BASE" --format markdown . > "$RUNNER_TEMP/comment.md"
      - name: Comment
        if: failure() && steps.check.outcome == 'failure'
        run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/comment.md" --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
      - name: Find what must be rendered again
        run: certwire render --diff --build --since "$BASE" .
