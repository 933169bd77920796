//! The Fourier route against literal circular convolution.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tpca_host::paper::algebra::{Algebra, TMatrix, TScalar};

use crate::{assert_close, assert_fails, every_shape, shape};

const SIDES: [&[usize]; 6] = [&[1], &[4], &[2, 2], &[3, 3], &[5, 2], &[3, 2, 4]];

/// The entry whose index is that of `a` plus `sign` times that of `b`, on every axis.
fn combine(sides: &[usize], a: usize, sign: isize, b: usize) -> usize {
    let (mut entry, mut stride) = (0, 1);
    for &side in sides.iter().rev() {
        let [a, b] = [a, b].map(|entry| (entry / stride % side) as isize);
        entry += stride * (a + sign * b).rem_euclid(side as isize) as usize;
        stride *= side;
    }
    entry
}

/// Σ a·b over the pairs, where the product is circular convolution.
pub fn convolve(sides: &[usize], pairs: impl Iterator<Item = (Vec<f64>, Vec<f64>)>) -> Vec<f64> {
    let mut sum = vec![0.0; sides.iter().product()];
    for (a, b) in pairs {
        for (i, a) in a.iter().enumerate() {
            b.iter().enumerate().for_each(|(j, b)| sum[combine(sides, i, 1, j)] += a * b);
        }
    }
    sum
}

pub fn mirror(sides: &[usize], entries: &[f64]) -> Vec<f64> {
    (0..entries.len()).map(|entry| entries[combine(sides, 0, -1, entry)]).collect()
}

fn random_matrix(algebra: &Algebra, rows: usize, columns: usize) -> TMatrix {
    let mut random = ChaCha8Rng::seed_from_u64((rows * 10 + columns) as u64);
    TMatrix::from_fn(algebra, rows, columns, |_, _| {
        let entries: Vec<_> =
            (0..algebra.entries()).map(|_| random.random_range(-1.0..1.0)).collect();
        let scalar = TScalar::new(algebra, &entries).unwrap();
        assert_close(&scalar.entries(), &entries, 1e-12);
        scalar
    })
}

fn places((rows, columns): (usize, usize)) -> impl Iterator<Item = (usize, usize)> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
}

#[track_caller]
pub fn assert_orthonormal(sides: &[usize], matrix: &TMatrix) {
    let (rows, columns) = matrix.size();
    for (i, j) in places((columns, columns)) {
        let entries = |row, column| matrix.get(row, column).entries();
        let pairs = (0..rows).map(|row| (mirror(sides, &entries(row, i)), entries(row, j)));
        let mut identity = vec![0.0; matrix.algebra().entries()];
        identity[0] = f64::from(i == j);
        assert_close(&convolve(sides, pairs), &identity, 1e-9);
    }
}

#[test]
fn products_are_circular_convolutions() {
    for sides in SIDES {
        let algebra = Algebra::new(sides).unwrap();
        let (a, b) = (random_matrix(&algebra, 2, 3), random_matrix(&algebra, 3, 4));
        let product = &a * &b;
        for (i, j) in places((2, 4)) {
            let pairs = (0..3).map(|k| (a.get(i, k).entries(), b.get(k, j).entries()));
            let expected = convolve(sides, pairs);
            assert_close(&product.get(i, j).entries(), &expected, 1e-12);
            let [x, y, z] = [0, 1, 2].map(|k| &a.get(i, k) * &b.get(k, j));
            assert_close(&(&(&x + &y) + &z).entries(), &expected, 1e-12);
        }
    }
}

#[test]
fn the_adjoint_transposes_and_mirrors() {
    for sides in SIDES {
        let matrix = random_matrix(&Algebra::new(sides).unwrap(), 2, 3);
        for (i, j) in places((2, 3)) {
            let mirrored = mirror(sides, &matrix.get(i, j).entries());
            assert_close(&matrix.adjoint().get(j, i).entries(), &mirrored, 1e-12);
            assert_close(&matrix.get(i, j).conj().entries(), &mirrored, 1e-12);
        }
    }
}

#[test]
fn the_tsvd_has_orthonormal_factors_whose_product_is_the_matrix() {
    for (sides, (rows, columns)) in SIDES.into_iter().flat_map(|s| [(s, (4, 3)), (s, (2, 5))]) {
        let matrix = random_matrix(&Algebra::new(sides).unwrap(), rows, columns);
        let svd = matrix.svd().unwrap();
        assert_orthonormal(sides, &svd.u);
        assert_orthonormal(sides, &svd.v);
        let product = &(&svd.u * &svd.s) * &svd.v.adjoint();
        for (i, j) in places((rows, columns)) {
            assert_close(&product.get(i, j).entries(), &matrix.get(i, j).entries(), 1e-12);
        }
        let (first, second) = (svd.s.get(0, 0), svd.s.get(1, 1));
        assert!(
            first.slices().iter().zip(second.slices()).all(|(a, b)| a.re >= b.re && b.re > 0.0)
        );
    }
}

#[test]
fn only_distinct_slices_are_held() {
    for (name, slices) in [("1x1", 1), ("2x2", 4), ("3x3", 5), ("3x3x3x3", 20), ("3x3x3x3x3x3", 52)]
    {
        assert_eq!(Algebra::of(shape(name)).distinct_slices(), slices);
    }
    for shape in every_shape() {
        assert_eq!(shape.slices().map(|slice| slice.count).sum::<usize>(), shape.entries());
        assert_eq!(shape.slices().map(|slice| slice.parts).sum::<usize>(), shape.spectrum_len());
    }
}

#[test]
fn bad_t_scalars_are_refused() {
    assert_fails(Algebra::new(&[3, 0]), "1 to 4096 entries");
    assert_fails(Algebra::new(&[usize::MAX, 2]), "1 to 4096 entries");
    let nested = Algebra::of(shape("3x3x3x3"));
    assert_fails(TScalar::new(&nested, &[0.0; 9]), "81 entries, not 9");
    assert_fails(TScalar::new(&nested, &[f64::NAN; 81]), "not a finite");
    assert_fails(TScalar::new(&nested, &Vec::from_iter((0..81).map(f64::from))), "symmetry");
}

#[test]
fn shapes_are_read_as_they_are_written() {
    assert_eq!(every_shape().count(), 11);
    assert!(every_shape().all(|each| shape(&each.to_string()) == each));
    assert_eq!(shape("5×5"), shape("5x5"));
    for name in ["", "3", "3x", "3x5", "3x3x3", "0x0", "10x10", "5x5x5x5", "3x3x3x3x3x3x3x3", "x"] {
        assert_fails(name.parse::<tpca::paper::Shape>(), "1x1 to 9x9");
    }
}
