//! Data segments as `const` arrays.

use anyhow::{Result, ensure};

use crate::object::{Object, Segment};

/// Declares all the arrays, since they may point at each other, and then defines them.
pub fn translate(object: &Object<'_>) -> Result<String> {
    let (mut declarations, mut definitions) = (String::new(), String::new());
    for segment in &object.segments {
        let (ty, elements) = elements(object, segment)?;
        let Segment { name, alignment, .. } = segment;
        let declaration = format!("CONSTANT({alignment}) {ty} {name}[{}]", elements.len());
        let lines: String =
            elements.chunks(12).map(|line| format!("    {},\n", line.join(", "))).collect();
        declarations += &format!("{declaration};\n");
        definitions += &format!("\n{declaration} = {{\n{lines}}};\n");
    }
    Ok(declarations + &definitions)
}

/// The type of a segment's elements, and those: words if it holds addresses, and otherwise bytes.
fn elements(object: &Object<'_>, segment: &Segment<'_>) -> Result<(&'static str, Vec<String>)> {
    let Segment { name, bytes, start, .. } = segment;
    if object.address_in(*start..start + bytes.len() as u64).is_none() {
        // C has no empty arrays.
        let bytes = if bytes.is_empty() { &[0] } else { *bytes };
        return Ok(("u8", bytes.iter().map(u8::to_string).collect()));
    }
    let (words, rest) = bytes.as_chunks();
    ensure!(rest.is_empty(), "{name} holds addresses, but is not whole words");
    let word = |(at, &word): (u64, &[u8; 4])| {
        ensure!(object.address_in(at + 1..at + 4).is_none(), "{name} has an unaligned address");
        let number = || format!("{}u", u32::from_le_bytes(word));
        Ok(object.address_in(at..at + 1).map_or_else(number, str::to_owned))
    };
    Ok(("u32", (*start..).step_by(4).zip(words).map(word).collect::<Result<_>>()?))
}
