//! Grows the trees of one rung, always by the question that saves the most bits.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BinaryHeap};

use tpca::codec::training::{LEAF, MAX_DEPTH};

use super::chance;
use crate::Picture;
use crate::layout::Rung;

/// The offsets (x, y) of the eight pixels in a window, from its low four bits up.
const WINDOW: [(isize, isize); 8] =
    [(2, -1), (-1, 0), (1, -1), (1, -2), (0, -1), (0, -2), (-1, -1), (-2, 0)];
/// The pixels that choose a root. A rung with many levels uses only the first two or three.
const ROOT: [usize; 4] = [1, 4, 2, 6];
/// A question takes time, so it has to save this many bits each time that it is asked.
const BITS_A_QUESTION: f64 = 0.012;
/// A root with fewer pixels than this shares its tree with others of the same brightness.
const RARE: u32 = 100;
const NODE_BYTES: usize = 6;

type Histogram = [f64; 16];

/// How often a window was followed by a level.
#[derive(Clone, Copy)]
struct Case {
    window: u32,
    level: u8,
    count: u32,
}

fn pixel(window: u32, number: usize) -> usize {
    (window >> (4 * number) & 15) as usize
}

/// A leaf, or a node once it has been split.
struct Branch {
    cases: Vec<Case>,
    /// The levels' probabilities, which lean on the parent's where there are few cases.
    odds: Histogram,
    depth: usize,
    split: Option<(u8, [usize; 2])>,
}

impl Branch {
    fn new(cases: Vec<Case>, parent: &Histogram, depth: usize) -> Self {
        let mut odds = parent.map(|share| 3.0 * share);
        cases.iter().for_each(|case| odds[usize::from(case.level)] += f64::from(case.count));
        let total: f64 = odds.iter().sum();
        Self { cases, odds: odds.map(|count| count / total), depth, split: None }
    }

    /// The best question, and the whole bits that it saves.
    fn best_question(&self, levels: usize) -> Option<(u64, u8)> {
        let mut counts = [[[0.0; 16]; 16]; 8];
        for case in &self.cases {
            for (number, counts) in counts.iter_mut().enumerate() {
                counts[pixel(case.window, number)][usize::from(case.level)] +=
                    f64::from(case.count);
            }
        }
        let sum = |rows: &[Histogram]| {
            std::array::from_fn(|level| rows.iter().map(|row| row[level]).sum())
        };
        let all: Histogram = sum(&counts[0]);
        let unsplit = bits(&all) - BITS_A_QUESTION * all.iter().sum::<f64>();
        let questions = (0..8).flat_map(|number| (0..levels - 1).map(move |bound| (number, bound)));
        let saving = |(number, bound): (usize, usize)| {
            let (low, high) = counts[number].split_at(bound + 1);
            ((unsplit - bits(&sum(low)) - bits(&sum(high))) as u64, (number << 4 | bound) as u8)
        };
        questions.map(saving).max().filter(|&(saved, _)| saved > 0 && self.depth < MAX_DEPTH)
    }

    /// The pivot that takes the fewest decisions, then the chance of stopping short of each level.
    fn leaf(&self, levels: usize) -> Vec<u8> {
        let odds = &self.odds[..levels];
        let decisions = |pivot: usize| -> f64 {
            let asked = |level: usize| {
                if level < pivot {
                    pivot - level.max(1) + 1
                } else {
                    (level + 1).min(levels - 1) - pivot + 1
                }
            };
            (0..levels).map(|level| odds[level] * asked(level) as f64).sum()
        };
        let pivot = (1..levels).min_by(|&a, &b| decisions(a).total_cmp(&decisions(b))).unwrap_or(1);
        let sum = |odds: &[f64]| odds.iter().sum::<f64>();
        let no = |level: usize| match level.cmp(&pivot) {
            Ordering::Less => sum(&odds[..level]) / sum(&odds[..=level]),
            Ordering::Equal => sum(&odds[..level]),
            Ordering::Greater => odds[level - 1] / sum(&odds[level - 1..]),
        };
        [pivot as u8].into_iter().chain((1..levels).map(|level| chance(no(level)))).collect()
    }
}

/// The bits that these levels take, with what it costs to have learned each one's probability.
fn bits(counts: &Histogram) -> f64 {
    let total: f64 = counts.iter().sum();
    counts
        .iter()
        .filter(|&&count| count > 0.0)
        .map(|count| count * (total / count).log2() + 2.5)
        .sum()
}

