//! Prints `tpca.c`: the library's WebAssembly object file, translated to C.
//!
//! A general translator such as `wasm2c` keeps WebAssembly's sandbox: one linear memory, one stack
//! in it, and a table of functions. This one reads the object file before it is linked, where
//! every address is still a symbol, and so the result behaves as C that was written by hand:
//!
//! | in WebAssembly | in C | so that |
//! |---|---|---|
//! | an address | a native pointer | a model stays in flash, and nothing is copied |
//! | a data segment | a `const` array | there is no RAM to set up, and the linker drops what is unused |
//! | a function's stack frame | a local array | tasks may call the library at once |
//! | an index into the table | a function's address | callbacks work |
//! | a load's alignment hint | the pointer's alignment | cores such as Xtensa load whole words where they may |
//!
//! It takes what LLVM emits for this library, and refuses anything else by name.

mod data;
mod exports;
mod function;
mod object;
mod operators;

use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::object::Object;

/// The types and helpers that the generated code uses.
const PRELUDE: &str = include_str!("prelude.c");
const HEADER: &str = include_str!("../../include/tpca.h");

fn main() -> Result<()> {
    let path = env::args_os().nth(1).context("usage: tpca-translate OBJECT_FILE")?;
    let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let object = Object::parse(&bytes)?;

    let (mut declarations, mut definitions) = (String::new(), String::new());
    for function in &object.functions {
        let name = &function.name;
        let Some(body) = &function.body else {
            ensure!(PRELUDE.contains(&format!(" {name}(")), "prelude.c has to define {name}");
            continue;
        };
        let signature = function::signature(name, &function.ty)?;
        let body = function::translate(&object, &function.ty, body).context(name.clone())?;
        let prefix = if name.contains("_portable_") { "UNROLLED FUNCTION" } else { "FUNCTION" };
        declarations += &format!("{prefix} {signature};\n");
        definitions += &format!("\n{prefix} {signature} {{\n{body}}}\n");
    }
    let (data, exports) = (data::translate(&object)?, exports::translate(&object, HEADER)?);
    print!("{PRELUDE}\n{declarations}\n{data}{definitions}{exports}");
    Ok(())
}
