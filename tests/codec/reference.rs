//! The kernel's integers against the same mathematics in `f64`.

use tpca_host::{Distortion, Picture};

use crate::changed_scene::mishaps;
use crate::scenes::CODECS;
use crate::{quality, trial};

#[test]
fn the_kernel_is_within_a_tenth_of_a_decibel_for_every_kind_of_model() {
    let mut faults = Vec::new();
    for (kind, scene) in CODECS {
        let usual = &scene.pictures[..10];
        let [_, knocked, _] = mishaps(usual);
        for (name, pictures) in [("usual", usual.to_vec()), knocked] {
            for quality in [0, 20, 40, 55, 70, 85, 100].map(quality) {
                let both = |picture: &Picture| {
                    let trial = trial(&scene.model, picture, quality);
                    let exact = scene.model.reference(picture, &trial.stream).unwrap();
                    [
                        trial.distortion,
                        Distortion::between(&scene.model.prepare(picture).unwrap(), &exact),
                    ]
                };
                let pairs: Vec<_> = pictures.iter().map(both).collect();
                let [kernel, exact] =
                    [0, 1].map(|i| pairs.iter().map(|pair| pair[i]).sum::<Distortion>().psnr());
                // Above 45 dB the rounding of the prediction to whole levels shows.
                let error = |psnr: f64| 255.0 * 255.0 / 10f64.powf(psnr / 10.0);
                let agrees = (kernel - exact).abs() <= 0.1
                    || exact > 45.0 && (error(kernel) - error(exact)).abs() <= 1.0 / 12.0;
                if !agrees {
                    faults.push(format!(
                        "{kind}, {name}, {quality:?}: {kernel:.2} and {exact:.2} dB"
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
