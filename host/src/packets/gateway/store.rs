//! The gateway's state on disk: one `redb` file in the output folder.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use redb::{
    Builder, ConcurrencyMode, Database, DatabaseError, ReadableDatabase, ReadableTable,
    StorageError, Table, TableDefinition, WriteTransaction,
};

use super::models::ModelId;
use crate::packets::sorter::Micros;

/// No device's name begins with a dot, so no device's folder can take this name.
const FILE: &str = ".gateway.redb";
/// Raise it with any change to the tables or to what `postcard` writes in them, and convert the old.
const VERSION: u64 = 1;
const CACHE_BYTES: usize = 32 << 20;

/// `version`, and the `identity` by which the broker knows this gateway.
const SETTINGS: TableDefinition<&str, u64> = TableDefinition::new("settings");
const DEVICES: TableDefinition<&str, &[u8]> = TableDefinition::new("devices");

type Bytes = &'static [u8];
/// A picture's record in JSON, its PNG, and its samples as an array if no PNG can hold them.
type Posted = (Bytes, Bytes, Option<Bytes>);

/// The tables, within one transaction.
pub(super) struct Tables<'t> {
    /// Each device's [`Device`](super::device::Device).
    pub devices: Table<'t, &'static str, Bytes>,
    /// Each device's remembered pictures, which are large and seldom change.
    pub memories: Table<'t, &'static str, Bytes>,
    /// The devices that have a picture waiting, by when that last had something new.
    pub waiting: Table<'t, (Micros, &'static str), ()>,
    /// The models that devices have had lately, and how many devices keep each.
    pub models: Table<'t, ModelId, Bytes>,
    pub users: Table<'t, ModelId, u64>,
    /// Each picture that is yet to be written and reported, by its time and its device.
    pub outbox: Table<'t, (Micros, &'static str), Posted>,
}

impl<'t> Tables<'t> {
    fn open(transaction: &'t WriteTransaction) -> Result<Self> {
        Ok(Self {
            devices: transaction.open_table(DEVICES)?,
            memories: transaction.open_table(TableDefinition::new("memories"))?,
            waiting: transaction.open_table(TableDefinition::new("waiting"))?,
            models: transaction.open_table(TableDefinition::new("models"))?,
            users: transaction.open_table(TableDefinition::new("users"))?,
            outbox: transaction.open_table(TableDefinition::new("outbox"))?,
        })
    }
}

pub(super) struct Store {
    path: PathBuf,
    /// After a failure the file has to be opened again.
    database: Option<Database>,
    pub identity: u64,
}

impl Store {
    /// Opens the store in `folder`, or makes one. Only one gateway can have it open.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let open = || {
            let database = open_to_write(&path)?;
            let transaction = database.begin_write()?;
            let identity = {
                let mut settings = transaction.open_table(SETTINGS)?;
                check_version(settings.entry("version")?.or_insert(VERSION)?.value())?;
                settings.entry("identity")?.or_insert(RandomState::new().hash_one(0))?.value()
            };
            Tables::open(&transaction)?;
            transaction.commit()?;
            anyhow::Ok((database, identity))
        };
        let (database, identity) = open().with_context(|| cannot("open", &path))?;
        Ok(Self { path, database: Some(database), identity })
    }

    /// Does some work on the tables. Once this has succeeded, the changes outlast a power cut. If
    /// it fails, there are none.
    pub fn change<T>(&mut self, work: impl FnOnce(&mut Tables<'_>) -> Result<T>) -> Result<T> {
        self.transact(work, true).with_context(|| cannot("write to", &self.path))
    }

    /// Does some work that changes nothing.
    pub fn look<T>(&mut self, work: impl FnOnce(&Tables<'_>) -> Result<T>) -> Result<T> {
        self.transact(|tables| work(tables), false).with_context(|| cannot("read", &self.path))
    }

    fn transact<T>(
        &mut self,
        work: impl FnOnce(&mut Tables<'_>) -> Result<T>,
        commits: bool,
    ) -> Result<T> {
        let database = self.database.take().map_or_else(|| open_to_write(&self.path), Ok)?;
        let transaction = database.begin_write()?;
        let result = work(&mut Tables::open(&transaction)?)?;
        if commits {
            transaction.commit()?;
        } else {
            transaction.abort()?;
        }
        self.database = Some(database);
        Ok(result)
    }
}

/// Gives `each` every device's name and record, in order, even while a gateway is running.
pub(super) fn read_devices(
    folder: &Path,
    mut each: impl FnMut(&str, &[u8]) -> Result<()>,
) -> Result<()> {
    let path = folder.join(FILE);
    ensure!(path.exists(), "{} is not the output folder of tpca receive", folder.display());
    let mut read = || {
        let database: Box<dyn ReadableDatabase> = match builder().open_read_only(&path) {
            // A gateway was killed, and only a writer can tidy up after that.
            Err(DatabaseError::RepairAborted) => Box::new(open_to_write(&path)?),
            database => Box::new(database?),
        };
        let transaction = database.begin_read()?;
        let version = transaction.open_table(SETTINGS)?.get("version")?.map(|entry| entry.value());
        check_version(version.unwrap_or(0))?;
        for entry in transaction.open_table(DEVICES)?.iter()? {
            let (name, record) = entry?;
            each(name.value(), record.value())?;
        }
        anyhow::Ok(())
    };
    read().with_context(|| cannot("read", &path))
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES).set_concurrency_mode(ConcurrencyMode::SingleWriter);
    builder.set_check_integrity_on_open(true);
    builder
}

fn open_to_write(path: &Path) -> Result<Database> {
    match builder().create(path) {
        Err(DatabaseError::DatabaseAlreadyOpen) => bail!("another gateway is using it"),
        Err(DatabaseError::Storage(StorageError::Corrupted(why))) => {
            bail!("it is damaged ({why}); move it away, and the cameras will start afresh")
        }
        database => Ok(database?),
    }
}

fn check_version(version: u64) -> Result<()> {
    ensure!(version == VERSION, "it is of version {version}, and this release reads {VERSION}");
    Ok(())
}

fn cannot(verb: &str, path: &Path) -> String {
    format!("cannot {verb} the store {}", path.display())
}
