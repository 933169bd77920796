//! Stage 2: the FFT over each t-scalar, and its inverse.
//!
//! A t-scalar's *spectrum* is its distinct slices, packed as [`Shape::slices`] says. The centre
//! entry is the origin of every axis, and the forward transform is not scaled.
//!
//! ```
//! use tpca::paper::extend::{Channel, Extension};
//! use tpca::paper::transform::{self, Complex32};
//! use tpca::{Frame, PixelFormat};
//!
//! let shape = "3x3".parse().unwrap();
//! let frame = Frame::new(PixelFormat::Grey, &[1, 2, 3, 4, 5, 6, 7, 8, 9], 3, 3)?;
//! let middle = Extension::new(frame, Channel::Luma, shape, 1..2, 1);
//!
//! let mut spectrum = [0.0; 9];
//! transform::forward(&middle, &mut spectrum)?;
//! assert_eq!(spectrum[0], 45.0); // the slice of frequency zero is the sum
//!
//! let mut t_scalar = [Complex32::ZERO; 9];
//! transform::inverse(shape, &spectrum, &mut t_scalar)?;
//! assert!(t_scalar.iter().map(|entry| entry.re.round() as u8).eq(middle.t_scalar(0)));
//! # Ok::<(), tpca::Error>(())
//! ```

mod line;

use core::array::from_fn;

use line::Line;
pub use num_complex::Complex32;

use super::extend::{Extension, MAX_COLUMNS};
use super::shape::{is_real, row_len};
use super::{Shape, input, output};
use crate::Error;

/// Writes the spectrum of each t-scalar of `extension`, one after another.
pub fn forward(extension: &Extension<'_>, spectra: &mut [f32]) -> Result<(), Error> {
    let shape = extension.shape;
    forward_for(shape)(extension, output(spectra, extension.columns.len() * shape.spectrum_len())?);
    Ok(())
}

