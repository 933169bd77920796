//! Tells the compiler which inner loops suit the target. Stable Rust hides Arm's DSP instructions.

use std::env;

fn main() {
    let var = |name| env::var(name).unwrap_or_default();
    let (target, flags) = (var("TARGET"), var("CARGO_ENCODED_RUSTFLAGS"));
    // The instructions are part of Armv7E-M, but an option in Armv8-M.
    let chosen = ["cortex-m33", "cortex-m35p", "cortex-m55", "cortex-m85", "+dsp"];
    let optional = chosen.iter().any(|name| flags.contains(name)) && !flags.contains("-dsp");
    let has_dsp =
        target.starts_with("thumbv7em") || target.starts_with("thumbv8m.main") && optional;
    // The DSP routines read the model and the scratch a word at a time, at any address.
    let allows_unaligned = !flags.contains("+strict-align");

    println!("cargo::rustc-check-cfg=cfg(arm_dsp, thumb1, vector)");
    if env::var_os("CARGO_FEATURE_PORTABLE").is_some() {
        // No target gets inner loops of its own.
    } else if has_dsp && allows_unaligned {
        println!("cargo::rustc-cfg=arm_dsp");
    } else if target.starts_with("thumbv6m") || target.starts_with("thumbv8m.base") {
        println!("cargo::rustc-cfg=thumb1");
    } else if ["x86_64", "aarch64"].contains(&&*var("CARGO_CFG_TARGET_ARCH"))
        && var("CARGO_CFG_TARGET_ENDIAN") == "little"
    {
        println!("cargo::rustc-cfg=vector");
    }
    // The host embeds the sources that are here. This script names no `rerun-if-changed`: with one,
    // Cargo keeps its output from one git revision to the next, and the old sources would go in.
    println!("cargo::metadata=root={}", var("CARGO_MANIFEST_DIR"));
}
