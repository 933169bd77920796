//! The features derived from the mean.

use tpca::codec::training::TAPS;

use super::input::Input;

/// A feature derived from the mean.
#[derive(Clone)]
pub struct Derived {
    pub class: u8,
    /// From correlations to the feature, scaled by 2²⁶.
    pub analysis: [i32; TAPS],
    /// From the feature to taps, scaled by 2³⁶.
    pub synthesis: [i32; TAPS],
}

impl Derived {
    pub(super) fn read(input: &mut Input<'_>) -> Option<Self> {
        let [class] = input.array()?;
        let mut row =
            || input.times(TAPS, |input| Some(input.u32()?.cast_signed()))?.try_into().ok();
        Some(Self { class, analysis: row()?, synthesis: row()? })
    }

    pub(super) fn bytes(&self) -> impl Iterator<Item = u8> {
        let numbers = self.analysis.into_iter().chain(self.synthesis);
        [self.class].into_iter().chain(numbers.flat_map(i32::to_le_bytes))
    }
}
