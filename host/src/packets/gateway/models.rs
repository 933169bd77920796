//! Each device's model, found by name in a folder that may change at any time.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::rc::{Rc, Weak};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::Model;
use crate::packets::assembly::Key;
use crate::packets::input::quoted;

/// The most that is kept of models that have been read. The latest is kept whatever its size.
const KEPT_BYTES: usize = 32 << 20;
const MAX_NAME_BYTES: usize = 128;

/// A name that can only be that of a file in the folder that it is joined to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct DeviceName(Rc<str>);

impl DeviceName {
    pub fn new(name: &str) -> Result<Self> {
        let plain = Path::new(name).components().eq([Component::Normal(name.as_ref())])
            && !name.starts_with('.')
            && !name.contains(|c: char| c.is_control() || matches!(c, '/' | '\\'));
        ensure!(
            plain && name.len() <= MAX_NAME_BYTES,
            "{} is not a device's name, which has at most {MAX_NAME_BYTES} bytes, no slash and no \
             dot in front",
            quoted(name)
        );
        Ok(Self(name.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// One version of one model.
pub(super) struct Source {
    pub key: Key,
    path: PathBuf,
    model: RefCell<Weak<Model>>,
}

/// What a file held when it had this length and time.
struct Entry {
    stamp: (u64, Option<SystemTime>),
    source: Result<Rc<Source>, String>,
}

pub(super) struct Models {
    folder: PathBuf,
    /// By real path, so that devices whose files link to one model share it.
    files: HashMap<PathBuf, Entry>,
    built_in: (Rc<Source>, Rc<Model>),
    /// Oldest first.
    kept: VecDeque<Rc<Model>>,
    kept_bytes: usize,
}

impl Models {
    pub fn new(folder: &Path) -> Result<Self> {
        folder
            .read_dir()
            .with_context(|| format!("cannot read the folder {}", folder.display()))?;
        let model = Rc::new(Model::built_in());
        let built_in = (Source::new(PathBuf::new(), &model), model);
        let (folder, files, kept) = (folder.into(), HashMap::new(), VecDeque::new());
        Ok(Self { folder, files, built_in, kept, kept_bytes: 0 })
    }

    /// The model that the folder has for this device now.
    pub fn find(&mut self, device: &DeviceName) -> Result<Rc<Source>> {
        let named = |extension| self.folder.join(format!("{}.{extension}", device.as_str()));
        let path = match named("tpcm").canonicalize() {
            Err(error) if error.kind() != ErrorKind::NotFound => bail!("its model: {error}"),
            Err(_) if named("built-in").exists() => return Ok(self.built_in.0.clone()),
            Err(_) => bail!(
                "it has no model; add {}, or for the built-in model an empty {}",
                named("tpcm").display(),
                named("built-in").display()
            ),
            Ok(path) => path,
        };
        let metadata = path.metadata().with_context(|| path.display().to_string())?;
        ensure!(metadata.is_file(), "{} is not a file", path.display());
        let stamp = (metadata.len(), metadata.modified().ok());
        if self.files.get(&path).is_none_or(|entry| entry.stamp != stamp) {
            let source = match Model::read(&path) {
                Ok(model) => Ok(Source::new(path.clone(), &self.keep(model))),
                // A bad model stays bad until it changes, but a file may become readable.
                Err(error) if !error.is::<tpca::Error>() => return Err(error),
                Err(error) => Err(format!("{error:#}")),
            };
            self.files.insert(path.clone(), Entry { stamp, source });
        }
        self.files[&path].source.clone().map_err(|message| anyhow!(message))
    }

    /// The model itself, which is read again if it was not kept.
    pub fn load(&mut self, source: &Source) -> Result<Rc<Model>> {
        if let Some(model) = source.model.borrow().upgrade() {
            return Ok(model);
        }
        let model = Model::read(&source.path)?;
        ensure!(Key::of(&model) == source.key, "{} changed mid-picture", source.path.display());
        let model = self.keep(model);
        source.model.replace(Rc::downgrade(&model));
        Ok(model)
    }

    fn keep(&mut self, model: Model) -> Rc<Model> {
        self.kept_bytes += model.bytes().len();
        while let Some(oldest) = self.kept.pop_front_if(|_| self.kept_bytes > KEPT_BYTES) {
            self.kept_bytes -= oldest.bytes().len();
        }
        let model = Rc::new(model);
        self.kept.push_back(model.clone());
        model
    }
}

impl Source {
    fn new(path: PathBuf, model: &Rc<Model>) -> Rc<Self> {
        Rc::new(Self { key: Key::of(model), path, model: Rc::downgrade(model).into() })
    }
}
