//! Writing results so that nothing is lost.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

use super::{Kind, is_model};

/// How much of an old output is read to tell what it is. Only a stream's checksum needs all of it.
const INSPECTED_BYTES: u64 = 16 << 20;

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
fn hidden_file_in(folder: &Path) -> io::Result<NamedTempFile> {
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

/// Writes a command's results. One replaces only an earlier result of its own kind, and never a
/// model or one of the command's inputs.
#[derive(Debug, Default)]
pub struct Outputs {
    inputs: Vec<PathBuf>,
    /// Worked out only when some output exists already.
    real_inputs: OnceLock<HashSet<PathBuf>>,
    force: bool,
    fingerprint: Option<u32>,
    /// How many earlier results have been set aside, and how many could not be.
    set_aside: AtomicUsize,
    left: AtomicUsize,
}

impl Outputs {
    /// With `force`, only `inputs` are kept safe.
    pub fn new<'a>(inputs: impl IntoIterator<Item = &'a Path>, force: bool) -> Self {
        let inputs = inputs.into_iter().map(Path::to_owned).collect();
        Self { inputs, force, ..Self::default() }
    }

    /// Recognises the streams of the model with this fingerprint, whatever they are called.
    pub fn with_streams_of(self, fingerprint: u32) -> Self {
        Self { fingerprint: Some(fingerprint), ..self }
    }

    /// Fails if [`Self::write`] is sure to. Call it before work that takes long.
    pub fn check(&self, path: &Path, kind: Kind) -> Result<()> {
        Self::check_folder(path)?;
        self.guard(path, kind)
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

    /// Fails if `path` holds something that a result of this `kind` must not replace.
    fn guard(&self, path: &Path, kind: Kind) -> Result<()> {
        if !path.is_file() || is_stdout(path) && !self.is_input(path) {
            return Ok(());
        }
        let guard = || {
            ensure!(
                !self.is_input(path),
                "it is an input, and is never replaced; choose another output"
            );
            if !self.force
                && let Some(old) = self.kind_at(path)?
            {
                ensure!(
                    old == kind && kind.is_derived(),
                    "it is {}; choose another output, or replace it with --force",
                    old.describe()
                );
            }
            Ok(())
        };
        guard().with_context(|| format!("cannot write {}", path.display()))
    }

    fn is_input(&self, path: &Path) -> bool {
        let real = || self.inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        path.canonicalize().is_ok_and(|path| self.real_inputs.get_or_init(real).contains(&path))
    }

    /// What a file holds, unless it is empty.
    fn kind_at(&self, path: &Path) -> io::Result<Option<Kind>> {
        let mut bytes = Vec::new();
        File::open(path)?.take(INSPECTED_BYTES).read_to_end(&mut bytes)?;
        Ok((!bytes.is_empty()).then(|| Kind::of(path, &bytes, self.fingerprint)))
    }

    /// After a failure, renames an earlier result of this `kind` to `.NAME.old`, so that it is
    /// neither lost nor taken for the new one. For packets, `path` is their folder.
    pub fn set_aside(&self, path: &Path, kind: Kind) {
        let old = match kind {
            Kind::Packet => packets_from(path, 0).collect(),
            _ => vec![path.to_owned()],
        };
        for old in old.iter().filter(|old| old.is_file() && !is_stdout(old)) {
            if self.is_input(old) || !self.kind_at(old).is_ok_and(|old| old == Some(kind)) {
                continue;
            }
            let mut name = OsString::from(".");
            name.extend([old.file_name().unwrap_or_default(), ".old".as_ref()]);
            let moved = fs::rename(old, old.with_file_name(name));
            let count = if moved.is_ok() { &self.set_aside } else { &self.left };
            count.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// What to tell the user of the earlier results that [`Self::set_aside`] found.
    pub fn note(&self) -> Option<String> {
        match [&self.set_aside, &self.left].map(|count| count.load(Ordering::Relaxed)) {
            [0, 0] => None,
            [moved, 0] => Some(format!(
                "earlier outputs renamed to .NAME.old, as they are not this run's: {moved}"
            )),
            [_, left] => Some(format!(
                "earlier outputs that are not this run's, and cannot be renamed: {left}"
            )),
        }
    }

    /// Writes a file whole, unless it is there already or what is there must be kept.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let same_length =
            |there: fs::Metadata| there.is_file() && there.len() == bytes.len() as u64;
        if fs::metadata(path).is_ok_and(same_length) && fs::read(path).is_ok_and(|old| old == bytes)
        {
            return Ok(());
        }
        self.guard(path, Kind::of(path, bytes, self.fingerprint))?;
        write_whole(path, bytes)
    }

    /// Writes a file for each packet into `folder`, in place of an earlier picture's.
    pub fn write_packets(&self, folder: &Path, packets: &[Vec<u8>]) -> Result<()> {
        for (number, packet) in packets.iter().enumerate() {
            self.write(&packet_path(folder, number), packet)?;
        }
        // The rest of a longer picture would be sent along with this one.
        for stale in packets_from(folder, packets.len()) {
            self.guard(&stale, Kind::Packet)?;
            fs::remove_file(&stale)
                .with_context(|| format!("cannot remove {}", stale.display()))?;
        }
        Ok(())
    }
}

fn packet_path(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("{number:05}.pkt"))
}

/// The packets that are in a folder, from this number on.
fn packets_from(folder: &Path, first: usize) -> impl Iterator<Item = PathBuf> {
    (first..).map(|number| packet_path(folder, number)).take_while(|path| path.is_file())
}
