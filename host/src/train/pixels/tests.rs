use tpca::codec::training::LEAF_UNIT;

use super::survey::{Answers, Case, Survey};
use super::*;
use crate::samples;

fn fitted(pictures: &[&Picture], flash: usize) -> Layout {
    let table = Layout::from_bytes(BUILT_IN_BYTES).unwrap().table;
    let mut layout = Layout { size: Some(pictures[0].size()), table, ..Layout::default() };
    fit(&mut layout, pictures, flash, usize::MAX).unwrap();
    layout
}

fn bytes(layout: &Layout, pictures: &[&Picture], palette: &Palette) -> f64 {
    curve(layout, pictures, &[Quality::new(palette.top).unwrap()]).unwrap()[0].bytes
}

/// The bits that a survey's answers take with a palette's probabilities.
fn bits(survey: &Survey, palette: &Palette) -> f64 {
    let cost = |share: u8| 8.0 - f64::from(share).log2();
    let decisions = |(&Answers([no, yes]), &chance): (&Answers, &u8)| {
        f64::from(no) * cost(chance) + f64::from(yes) * cost(chance.wrapping_neg())
    };
    let symbol = |&Case { cells, level }: &Case| {
        let class = |role: usize| usize::from(palette.classes[usize::from(cells[role])][role]);
        let place = class(0) + class(1) + usize::from(palette.stride) * (class(2) + class(3));
        let at = LEAF_UNIT * usize::from(palette.map[place]) + usize::from(level);
        cost(palette.leaves[at + 1] - palette.leaves[at])
    };
    let answers = survey.blank.iter().chain(&survey.further).flatten();
    let chances = palette.blank.iter().chain(&palette.further).flatten();
    answers.zip(chances).map(decisions).chain(survey.cases.iter().map(symbol)).sum()
}

#[test]
fn the_survey_asks_what_the_kernel_asks() {
    let digits = samples::digits().train;
    let pictures: Vec<_> = digits.iter().take(100).collect();
    let layout = fitted(&pictures, 32 << 10);
    assert!(layout.palettes.len() > 5);
    for palette in &layout.palettes {
        let surveyed = bits(&Survey::of(&pictures, &palette.level_of), palette) / 800.0;
        // The envelope takes three bytes, and the range coder about one.
        let more = bytes(&layout, &pictures, palette) - surveyed;
        assert!((3.0..4.5).contains(&more), "{more} bytes more at {}", palette.top);
    }
}

#[test]
fn black_on_white_takes_the_bytes_of_white_on_black() {
    let mut digits = samples::digits().train[..100].to_vec();
    let [plain, inverted] = [(); 2].map(|()| {
        let pictures: Vec<_> = digits.iter().collect();
        let layout = fitted(&pictures, 32 << 10);
        let bytes = bytes(&layout, &pictures, &layout.palettes[2]);
        digits.iter_mut().flat_map(Picture::samples_mut).for_each(|grey| *grey = !*grey);
        bytes
    });
    assert!((plain - inverted).abs() < 1.0, "{plain} and {inverted}");
}

#[test]
fn palettes_keep_to_the_flash_and_the_coarsest_goes_last() {
    let digits = samples::digits().train;
    let pictures: Vec<_> = digits.iter().take(50).collect();
    let coarsest = fitted(&pictures, 64 << 10).palettes[0].top;
    assert!(fitted(&pictures, 2000).palettes.is_empty());
    for flash in [3000, 5000, 9000] {
        let palettes = fitted(&pictures, flash).palettes;
        assert!(palettes.iter().map(|palette| palette.bytes().len()).sum::<usize>() <= flash);
        assert_eq!(palettes[0].top, coarsest);
    }
}
