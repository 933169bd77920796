//! The images in a user's files and folders.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Cursor, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, bail};
use flate2::read::MultiGzDecoder;
use rayon::prelude::*;
use tpca::view::Range;

use super::array::Layout;
use super::find::{Found, extension, find, is_one_file, lower_case_name};
use super::formats::VIDEO;
use super::losses::{Losses, some_of};
use super::raster::Raster;
use super::{MAX_FILE_BYTES, ReadOptions, Span, formats, open, read};
use crate::view::{Extremes, Faults};
use crate::{Images, Picture};

/// Those after the first line cannot be read, and are listed so that they fail by name.
#[rustfmt::skip]
const PICTURES: &[&str] = &[
    "png", "jpg", "jpeg", "jpe", "jfif", "bmp", "tif", "tiff", "webp", "pbm", "pgm", "ppm", "pnm", "pam", "gif",
    "heic", "heif", "avif", "jxl", "jp2", "tga", "exr", "dng", "npz",
];
/// A sensor dump may have any extension but these and the pictures'.
const NOT_DUMPS: &[&str] = &["txt", "md", "csv", "json", "log", "ini", "db", "tpca", "tpcm"];

/// A list of images in the order of their names, which is taken as the order in time.
///
/// Opening it reads only the headers of arrays. Each image is read when it is asked for, so memory
/// does not grow with their pixels, and an image that cannot be read spoils no other.
#[derive(Debug)]
pub struct ImageFiles {
    sources: Vec<Source>,
    /// For each image, its source and its place there.
    images: Vec<(usize, usize)>,
    options: ReadOptions,
    /// A nameless temporary file, with the arrays that cannot be read in pieces where they are.
    unpacked: Mutex<Option<File>>,
    one_file: bool,
    losses: Losses,
}

#[derive(Debug)]
struct Source {
    file: Found,
    contents: Contents,
}

#[derive(Debug)]
enum Contents {
    Picture,
    Array { layout: Layout, start: u64, unpacked: bool },
    Unreadable(String),
}

impl ImageFiles {
    /// Lists the images in these files, and in these folders and all below them.
    pub fn open(paths: &[impl AsRef<Path>], options: ReadOptions) -> Result<Self> {
        let files = match options.raw {
            Some(_) => find(paths, "sensor dumps", |name| {
                ![PICTURES, NOT_DUMPS].concat().contains(&extension(name))
            }),
            None => find(
                paths,
                &format!("images (PNG, JPEG, BMP, TIFF, WebP, GIF, PNM, IDX or .npy; {VIDEO})"),
                |name| PICTURES.contains(&extension(name)) || is_array(name),
            ),
        }?;
        let mut unpacked = None;
        let source = |mut file: Found| {
            let name = lower_case_name(&file.path);
            let gzipped = extension(&name) == "gz";
            if options.raw.is_some() || !(gzipped || is_array(&name)) {
                return Source { file, contents: Contents::Picture };
            }
            if gzipped {
                file.name.set_extension("");
            }
            let contents = open_array(&file.path, gzipped, &mut unpacked)
                .unwrap_or_else(|error| Contents::Unreadable(format!("{error:#}")));
            Source { file, contents }
        };
        let sources: Vec<_> = files.into_iter().map(source).collect();
        let places = |(index, source): (usize, &Source)| {
            (0..source.stack().unwrap_or(1)).map(move |place| (index, place))
        };
        let images = sources.iter().enumerate().flat_map(places).collect();
        let one_file = is_one_file(paths);
        let (unpacked, losses) = (Mutex::new(unpacked), Losses::default());
        Ok(Self { sources, images, options, unpacked, one_file, losses })
    }

    /// Whether the user named one file with one picture, and so expects one file back.
    pub(crate) fn is_single(&self) -> bool {
        self.one_file && self.sources[0].stack().is_none()
    }

