//! The saturating sums that some order and grouping can give.

use sinckit_ops::ElementType;

/// Every grouping of this many addends is tried.
const MOST_SEARCHED: usize = 8;

/// `None` if `actual` is within reach but there are too many groupings to try them all.
pub(super) fn accepts(element: ElementType, column: &[u64], actual: u64) -> Option<bool> {
    let (least, greatest) = element.bounds();
    let clamp = |value: i128| value.clamp(least, greatest);
    let actual = element.integer(actual);
    let values = column.iter().map(|&bits| element.integer(bits));
    let positive: i128 = values.clone().filter(|&value| value > 0).sum();
    let negative: i128 = values.clone().filter(|&value| value < 0).sum();
    // The most is lost at one end when all addends of that sign come first.
    let (lowest, highest) = (clamp(clamp(positive) + negative), clamp(clamp(negative) + positive));
    if !(lowest..=highest).contains(&actual) {
        return Some(false);
    }
    let values: Vec<i128> = values.collect();
    let add = |a: i128, b: i128| clamp(a + b);
    let usual = [
        lowest,
        highest,
        clamp(positive + negative),
        values.iter().rev().copied().fold(0, add),
        pairwise(&values, &add),
        halves(&values, &add),
    ];
    if usual.contains(&actual) {
        return Some(true);
    }
    let values: Vec<i128> = values.into_iter().filter(|&value| value != 0).collect();
    (values.len() <= MOST_SEARCHED).then(|| every_sum(&values, &add).contains(&actual))
}

fn halves(values: &[i128], add: &impl Fn(i128, i128) -> i128) -> i128 {
    match values.split_at(values.len() / 2) {
        ([], rest) => rest.iter().sum(),
        (left, right) => add(halves(left, add), halves(right, add)),
    }
}

fn pairwise(values: &[i128], add: &impl Fn(i128, i128) -> i128) -> i128 {
    let mut level = values.to_vec();
    while level.len() > 1 {
        level = level.chunks(2).map(|pair| pair.iter().copied().fold(0, add)).collect();
    }
    level.first().copied().unwrap_or(0)
}

/// Builds the sums of each subset from those of its two halves, for every way to halve it.
fn every_sum(values: &[i128], add: &impl Fn(i128, i128) -> i128) -> Vec<i128> {
    let mut sums: Vec<Vec<i128>> = vec![vec![0]];
    for set in 1..1usize << values.len() {
        let mut found = Vec::new();
        if set.is_power_of_two() {
            found.push(values[set.trailing_zeros() as usize]);
        }
        let mut part = (set - 1) & set;
        while part > set ^ part {
            for &a in &sums[part] {
                found.extend(sums[set ^ part].iter().map(|&b| add(a, b)));
            }
            part = (part - 1) & set;
        }
        found.sort_unstable();
        found.dedup();
        sums.push(found);
    }
    sums.pop().unwrap_or_default()
}
