//! The functions of `tpca.h`, each of which calls its translation.
//!
//! In WebAssembly's calling convention every argument here is one word. A struct is passed by its
//! address, and is returned through an address that comes before the arguments.

use anyhow::{Context, Result, ensure};
use wasmparser::ValType;

use crate::object::Object;

/// Defines each function that the header declares.
pub fn translate(object: &Object<'_>, header: &str) -> Result<String> {
    let (_, functions) = header.split_once("extern \"C\" {").context("the header has changed")?;
    let lines = functions.lines().filter(|line| !line.starts_with(['/', '#', '}']));
    let code = lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    let define = |prototype: &str| define(object, prototype.trim()).context(prototype.to_owned());
    code.split_terminator(';').map(define).collect()
}

fn define(object: &Object<'_>, prototype: &str) -> Result<String> {
    let (head, parameters) = prototype.split_once('(').context("not a function")?;
    let (result, name) = split_declaration(head)?;
    let function = object.functions.iter().find(|function| function.symbol == name);
    let function = function.context("the object file lacks it")?;

    let mut arguments = Vec::from_iter(is_struct(result).then(|| "ADDRESS(&result)".to_owned()));
    for parameter in parameters.trim_end_matches(')').split(',') {
        let (ty, name) = split_declaration(parameter)?;
        arguments.push(format!("ADDRESS({}{name})", if is_struct(ty) { "&" } else { "" }));
    }
    ensure!(
        function.ty.params() == vec![ValType::I32; arguments.len()]
            && matches!(function.ty.results(), [] | [ValType::I32]),
        "it does not match {}",
        function.ty
    );
    let call = format!("{}({})", function.name, arguments.join(", "));
    let body = match result {
        "void" => format!("{call};"),
        _ if is_struct(result) => format!("{result} result;\n    {call};\n    return result;"),
        _ => format!("const uintptr_t result = {call};\n    return ({result})result;"),
    };
    Ok(format!("\n{prototype} {{\n    {body}\n}}\n"))
}

/// Splits `const uint8_t *bytes` into its type and its name.
fn split_declaration(declaration: &str) -> Result<(&str, &str)> {
    let end = declaration.rfind([' ', '*']).context("a parameter has no name")?;
    let (ty, name) = declaration.split_at(end + 1);
    Ok((ty.trim(), name))
}

fn is_struct(ty: &str) -> bool {
    ty.starts_with("struct ") && !ty.ends_with('*')
}
