//! The kernel on emulated devices. The M4 runs the DSP routine and the host its portable twin, so
//! identical streams also hold the one to the other.

use tpca::header::ModelFile;
use tpca::paper::Precision;
use tpca_host::paper::{Dims, Tpca};
use tpca_host::samples::digits;
use tpca_host::verify::{Core, Device, Figures, Options, verify};
use tpca_host::{Distortion, Model, Picture};

use crate::{assert_close, noise, shape};

/// Runs the model on `core`, where it must give the host's bits within the RAM that `train` says.
fn run(core: Core, bytes: &[u8], images: &[Picture]) -> Figures {
    let model = Model::new(bytes.to_vec()).unwrap();
    let device = Device::emulate(core, &model).unwrap();
    let figures = verify(&model, device, Options::default(), images).unwrap().total;
    assert!(figures.identical);
    let promised = model.ram_bytes(images[0].size());
    assert!(figures.ram.unwrap() <= promised as u64, "{:?} is over {promised}", figures.ram);
    figures
}

#[test]
fn on_the_m4_digits_match_f64_in_16_kb_and_two_instructions_a_product() {
    let digits = digits();
    let training = Vec::from_iter(digits.train.iter().step_by(3).cloned());
    let images = &Vec::from_iter(digits.test.iter().step_by(5).cloned());
    for (name, dims) in [("3x3", 16), ("3x3", 50), ("3x3x3x3", 16)] {
        let tpca = Tpca::fit(&training, shape(name), Dims::Count(dims)).unwrap();
        let figures = run(Core::CORTEX_M4, &tpca.to_model(Precision::I16).unwrap(), images);

        // This reference has f32 tables, so what `i16` loses counts against the device too.
        let fine = Tpca::from_model(&tpca.to_model(Precision::F32).unwrap()).unwrap();
        let error = |image| Distortion::between(image, &fine.round_trip(image).unwrap());
        let exact = images.iter().map(error).sum::<Distortion>().psnr();
        assert_close(&[figures.device.psnr(), figures.reference.psnr()], &[exact; 2], 0.05);
        assert!(figures.ram.unwrap() <= 16_000);

        if name == "3x3" {
            // One real slice, and four complex ones of four real products each.
            let products = figures.pixels * dims as u64 * (1 + 4 * 4);
            assert!(figures.encode_instructions.unwrap() <= 2 * products);
        }
    }
}

#[test]
fn every_core_gives_the_bits_of_the_host() {
    // 13×11 is a whole run of pixels, and a part of a block.
    for (core, name, precision, colour) in [
        (Core::CORTEX_M4, "8x8", Precision::F32, false),
        (Core::CORTEX_M4, "9x9", Precision::I16, true),
        (Core::CORTEX_M33, "3x3x3x3x3x3", Precision::I16, false),
        (Core::CORTEX_M0, "9x9", Precision::I16, true),
        (Core::CORTEX_M0, "2x2", Precision::F32, true),
        (Core::RISCV32, "3x3x3x3x3x3", Precision::F32, true),
    ] {
        let pictures = noise(6, 13, 11, colour);
        let tpca = Tpca::fit(&pictures[2..], shape(name), Dims::Count(2)).unwrap();
        run(core, &tpca.to_model(precision).unwrap(), &pictures[..2]);
    }
}

#[test]
fn the_dsp_routine_equals_its_twin_on_the_largest_products() {
    let pictures = noise(4, 16, 8, false);
    let tpca = Tpca::fit(&pictures, shape("3x3"), Dims::Count(1)).unwrap();
    let bytes = tpca.to_model(Precision::I16).unwrap();
    let ModelFile { header, body, .. } = ModelFile::parse(&bytes).unwrap();

    // Every entry is −2¹⁵, so for a black picture every difference from the mean is too.
    let mut body = body[..8].to_vec();
    for slice in shape("3x3").slices() {
        body.extend([1e-3_f32, 1e-6].map(f32::to_le_bytes).concat());
        body.extend(i16::MIN.to_le_bytes().repeat(2 * 128 * slice.parts));
    }
    let black = Picture::blank(pictures[0].size());
    run(
        Core::CORTEX_M4,
        &[&header.to_bytes(&body)[..], &body].concat(),
        &[black, pictures[0].clone()],
    );
}
