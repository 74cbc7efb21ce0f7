//! Lines up the layers of two frames.

use sinckit_wire::Layer;

/// The indexes of the layers that correspond, in wire order. Where there is a choice the inner
/// ones do, since a frame gains and loses its headers at the front.
pub fn align(a: &[Layer], b: &[Layer]) -> Vec<[usize; 2]> {
    let prefix = a.iter().zip(b).take_while(|(a, b)| a.kind == b.kind).count();
    if prefix == a.len().min(b.len()) {
        return (0..prefix).map(|index| [index; 2]).collect();
    }
    // The longest common subsequence of `a[..i]` and `b[..j]`.
    let width = b.len() + 1;
    let mut longest = vec![0u16; (a.len() + 1) * width];
    for (i, j) in (1..=a.len()).flat_map(|i| (1..=b.len()).map(move |j| (i, j))) {
        longest[i * width + j] = match a[i - 1].kind == b[j - 1].kind {
            true => longest[(i - 1) * width + j - 1] + 1,
            false => longest[(i - 1) * width + j].max(longest[i * width + j - 1]),
        };
    }
    let (mut i, mut j, mut pairs) = (a.len(), b.len(), Vec::new());
    while i > 0 && j > 0 {
        if a[i - 1].kind == b[j - 1].kind {
            (i, j) = (i - 1, j - 1);
            pairs.push([i, j]);
        } else if longest[(i - 1) * width + j] >= longest[i * width + j - 1] {
            i -= 1;
        } else {
            j -= 1;
        }
    }
    pairs.reverse();
    pairs
}
