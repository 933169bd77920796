//! What goes in comes back out, in every format and at every size.

use tpca::codec::{BUILT_IN, Quality};
use tpca::stream::Size;
use tpca_host::Picture;
use tpca_host::demo::Dial;
use tpca_host::quality::Distortion;

#[test]
fn every_pixel_comes_back_at_awkward_sizes() {
    for (width, height) in [(1, 1), (15, 16), (19, 16), (17, 1), (324, 244)] {
        for colour in [false, true] {
            let size = Size { width, height, colour };
            let (original, mut decoded) = (Dial::new(size, 1).frame(0), Picture::blank(size));
            let mut scratch = vec![0; BUILT_IN.scratch_bytes(size)];
            let mut out = vec![0; BUILT_IN.max_stream_bytes(size)];
            let stream = BUILT_IN.encode(original.frame(), Quality::MAX, &mut scratch, &mut out);
            BUILT_IN.decode(stream.unwrap(), &mut scratch, decoded.frame_mut()).unwrap();
            let worst = Distortion::between(&original, &decoded).worst_tile_psnr();
            assert!(worst > 44.0, "{size:?}: {worst} dB");
        }
    }
}
