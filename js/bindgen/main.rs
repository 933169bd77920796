//! Writes the JavaScript and the types for a module: `tpca-bindgen MODULE.wasm FOLDER`.
//!
//! The `wasm-bindgen` command does the same, but its version has to match the library's exactly.
//! Here one lock file holds both.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        bail!("usage: tpca-bindgen MODULE.wasm FOLDER");
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("tpca").web(true)?.typescript(true);
    bindgen.remove_name_section(true).remove_producers_section(true);
    bindgen.omit_default_module_path(false).generate(folder)
}
