//! What the fuzz targets share: the models and streams of `tests/fixtures`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use arbitrary::{Arbitrary, Unstructured};
use tpca::packet::{Options, Repair};
use tpca::{Error, PixelFormat, Size};
use tpca_host::Model;

/// Every format. The last two are for input only.
pub const FORMATS: [PixelFormat; 7] = {
    use PixelFormat::*;
    [Grey, Rgb565Be, Rgb565Le, Rgb888, Bgr888, Yuyv, Uyvy]
};

/// A model, and some of its streams.
#[derive(Debug)]
pub struct Fixture {
    pub model: Model,
    pub streams: Vec<Vec<u8>>,
}

pub static FIXTURES: LazyLock<Vec<Fixture>> = LazyLock::new(|| {
    let folders = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures"));
    let read = |folder: &PathBuf| {
        let streams = entries(folder).into_iter().filter(|f| f.extension().unwrap() == "tpca");
        Fixture {
            model: Model::read(&folder.join("model.tpcm")).unwrap(),
            streams: streams.map(|file| fs::read(file).unwrap()).collect(),
        }
    };
    folders.iter().filter(|path| path.is_dir()).map(read).collect()
});

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|e| e.unwrap().path()).collect();
    paths.sort();
    paths
}

/// A choice among a few things, whose number the input need not know.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Pick(pub u8);

impl Pick {
    pub fn of<T>(self, things: &[T]) -> &T {
        &things[usize::from(self.0) % things.len()]
    }
}

/// Options for packets, of which a few are too small.
pub fn packet_options(input: &mut Unstructured<'_>) -> arbitrary::Result<Options> {
    let (size, counter, repair, is_percent): (u8, u8, u8, bool) = input.arbitrary()?;
    let repair = if is_percent { Repair::Percent } else { Repair::Packets }(repair.into());
    Ok(Options { size: usize::from(size) + 8, counter, repair })
}

/// Whether a picture is so large that it would slow the search for no new path.
pub fn is_large(size: Size) -> bool {
    usize::from(size.width).max(8) * usize::from(size.height).max(8) > 1 << 16
}

/// Decodes a stream in both of the kernel's ways, which have to agree.
pub fn decode(model: &tpca::codec::Model<'_>, stream: &[u8], format: Pick) -> Result<(), Error> {
    let (size, format) = (model.stream_size(stream)?, *format.of(&FORMATS[..5]));
    let (width, height) = (usize::from(size.width), usize::from(size.height));
    let (mut whole, stride) = (vec![0; format.row_bytes(width) * height], format.row_bytes(width));
    let picture = tpca::FrameMut::new(format, &mut whole, width, height).unwrap();
    let report = model.decode(stream, &mut vec![0; model.scratch_bytes(size)], picture).unwrap();

    let (mut scratch, mut pixels) = (vec![0xa5; model.scratch_bytes(size)], 0);
    let again = model.decode_with(stream, &mut scratch, format, &mut |x, y, piece| {
        pixels += piece.width() * piece.height();
        for row in 0..piece.height() {
            let at = (y + row) * stride + x * format.pixel_bytes();
            assert!(whole[at..].starts_with(piece.row(row)));
        }
    });
    assert_eq!((again, pixels), (Ok(report), width * height));
    Ok(())
}
