# Copy to .github/workflows/cldrift.yml, and set the repository variable CLDRIFT_DEB to the URL of your cldrift package.
name: cldrift
on: [push, pull_request]
permissions:
  contents: read
  security-events: write
jobs:
  kernels:
    runs-on: ubuntu-latest
    container: debian:12
    env:
      CLDRIFT_DEB: ${{ vars.CLDRIFT_DEB }}
      CLDRIFT_CACHE_DIR: .cldrift-cache
    steps:
      - name: Install cldrift
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates curl git
          curl -fsSL -o /tmp/cldrift.deb "$CLDRIFT_DEB"
          apt-get install -y -qq --no-install-recommends /tmp/cldrift.deb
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
