//! The usual scene.

use std::array::from_fn;

use anyhow::Result;
use rayon::prelude::*;
use tpca::codec::Model;

use super::sample::{planes, thin};
use crate::Picture;
use crate::layout::{Layout, Plane, grid};

/// The samples that the mean is made from.
const SAMPLES: usize = 24 << 20;

/// How to sum up the values that a pixel took.
#[derive(Clone, Copy, PartialEq)]
pub enum Average {
    /// The mean, from which bases are measured.
    Mean,
    /// The mean of the values near the median, which leaves out whatever passed through.
    Background,
}

impl Average {
    fn of(self, values: &mut [i16]) -> f32 {
        let (middle, mut reach) = (values.len() / 2, i16::MAX);
        let median = *values.select_nth_unstable(middle).1;
        if self == Self::Background {
            let distance = |value: &i16| (value - median).abs();
            reach = 3 * distance(values.select_nth_unstable_by_key(middle, distance).1) + 2;
        }
        let near = values.iter().filter(|&value| (value - median).abs() <= reach);
        let (sum, count) =
            near.fold((0, 0), |(sum, count), &value| (sum + i32::from(value), count + 1));
        sum as f32 / count as f32
    }

    /// Adds to `mean` the average of what each of `residuals` has there.
    fn add(self, residuals: &[Vec<[i16; 64]>], mean: &mut [Plane]) {
        mean.par_iter_mut().enumerate().for_each_init(Vec::new, |values, (index, plane)| {
            for (at, sample) in plane.iter_mut().enumerate() {
                values.clear();
                values.extend(residuals.iter().map(|residual| residual[index][at]));
                *sample = (f32::from(*sample) + self.of(values)).round() as u8;
            }
        });
    }
}

/// Gives `layout` a mean. It is first the plain average, and is then sharpened by what is left of
/// each picture once its light and its sway are followed.
pub fn fit(layout: &mut Layout, pictures: &[&Picture], average: Average) -> Result<()> {
    let (columns, rows, planes) = grid(pictures[0].size());
    let (pictures, mut mean) = (thin(pictures, SAMPLES), vec![[128; 64]; columns * rows * planes]);
    for _ in 0..3 {
        let residuals = each_with_base(layout, &pictures, |planes, base| {
            let difference =
                |(a, b): (&Plane, &Plane)| from_fn(|i| i16::from(a[i]) - i16::from(b[i]));
            planes.iter().zip(base).map(difference).collect()
        })?;
        average.add(&residuals, &mut mean);
        layout.mean.clone_from(&mean);
    }
    Ok(())
}

/// Calls `job` with each picture's planes, and with what `layout` predicts of them.
pub fn each_with_base<T: Send>(
    layout: &Layout,
    pictures: &[&Picture],
    job: impl Fn(&[Plane], &[Plane]) -> T + Sync,
) -> Result<Vec<T>> {
    let bytes = layout.to_bytes();
    let model: Model<'_> = Model::from_bytes(&bytes)?;
    let each = |picture: &&Picture| {
        let planes = planes(picture);
        let mut base = vec![[128; 64]; planes.len()];
        model.prediction(&picture.frame(), &mut base)?;
        Ok(job(&planes, &base))
    };
    pictures.par_iter().map(each).collect()
}

/// For each picture, the mean squared error of each tile as `layout` predicts it.
pub fn tile_errors(layout: &Layout, pictures: &[&Picture]) -> Result<Vec<Vec<f64>>> {
    let count = grid(pictures[0].size()).2;
    let error = |(a, b): (&[Plane], &[Plane])| {
        let squares = |(a, b): (&Plane, &Plane)| {
            a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum::<u32>()
        };
        // An error in Y or Cg reaches three channels, and one in Co only two.
        let weighted =
            a.iter().zip(b).map(squares).zip([3, 2, 3]).map(|(squares, weight)| squares * weight);
        f64::from(weighted.sum::<u32>()) / (3.0 * 64.0)
    };
    each_with_base(layout, pictures, |planes, prediction| {
        planes.chunks(count).zip(prediction.chunks(count)).map(error).collect()
    })
}
