#!/bin/sh
# Makes docs/equal-bytes.png: the "At equal bytes" row of the report on the bundled meter.
# Run it from the top of the repository. It needs Chromium.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
meter=host/samples/meter

cargo run --quiet --release -- train $meter/train -o "$work/meter.tpcm"
cargo run --quiet --release -- eval -m "$work/meter.tpcm" $meter/test --report "$work/page.html"
sed -i 's/<h2>At equal bytes/<h2 id="equal">At equal bytes/' "$work/page.html"
cat >> "$work/page.html" <<'CSS'
<style>
body { background: #fff; }
main { max-width: none; padding: 0 12px; }
main > * { display: none !important; }
#equal + p + .row { display: grid !important; margin: 12px 0; font-size: 19px; }
.pictures figcaption { font-size: inherit; }
</style>
CSS
# Each picture is 352 wide: twice its size. The sandbox cannot start in most containers.
chromium --headless --no-sandbox --hide-scrollbars --window-size=1470,430 \
    --screenshot=docs/equal-bytes.png "file://$work/page.html"
