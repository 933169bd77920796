#!/bin/sh
# Makes docs/equal-bytes.png: the "At equal bytes" row of the report on the bundled street.
# Run it from the top of the repository. It needs Chromium.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
street=host/samples/street

cargo run --quiet --release -- train $street/train -o "$work/street.tpcm"
cargo run --quiet --release -- eval -m "$work/street.tpcm" $street/test --report "$work/page.html"
cat >> "$work/page.html" <<'CSS'
<style>
body { background: #fff; }
main { max-width: none; padding: 0 12px; }
main > * { display: none !important; }
main > .row { display: grid !important; margin: 12px 0; font-size: 19px; }
main > .row ~ .row { display: none !important; }
.pictures figcaption { font-size: inherit; }
</style>
CSS
# Each picture is 320 wide: twice its size. The sandbox cannot start in most containers.
chromium --headless --no-sandbox --hide-scrollbars --window-size=1340,318 \
    --screenshot=docs/equal-bytes.png "file://$work/page.html"
