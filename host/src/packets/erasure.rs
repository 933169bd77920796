//! Solves the kernel's erasure code for the blocks that were lost.

use tpca::packet::receiving::{Erasures, GROUP, add_scaled, repair_point};

/// Works out `width` bytes of each lost block of one group, in order, from all its other blocks of
/// `data` and one for `repair` in place of each. Each comes with its number in the group.
pub(super) fn solve(
    data: &[(usize, &[u8])],
    repair: &[(usize, &[u8])],
    width: usize,
) -> Vec<Vec<u8>> {
    let known = data.iter().map(|&(i, bytes)| (i as u8, bytes));
    let known = known.chain(repair.iter().map(|&(j, bytes)| (repair_point(j), bytes)));
    let mut is_known = [false; 2 * GROUP];
    known.clone().for_each(|(point, _)| is_known[usize::from(point)] = true);
    let erasures = Erasures::new(data.len() + repair.len(), &is_known);
    let erasures = erasures.expect("there is a repair block for each lost one");

    let mut lost = vec![vec![0; width]; repair.len()];
    for (point, bytes) in known {
        for (block, (_, weight)) in lost.iter_mut().zip(erasures.shares(point)) {
            add_scaled(block, weight, bytes.iter().copied());
        }
    }
    lost
}
