//! Frames describe the caller's buffer, or say what is wrong with it.

use tpca::{Error, Frame, PixelFormat};

#[test]
fn a_short_buffer_is_refused_with_both_lengths() {
    let result = Frame::new(PixelFormat::Rgb565Be, &[0; 100], 8, 8);
    assert_eq!(result.unwrap_err(), Error::FrameTooShort { len: 100, needed: 128 });
}
