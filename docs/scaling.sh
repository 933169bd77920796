#!/bin/sh
# Prints the table of time and memory in docs/files.md. Run it from the top of the repository.
# It needs GNU time, and Debian's dataset-fashion-mnist.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo build --quiet --release --bin tpca --example dial

cell() {
    /usr/bin/time -o "$work/time" -f '%U %S %M' target/release/tpca "$@" > /dev/null 2>&1
    awk '{ printf " %.2f s, %.0f MiB |", $1 + $2, $3 / 1024 }' "$work/time"
}

row() {
    printf '| %s |' "$1"
    cell train "$2" -o "$work/out/model.tpcm"
    cell encode -m "$work/out/model.tpcm" "$2" -o "$work/out/streams"
    cell decode -m "$work/out/model.tpcm" "$work/out/streams" -o "$work/out/pictures"
    echo
    rm -rf "$work/out"
}

dial() {
    target/release/examples/dial "$work/frames" "$1" "$2" "$3"
    row "synthetic dial, $1 of $2×$3" "$work/frames"
    rm -rf "$work/frames"
}

echo '| images | train | encode | decode |'
echo '|---|---|---|---|'
dial 400 160 120
dial 400 506 380
dial 4000 160 120

fashion=/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz
{
    printf '\0\0\10\3\0\0\27\160' # an IDX header's start, for 6000 images
    gzip -dc $fashion | tail -c +9 | head -c $((8 + 6000 * 28 * 28))
} | gzip > "$work/tenth.idx.gz"
row 'Fashion-MNIST, 6000 of 28×28' "$work/tenth.idx.gz"
row 'Fashion-MNIST, 60000 of 28×28' $fashion
