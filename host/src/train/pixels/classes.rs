//! Sorts each of the four cells into classes, always by the split that saves the most bits.
//!
//! One class of each cell makes a *context*, which has one byte of the map.

use std::array::from_fn;
use std::sync::LazyLock;

use super::survey::Case;

/// How many cases' worth of trust a context puts in the one that it was split from.
const PRIOR_WEIGHT: f32 = 6.0;
/// What it costs to learn one level's probability in one context.
const LEARNING_BITS: f32 = 1.5;
/// A split is judged on about this many of a context's cases, at most.
const ENOUGH: usize = 2000;

/// A number for each level.
pub type Weights = [f32; 16];
type Counts = [u16; 16];
/// The bits saved by splitting on a cell's low or high half, above each level.
type Savings = [[f32; 16]; 2];

/// Weights that sum to 1.
pub fn normalised(weights: Weights) -> Weights {
    let total: f32 = weights.iter().sum();
    weights.map(|weight| weight / total)
}

/// The pixels whose cells have the same four classes.
pub struct Context {
    pub classes: [usize; 4],
    pub cases: Vec<Case>,
    prior: Weights,
    /// For each cell.
    savings: [Savings; 4],
}

impl Context {
    fn new(classes: [usize; 4], cases: Vec<Case>, prior: Weights) -> Self {
        Self { savings: from_fn(|cell| savings(&cases, cell)), classes, cases, prior }
    }

    /// How often each level came, with some trust in the prior.
    pub fn weights(&self) -> Weights {
        let mut weights = self.prior.map(|share| PRIOR_WEIGHT * share);
        self.cases.iter().for_each(|case| weights[usize::from(case.level)] += 1.0);
        weights
    }
}

fn half(cell: u8, half: usize) -> usize {
    usize::from(cell) >> (4 * half) & 15
}

/// The bits that these levels take, with what it costs to have learned their probabilities.
fn bits(counts: &Counts) -> f32 {
    static N_LOG_N: LazyLock<[f32; ENOUGH + 1]> =
        LazyLock::new(|| from_fn(|n| n as f32 * (n.max(1) as f32).log2()));
    let n_log_n = |count: u16| N_LOG_N[usize::from(count)];
    let seen = counts.iter().filter(|&&count| count > 0);
    n_log_n(counts.iter().sum()) + seen.map(|&count| LEARNING_BITS - n_log_n(count)).sum::<f32>()
}

fn savings(cases: &[Case], cell: usize) -> Savings {
    let step = cases.len() / ENOUGH + 1;
    from_fn(|which| {
        let (mut counts, mut low, mut high) = ([[0; 16]; 16], [0; 16], [0; 16]);
        for case in cases.iter().step_by(step) {
            counts[half(case.cells[cell], which)][usize::from(case.level)] += 1;
            high[usize::from(case.level)] += 1;
        }
        let (unsplit, mut saved) = (bits(&high), 0.0);
        counts.map(|moved: Counts| {
            if moved != [0; 16] {
                (low, high) = (from_fn(|i| low[i] + moved[i]), from_fn(|i| high[i] - moved[i]));
                saved = step as f32 * (unsplit - bits(&low) - bits(&high));
            }
            saved
        })
    })
}

/// Takes from one class of one cell those whose low or high half is above a level.
#[derive(Clone, Copy)]
struct Split {
    cell: usize,
    class: usize,
    half: usize,
    level: usize,
}

/// The classes of the four cells, and every context that they make.
pub struct Partition {
    pub counts: [usize; 4],
    /// The classes of each value of a cell.
    pub class_of: [[usize; 4]; 256],
    pub contexts: Vec<Context>,
}

impl Partition {
    /// Splits for as long as it pays, up to `room` contexts.
    pub fn grow(cases: Vec<Case>, levels: usize, room: usize) -> Self {
        let even = normalised(from_fn(|level| f32::from(level < levels)));
        let contexts = vec![Context::new([0; 4], cases, even)];
        let mut partition = Self { counts: [1; 4], class_of: [[0; 4]; 256], contexts };
        while let Some(split) = partition.best_split(room) {
            partition.split(split);
        }
        partition
    }

    fn best_split(&self, room: usize) -> Option<Split> {
        let mut best = (0.0, None);
        for cell in 0..4 {
            let [a, b, c, d] = from_fn(|at| self.counts[at] + usize::from(at == cell));
            if (a * b).max(c * d) > u8::MAX.into() || a * b * c * d > room {
                continue;
            }
            let mut sums = vec![Savings::default(); self.counts[cell]];
            for context in &self.contexts {
                let sums = sums[context.classes[cell]].as_flattened_mut().iter_mut();
                sums.zip(context.savings[cell].as_flattened()).for_each(|(sum, bits)| *sum += bits);
            }
            for (class, sums) in sums.iter().enumerate() {
                for (at, bits) in sums.as_flattened().iter().enumerate() {
                    // The more classes a cell has, the less one more adds to the map.
                    let worth = bits * (self.counts[cell] as f32 + 0.5);
                    if worth > best.0 {
                        best = (worth, Some(Split { cell, class, half: at / 16, level: at % 16 }));
                    }
                }
            }
        }
        best.1
    }

    fn split(&mut self, Split { cell, class, half: which, level }: Split) {
        let (new, moves) = (self.counts[cell], |value: u8| half(value, which) > level);
        self.counts[cell] += 1;
        for (value, classes) in (0..=u8::MAX).zip(&mut self.class_of) {
            if classes[cell] == class && moves(value) {
                classes[cell] = new;
            }
        }
        let parents = self.contexts.extract_if(.., |context| context.classes[cell] == class);
        for parent in parents.collect::<Vec<_>>() {
            let (moved, kept): (Vec<_>, Vec<_>) =
                parent.cases.iter().partition(|case| moves(case.cells[cell]));
            for (class, cases) in [(class, kept), (new, moved)] {
                // A context that keeps all the cases must not count them twice.
                let is_whole = cases.len() == parent.cases.len();
                let prior = if is_whole { parent.prior } else { normalised(parent.weights()) };
                let classes = from_fn(|at| if at == cell { class } else { parent.classes[at] });
                self.contexts.push(Context::new(classes, cases, prior));
            }
        }
    }
}
