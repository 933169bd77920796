//! A Cauchy Reed-Solomon erasure code over GF(256).
//!
//! Repair block j is Σᵢ dataᵢ / (xⱼ + yᵢ), byte by byte, with xⱼ = 128 + j and yᵢ = i. Every square
//! part of that matrix has an inverse, so any k blocks give back the k blocks of data.
//!
//! The field has room for 128 blocks of each kind. Those of a larger picture are dealt out to
//! several groups in turn, so that a burst of losses is shared among them.

/// The most blocks of data in a group, and the most of repair.
pub const GROUP: usize = 128;

/// x⁸ + x⁴ + x³ + x² + 1, in which x generates the field.
const POLYNOMIAL: u16 = 0x11d;

/// The powers of x, and the logarithm of each.
static TABLES: ([u8; 256], [u8; 256]) = {
    let (mut powers, mut logarithms) = ([1; 256], [0; 256]);
    let (mut power, mut exponent) = (1, 0);
    while exponent < 255 {
        (powers[exponent], logarithms[power as usize]) = (power as u8, exponent as u8);
        power = (power << 1) ^ ((power >> 7) * POLYNOMIAL);
        exponent += 1;
    }
    (powers, logarithms)
};

/// `a` times x to this power.
#[inline(always)]
fn raise(a: u8, exponent: u8) -> u8 {
    // x²⁵⁵ is 1, so a carry is worth one.
    let (sum, carry) = TABLES.1[usize::from(a)].overflowing_add(exponent);
    if a == 0 { 0 } else { TABLES.0[usize::from(sum.wrapping_add(carry.into()))] }
}

/// `a` × `b`.
#[inline(always)]
pub fn multiply(a: u8, b: u8) -> u8 {
    if b == 0 { 0 } else { raise(a, TABLES.1[usize::from(b)]) }
}

/// `a` / `b`, where `b` is not zero.
pub fn divide(a: u8, b: u8) -> u8 {
    raise(a, 255 - TABLES.1[usize::from(b)])
}

/// The number of groups in a picture with this many blocks of data.
pub fn groups(data: usize) -> usize {
    data.div_ceil(GROUP).max(1)
}

/// xⱼ, for a group's repair block j.
pub fn repair_point(repair: usize) -> u8 {
    (GROUP | repair) as u8
}

/// How much of a group's block `data` is in its block `repair`.
pub fn weight(repair: usize, data: usize) -> u8 {
    divide(1, repair_point(repair) ^ data as u8)
}

/// Adds `weight` times `bytes` to `sum`.
pub fn add_scaled(sum: &mut [u8], weight: u8, bytes: impl IntoIterator<Item = u8>) {
    sum.iter_mut().zip(bytes).for_each(|(sum, byte)| *sum ^= multiply(byte, weight));
}

/// How to work out the lost blocks of one group from those that are known.
///
/// A block is named by its point: yᵢ for data, and xⱼ for repair. By Lagrange's formula, the lost
/// block at y is Σ block(p) s(p) / (s(y) (p + y)), over the known data and as many blocks of repair
/// as were lost. s(p) is Π (p + y) over the lost points, over Π (p + x) over those of repair, with
/// any factor of zero left out.
#[cfg(feature = "receiving")]
pub struct Erasures {
    /// For each lost block: its point y, the point x of the repair that replaces it, and s(y).
    lost: [(u8, u8, u8); GROUP],
    count: usize,
}

#[cfg(feature = "receiving")]
impl Erasures {
    /// For a group with so many blocks of `data`. `None` if too few points are known.
    pub fn new(data: usize, is_known: &[bool; 2 * GROUP]) -> Option<Self> {
        let is_known = |point: &u8| is_known[usize::from(*point)];
        let lost = (0..data.min(GROUP) as u8).filter(|point| !is_known(point));
        let mut repair = (repair_point(0)..=u8::MAX).filter(is_known);
        let mut this = Self { lost: [(0, 0, 0); GROUP], count: 0 };
        for (slot, y) in this.lost.iter_mut().zip(lost) {
            (*slot, this.count) = ((y, repair.next()?, 0), this.count + 1);
        }
        for at in 0..this.count.min(GROUP) {
            this.lost[at].2 = this.scale(this.lost[at].0);
        }
        Some(this)
    }

    fn lost(&self) -> &[(u8, u8, u8)] {
        self.lost.get(..self.count).unwrap_or_default()
    }

    fn scale(&self, point: u8) -> u8 {
        let factor = |other: u8| (point ^ other).max(1);
        let step = |scale, &(y, x, _): &_| divide(multiply(scale, factor(y)), factor(x));
        self.lost().iter().fold(1, step)
    }

    /// Each lost point, and how much of the known block at `point` is in its block.
    pub fn shares(&self, point: u8) -> impl Iterator<Item = (u8, u8)> {
        let is_used = point < repair_point(0) || self.lost().iter().any(|&(_, x, _)| x == point);
        let (lost, scale) = (if is_used { self.lost() } else { &[] }, self.scale(point));
        lost.iter().map(move |&(y, _, own)| (y, divide(scale, multiply(own, point ^ y))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_multiply_as_polynomials_do() {
        for (a, b) in (0..=u16::MAX).map(|pair| (pair >> 8, pair & 255)) {
            let product = (0..8)
                .rev()
                .fold(0, |sum, bit| (sum << 1) ^ ((sum >> 7) * POLYNOMIAL) ^ (a * (b >> bit & 1)));
            assert_eq!(multiply(a as u8, b as u8), product as u8);
            assert!(b == 0 || divide(product as u8, b as u8) == a as u8);
        }
    }
}
