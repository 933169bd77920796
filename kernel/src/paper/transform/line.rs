//! The transforms along one axis: X\[f\] = Σ x\[t\]·exp(−2πi·f·(t − centre) / N).

use core::array::from_fn;

use num_complex::Complex32;

/// The transform of `N` points, with the centre as their origin.
pub(super) trait Line: Sized {
    fn dft(self) -> Self;
}

/// Implements [`Line`] with `microfft`, whose origin is the first point.
macro_rules! power_of_two {
    ($n:literal, $fft:ident) => {
        impl Line for [Complex32; $n] {
            #[inline]
            fn dft(self) -> Self {
                *microfft::complex::$fft(&mut from_fn(|t| self[(t + ($n - 1) / 2) % $n]))
            }
        }
    };
}

power_of_two!(2, cfft_2);
power_of_two!(4, cfft_4);
power_of_two!(8, cfft_8);

/// Implements [`Line`] directly, given the cosine and sine of 2πk / N for k from 1 to N / 2.
macro_rules! direct {
    ($n:literal, $roots:expr, $inline:meta) => {
        impl Line for [Complex32; $n] {
            #[$inline]
            fn dft(self) -> Self {
                direct(self, const { roots(&$roots) })
            }
        }
    };
}

const SIN_60: f32 = 0.866_025_4;

direct!(1, [], inline(always));
direct!(3, [(-0.5, SIN_60)], inline(always));
direct!(5, [(0.309_017, 0.951_056_54), (-0.809_017, 0.587_785_24)], inline);
direct!(6, [(0.5, SIN_60), (-0.5, SIN_60), (-1.0, 0.0)], inline);
direct!(
    7,
    [(0.623_489_8, 0.781_831_5), (-0.222_520_93, 0.974_927_9), (-0.900_968_85, 0.433_883_73)],
    inline
);
direct!(
    9,
    [
        (0.766_044_44, 0.642_787_64),
        (0.173_648_18, 0.984_807_7),
        (-0.5, SIN_60),
        (-0.939_692_6, 0.342_020_15)
    ],
    inline
);

/// All `N` roots of unity, from those above the real axis.
const fn roots<const N: usize>(upper: &[(f32, f32)]) -> [(f32, f32); N] {
    let mut roots = [(1.0, 0.0); N];
    let mut k = 1;
    while k <= N / 2 {
        let (cos, sin) = upper[k - 1];
        (roots[k], roots[N - k]) = ((cos, sin), (cos, -sin));
        k += 1;
    }
    roots
}

/// The points at ±t share a cosine and a sine, and so do the frequencies ±f, which leaves a
/// quarter of the multiplications.
#[inline(always)]
fn direct<const N: usize>(x: [Complex32; N], roots: [(f32, f32); N]) -> [Complex32; N] {
    let centre = (N - 1) / 2;
    let mut bins = x;
    for f in 0..N / 2 + 1 {
        // Adding to −0 changes nothing, so the compiler drops that addition.
        let (mut even, mut odd) = (x[centre], -Complex32::ZERO);
        for t in 1..centre + 1 {
            let (cos, sin) = roots[f * t % N];
            even += (x[centre + t] + x[centre - t]) * cos;
            odd += (x[centre + t] - x[centre - t]) * sin;
        }
        if N.is_multiple_of(2) {
            even += x[N - 1] * roots[f * (N / 2) % N].0;
        }
        bins[f] = even;
        if f != 0 && 2 * f != N {
            let i_odd = Complex32::new(-odd.im, odd.re);
            (bins[f], bins[N - f]) = (even - i_odd, even + i_odd);
        }
    }
    bins
}

/// The bins of 3 points nested two deep, from the 5 pixels that they cover.
#[inline(always)]
pub(super) fn nested_2([a, b, c, d, e]: [Complex32; 5]) -> [Complex32; 6] {
    let inner = [[a, b, c].dft(), [b, c, d].dft(), [c, d, e].dft()];
    let [f00, f01, f02] = outer(&inner, 0);
    let [_, f11, f12] = outer(&inner, 1);
    let [_, _, f22] = outer(&inner, 2);
    [f00, f01, f11, f12, f22, f02]
}

/// The bins of 3 points nested three deep, from the 7 pixels that they cover.
pub(super) fn nested_3([a, b, c, d, e, f, g]: [Complex32; 7]) -> [Complex32; 10] {
    let inner = [nested_2([a, b, c, d, e]), nested_2([b, c, d, e, f]), nested_2([c, d, e, f, g])];
    let [f000, f001, f002] = outer(&inner, 0);
    let [f011, f111, f112] = outer(&inner, 2);
    let [f012, _, _] = outer(&inner, 3);
    let [f022, f122, f222] = outer(&inner, 4);
    [f000, f001, f011, f111, f112, f012, f122, f222, f022, f002]
}

/// One more level: the transform of one bin of three neighbours. The compiler computes only the
/// frequencies that the caller keeps.
#[inline(always)]
fn outer<const BINS: usize>([a, b, c]: &[[Complex32; BINS]; 3], bin: usize) -> [Complex32; 3] {
    [a[bin], b[bin], c[bin]].dft()
}
