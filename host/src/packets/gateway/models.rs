//! Each device's models: its file in a folder that may change at any time, the files that it had
//! before, and the built-in models.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Error, Result, anyhow, ensure};
use redb::ReadableTable;
use tpca::packet::receiving::Tag;
use tpca::stream;

use super::store::Tables;
use crate::Model;

/// A CRC-64 of a model's file. In a large fleet, two models may well share a 32-bit fingerprint.
pub(super) type ModelId = u64;

/// The name of the model for devices that have none of their own.
const DEFAULT: &str = "default";
/// How many models a device keeps, beside the built-in ones.
const RECENT: usize = 3;
/// The most that is cached of models that have been read. The latest is cached whatever its size.
const CACHE_BYTES: usize = 32 << 20;
/// A file system's clock may be this coarse, so a folder that changed so lately may change unseen.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// A file's length and time.
type Stamp = (u64, Option<SystemTime>);

pub(super) struct Models {
    folder: PathBuf,
    /// The folder's models, by their names in lower case.
    listing: HashMap<String, Vec<PathBuf>>,
    /// The folder's time, if the listing is sure to be of that time.
    listed: Option<SystemTime>,
    /// What each file held when it was last read, if that was a model. The paths are real ones, so
    /// that devices whose files link to one model share it.
    files: HashMap<PathBuf, (Stamp, Option<ModelId>)>,
    built_in: [Arc<Model>; 2],
    cache: HashMap<ModelId, Arc<Model>>,
    /// What is cached, oldest first, and its size.
    cached: (VecDeque<ModelId>, usize),
}

impl Models {
    pub fn new(folder: &Path) -> Result<Self> {
        let (listing, listed, files, cache, cached) = Default::default();
        let (folder, built_in) =
            (folder.into(), [Model::day_one(), Model::built_in()].map(Arc::new));
        let mut models = Self { folder, listing, listed, files, built_in, cache, cached };
        models.refresh()?;
        Ok(models)
    }

    /// Lists the folder again, if it may have changed.
    pub fn refresh(&mut self) -> Result<()> {
        let context = || format!("cannot read the folder {}", self.folder.display());
        let time = self.folder.metadata().and_then(|it| it.modified()).with_context(context)?;
        if self.listed == Some(time) {
            return Ok(());
        }
        let is_settled = time.elapsed().map_or(true, |age| age > CLOCK_STEP);
        let mut listing = HashMap::<_, Vec<_>>::new();
        for entry in self.folder.read_dir().with_context(context)? {
            let entry = entry.with_context(context)?;
            if let Some(name) =
                entry.file_name().to_string_lossy().to_lowercase().strip_suffix(".tpcm")
            {
                listing.entry(name.to_owned()).or_default().push(entry.path());
            }
        }
        (self.listing, self.listed) = (listing, is_settled.then_some(time));
        Ok(())
    }

    /// Brings a device's `recent` models up to date with the folder, and returns all that it may be
    /// using, newest first. Only a failure of the store is an error; `warn` is told of the others.
    pub fn of_device(
        &mut self,
        names: &[&str],
        recent: &mut Vec<ModelId>,
        tables: &mut Tables<'_>,
        warn: &mut dyn FnMut(Error),
    ) -> Result<Vec<Arc<Model>>> {
        let mut live = Vec::from_iter(self.current(names).unwrap_or_else(|error| {
            warn(error);
            None
        }));
        for &id in recent.iter() {
            if live.len() == RECENT || live.iter().any(|&(its, _)| its == id) {
                continue;
            }
            match self.load(id, tables)? {
                Some(old) if !live.iter().any(|(_, new)| are_confused(new, &old)) => {
                    live.push((id, old));
                }
                Some(_) => warn(anyhow!(
                    "an earlier model is dropped, since its checksums are those of the new one"
                )),
                None => warn(anyhow!("an earlier model is damaged in the store, and is dropped")),
            }
        }
        for (id, model) in live.iter().filter(|(id, _)| !recent.contains(id)) {
            if count_users(tables, *id, 1)? == 1 {
                tables.models.insert(id, model.bytes())?;
            }
        }
        for id in recent.iter().filter(|&id| live.iter().all(|(its, _)| its != id)) {
            if count_users(tables, *id, -1)? == 0 {
                tables.models.remove(id)?;
                tables.users.remove(id)?;
            }
        }
        let mut models: Vec<_>;
        (*recent, models) = live.into_iter().unzip();
        for model in &self.built_in {
            if !models.iter().any(|other| are_confused(other, model)) {
                models.push(model.clone());
            }
        }
        Ok(models)
    }

