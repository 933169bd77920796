//! Embeds the sources of the kernel and the runner, so that an installed `tpca` can build firmware.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = |name| env::var(name).map(PathBuf::from);
    let (kernel, out) = (folder("DEP_TPCA_ROOT")?, folder("OUT_DIR")?);
    let runner = folder("CARGO_MANIFEST_DIR")?.join("runner");

    let manifest = out.join("kernel.toml");
    fs::write(&manifest, stand_alone(&fs::read_to_string(watched(&kernel.join("Cargo.toml")))?))?;

    let mut files = vec![("kernel/Cargo.toml".to_owned(), manifest)];
    for name in ["build.rs", "src"] {
        list(format!("kernel/{name}"), watched(&kernel.join(name)), &mut files)?;
    }
    list("runner".to_owned(), watched(&runner), &mut files)?;
    files.sort();

    let mut table = String::new();
    for (name, path) in files {
        let name = name.replace("manifest.toml", "Cargo.toml");
        writeln!(table, "({name:?}, include_bytes!({path:?})),")?;
    }
    Ok(fs::write(out.join("sources.rs"), format!("&[{table}]"))?)
}

fn watched(path: &Path) -> &Path {
    println!("cargo::rerun-if-changed={}", path.display());
    path
}

/// Adds the file at `path`, or all the files under it, with their names in the unpacked tree.
fn list(name: String, path: &Path, files: &mut Vec<(String, PathBuf)>) -> std::io::Result<()> {
    if path.is_file() {
        files.push((name, path.to_owned()));
        return Ok(());
    }
    fs::read_dir(path)?.try_for_each(|entry| {
        let entry = entry?;
        list(format!("{name}/{}", entry.file_name().display()), &entry.path(), files)
    })
}

/// The manifest without what it inherits from the workspace. Only the edition affects the code.
fn stand_alone(manifest: &str) -> String {
    let manifest = manifest.replace("edition.workspace = true", "edition = \"2024\"");
    let own: Vec<_> = manifest.lines().filter(|line| !line.contains("workspace = true")).collect();
    own.join("\n")
}