/// [`forward`] for one shape, into a buffer of just the right length.
pub(super) type Forward = fn(&Extension<'_>, &mut [f32]);

/// A model keeps its shape's transform, so firmware with a `const` model links no other.
pub(super) const fn forward_for(shape: Shape) -> Forward {
    match (shape.side(), shape.depth()) {
        (1, _) => square::<1>,
        (2, _) => square::<2>,
        (3, 1) => square::<3>,
        (3, 2) => |extension, spectra| slide(extension, spectra, line::nested_2),
        (3, _) => |extension, spectra| slide(extension, spectra, line::nested_3),
        (4, _) => square::<4>,
        (5, _) => square::<5>,
        (6, _) => square::<6>,
        (7, _) => square::<7>,
        (8, _) => square::<8>,
        _ => square::<9>,
    }
}

fn square<const N: usize>(extension: &Extension<'_>, spectra: &mut [f32])
where
    [Complex32; N]: Line,
{
    slide::<N, N>(extension, spectra, Line::dft);
}

/// Moves a window along the run. A column is transformed once, as it enters, for all the
/// t-scalars that hold it; each t-scalar then needs only its transforms across.
fn slide<const WINDOW: usize, const BINS: usize>(
    extension: &Extension<'_>,
    spectra: &mut [f32],
    transform: impl Fn([Complex32; WINDOW]) -> [Complex32; BINS],
) {
    let columns = (extension.columns.len() + WINDOW - 1).min(MAX_COLUMNS);
    let mut pixels = [[0; MAX_COLUMNS]; WINDOW];
    for (down, row) in pixels.iter_mut().enumerate() {
        extension.read(down, 0, &mut row[..columns]);
    }

    let mut window = [[Complex32::ZERO; WINDOW]; BINS];
    let enter = |window: &mut [[Complex32; WINDOW]; BINS], x: usize| {
        let column = transform(from_fn(|y| f32::from(*pixels[y].get(x).unwrap_or(&0)).into()));
        for (row, entering) in window.iter_mut().zip(column).take(BINS / 2 + 1) {
            *row = from_fn(|x| row.get(x + 1).copied().unwrap_or(entering));
        }
    };
    (0..WINDOW - 1).for_each(|x| enter(&mut window, x));

    for (x, spectrum) in (WINDOW - 1..MAX_COLUMNS).zip(spectra.chunks_exact_mut(BINS * BINS)) {
        enter(&mut window, x);
        let mut numbers = spectrum.iter_mut();
        let mut put = |value| numbers.next().map(|number| *number = value);
        for (down, &row) in window.iter().enumerate().take(BINS / 2 + 1) {
            for (across, slice) in transform(row).iter().enumerate().take(row_len(BINS, down)) {
                put(slice.re);
                if !(is_real(BINS, down) && is_real(BINS, across)) {
                    put(slice.im);
                }
            }
        }
    }
}

/// Writes the t-scalar that has this spectrum, in the order of [`Extension::t_scalar`]. The work
/// is done in place, which is why the entries are complex; they come out real.
///
/// A feature is a spectrum too. For the centre entry alone, see [`super::reconstruct`].
pub fn inverse(shape: Shape, spectrum: &[f32], t_scalar: &mut [Complex32]) -> Result<(), Error> {
    let spectrum = input(spectrum, shape.spectrum_len())?;
    let t_scalar = output(t_scalar, shape.entries())?;
    for (index, entry) in t_scalar.iter_mut().enumerate() {
        *entry = unpack(shape, spectrum, index).unwrap_or_default() / shape.entries() as f32;
    }
    match shape.side() {
        1 => {}
        2 => invert_axes::<2>(t_scalar, Line::dft),
        3 => invert_axes::<3>(t_scalar, Line::dft),
        4 => invert_axes::<4>(t_scalar, Line::dft),
        5 => invert_axes::<5>(t_scalar, Line::dft),
        6 => invert_axes::<6>(t_scalar, Line::dft),
        7 => invert_axes::<7>(t_scalar, Line::dft),
        8 => invert_axes::<8>(t_scalar, Line::dft),
        _ => invert_axes::<9>(t_scalar, Line::dft),
    }
    Ok(())
}

/// Slice `index` of all that the t-scalar has, from the distinct ones.
fn unpack(shape: Shape, spectrum: &[f32], index: usize) -> Option<Complex32> {
    let bins = shape.bins();
    // The sum and the sum of squares tell a bin's frequencies, whatever their order.
    let key = |levels: &[u8]| levels.iter().fold((0, 0), |(a, b), f| (a + f, b + f * f));
    let bin = |levels: [u8; 3]| (0..bins).find(|&bin| key(shape.frequencies(bin)) == key(&levels));
    let [down, across] = shape.indices(index);
    let wanted = [bin(down)?, bin(across)?];
    let conjugate = wanted.map(|bin| if bin == 0 { 0 } else { bins - bin });

    let slice = shape.slices().find(|slice| slice.bins == wanted || slice.bins == conjugate)?;
    let part = |part| spectrum.get(slice.offset + part).filter(|_| part < slice.parts);
    let value = Complex32::new(*part(0)?, *part(1).unwrap_or(&0.0));
    Some(if slice.bins == wanted { value } else { value.conj() })
}

/// Inverts the transform along every axis, but for its scale. Transforming twice mirrors the
/// points about the origin, so the inverse is the forward transform, read backwards.
fn invert_axes<const N: usize>(
    entries: &mut [Complex32],
    transform: fn([Complex32; N]) -> [Complex32; N],
) {
    let centre = (N - 1) / 2;
    let mut stride = 1;
    while stride < entries.len() {
        for block in entries.chunks_mut((N * stride).max(1)) {
            for start in 0..stride {
                let at = |t: usize| start + t * stride;
                let bin = |t| block.get(at((t + N - centre) % N)).copied().unwrap_or_default();
                let mirrored = transform(from_fn(bin));
                for t in 0..N {
                    if let Some(entry) = block.get_mut(at(t)) {
                        *entry = mirrored[(N + centre - t) % N];
                    }
                }
            }
        }
        stride *= N;
    }
}