    /// The files that the images are in.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().map(|source| source.file.path.as_path())
    }

    /// What to call an image's output, without an extension: `day2/7`, or `digits-0007`.
    pub(crate) fn name(&self, index: usize) -> PathBuf {
        let (source, place) = self.locate(index);
        let mut name = source.file.name.clone();
        if let Some(count) = source.stack() {
            let digits = (count - 1).to_string().len();
            name.as_mut_os_string().push(format!("-{place:0digits$}"));
        }
        name
    }

    /// Reads an image and does `work` on it. An error from either names the image.
    pub(crate) fn with<T>(
        &self,
        index: usize,
        work: impl FnOnce(Picture) -> Result<T>,
    ) -> Result<T> {
        self.read(index).and_then(work).with_context(|| self.label(index))
    }

    /// Reads every image, and keeps those of the commonest size. Returns why each other one went.
    pub(crate) fn keep_commonest_size(&mut self, on_each: impl Fn() + Sync) -> Vec<anyhow::Error> {
        let measure = |picture: Picture| Ok((picture.width(), picture.height()));
        let sizes = (0..self.count()).into_par_iter().map(|index| self.with(index, measure));
        let sizes: Vec<_> = sizes.inspect(|_| on_each()).collect();
        let mut counts = HashMap::new();
        for &size in sizes.iter().flatten() {
            *counts.entry(size).or_insert(0_usize) += 1;
        }
        let commonest = counts.into_iter().max_by_key(|&(size, count)| (count, size));
        let ((width, height), count) = commonest.unwrap_or_default();

        let (mut kept, mut errors) = (Vec::new(), Vec::new());
        for (index, size) in sizes.into_iter().enumerate() {
            match size {
                Ok(size) if size == (width, height) => kept.push(self.images[index]),
                Ok((w, h)) => errors.push(
                    anyhow!(
                        "the picture is {w}×{h}, but the set is {width}×{height} ({count} of {})",
                        self.count()
                    )
                    .context(self.label(index)),
                ),
                Err(error) => errors.push(error),
            }
        }
        self.images = kept;
        errors
    }

    /// The images read so far that had samples outside the range or NaN, in order.
    pub fn faults(&self) -> Vec<(usize, Faults)> {
        let faults = self.images.iter().map(|&image| self.losses.of(image).0);
        faults.enumerate().filter(|(_, faults)| faults.total() > 0).collect()
    }

    /// What the images read so far have lost to the range, and to a model that is `grey`.
    pub(crate) fn warnings(&self, grey: bool) -> Vec<String> {
        let (mut warnings, faults) = (Vec::new(), self.faults());
        if let Some(range) = self.options.range.filter(|_| !faults.is_empty()) {
            let sum: Faults = faults.iter().map(|&(_, faults)| faults).sum();
            let images = some_of(faults.iter().map(|&(index, _)| self.label(index)));
            warnings
                .push(format!("samples that the range {range} cannot hold: {sum}, in {images}"));
        }
        let has_colour = |&index: &usize| grey && self.losses.of(self.images[index]).1;
        let coloured: Vec<_> = (0..self.count()).filter(has_colour).collect();
        if !coloured.is_empty() {
            let images = some_of(coloured.iter().map(|&index| self.label(index)));
            warnings.push(format!("the model is grey, so the colour is lost from {images}"));
        }
        warnings
    }

    /// Reads the images with the range that was `asked` for, in the type of their samples. If none
    /// was, and most of the images need one, it picks one. Returns the range.
    pub fn fit_range(&mut self, asked: Option<Span>) -> Result<Option<Range>> {
        const PROBED: usize = 9;
        let step = self.count().div_ceil(PROBED).max(1);
        let rasters = (0..self.count()).step_by(step).filter_map(|index| self.raster(index).ok());
        let (deep, whole): (Vec<_>, Vec<_>) =
            rasters.map(|raster| (raster.needs_range(), raster.is_whole())).unzip();
        self.options.range = match asked {
            Some(span) => Some(span.range(span.whole && !whole.contains(&false))?),
            None if 2 * deep.iter().filter(|&&deep| deep).count() > deep.len() => {
                let extremes = |index| Extremes::of(&self.raster(index).ok()?.units().ok()?);
                let all: Vec<_> = (0..self.count()).into_par_iter().filter_map(extremes).collect();
                Some(Extremes::range(&all).context("cannot pick a range for these images")?)
            }
            None => None,
        };
        Ok(self.options.range)
    }

    fn locate(&self, index: usize) -> (&Source, usize) {
        let (source, place) = self.images[index];
        (&self.sources[source], place)
    }

    fn read(&self, index: usize) -> Result<Picture> {
        let raster = self.raster(index)?;
        let (picture, faults) = match self.options.range {
            None => (raster.picture(self.options.background)?, Faults::default()),
            Some(range) => raster.levels(range)?,
        };
        let grey_as_rgb = picture.size().colour
            && picture.samples().as_chunks().0.iter().all(|[r, g, b]| r == g && g == b);
        self.losses.record(self.images[index], faults, picture.size().colour && !grey_as_rgb);
        Ok(if grey_as_rgb { Picture::from_frame(picture.frame(), false) } else { picture })
    }

    /// The samples of an image's window, as its file has them.
    fn raster(&self, index: usize) -> Result<Raster> {
        let (Source { file: Found { path, .. }, contents }, place) = self.locate(index);
        let raster = match (contents, self.options.raw) {
            (Contents::Unreadable(why), _) => bail!("{why}"),
            (Contents::Picture, Some(raw)) => {
                let (mut file, length) = open(path, MAX_FILE_BYTES)?;
                raw.check_length(length)?;
                raw.raster(&read_at(&mut file, 0, raw.bytes())?, self.options.range)?
            }
            (Contents::Picture, None) if path.is_file() => {
                formats::decode(BufReader::new(open(path, MAX_FILE_BYTES)?.0))?
            }
            (Contents::Picture, None) => formats::decode(Cursor::new(read(path, MAX_FILE_BYTES)?))?,
            (&Contents::Array { layout, start, unpacked }, _) => {
                let length = layout.image_bytes();
                let start = start + place as u64 * length as u64;
                let bytes = if unpacked {
                    let mut file = self.unpacked.lock().unwrap_or_else(PoisonError::into_inner);
                    read_at(file.as_mut().expect("made for this array"), start, length)?
                } else {
                    read_at(&mut File::open(path)?, start, length)?
                };
                layout.raster(bytes)
            }
        };
        raster.crop(self.options.crop)
    }
}

