//! A model as a Rust module.

use std::fmt;

use tpca::Size;

use super::{NOTICE, Name, title, view_constants};
use crate::Model;
use crate::model::Kernel;

/// The source of a module that has the model as `MODEL`, and the sizes of its buffers.
///
/// `name` goes into the opening comment, reduced to letters, digits and underscores.
pub fn rust(model: &Model, name: &str) -> String {
    fmt::from_fn(|out| write(out, model, &Name::new(name))).to_string()
}

fn write(out: &mut fmt::Formatter<'_>, model: &Model, name: &Name) -> fmt::Result {
    // Not a `//!` comment, which `include!` would refuse.
    writeln!(out, "// {}\n// {NOTICE}", title(model, name))?;

    let (module, parameters) = match model.kernel() {
        Kernel::Codec(model) => ("codec", format!("'static, {:#b}", model.parts())),
        Kernel::Paper(_) => ("paper", "'static".to_owned()),
    };
    writeln!(
        out,
        "
/// The model, checked by the compiler. Firmware links only the stages that it uses.
#[allow(dead_code, long_running_const_eval)]
#[rustfmt::skip]
pub const MODEL: tpca::{module}::Model<{parameters}> =
    match tpca::{module}::Model::from_bytes(&MODEL_BYTES.0) {{
        Ok(model) => model,
        Err(_) => panic!(\"these tables are damaged, or for another version of tpca\"),
    }};"
    )?;

    let mut constant = |doc: &str, definition: &str| {
        writeln!(out, "\n/// {doc}\n#[allow(dead_code)]\npub const {definition};")
    };
    if let Some(Size { width, height, colour }) = model.size() {
        constant("Pixels across a frame.", &format!("WIDTH: usize = {width}"))?;
        constant("Pixels down a frame.", &format!("HEIGHT: usize = {height}"))?;
        let size = format!("{{ width: {width}, height: {height}, colour: {colour} }}");
        let size = format!("SIZE: tpca::Size = tpca::Size {size}");
        constant("The size of a frame.", &size)?;
    }
    for (doc, name, value) in view_constants(model) {
        constant(doc, &format!("{name}: usize = {value}"))?;
    }
    match model.kernel() {
        Kernel::Codec(model) => {
            if let Some(size) = model.size() {
                constant(
                    &format!("The scratch that any call needs: {}.", model.scratch_bytes(size)),
                    "SCRATCH_BYTES: usize = MODEL.scratch_bytes(SIZE)",
                )?;
                constant(
                    &format!("No stream is longer than this: {}.", model.max_stream_bytes(size)),
                    "MAX_STREAM_BYTES: usize = MODEL.max_stream_bytes(SIZE)",
                )?;
            }
        }
        Kernel::Paper(model) => {
            constant(
                &format!("The `f32`s of scratch that any call needs: {}.", model.scratch_len()),
                "SCRATCH_LEN: usize = MODEL.scratch_len()",
            )?;
            constant(
                &format!("The `f32`s in a frame's features: {}.", model.feature_count()),
                "FEATURE_COUNT: usize = MODEL.feature_count()",
            )?;
            constant(
                &format!("The length of every stream: {}.", model.stream_bytes()),
                "STREAM_BYTES: usize = MODEL.stream_bytes()",
            )?;
        }
    }

    // A byte string compiles many times faster than an array of numbers.
    writeln!(
        out,
        "
/// Lets the tables be read a word at a time.
#[repr(align(4))]
struct Aligned([u8; {}]);

#[rustfmt::skip]
static MODEL_BYTES: Aligned = Aligned(*b\"\\",
        model.bytes().len()
    )?;
    for line in model.bytes().chunks(23) {
        out.write_str("    ")?;
        line.iter().try_for_each(|byte| write!(out, "\\x{byte:02x}"))?;
        out.write_str("\\\n")?;
    }
    out.write_str("\");\n")
}
