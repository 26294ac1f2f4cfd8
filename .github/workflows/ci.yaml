name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

# These are the checks of .ci/run, without the acceptance cases and the provider's facts, which are not in this repository.
jobs:
  quick:
    name: ${{ matrix.script }} on Node ${{ matrix.node }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        script: [lint, 'format:check', typecheck, test, 'test:limits']
        node: ['20.20']
        include:
          - { script: test, node: '24' }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci
      - run: npm run ${{ matrix.script }}

  # Each installs the real programs that it needs, and caches them.
  suite:
    name: ${{ matrix.script }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { script: 'test:crds', args: "-- --exclude='test/crds/{facts,validity}.test.ts'" }
          - { script: 'test:render' }
          - { script: 'test:cluster' }
          - { script: 'test:package' }
          - { script: 'test:terraform' }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: '20.20'
          cache: npm
      - uses: actions/setup-go@v6
        with:
          go-version: '1.26'
          cache: false
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/function-aws-converge
          key: tools-${{ matrix.script }}-${{ hashFiles('test/tools/index.ts') }}
      - name: Allow the suite its own user and network namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Get the provider's CRDs
        run: |
          mkdir "$RUNNER_TEMP/crds"
          for release in v0.31.0 v0.32.0 v1.1.0 v1.23.0 v2.0.0 v2.6.0; do
            clone="$RUNNER_TEMP/provider-$release"
            git clone --quiet --depth 1 --filter blob:none --sparse --branch "$release" \
              https://github.com/crossplane-contrib/provider-upjet-aws "$clone"
            git -C "$clone" sparse-checkout set package/crds
            mv "$clone/package/crds" "$RUNNER_TEMP/crds/$release"
          done
          echo "PROVIDER_CRDS=$RUNNER_TEMP/crds" >>"$GITHUB_ENV"
      - run: npm ci
      - run: npm run ${{ matrix.script }} ${{ matrix.args }}

  # docs/packaging.md lists the variable and the secrets that this needs.
  publish:
    if: github.ref_type == 'tag'
    needs: [quick, suite]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      REPOSITORY: ${{ vars.XPKG_REPOSITORY }}
      BASE: gcr.io/distroless/nodejs24-debian13:nonroot
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: '24'
          package-manager-cache: false
      - uses: actions/setup-go@v6
        with:
          go-version: '1.26'
          cache: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Check the settings and the tag
        run: |
          : "${REPOSITORY:?set the repository variable XPKG_REPOSITORY to where the package goes, with no tag}"
          version="v$(node --print 'require("./package.json").version')"
          if [[ $GITHUB_REF_NAME != "$version" ]]; then
            echo "The tag is $GITHUB_REF_NAME, but package.json says $version." >&2
            exit 1
          fi
      - run: npm run xpkg -- --base "$BASE"
      - name: Push the package
        env:
          USERNAME: ${{ secrets.XPKG_USERNAME }}
          PASSWORD: ${{ secrets.XPKG_PASSWORD }}
        run: |
          docker login "${REPOSITORY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          "$(npx tsx scripts/locate.ts cli)" xpkg push \
            --package-files dist/function-aws-converge-amd64.xpkg,dist/function-aws-converge-arm64.xpkg \
            "$REPOSITORY:$GITHUB_REF_NAME"