impl Images for ImageFiles {
    fn count(&self) -> usize {
        self.images.len()
    }

    /// Reads an image. It is grey if no pixel has any colour, however it was saved.
    fn load(&self, index: usize) -> Result<Picture> {
        self.with(index, Ok)
    }

    /// What to call an image in a message: `frames/7.png`, or `digits.npy[7]`.
    fn label(&self, index: usize) -> String {
        let (source, place) = self.locate(index);
        let path = source.file.path.display();
        source.stack().map_or_else(|| path.to_string(), |_| format!("{path}[{place}]"))
    }
}

impl Source {
    /// The number of images, if they are numbered.
    fn stack(&self) -> Option<usize> {
        match self.contents {
            Contents::Array { layout, .. } => layout.stacked.then_some(layout.count),
            _ => None,
        }
    }
}

/// MNIST's files are `*-idx3-ubyte`; `*-idx1-ubyte` beside them are labels.
fn is_array(name: &str) -> bool {
    let name = name.strip_suffix(".gz").unwrap_or(name);
    [".npy", ".idx", ".idx3", "idx3-ubyte", "idx4-ubyte"].iter().any(|end| name.ends_with(end))
}

/// Reads an array's header, and unpacks its samples if they are gzipped or column-major.
fn open_array(path: &Path, gzipped: bool, unpacked: &mut Option<File>) -> Result<Contents> {
    let (mut file, length) = open(path, MAX_FILE_BYTES)?;
    let mut reader: Box<dyn Read> =
        if gzipped { Box::new(MultiGzDecoder::new(&file)) } else { Box::new(&file) };
    let layout = Layout::read(&mut reader)?;
    if !gzipped && !layout.column_major {
        drop(reader);
        let start = file.stream_position()?;
        layout.check_length(length.saturating_sub(start))?;
        return Ok(Contents::Array { layout, start, unpacked: false });
    }

    let store = match unpacked {
        Some(store) => store,
        None => unpacked.insert(tempfile::tempfile().context("cannot make a temporary file")?),
    };
    let start = store.seek(SeekFrom::End(0))?;
    let mut store = BufWriter::new(store);
    // Asking for one more byte finds any excess, and has gzip's checksum checked.
    let mut samples = reader.take(layout.bytes() + 1);
    if layout.column_major {
        let mut array = Vec::new();
        layout.check_length(samples.read_to_end(&mut array)? as u64)?;
        layout.transpose(&array).try_for_each(|sample| store.write_all(sample))?;
    } else {
        layout.check_length(io::copy(&mut samples, &mut store).context("cannot unpack it")?)?;
    }
    store.flush()?;
    Ok(Contents::Array { layout, start, unpacked: true })
}

fn read_at(file: &mut File, start: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}
