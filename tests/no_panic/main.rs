//! The proof, by the linker, that no public function of the kernel or the C library can panic.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const TARGETS: [&str; 2] = ["thumbv6m-none-eabi", "thumbv7em-none-eabihf"];
/// Each crate's folder, and the library that it builds.
const PROBE: [&str; 2] = ["tests/no_panic/probe", "libtpca_probe.a"];
const C_LIBRARY: [&str; 2] = ["c", "libtpca.a"];

fn work(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("no_panic").join(name)
}

/// Returns what the command prints, or what it complains of.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// Builds a crate of the project at `root`, and links it without the code that panics.
fn link(
    root: &Path,
    [folder, library]: [&str; 2],
    target: &str,
    work: &Path,
) -> Result<(), String> {
    let built = run(Command::new("cargo")
        .current_dir(root.join(folder))
        .env("CARGO_PROFILE_RELEASE_DEBUG", "line-tables-only")
        .env_remove("RUSTFLAGS")
        .args(["build", "--release", "--locked", "--target", target, "--target-dir"])
        .arg(work));
    built.unwrap_or_else(|error| panic!("{error}"));

    let libraries = run(Command::new("rustc").args(["--print", "target-libdir"])).unwrap();
    let elf = work.join(format!("{target}-{library}.elf"));
    run(Command::new(Path::new(libraries.trim()).with_file_name("bin").join("rust-lld"))
        .args(["-flavor", "gnu", "--gc-sections", "--entry=0", "--whole-archive", "--script"])
        .arg(Path::new(ROOT).join("tests/no_panic/forbid.x"))
        .arg(work.join(target).join("release").join(library))
        .arg("-o")
        .arg(&elf))
    .map(drop)
}

fn prove(subject: [&str; 2]) {
    for target in TARGETS {
        if let Err(places) = link(ROOT.as_ref(), subject, target, &work("proof")) {
            panic!("on {target}, this can panic:\n{places}");
        }
    }
}

#[test]
fn the_kernel_cannot_panic() {
    prove(PROBE);
}

#[test]
fn the_c_library_cannot_panic() {
    prove(C_LIBRARY);
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.to_owned()] };
    let entries = entries.map(|entry| entry.unwrap().path());
    entries.filter(|path| !path.ends_with("target")).flat_map(|path| files_under(&path)).collect()
}

#[test]
fn the_proof_fails_once_an_unchecked_index_is_added() {
    let copy = tempfile::tempdir().unwrap();
    let parts = ["Cargo.toml", "benches", "c", "kernel", "tests"];
    let files = parts.iter().flat_map(|part| files_under(&Path::new(ROOT).join(part)));
    for file in files.filter(|file| file.exists()) {
        let to = copy.path().join(file.strip_prefix(ROOT).unwrap());
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::copy(file, to).unwrap();
    }
    let path = copy.path().join("kernel/src/stream.rs");
    let mut source = fs::read_to_string(&path).unwrap();
    let function = source.find("fn open(").unwrap();
    let body = function + source[function..].find('{').unwrap() + 1;
    source.insert_str(body, "core::hint::black_box(stream[7]);");
    fs::write(path, source).unwrap();

    for subject in [PROBE, C_LIBRARY] {
        let complaint = link(copy.path(), subject, TARGETS[0], &work("fault")).unwrap_err();
        assert!(complaint.contains("panic_bounds_check"), "{complaint}");
        assert!(complaint.contains("stream.rs"), "{complaint}");
    }
}

/// The kernel's public functions, from its documentation. Each is a path, as a list of names.
fn public_functions() -> Vec<Vec<String>> {
    let work = work("doc");
    _ = fs::remove_dir_all(work.join("doc"));
    let documented = run(Command::new("cargo")
        .current_dir(Path::new(ROOT).join(PROBE[0]))
        .args(["doc", "--locked", "--no-deps", "--package", "tpca", "--target-dir"])
        .arg(&work));
    documented.unwrap_or_else(|error| panic!("{error}"));

    let (pages, mut functions) = (work.join("doc/tpca"), Vec::new());
    for file in files_under(&pages) {
        let (page, name) = (fs::read_to_string(&file).unwrap(), file.strip_prefix(&pages).unwrap());
        let mut path: Vec<_> = name.iter().map(|part| part.to_str().unwrap().to_owned()).collect();
        let name = path.pop().unwrap();
        let [kind, item, "html"] = name.split('.').collect::<Vec<_>>()[..] else { continue };
        path.push(item.to_owned());
        match kind {
            _ if page.contains("<title>Redirection") => {}
            "fn" => functions.push(path),
            "struct" | "enum" => {
                // A trait's methods have a longer class.
                let anchors = page.split("id=\"method.").skip(1).filter_map(|s| s.split_once('"'));
                let own = anchors.filter(|(_, rest)| rest.starts_with(" class=\"method\""));
                let names = own.map(|(name, _)| name.split('-').next().unwrap().to_owned());
                functions.extend(names.map(|name| [path.clone(), vec![name]].concat()));
            }
            _ => {}
        }
    }
    functions
}

#[test]
fn the_probe_names_every_public_function() {
    let probe = fs::read_to_string(Path::new(ROOT).join(PROBE[0]).join("lib.rs")).unwrap();
    let is_named = |path: &[String]| {
        probe.split(';').any(|statement| {
            let words: Vec<_> =
                statement.split(|c: char| c != '_' && !c.is_alphanumeric()).collect();
            path.iter().all(|name| words.contains(&name.as_str()))
        })
    };
    let functions = public_functions();
    for known in ["codec::Model::encode", "paper::transform::forward"] {
        assert!(functions.iter().any(|path| path.join("::") == known), "{known} was not found");
    }
    let missing = functions.iter().filter(|path| !is_named(path)).map(|path| path.join("::"));
    let missing: Vec<_> = missing.collect();
    assert!(missing.is_empty(), "add these to {}/lib.rs: {missing:?}", PROBE[0]);
}