    /// The model that the folder has now under one of these names, or else its default.
    fn current(&mut self, names: &[&str]) -> Result<Option<(ModelId, Arc<Model>)>> {
        let find = |name: &&str| {
            let paths = self.listing.get(&name.to_lowercase())?;
            paths.iter().min_by_key(|path| (path.file_stem() != Some(name.as_ref()), *path))
        };
        let Some(named) = names.iter().chain(&[DEFAULT]).find_map(find) else { return Ok(None) };
        let context = || named.display().to_string();
        let path = named.canonicalize().with_context(context)?;
        let metadata = path.metadata().with_context(context)?;
        ensure!(metadata.is_file(), "{} is not a file", named.display());
        let stamp = (metadata.len(), metadata.modified().ok());
        match self.files.get(&path).filter(|(old, _)| *old == stamp) {
            Some((_, None)) => return Ok(None),
            Some(&(_, Some(id))) if self.cache.contains_key(&id) => {
                return Ok(Some((id, self.cache[&id].clone())));
            }
            _ => {}
        }
        // A bad model stays bad until it changes, but a file may become readable.
        let model = Model::read(&path).inspect_err(|error| {
            if error.is::<crate::Error>() {
                self.files.insert(path.clone(), (stamp, None));
            }
        })?;
        static CRC: crc::Crc<u64, crc::Table<16>> =
            crc::Crc::<u64, crc::Table<16>>::new(&crc::CRC_64_XZ);
        let id = CRC.checksum(model.bytes());
        self.files.insert(path, (stamp, Some(id)));
        Ok(Some((id, self.keep(id, model))))
    }

    fn load(&mut self, id: ModelId, tables: &Tables<'_>) -> Result<Option<Arc<Model>>> {
        if let Some(model) = self.cache.get(&id) {
            return Ok(Some(model.clone()));
        }
        let model = tables.models.get(id)?.and_then(|bytes| Model::new(bytes.value().into()).ok());
        Ok(model.map(|model| self.keep(id, model)))
    }

    fn keep(&mut self, id: ModelId, model: Model) -> Arc<Model> {
        let (order, bytes) = &mut self.cached;
        if !self.cache.contains_key(&id) {
            *bytes += model.bytes().len();
            while let Some(oldest) = order.pop_front_if(|_| *bytes > CACHE_BYTES) {
                *bytes -= self.cache.remove(&oldest).map_or(0, |model| model.bytes().len());
            }
            order.push_back(id);
        }
        self.cache.entry(id).or_insert_with(|| Arc::new(model)).clone()
    }
}

/// Whether the streams or the packets of one model would pass the other's checks. The checks are
/// CRCs that start from the fingerprint, so if they agree on no bytes, they agree on any.
fn are_confused(a: &Model, b: &Model) -> bool {
    let [a, b] = [a, b].map(Model::fingerprint);
    stream::checksum(a, &[]) == stream::checksum(b, &[])
        || Tag::new(a, &[], 0, 0) == Tag::new(b, &[], 0, 0)
}

/// Changes the count of the devices that keep a model, and returns it.
fn count_users(tables: &mut Tables<'_>, id: ModelId, change: i64) -> Result<u64> {
    let users = tables.users.get(id)?.map_or(0, |users| users.value());
    let users = users.saturating_add_signed(change);
    tables.users.insert(id, users)?;
    Ok(users)
}
