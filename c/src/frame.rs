//! Descriptions of the caller's pixels.

use kernel::{Error, Frame, FrameMut, PixelFormat, Size};

use crate::holder::{Holder, held};
use crate::pointers::{fill, many, many_mut, one};
use crate::status::status_of;
use crate::status::tpca_status::{self, TPCA_ERROR_ARGUMENT};

/// The layout of pixels in memory: one of `TPCA_GREY` to `TPCA_GREY16_BE`.
pub type tpca_format = u8;

/// One byte.
pub const TPCA_GREY: tpca_format = 1;
/// RGB565 with the high byte first, as the OV2640 and most SPI displays have it.
pub const TPCA_RGB565_BE: tpca_format = 2;
/// RGB565 as a little-endian `uint16_t`.
pub const TPCA_RGB565_LE: tpca_format = 3;
/// Red, green, blue.
pub const TPCA_RGB888: tpca_format = 4;
/// Blue, green, red.
pub const TPCA_BGR888: tpca_format = 5;
/// Y U Y V for each two pixels, in full-range BT.601. Input only.
pub const TPCA_YUYV: tpca_format = 6;
/// U Y V Y for each two pixels, in full-range BT.601. Input only.
pub const TPCA_UYVY: tpca_format = 7;
/// As `TPCA_YUYV`, in limited range: black is 16 and white 235. Input only.
pub const TPCA_YUYV_LIMITED: tpca_format = 8;
/// As `TPCA_UYVY`, in limited range. Input only.
pub const TPCA_UYVY_LIMITED: tpca_format = 9;
/// The rows of Y, then half as many of U V, in full range. Input only, and never a window.
pub const TPCA_NV12: tpca_format = 10;
/// As `TPCA_NV12`, in limited range.
pub const TPCA_NV12_LIMITED: tpca_format = 11;
/// 8-bit Bayer, with R G above G B. Input only.
pub const TPCA_BAYER_RGGB: tpca_format = 12;
/// 8-bit Bayer, with G R above B G. Input only.
pub const TPCA_BAYER_GRBG: tpca_format = 13;
/// 8-bit Bayer, with G B above R G. Input only.
pub const TPCA_BAYER_GBRG: tpca_format = 14;
/// 8-bit Bayer, with B G above G R. Input only.
pub const TPCA_BAYER_BGGR: tpca_format = 15;
/// A little-endian 16-bit count, for a model that was trained with a range.
pub const TPCA_GREY16_LE: tpca_format = 16;
/// A big-endian 16-bit count, as a FLIR Lepton sends it.
pub const TPCA_GREY16_BE: tpca_format = 17;

/// The size of a picture.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tpca_size {
    /// Pixels across.
    pub width: u16,
    /// Pixels down.
    pub height: u16,
    /// Whether it has three channels and not one.
    pub colour: bool,
}

/// Pixels to read. For a window of a larger frame, point at its corner and give the frame's stride.
#[repr(C)]
pub struct tpca_frame {
    /// The first pixel. For YUV, the first of a pair.
    pub pixels: *const u8,
    /// The bytes that the buffer has from there on.
    pub len: usize,
    /// The layout of a pixel.
    pub format: tpca_format,
    /// Pixels across.
    pub width: u16,
    /// Pixels down.
    pub height: u16,
    /// The bytes from one row to the next, or 0 if there is no gap.
    pub stride: usize,
}

/// Pixels to write. The fields are those of `tpca_frame`.
#[repr(C)]
#[expect(missing_docs, reason = "`tpca_frame` has them")]
pub struct tpca_frame_mut {
    pub pixels: *mut u8,
    pub len: usize,
    pub format: tpca_format,
    pub width: u16,
    pub height: u16,
    pub stride: usize,
}

impl From<tpca_size> for Size {
    fn from(tpca_size { width, height, colour }: tpca_size) -> Self {
        Self { width, height, colour }
    }
}

impl From<Size> for tpca_size {
    fn from(Size { width, height, colour }: Size) -> Self {
        Self { width, height, colour }
    }
}

pub(crate) fn pixel_format(format: tpca_format) -> Result<PixelFormat, tpca_status> {
    Ok(match format {
        TPCA_GREY => PixelFormat::Grey,
        TPCA_RGB565_BE => PixelFormat::Rgb565Be,
        TPCA_RGB565_LE => PixelFormat::Rgb565Le,
        TPCA_RGB888 => PixelFormat::Rgb888,
        TPCA_BGR888 => PixelFormat::Bgr888,
        TPCA_YUYV => PixelFormat::Yuyv,
        TPCA_UYVY => PixelFormat::Uyvy,
        TPCA_YUYV_LIMITED => PixelFormat::YuyvLimited,
        TPCA_UYVY_LIMITED => PixelFormat::UyvyLimited,
        TPCA_NV12 => PixelFormat::Nv12,
        TPCA_NV12_LIMITED => PixelFormat::Nv12Limited,
        TPCA_BAYER_RGGB => PixelFormat::BayerRggb,
        TPCA_BAYER_GRBG => PixelFormat::BayerGrbg,
        TPCA_BAYER_GBRG => PixelFormat::BayerGbrg,
        TPCA_BAYER_BGGR => PixelFormat::BayerBggr,
        TPCA_GREY16_LE => PixelFormat::Grey16Le,
        TPCA_GREY16_BE => PixelFormat::Grey16Be,
        _ => return Err(TPCA_ERROR_ARGUMENT),
    })
}

pub(crate) unsafe fn input<'a>(frame: *const tpca_frame) -> Result<Frame<'a>, tpca_status> {
    // SAFETY: the header's contract.
    let &tpca_frame { pixels, len, format, width, height, stride } = unsafe { one(frame) }?;
    // SAFETY: the header's contract.
    let (format, pixels) = (pixel_format(format)?, unsafe { many(pixels, len) }?);
    let stride = if stride == 0 { format.row_bytes(width.into()) } else { stride };
    Ok(Frame::with_stride(format, pixels, width.into(), height.into(), stride)?)
}

pub(crate) unsafe fn output<'a>(frame: *const tpca_frame_mut) -> Result<FrameMut<'a>, tpca_status> {
    // SAFETY: the header's contract.
    let &tpca_frame_mut { pixels, len, format, width, height, stride } = unsafe { one(frame) }?;
    // SAFETY: the header's contract.
    let (format, pixels) = (pixel_format(format)?, unsafe { many_mut(pixels, len) }?);
    let stride = if stride == 0 { format.row_bytes(width.into()) } else { stride };
    Ok(FrameMut::with_stride(format, pixels, width.into(), height.into(), stride)?)
}

/// Checks the arguments of a function that turns a frame into an output, and has `work` do that.
#[inline(always)]
pub(crate) unsafe fn from_frame<H: Holder, S, T>(
    model: *const H,
    frame: *const tpca_frame,
    (scratch, scratch_len): (*mut S, usize),
    out: (*mut T, usize, *mut usize),
    work: impl for<'o> FnOnce(&H::Value, Frame<'_>, &mut [S], &'o mut [T]) -> Result<&'o [T], Error>,
) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe {
        let (model, frame, scratch) =
            (held(model)?, input(frame)?, many_mut(scratch, scratch_len)?);
        fill(out, |out| work(model, frame, scratch, out))
    })
}
