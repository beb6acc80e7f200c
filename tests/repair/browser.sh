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
{ echo '<script>'; cat "$here/browser.js"; echo '</script>'; } >>report.html
flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$scratch/profile")
((EUID != 0)) || flags+=(--no-sandbox)
timeout 120 "$2" "${flags[@]}" --dump-dom "file://$scratch/report.html" >dom.html 2>log || { cat log; exit 1; }
grep -o '<title>[^<]*' dom.html | head -n 1 | tee title
grep -q '^<title>passed$' title