/// Every window of every row that is not blank, as the kernel sees it.
fn cases(rung: &Rung, pictures: &[&Picture]) -> Vec<Case> {
    let mut keys = Vec::new();
    for picture in pictures {
        let (width, stride) = (picture.width(), picture.width() + 4);
        let mut levels = vec![0; stride * (picture.height() + 2)];
        for (y, row) in picture.samples().chunks(width).enumerate() {
            let start = (y + 2) * stride + 2;
            (0..width).for_each(|x| levels[start + x] = rung.level_of[usize::from(row[x])]);
            if levels[start..start + width].iter().all(|&level| level == 0) {
                continue;
            }
            for x in 0..width {
                let at = |&(dx, dy): &(isize, isize)| {
                    u64::from(levels[(start + x).wrapping_add_signed(dy * stride as isize + dx)])
                };
                keys.push(
                    WINDOW.iter().rev().fold(0, |key, offset| key << 4 | at(offset)) << 4
                        | at(&(0, 0)),
                );
            }
        }
    }
    keys.sort_unstable();
    let case = |run: &[u64]| Case {
        window: (run[0] >> 4) as u32,
        level: (run[0] & 15) as u8,
        count: run.len() as u32,
    };
    keys.chunk_by(|a, b| a == b).map(case).collect()
}

/// Fills in a rung's roots, nodes and leaves in `room` bytes. False if they cannot fit.
pub fn grow(rung: &mut Rung, pictures: &[&Picture], room: usize) -> bool {
    let (levels, mut cases) = (rung.grey_of.len(), cases(rung, pictures));
    // Level 0 in an empty window is a decision of its own, so the trees never see it.
    let empty = |dark: bool| {
        cases
            .iter()
            .filter(|case| case.window == 0 && (case.level == 0) == dark)
            .map(|case| f64::from(case.count))
            .sum::<f64>()
            + 0.5
    };
    rung.background = chance(empty(true) / (empty(true) + empty(false)));
    cases.retain(|case| case.window != 0 || case.level != 0);
    // A root answers several questions at once, so roots get up to a third of the room.
    let used = (3..=4)
        .rev()
        .find(|&used| levels.pow(used - 1) < 256 && 6 * levels.pow(used) < room)
        .unwrap_or(2);
    let stride = |i: u32| if i < used { levels.pow(i) } else { 0 };
    rung.strides = [1, 2, 3].map(|i| stride(i) as u8);
    let root_of = |case: &Case| {
        (0..).zip(ROOT).map(|(i, number)| stride(i) * pixel(case.window, number)).sum::<usize>()
    };
    let mut pixels = vec![0; levels.pow(used)];
    cases.iter().for_each(|case| pixels[root_of(case)] += case.count);
    let brightness = |root: usize| root % levels + root / levels % levels;
    let tree_of =
        |root: usize| if pixels[root] < RARE { (true, brightness(root)) } else { (false, root) };
    let mut trees: BTreeMap<_, Vec<Case>> =
        (0..pixels.len()).map(|root| (tree_of(root), Vec::new())).collect();
    cases.iter().for_each(|case| trees.entry(tree_of(root_of(case))).or_default().push(*case));

    let even = std::array::from_fn(|level| if level < levels { 1.0 / levels as f64 } else { 0.0 });
    let names: Vec<_> = trees.keys().copied().collect();
    let mut branches: Vec<_> =
        trees.into_values().map(|cases| Branch::new(cases, &even, 0)).collect();
    let Some(room) = room.checked_sub(2 * pixels.len() + levels * branches.len()) else {
        return false;
    };
    let offer = |branches: &[Branch], at: usize| Some((branches[at].best_question(levels)?, at));
    let mut offers: BinaryHeap<_> =
        (0..branches.len()).filter_map(|at| offer(&branches, at)).collect();
    for _ in 0..(room / (NODE_BYTES + levels)).min(usize::from(LEAF) / 16) {
        let Some(((_, question), at)) = offers.pop() else { break };
        let is_low = |case: &Case| {
            pixel(case.window, usize::from(question >> 4)) <= usize::from(question & 15)
        };
        let (low, high) = std::mem::take(&mut branches[at].cases).into_iter().partition(is_low);
        branches[at].split = Some((question, [branches.len(), branches.len() + 1]));
        for cases in [low, high] {
            branches.push(Branch::new(cases, &branches[at].odds, branches[at].depth + 1));
            offers.extend(offer(&branches, branches.len() - 1));
        }
    }

    let mut numbers = [(0..LEAF).step_by(1), (LEAF..u16::MAX).step_by(levels)];
    let links: Vec<u16> =
        branches.iter().filter_map(|b| numbers[usize::from(b.split.is_none())].next()).collect();
    rung.roots = (0..pixels.len())
        .map(|root| links[names.partition_point(|name| *name < tree_of(root))])
        .collect();
    for branch in &branches {
        match branch.split {
            Some((question, children)) => rung
                .nodes
                .push(([4 * (question >> 4), question & 15], children.map(|child| links[child]))),
            None => rung.leaves.extend(branch.leaf(levels)),
        }
    }
    rung.leaves.extend([128; 16]);
    true
}
