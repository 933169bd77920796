//! One function for each way to use the model, which nothing calls.
//!
//! The host links the library again from some of them, without the rest of the runner. What the
//! linker keeps is the code that firmware needs for that use, with any grey or RGB format. The
//! reader of any other format is linked where the frame is made, and so is not counted.

#[cfg(not(feature = "paper"))]
mod codec {
    use core::hint::black_box;

    use tpca::Size;
    use tpca::codec::{Quality, WorstTile};
    use tpca::packet::Options;
    use tpca::{Frame, FrameMut, PixelFormat};

    use crate::MODEL;

    #[unsafe(no_mangle)]
    fn encode(frame: Frame<'_>, quality: Quality, scratch: &mut [u8], out: &mut [u8]) {
        _ = black_box(MODEL.encode(frame, quality, scratch, out));
    }

    #[unsafe(no_mangle)]
    fn encode_within(frame: Frame<'_>, bound: WorstTile, scratch: &mut [u8], out: &mut [u8]) {
        _ = black_box(MODEL.encode_within(frame, bound, scratch, out));
    }

    #[unsafe(no_mangle)]
    fn encode_to_fit(frame: Frame<'_>, scratch: &mut [u8], out: &mut [u8]) {
        _ = black_box(MODEL.encode_to_fit(frame, scratch, out));
    }

    #[unsafe(no_mangle)]
    fn encode_to_fit_packets(frame: Frame<'_>, options: Options, memory: [&mut [u8]; 2]) {
        let [scratch, out] = memory;
        _ = black_box(MODEL.encode_to_fit_packets(frame, options, scratch, out));
    }

    #[unsafe(no_mangle)]
    fn packets(stream: &[u8], options: Options, memory: [&mut [u8]; 3]) {
        let [scratch, blocks, out] = memory;
        if let Ok(mut packets) = MODEL.packets(stream, options, scratch, blocks) {
            _ = black_box(black_box(&mut packets).next(out));
        }
    }

    #[unsafe(no_mangle)]
    fn encode_strips(size: Size, quality: Quality, strip: Frame<'_>, memory: [&mut [u8]; 2]) {
        let [scratch, out] = memory;
        if let Ok(mut encoder) = MODEL.strip_encoder(size, quality, scratch) {
            _ = black_box(black_box(&mut encoder).push(strip, out));
        }
    }

    #[unsafe(no_mangle)]
    fn encode_strips_within(
        size: Size,
        bound: WorstTile,
        strip: Frame<'_>,
        memory: [&mut [u8]; 2],
    ) {
        let [scratch, out] = memory;
        if let Ok(mut encoder) = MODEL.strip_encoder_within(size, bound, scratch) {
            _ = black_box(black_box(&mut encoder).push(strip, out));
        }
    }

    /// What a camera with a memory links beside its encoder.
    #[cfg(feature = "memory")]
    #[unsafe(no_mangle)]
    fn remember(options: tpca::memory::Options, now: u32, memory: [&mut [u8]; 3]) {
        use tpca::memory::{Camera, Storage};
        let [storage, stream, scratch] = memory;
        if let Ok(mut camera) = Camera::new(&MODEL, options, Storage::ram(storage)) {
            _ = black_box(camera.with_model(now, |model| Ok(black_box(model).fingerprint())));
            _ = black_box(camera.offer(stream, now, scratch));
            _ = black_box(camera.answer(stream));
        }
    }

    #[unsafe(no_mangle)]
    fn decode(stream: &[u8], scratch: &mut [u8], picture: FrameMut<'_>) {
        _ = black_box(MODEL.decode(stream, scratch, picture));
    }

    #[unsafe(no_mangle)]
    fn decode_with(
        stream: &[u8],
        scratch: &mut [u8],
        format: PixelFormat,
        draw: &mut dyn FnMut(usize, usize, Frame<'_>),
    ) {
        _ = black_box(MODEL.decode_with(stream, scratch, format, draw));
    }
}

#[cfg(feature = "paper")]
mod paper {
    use core::hint::black_box;

    use tpca::packet::Options;
    use tpca::{Frame, FrameMut};

    use crate::MODEL;

    #[unsafe(no_mangle)]
    fn encode(frame: Frame<'_>, scratch: &mut [f32], out: &mut [u8]) {
        _ = black_box(MODEL.encode(frame, scratch, out));
    }

    #[unsafe(no_mangle)]
    fn packets(stream: &[u8], options: Options, out: &mut [u8]) {
        if let Ok(mut packets) = MODEL.packets(stream, options) {
            _ = black_box(black_box(&mut packets).next(out));
        }
    }

    #[unsafe(no_mangle)]
    fn decode(stream: &[u8], scratch: &mut [f32], picture: FrameMut<'_>) {
        _ = black_box(MODEL.decode(stream, scratch, picture));
    }
}
