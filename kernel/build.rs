//! Tells the compiler whether the target has Arm's DSP instructions, which stable Rust does not.

use std::env;

fn main() {
    let var = |name| env::var(name).unwrap_or_default();
    let (target, flags) = (var("TARGET"), var("CARGO_ENCODED_RUSTFLAGS"));
    // The instructions are part of Armv7E-M, but an option in Armv8-M.
    let chosen = ["cortex-m33", "cortex-m35p", "cortex-m55", "cortex-m85", "+dsp"];
    let optional = chosen.iter().any(|name| flags.contains(name)) && !flags.contains("-dsp");

    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(arm_dsp)");
    if target.starts_with("thumbv7em") || target.starts_with("thumbv8m.main") && optional {
        println!("cargo::rustc-cfg=arm_dsp");
    }
    println!("cargo::metadata=root={}", var("CARGO_MANIFEST_DIR"));
}
