//! The pictures' files. Each goes first to the store's outbox, in the transaction that takes its
//! last packet, and from there to its file. Doing the second step twice does no harm.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use redb::ReadableTable;

use super::store::Tables;
use super::uplink::check_name;
use super::{Event, Record};
use crate::files;
use crate::packets::Delivery;
use crate::packets::sorter::Micros;

/// A picture's time and its device.
pub(super) type Place = (Micros, String);

/// Where a device's picture of this time goes.
pub(super) fn path(output: &Path, device: &str, time: Micros) -> PathBuf {
    output.join(device).join(format!("{}-{:06}.png", time / 1_000_000, time % 1_000_000))
}

/// The first time, from `time` on, whose name is not taken.
pub(super) fn free_time(
    output: &Path,
    tables: &Tables<'_>,
    device: &str,
    mut time: Micros,
) -> Result<Micros> {
    while path(output, device, time).exists() || tables.outbox.get((time, device))?.is_some() {
        time = time.wrapping_add(1);
    }
    Ok(time)
}

/// Puts a picture in the outbox.
pub(super) fn post(
    tables: &mut Tables<'_>,
    time: Micros,
    record: &Record,
    Delivery { model, picture, .. }: &Delivery,
) -> Result<()> {
    let file = |name| files::decoded_file(model, picture, Path::new(name));
    let (json, png) = (serde_json::to_vec(record)?, file("picture.png"));
    let array = (files::decoded_extension(model) == "npy").then(|| file("picture.npy"));
    tables
        .outbox
        .insert((time, record.device.as_str()), (&json[..], &png[..], array.as_deref()))?;
    Ok(())
}

/// Every picture in the outbox.
pub(super) fn posted(tables: &Tables<'_>) -> Result<BTreeSet<Place>> {
    let mut places = BTreeSet::new();
    for entry in tables.outbox.iter()? {
        let (key, _) = entry?;
        let (time, device) = key.value();
        places.insert((time, device.into()));
    }
    Ok(places)
}

/// Writes a picture of the outbox to its file.
pub(super) fn write(output: &Path, tables: &Tables<'_>, (time, device): &Place) -> Result<Event> {
    let entry = tables.outbox.get((*time, device.as_str()))?.context("a picture is missing")?;
    let ((json, png, array), path) = (entry.value(), path(output, device, *time));
    let write = || {
        check_name(device)?;
        let record: Record = serde_json::from_slice(json)?;
        if let Some(array) = array {
            write_durably(&output.join(device), &path.with_extension("npy"), array)?;
        }
        write_durably(&output.join(device), &path, png)?;
        anyhow::Ok(Record { picture: path.display().to_string(), ..record })
    };
    let context = || format!("cannot write {}, which is kept in the store", path.display());
    Ok(write().with_context(context).map_or_else(Event::Failed, Event::Picture))
}

/// The store forgets a picture once it is written, so the file has to outlast a power cut.
fn write_durably(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    if !folder.is_dir() {
        fs::create_dir_all(folder)?;
        folder.parent().map_or(Ok(()), sync_folder)?;
    }
    // It is renamed so that it appears whole. After a crash, the next try takes the same name.
    let name = path.file_name().unwrap_or_default().display();
    let unfinished = folder.join(format!(".{name}.unfinished"));
    let mut file = File::create(&unfinished)?;
    file.write_all(bytes)?;
    file.sync_data()?;
    fs::rename(unfinished, path)?;
    sync_folder(folder)
}

/// Only Unix can open a folder as a file.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
