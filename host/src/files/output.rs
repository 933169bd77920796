//! Writing results so that nothing is lost.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

use super::{formats, is_model};

/// Writes a file that appears whole or not at all, and makes the folders above it.
///
/// It replaces whatever is there; `Outputs` looks first.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let old = fs::metadata(path);
    let path = match &old {
        Ok(there) if there.is_dir() => bail!("it is a folder"),
        Ok(_) if is_stdout(path) => {
            return Ok(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())?);
        }
        // A device or a pipe is written to, and must not be replaced.
        Ok(there) if !there.is_file() => return Ok(fs::write(path, bytes)?),
        // So that a link stays a link.
        Ok(_) => &fs::canonicalize(path)?,
        Err(_) => path,
    };
    let mut file = hidden_file_in(path.parent().unwrap_or(path))?;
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

/// A file that is removed unless it is given a name. The folder is made if need be.
pub fn hidden_file_in(folder: &Path) -> io::Result<NamedTempFile> {
    // `File::create_new` gives the usual permissions, where `tempfile`'s own would be private.
    let create =
        || tempfile::Builder::new().prefix(".tpca").make_in(folder, |to| File::create_new(to));
    match create() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder).and_then(|()| create())
        }
        other => other,
    }
}

/// Whether `path` is this program's standard output, as `/dev/stdout` is.
pub fn is_stdout(path: &Path) -> bool {
    #[cfg(unix)]
    if let (Ok(a), Ok(b)) = (fs::metadata(path), fs::metadata("/dev/stdout")) {
        use std::os::unix::fs::MetadataExt;
        return (a.dev(), a.ino()) == (b.dev(), b.ino());
    }
    _ = path;
    false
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

    /// Fails if [`Self::write`] is sure to. Call it before work that takes long.
    pub fn check(&self, path: &Path) -> Result<()> {
        Self::check_folder(path)?;
        self.guard(path)
    }

    /// Fails unless a file can be made at `path`. It leaves nothing behind.
    pub fn check_folder(path: &Path) -> Result<()> {
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(!is_folder, "cannot write {}: it is a folder", path.display());
        if is_stdout(path) || path.exists() && !path.is_file() {
            return Ok(());
        }
        let real = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let nearest = real.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&real);
        hidden_file_in(nearest)
            .map(drop)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Fails if `path` holds something that must be kept.
    fn guard(&self, path: &Path) -> Result<()> {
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

    /// Writes a file whole, unless it is there already or what is there must be kept.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let same_length =
            |there: fs::Metadata| there.is_file() && there.len() == bytes.len() as u64;
        if fs::metadata(path).is_ok_and(same_length) && fs::read(path).is_ok_and(|old| old == bytes)
        {
            return Ok(());
        }
        self.guard(path)?;
        write_whole(path, bytes)
    }

    /// Writes a file for each packet into `folder`, in place of an earlier picture's.
    pub fn write_packets(&self, folder: &Path, packets: &[Vec<u8>]) -> Result<()> {
        let path = |number: usize| folder.join(format!("{number:05}.pkt"));
        for (number, packet) in packets.iter().enumerate() {
            self.write(&path(number), packet)?;
        }
        // The rest of a longer picture would be sent along with this one.
        for stale in (packets.len()..).map(path).take_while(|path| path.is_file()) {
            self.guard(&stale)?;
            fs::remove_file(&stale)
                .with_context(|| format!("cannot remove {}", stale.display()))?;
        }
        Ok(())
    }
}
