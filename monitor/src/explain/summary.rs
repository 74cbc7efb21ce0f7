//! A snapshot in a few lines.

use super::{contents, troubles};
use crate::Snapshot;
use crate::words::{self, count};
use sinckit_wire::text;
use std::cmp::Reverse;
use std::fmt;

const MOST_SHOWN: usize = 3;

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, sentence) in contents::sentences(self).iter().enumerate() {
            writeln!(f, "{}{}", if index == 0 { "" } else { "  " }, text::printable(sentence))?;
        }
        writeln!(f)?;
        let Self { stalls, groups, findings, congestion, .. } = self;
        let mut worst: Vec<_> = stalls.rows.iter().collect();
        worst.sort_by_key(|stall| troubles::mildness(stall));
        section(f, stalls.total, "stall", worst.into_iter().map(|stall| stall.text.clone()))?;
        let lacking: Vec<_> = groups.rows.iter().filter_map(troubles::missing_sources).collect();
        if !lacking.is_empty() {
            let total = lacking.len() as u64;
            section(f, total, "incomplete group", lacking.into_iter().map(|it| it.text))?;
        }
        let mut spots: Vec<_> = congestion.hot_spots.rows.iter().collect();
        spots.sort_by_key(|spot| Reverse(spot.signals));
        let spots = spots.into_iter().map(|spot| troubles::hot_spot(spot, &self.files).text);
        section(f, congestion.hot_spots.total, "hot spot", spots)?;
        if findings.verdict.is_some() || findings.table.total > 0 {
            let texts =
                troubles::firsts_of_rules(self).map(|finding| words::finding(finding) + ".");
            section(f, findings.table.total, "finding", texts)?;
        }
        let none = ["No frame was dropped.", "Nothing was evicted."];
        for (_, none) in contents::losses(self).iter().zip(none).filter(|it| it.0.is_none()) {
            writeln!(f, "{none}")?;
        }
        contents::notes(self).iter().try_for_each(|note| writeln!(f, "{}", text::printable(note)))
    }
}

fn section(
    f: &mut fmt::Formatter<'_>,
    total: u64,
    noun: &str,
    texts: impl Iterator<Item = String>,
) -> fmt::Result {
    let texts: Vec<String> = texts.take(MOST_SHOWN).collect();
    match total {
        0 => return writeln!(f, "No {noun}."),
        _ if total > texts.len() as u64 => writeln!(f, "{}, among them:", count(total, noun))?,
        _ => writeln!(f, "{}:", count(total, noun))?,
    }
    texts.iter().try_for_each(|line| writeln!(f, "  {}", text::printable(line)))
}
