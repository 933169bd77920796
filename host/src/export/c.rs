//! A model as a C header.

use std::fmt::{self, Display};

use tpca::codec::{self, TILE};
use tpca::{MAX_SIDE, Size};

use super::{NOTICE, Name, title, view_constants};
use crate::Model;
use crate::model::Kernel;

/// A header for C99 and C++, with the model as the array `NAME_model` and the sizes of its buffers
/// as macros such as `NAME_SCRATCH_BYTES`.
///
/// `NAME` is `name`, reduced to letters, digits and underscores.
pub fn c(model: &Model, name: &str) -> String {
    fmt::from_fn(|out| write(out, model, &Name::new(name))).to_string()
}

fn write(out: &mut fmt::Formatter<'_>, model: &Model, name: &Name) -> fmt::Result {
    let (lower, upper) = (&name.0, name.0.to_ascii_uppercase());
    write!(
        out,
        "\
/* {}
 * {NOTICE} */

#ifndef {upper}_TPCA_TABLES_H
#define {upper}_TPCA_TABLES_H

#include <stdint.h>

",
        title(model, name)
    )?;

    let mut define = |doc: &str, name: &str, value: &dyn Display| {
        writeln!(out, "/* {doc} */\n#define {upper}_{name} {value}")
    };
    if let Some(Size { width, height, colour }) = model.size() {
        define("Pixels across a frame.", "WIDTH", &width)?;
        define("Pixels down a frame.", "HEIGHT", &height)?;
        define("1 for colour, 0 for grey.", "COLOUR", &u8::from(colour))?;
    }
    for (doc, name, value) in view_constants(model) {
        define(doc, name, &value)?;
    }
    let scratch = "The scratch that any call needs.";
    match model.kernel() {
        Kernel::Codec(model) => {
            define("The stages that it uses: see TPCA_PARTS.", "PARTS", &model.parts())?;
            if let Some(size) = model.size() {
                define(scratch, "SCRATCH_BYTES", &model.scratch_bytes(size))?;
                let longest = model.max_stream_bytes(size);
                define("No stream is longer than this.", "MAX_STREAM_BYTES", &longest)?;
            } else {
                let [grey, colour] = [false, true].map(|colour| scratch_by_width(&model, colour));
                define(scratch, "GREY_SCRATCH_BYTES(width)", &grey)?;
                define(scratch, "COLOUR_SCRATCH_BYTES(width)", &colour)?;
            }
        }
        Kernel::Paper(model) => {
            define(
                "The floats of scratch that any call needs.",
                "SCRATCH_LEN",
                &model.scratch_len(),
            )?;
            define("The floats in a frame's features.", "FEATURE_COUNT", &model.feature_count())?;
            define("The length of every stream.", "STREAM_BYTES", &model.stream_bytes())?;
        }
    }

    writeln!(
        out,
        "
/* Each file that uses this array gets a copy, so open it in one. */
#ifdef __GNUC__
__attribute__((aligned(4), unused))
#endif
static const uint8_t {lower}_model[{}] = {{",
        model.bytes().len()
    )?;
    for line in model.bytes().chunks(16) {
        out.write_str("   ")?;
        line.iter().try_for_each(|byte| write!(out, " {byte:#04x},"))?;
        writeln!(out)?;
    }
    out.write_str("};\n\n#endif\n")
}

/// An expression in `width` for the scratch, which grows with the tiles across and not down.
fn scratch_by_width(model: &codec::Model<'_>, colour: bool) -> String {
    let scratch = |columns: usize| {
        let (width, height) = ((columns * TILE) as u16, MAX_SIDE as u16);
        model.scratch_bytes(Size { width, height, colour })
    };
    let first = scratch(1);
    let slopes = (1..MAX_SIDE / TILE).map(|more| (scratch(1 + more) - first).div_ceil(more));
    format!("({first} + {} * (((width) - 1) / {TILE}))", slopes.max().unwrap_or(0))
}
