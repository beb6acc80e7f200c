#!/usr/bin/env bash
# Opens a page in headless Chromium, and lets a script use it, which sets the title to "passed":
#     in_browser.sh CHROMIUM PAGE SCRIPT
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
{ cat "$2"; echo '<script>'; cat "$3"; echo '</script>'; } >"$scratch/page.html"
cd "$scratch"
flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$scratch/profile")
((EUID != 0)) || flags+=(--no-sandbox)
timeout 120 "$1" "${flags[@]}" --dump-dom "file://$scratch/page.html" >dom.html 2>log || { cat log; exit 1; }
grep -o '<title>[^<]*' dom.html | sed -n 1p | tee title
grep -q '^<title>passed$' title
