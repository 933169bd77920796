//! Naming a batch's outputs after its inputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Result, bail, ensure};
use image::ImageFormat;

/// Where each of a command's inputs goes.
#[derive(Debug)]
pub struct Destinations {
    paths: Vec<PathBuf>,
    /// For each input that shares its output with another, that other.
    clashes: HashMap<usize, usize>,
}

impl Destinations {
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
                !["png", "npy"].contains(&extension) || named == ImageFormat::Png,
                "pictures are written as PNG or as arrays, so {} should end in .png or .npy",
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

    /// The output of input `index`, even if another input has it too.
    pub fn intended(&self, index: usize) -> &Path {
        &self.paths[index]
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
