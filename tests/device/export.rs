//! Exported tables compile without a warning, whatever they are called, and so does the manual.

use std::path::Path;
use std::process::Command;

use tpca_host::export;

use crate::scenes::{BUILT_IN, DIAL, PAPER};
use crate::tools::{examples, folder, project, run, try_run, write};

const HOSTILE: &str = "2 \"*/ \\\n#error ??/ \u{202e} é {}";

/// Lints a `no_std` crate that has these modules, and `source`.
fn lint(name: &str, modules: &[(&str, String)], source: &str) -> Result<String, String> {
    let folder = folder(name);
    let kernel = project("kernel");
    let manifest = format!(
        "package = {{ name = 'firmware', edition = '2024' }}\nlib.path = 'lib.rs'\n\
         dependencies.tpca.path = {kernel:?}\n[workspace]\n"
    );
    write(&folder.join("Cargo.toml"), manifest);
    write(&folder.join("lib.rs"), format!("#![no_std]\n#![forbid(unsafe_code)]\n{source}"));
    for (name, source) in modules {
        write(&folder.join(format!("{name}.rs")), source);
    }
    try_run(Command::new("cargo").current_dir(&folder).args([
        "clippy",
        "--target=thumbv7em-none-eabihf",
        "--target-dir=../export-target",
        "--",
        "-Dwarnings",
    ]))
}

#[test]
fn rust_tables_and_the_guide_compile_cleanly() {
    let modules = [("meter", &DIAL), ("any", &BUILT_IN), ("digits", &PAPER)];
    let modules = modules.map(|(name, scene)| (name, export::rust(&scene.model, HOSTILE)));
    let guide = examples("docs/guide.md", "rust").concat();
    let trained = guide.replace("DAY_ONE as TABLES, ", "") + "use crate::meter::MODEL as TABLES;";
    let source = format!("{guide} pub mod trained {{ {trained} }}")
        + "mod meter; mod any; mod digits;
           const _: () = assert!(meter::WIDTH == 96 && digits::FEATURE_COUNT == 9 * 16);";
    lint("export", &modules, &source).unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn edited_tables_do_not_compile() {
    let mut tables = export::rust(&DIAL.model, "meter");
    let digit = tables.rfind("\\x").unwrap() + 2;
    tables.replace_range(digit..=digit, if tables[digit..].starts_with('0') { "1" } else { "0" });
    let complaint = lint("edited", &[("meter", tables)], "mod meter;").unwrap_err();
    assert!(complaint.contains("these tables are damaged"), "{complaint}");
}

fn compile_c(folder: &Path, compiler: &str, flags: &[&str]) {
    run(Command::new(compiler)
        .current_dir(folder)
        .args(flags)
        .args(["-c", "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "-I"])
        .arg(project("c/include")));
}

#[test]
fn c_tables_and_the_manual_compile_cleanly_as_c99_and_cpp() {
    let folder = folder("export-c");
    write(&folder.join("meter.h"), export::c(&DIAL.model, "meter"));
    write(&folder.join("any.h"), export::c(&BUILT_IN.model, HOSTILE));
    write(&folder.join("digits.h"), export::c(&PAPER.model, "tpca"));
    let headers =
        ["meter", "meter", "any", "digits", "tpca"].map(|name| format!("#include \"{name}.h\"\n"));
    write(&folder.join("headers.c"), headers.concat());
    write(&folder.join("manual.c"), examples("docs/c.md", "c").concat());
    compile_c(&folder, "arm-none-eabi-gcc", &["-std=c99", "headers.c", "manual.c"]);
    compile_c(&folder, "arm-none-eabi-g++", &["-std=c++11", "-xc++", "headers.c"]);
}
