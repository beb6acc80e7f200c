# Copy to .github/workflows/cldrift.yml, and set the repository variable CLDRIFT_ARCHIVE to the URL of your cldrift archive.
name: cldrift
on: [push, pull_request]
permissions:
  actions: read # the upload needs it in a private repository
  contents: read
  security-events: write
jobs:
  kernels:
    runs-on: ubuntu-latest
    env:
      CLDRIFT_ARCHIVE: ${{ vars.CLDRIFT_ARCHIVE }}
      CLDRIFT_CACHE_DIR: .cldrift-cache
    steps:
      - name: Install cldrift
        run: |
          mkdir "$RUNNER_TEMP/cldrift"
          curl -fsSL -o "$RUNNER_TEMP/cldrift.tar.gz" "${CLDRIFT_ARCHIVE:?set it to the URL of the archive}"
          tar -xzf "$RUNNER_TEMP/cldrift.tar.gz" -C "$RUNNER_TEMP/cldrift" --strip-components 1
          echo "$RUNNER_TEMP/cldrift/bin" >>"$GITHUB_PATH"
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: .cldrift-cache
          key: cldrift-${{ github.sha }}
          restore-keys: cldrift-
      - name: Check the kernels
        run: cldrift check . --format sarif -o cldrift.sarif
      - if: ${{ !cancelled() && hashFiles('cldrift.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: cldrift.sarif
