//! Any picture, through each kind of model: it has to come back as close as its quality promises.

#![no_main]

use arbitrary::Arbitrary;
use libfuzzer_sys::fuzz_target;
use tpca::codec::{self, Quality, TILE};
use tpca::packet::Options;
use tpca::{Error, Frame, PixelFormat, Size};
use tpca_fuzz::{FIXTURES, FORMATS, Pick, packet_options};
use tpca_host::{Distortion, Kernel, Picture, Rate, packets};

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    fixture: Pick,
    /// The size, unless the model fixes it.
    sides: (u8, u8),
    format: Pick,
    /// The usual scene, and where the pixels are written over it. Without it they are repeated.
    scene: Option<(Pick, u16)>,
    quality: u8,
    limit: Option<u16>,
    #[arbitrary(with = packet_options)]
    options: Options,
    pixels: &'a [u8],
}

fuzz_target!(|input: Input<'_>| {
    let fixture = input.fixture.of(&FIXTURES);
    let (model, quality) = (&fixture.model, Quality::new(input.quality % 101).unwrap());
    let (format, width, height, bytes) = if let Some((stream, at)) = input.scene {
        let scene = model.decode(&stream.of(&fixture.streams)[..]).unwrap().picture;
        let mut bytes = scene.samples().to_vec();
        bytes.iter_mut().skip(at.into()).zip(input.pixels).for_each(|(to, from)| *to = *from);
        (scene.frame().format(), scene.width(), scene.height(), bytes)
    } else {
        let any = [input.sides.0, input.sides.1].map(|side| 1 + u16::from(side % 40));
        let [width, height] = model.size().map_or(any, |s| [s.width, s.height]).map(usize::from);
        let format = *input.format.of(&FORMATS);
        let bytes = input.pixels.iter().chain(&[0]).cycle().take(format.row_bytes(width) * height);
        (format, width, height, bytes.copied().collect())
    };
    let frame = Frame::new(format, &bytes, width, height).unwrap();
    let colour = model.size().map_or(format != PixelFormat::Grey, |size| size.colour);
    let seen = Picture::from_frame(frame, colour);
    let trial = model.trial(&seen, Rate::Quality(quality)).unwrap();

    if let Kernel::Codec(codec) = model.kernel() {
        assert!(trial.stream.len() <= codec.max_stream_bytes(seen.size()));
        // The error of a picture in tiles of one pixel is bounded by its model, not by a step.
        if codec.summary().tile == TILE || !trial.decoded.report.unwrap().predicted {
            assert_close(&trial.distortion, seen.size(), quality);
        }
        encode_in_other_ways(&codec, frame, seen.size(), &input, &trial.stream);
    }
    if let Ok(packets) = packets::split(model, &trial.stream, input.options) {
        let received = packets::reassemble(model, &packets).pictures;
        assert_eq!(received[0].stream(), Some(&trial.stream[..]));
    }
});

/// No slice is off by much more than a step, and rounding adds about a level.
fn assert_close(distortion: &Distortion, size: Size, quality: Quality) {
    let step = 320.0 * (-f64::from(quality.get()) / 13.0).exp2();
    // A tile's error may lie wholly in its visible part.
    let visible = |side: u16| f64::from(side) / f64::from(side.next_multiple_of(8));
    let error = 255.0 * 10f64.powf(-distortion.psnr() / 20.0);
    assert!(error * (visible(size.width) * visible(size.height)).sqrt() <= step + 1.0);
}

/// The frame as it came, whole and in strips, gives the same `stream`. A limit is kept.
fn encode_in_other_ways(
    model: &codec::Model<'_>,
    frame: Frame<'_>,
    size: Size,
    input: &Input<'_>,
    stream: &[u8],
) {
    let quality = Quality::new(input.quality % 101).unwrap();
    let (scratch, out) = (&mut vec![0xa5; model.scratch_bytes(size)], &mut vec![0; stream.len()]);
    assert_eq!(model.encode(frame, quality, scratch, out), Ok(stream));

    if let Ok(mut encoder) = model.strip_encoder(size, quality, scratch) {
        let mut joined = Vec::<u8>::new();
        for top in (0..frame.height()).step_by(TILE) {
            let strip = frame.window(0, top, frame.width(), TILE.min(frame.height() - top));
            joined.extend(encoder.push(strip.unwrap(), out).unwrap());
        }
        assert_eq!(joined, stream);
    }

    let Some(limit) = input.limit else { return };
    match model.encode_to_fit(frame, scratch, &mut vec![0; limit.into()]) {
        Err(Error::OutputTooSmall { needed, .. }) => {
            model.encode_to_fit(frame, scratch, &mut vec![0; needed]).unwrap();
        }
        fitted => assert_eq!(model.stream_size(fitted.unwrap()), Ok(size)),
    }
}
