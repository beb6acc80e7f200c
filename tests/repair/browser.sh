#!/usr/bin/env bash
# Opens a report in headless Chromium, and lets browser.js use it: browser.sh CLDRIFT CHROMIUM
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$here"/../../examples/{pythagoras,ray_sphere,saxpy}.cl .
hostile='<img src=x onerror="window.ran=1">.cl'
cat >"$hostile" <<'KERNEL'
kernel void hostile(global float *x) {
    x[0] = sqrt(x[1] * x[1] - x[2] * x[2]); // </code></script><script>window.ran = 1</script> &lt; <!--
}
KERNEL
"$1" check --no-cache --format html -o report.html pythagoras.cl ray_sphere.cl saxpy.cl "$hostile"
"$here/../support/in_browser.sh" "$2" report.html "$here/browser.js"
