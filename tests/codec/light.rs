//! A model of a fixed camera follows light and sway that its training never saw.

use tpca::codec::Quality;
use tpca_host::Picture;

use crate::changed_scene::{DIAL, STREET};
use crate::{mapped, score};

/// The picture one pixel further right, with its first column repeated.
fn shifted(picture: &Picture) -> Picture {
    let (mut moved, pixel) = (picture.clone(), picture.channels());
    for row in moved.samples_mut().chunks_mut(pixel * picture.width()) {
        row.copy_within(..row.len() - pixel, pixel);
    }
    moved
}

#[test]
fn less_light_fog_or_a_shift_of_one_pixel_at_most_doubles_the_bytes() {
    type Change = fn(&Picture) -> Picture;
    let changes: [(&str, Change); 3] = [
        ("35% less light", |picture| {
            mapped(picture, |sample| (0.65 * f32::from(sample)).round() as u8)
        }),
        ("fog", |picture| mapped(picture, |sample| sample / 2 + 100)),
        ("a shift", shifted),
    ];
    for (name, scene) in [("dial", &DIAL), ("street", &STREET)] {
        let (usual, _) = score(&scene.model, &scene.pictures, Quality::DEFAULT);
        for (change, apply) in changes {
            let pictures: Vec<_> = scene.pictures.iter().map(apply).collect();
            let (bytes, _) = score(&scene.model, &pictures, Quality::DEFAULT);
            assert!(bytes <= 2.0 * usual, "{name}, {change}: {bytes} bytes against {usual}");
        }
    }
}
