//! The paper's experiment.

use serde_json::Value;
use tpca_host::Distortion;
use tpca_host::paper::{Dims, Experiment, Tpca};

use crate::{assert_close, assert_fails, noise, shape};

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|value| value.as_f64().unwrap()).collect()
}

#[test]
fn all_70_values_are_those_of_an_independent_implementation() {
    let expected = include_str!("expected.json");
    let expected: Value = serde_json::from_str(expected).unwrap();
    let experiment = Experiment::bundled(&|_, _| {}).unwrap();
    let actual = serde_json::to_value(&experiment).unwrap();

    assert_eq!(actual["dims"], expected["dims"]);
    let shapes = expected["psnr"].as_object().unwrap();
    assert_eq!(shapes.len(), 7);
    for (shape, psnr) in shapes {
        assert_close(&numbers(&actual["psnr"][shape]), &numbers(psnr), 0.002);
    }
    assert!(include_str!("../../docs/paper.md").contains(&experiment.to_string()));

    let page = experiment.to_html().unwrap();
    assert_eq!((page.matches("<svg").count(), page.matches("<img").count()), (6, 15));
    assert!(page.contains("PCA is best in 10 of its 10 rows"));
    assert!(page.contains("72.141"), "the last published value");
}

#[test]
fn on_other_images_it_computes_what_the_library_does() {
    let (train, test) = (noise(25, 6, 4, true), noise(3, 6, 4, true));
    let experiment = Experiment::run(&train, &test, &|_, _| {}).unwrap();
    let results = serde_json::to_value(&experiment).unwrap();
    assert_eq!(numbers(&results["dims"]), [2, 4, 6, 8, 10, 12, 14, 16, 18, 20].map(f64::from));
    assert_eq!(results["equal_storage"]["3x3"]["dims"][4], 2);

    for name in ["1x1", "3x3", "3x3x3x3"] {
        let tpca = Tpca::fit(&train, shape(name), Dims::Count(8)).unwrap();
        let errors = test.iter().map(|picture| {
            let samples = tpca.inverse_transform(&tpca.transform(picture).unwrap()).unwrap();
            Distortion::between_exact(picture, &samples)
        });
        assert_close(
            &numbers(&results["psnr"][name])[3..4],
            &[errors.sum::<Distortion>().psnr()],
            1e-4,
        );
    }
    assert!(!experiment.to_html().unwrap().contains("published"));
}

#[test]
fn repeated_pictures_do_not_raise_d() {
    let (train, test) = (noise(4, 6, 4, false), noise(1, 6, 4, false));
    let experiment = Experiment::run(&[&train[..]; 3].concat(), &test, &|_, _| {}).unwrap();
    assert_eq!(numbers(&serde_json::to_value(&experiment).unwrap()["dims"]), [1.0, 2.0, 3.0]);
}

#[test]
fn the_smallest_sets_run_and_unfit_ones_are_refused() {
    let pair = noise(2, 1, 1, false);
    let experiment = Experiment::run(&pair, &pair, &|_, _| {}).unwrap();
    assert!(!experiment.to_string().contains("NaN"));
    assert!(experiment.to_html().unwrap().contains("d = 1"));

    assert_fails(Experiment::run(&pair, &Vec::new(), &|_, _| {}), "no test images");
    assert_fails(Experiment::run(&pair, &noise(1, 2, 1, false), &|_, _| {}), "2×1 grey, not 1×1");
    assert_fails(
        Experiment::run(&pair, &noise(5, 1024, 1024, false), &|_, _| {}),
        "the limit is 4",
    );
}
