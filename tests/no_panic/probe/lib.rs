//! Takes the address of every public function of the kernel. The compiler then has to keep each one
//! whole, for any model, frame and stream.

#![no_std]

use core::hint::black_box;

use embedded_graphics_core::pixelcolor::Rgb565;
use embedded_graphics_core::prelude::{DrawTarget, OriginDimensions, Pixel, Size};
use embedded_io::{ErrorKind, ErrorType, Read, Write};
use embedded_storage::nor_flash::{self, NorFlash, NorFlashErrorKind, ReadNorFlash};
use tpca::codec::{self, parts};
use tpca::link::{self, Board, Cost};
use tpca::{Frame, FrameMut, PixelFormat, memory, packet, paper};

/// Keeps a type's methods, or a module's functions.
macro_rules! keep {
    ($type:ty: $($method:ident),+) => { $(black_box(<$type>::$method as *const ());)+ };
    ($($function:expr),+) => { $(black_box($function as *const ());)+ };
}

/// Keeps a call with any arguments. For a function that is generic, or returns an iterator.
macro_rules! call {
    (|$($name:ident: $type:ty),*| $call:expr) => {{
        fn any($($name: $type),*) {
            _ = black_box($call);
        }
        black_box(any as *const ());
    }};
}

#[unsafe(no_mangle)]
fn tpca_frames() {
    keep!(tpca::Size: new, pixels, channels);
    keep!(PixelFormat: pixel_bytes, row_bytes, frame_bytes);
    keep!(tpca::view::Range: counts, signed, low, high, counts_per_unit, level, count);
    keep!(tpca::view::Range: is_signed, decimals);
    keep!(tpca::view::View: frame_size, picture_size, scale, range, shows, has_regions);
    keep!(Frame: new, with_stride, window, format, width, height, row, read_grey, read_rgb);
    keep!(FrameMut: new, with_stride, window, format, width, height);
}

macro_rules! codec {
    ($parts:expr) => {
        type Model<'a> = codec::Model<'a, { $parts }>;
        keep!(codec::Model<{ $parts }>: from_bytes, parts, fingerprint, size);
        keep!(codec::Model<{ $parts }>: view, coded_size, strip_rows);
        keep!(codec::Model<{ $parts }>: scratch_bytes, max_stream_bytes, stream_size, features);
        keep!(codec::Model<{ $parts }>: encode, encode_to_fit, strip_encoder, decode, decode_with);
        keep!(codec::Model<{ $parts }>: packets, packet_bytes, encode_to_fit_packets, assemble);
        keep!(codec::Model<{ $parts }>: encode_within, encode_or_blur, strip_encoder_within);
        keep!(codec::StripEncoder<{ $parts }>: push, is_done);
        call!(|model: &Model, stream: &[u8], scratch: &mut [u8], display: &mut Unknown| {
            codec::Model::draw(model, stream, scratch, black_box(Default::default()), display)
        });
    };
}

#[unsafe(no_mangle)]
fn tpca_codec() {
    keep!(codec::Quality: new, get);
    keep!(codec::WorstTile: new, from_tenths, tenths);
    codec!(parts::ALL);
}

/// What a model that is exported for a grey camera usually links.
#[unsafe(no_mangle)]
fn tpca_codec_in_part() {
    codec!(parts::BASES | parts::FILTER);
}

#[unsafe(no_mangle)]
fn tpca_paper() {
    keep!(paper::Model: from_bytes, fingerprint, size, samples, shape, precision, dims);
    keep!(paper::Model: feature_count, stream_bytes, scratch_len);
    keep!(paper::Model: features, reconstruct, encode, decode, packets, assemble);
    keep!(paper::Shape: new, side, depth, centre, entries, spectrum_len, frequencies);
    call!(|shape: paper::Shape| shape.slices().for_each(sink));
    keep!(paper::extend::Extension: new);
    call!(|run: &paper::extend::Extension, at: usize| run.t_scalar(at).for_each(sink));
    keep!(paper::transform::forward, paper::transform::inverse);
    keep!(paper::project::accumulate, paper::reconstruct::centres);
}

#[unsafe(no_mangle)]
fn tpca_packets() {
    keep!(packet::Options: new);
    keep!(packet::Assembler: buffer_bytes, new);
    keep!(packet::Packets: next, total_bytes);
}

#[unsafe(no_mangle)]
fn tpca_memory() {
    keep!(memory::Options: storage_bytes);
    keep!(memory::Storage: ram, flash);
    keep!(memory::Camera: new, pictures, encode, offer, packets, answer, delivered, forget);
    call!(|camera: &memory::Camera, now: u32| {
        memory::Camera::with_model(camera, now, |model| Ok(black_box(model).fingerprint()))
    });
    keep!(codec::Model::<{ parts::GREY }>::with_parts::<{ parts::ALL }>);
    sink::<&mut dyn memory::Flash>(&mut Unknown);
}

#[unsafe(no_mangle)]
fn tpca_link() {
    call!(|model: &codec::Model, memory: &mut [u8]| link::serve(
        Unknown,
        model,
        &mut Unknown,
        memory
    ));
    call!(|model: &paper::Model, memory: &mut [u8]| link::serve(Unknown, model, &mut (), memory));
}

fn sink<T>(value: T) {
    black_box(value);
}

/// A port, a board, a flash and a display that may answer anything.
struct Unknown;

impl ErrorType for Unknown {
    type Error = ErrorKind;
}

impl Read for Unknown {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        black_box(Ok(black_box(buffer).len()))
    }
}

impl Write for Unknown {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        black_box(Ok(black_box(bytes).len()))
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        black_box(Ok(()))
    }
}

impl Board for Unknown {
    fn measure(&mut self, call: &mut dyn FnMut()) -> Cost {
        black_box(call)();
        black_box(Cost::default())
    }

    fn capture<'a>(&'a mut self, _: &'a mut [u8]) -> Option<Frame<'a>> {
        black_box(None)
    }
}

impl nor_flash::ErrorType for Unknown {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Unknown {
    const READ_SIZE: usize = 1;

    fn read(&mut self, _: u32, _: &mut [u8]) -> Result<(), NorFlashErrorKind> {
        black_box(Ok(()))
    }

    fn capacity(&self) -> usize {
        black_box(0)
    }
}

impl NorFlash for Unknown {
    const WRITE_SIZE: usize = 8;
    const ERASE_SIZE: usize = 2048;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), NorFlashErrorKind> {
        sink((from, to));
        black_box(Ok(()))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), NorFlashErrorKind> {
        sink((offset, bytes));
        black_box(Ok(()))
    }
}

impl OriginDimensions for Unknown {
    fn size(&self) -> Size {
        black_box(Size::zero())
    }
}

impl DrawTarget for Unknown {
    type Color = Rgb565;
    type Error = ();

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(&mut self, _: I) -> Result<(), ()> {
        black_box(Ok(()))
    }

    fn fill_contiguous<I: IntoIterator<Item = Rgb565>>(
        &mut self,
        area: &embedded_graphics_core::primitives::Rectangle,
        colours: I,
    ) -> Result<(), ()> {
        colours.into_iter().for_each(sink);
        sink(area);
        black_box(Ok(()))
    }
}

#[panic_handler]
#[inline(never)]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
