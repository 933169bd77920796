//! A range as a user writes it.

use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use tpca::view::Range;

/// The lowest and the highest value of interest, in a sensor's units. It is written `LOW:HIGH`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// What black stands for.
    pub low: f64,
    /// What white stands for.
    pub high: f64,
    /// Whether both were written without a decimal point.
    pub whole: bool,
}

impl Span {
    /// The range for a sensor of `whole` counts, or else of floats, which get as many decimals as
    /// 16 bits allow.
    pub fn range(self, whole: bool) -> Result<Range> {
        let counts = |decimals: u8| {
            let per_unit = 10_f64.powi(decimals.into());
            [self.low, self.high].map(|value| (value * per_unit).round() as i64)
        };
        let signed = |decimals: u8| {
            let [low, high] = counts(decimals);
            Range::signed(low.try_into().ok()?, high.try_into().ok()?, decimals)
        };
        let [low, high] = counts(0);
        let unsigned = || Range::counts(low.try_into().ok()?, high.try_into().ok()?);
        let range = match whole {
            true => unsigned().or_else(|| signed(0)),
            false => (0..=Range::MAX_DECIMALS).rev().find_map(signed).or_else(unsigned),
        };
        range.with_context(|| {
            format!(
                "the range {}:{} cannot be held in 16-bit counts with at most {} decimals; scale \
                 the samples",
                self.low,
                self.high,
                Range::MAX_DECIMALS
            )
        })
    }
}

impl FromStr for Span {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        const FORM: &str = "expected LOW:HIGH, such as 29000:31000 or -10.0:60.0";
        let number = |text: &str| text.trim().parse().ok().filter(|value: &f64| value.is_finite());
        let (low, high) = text.split_once(':').context(FORM)?;
        let (low, high) = number(low).zip(number(high)).context(FORM)?;
        ensure!(low < high, "LOW has to be under HIGH");
        Ok(Self { low, high, whole: !text.contains('.') })
    }
}
