//! Writing results so that nothing is lost.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf, is_separator};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use image::ImageFormat;
use tpca::header::ModelFile;

use super::formats;

/// Writes a file that appears whole or not at all, and makes the folders above it.
///
/// It replaces whatever is there; [`Outputs`] looks first.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let old = fs::metadata(path);
    let path = match &old {
        Ok(there) if there.is_dir() => bail!("it is a folder"),
        // A device or a pipe is written to, and must not be replaced.
        Ok(there) if !there.is_file() => return Ok(fs::write(path, bytes)?),
        // So that a link stays a link.
        Ok(_) => &fs::canonicalize(path)?,
        Err(_) => path,
    };
    let folder = path.parent().unwrap_or(path);
    // `File::create_new` gives the usual permissions, where `tempfile`'s own would be private.
    let create =
        || tempfile::Builder::new().prefix(".tpca").make_in(folder, |to| File::create_new(to));
    let mut file = match create() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder).and_then(|()| create())
        }
        other => other,
    }?;
    if let Ok(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    // A model is the only key to its streams, so it has to outlast a power cut too.
    if is_model(bytes) {
        file.as_file().sync_all()?;
    }
    file.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}

fn is_model(start: &[u8]) -> bool {
    !matches!(ModelFile::parse(start), Err(tpca::Error::NotAModel))
}

/// Writes a command's results, but not over what cannot be made again: the command's inputs, a
/// model, or a picture that `tpca` did not decode.
#[derive(Debug)]
pub struct Outputs {
    inputs: Vec<PathBuf>,
    /// Worked out only when some output exists already.
    real_inputs: OnceLock<HashSet<PathBuf>>,
    force: bool,
}

impl Outputs {
    /// With `force`, only `inputs` are kept safe.
    pub fn new<'a>(inputs: impl IntoIterator<Item = &'a Path>, force: bool) -> Self {
        let inputs = inputs.into_iter().map(Path::to_owned).collect();
        Self { inputs, real_inputs: OnceLock::new(), force }
    }

    /// Fails if `path` holds something that must be kept. Call it before work that takes long.
    pub fn check(&self, path: &Path) -> Result<()> {
        ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
        if !path.is_file() {
            return Ok(());
        }
        let shown = path.display();
        let real = || self.inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        let is_input = self.real_inputs.get_or_init(real).contains(&path.canonicalize()?);
        ensure!(!is_input, "{shown} is an input, and is never replaced; choose another output");
        if self.force {
            return Ok(());
        }
        let mut start = Vec::new();
        File::open(path)
            .and_then(|file| file.take(128).read_to_end(&mut start))
            .with_context(|| format!("cannot tell what {shown} holds"))?;
        let kept = if is_model(&start) {
            "another model, the only key to its streams"
        } else if formats::is_original(&start) {
            "a picture that tpca did not decode"
        } else {
            return Ok(());
        };
        bail!("{shown} is {kept}; choose another output, or replace it with --force")
    }

    /// Writes a file whole, unless it is there already or [`Self::check`] objects.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let same_length =
            |there: fs::Metadata| there.is_file() && there.len() == bytes.len() as u64;
        if fs::metadata(path).is_ok_and(same_length) && fs::read(path).is_ok_and(|old| old == bytes)
        {
            return Ok(());
        }
        self.check(path)?;
        write_whole(path, bytes)
    }
}

/// Where each of a command's inputs goes.
#[derive(Debug)]
pub struct Plan {
    paths: Vec<PathBuf>,
    /// For each input that shares its output with another, that other.
    clashes: HashMap<usize, usize>,
}

impl Plan {
    /// Gives each of `names` the file `out/NAME.extension`. A `single` input goes to `out` itself,
    /// unless that is a folder or ends as one.
    pub fn new(
        out: &Path,
        names: impl IntoIterator<Item = PathBuf>,
        extension: &str,
        single: bool,
    ) -> Result<Self> {
        if single && !out.is_dir() && !out.to_string_lossy().ends_with(is_separator) {
            let named = ImageFormat::from_path(out).unwrap_or(ImageFormat::Png);
            ensure!(
                extension != "png" || named == ImageFormat::Png,
                "pictures are written as PNG, so {} should end in .png",
                out.display()
            );
            return Ok(Self { paths: vec![out.into()], clashes: HashMap::new() });
        }
        ensure!(
            out.is_dir() || !out.exists(),
            "{} is a file, but has to be a folder",
            out.display()
        );
        let paths: Vec<_> =
            names.into_iter().map(|name| out.join(name).with_added_extension(extension)).collect();
        let (mut first, mut clashes) = (HashMap::new(), HashMap::new());
        for (index, path) in paths.iter().enumerate() {
            // On macOS and Windows, names that differ only in case are one file.
            let key = path.to_str().map_or_else(|| path.clone(), |path| path.to_lowercase().into());
            let other = *first.entry(key).or_insert(index);
            if other != index {
                clashes.extend([(index, other), (other, index)]);
            }
        }
        Ok(Self { paths, clashes })
    }

    /// The output of input `index`, unless another input, which `label` names, has it too.
    pub fn path(&self, index: usize, label: impl Fn(usize) -> String) -> Result<&Path> {
        let path = &self.paths[index];
        match self.clashes.get(&index) {
            None => Ok(path),
            Some(&other) => bail!(
                "{} would be written to {} too, so neither is; rename one, or give the folder \
                 above them",
                label(other),
                path.display()
            ),
        }
    }
}
