# shellcheck shell=bash disable=SC2034
# The targets that the kernel and the C library are built for.
TARGETS=(
    thumbv6m-none-eabi
    thumbv7m-none-eabi
    thumbv7em-none-eabi
    thumbv7em-none-eabihf
    thumbv8m.main-none-eabihf
    riscv32imc-unknown-none-elf
    wasm32-unknown-unknown
)
