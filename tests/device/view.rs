//! Models with a view, and the formats that only sensors have, on an emulated core.

use tpca::PixelFormat::*;
use tpca::view::Range;
use tpca_host::verify::{Core, Options};
use tpca_host::{Model, train, view};

use crate::scenes::{VIEWING, dial_of};
use crate::tools::emulate;

#[test]
fn regions_and_scale_give_the_host_s_bytes_in_every_sensor_s_format() {
    let formats =
        [Grey, Rgb565Be, YuyvLimited, UyvyLimited, Nv12, Nv12Limited, BayerRggb, BayerGbrg];
    for (format, strips) in formats.into_iter().zip([false, true].repeat(4)) {
        let options = Options { format: Some(format), strips, ..Options::default() };
        let report = emulate(Core::CORTEX_M0, &VIEWING.model, options, &VIEWING.images[..2]);
        let estimate = VIEWING.model.ram_bytes(VIEWING.images[0].size());
        assert!(report.total.ram.unwrap() <= estimate as u64, "{report}");
    }
}

#[test]
fn signed_counts_give_the_host_s_bytes() {
    let frames = [dial_of(32, 24, false)];
    let view = view::Options { range: Range::signed(-1000, 8000, 2), ..Default::default() };
    let model = Model::new(train::day_one(frames[0].size(), &view, false).unwrap()).unwrap();
    for format in [Grey16Le, Grey16Be] {
        let options = Options { format: Some(format), ..Options::default() };
        emulate(Core::CORTEX_M4, &model, options, &frames);
    }
}
