//! `excuses.txt`, whose head says how to read it.

use crate::Outcome;
use sinckit_verify::Verdict;
use std::collections::BTreeSet;
use std::fs;
use wildmatch::WildMatch;

const FILE: &str = "tests/damage/excuses.txt";

pub struct Excuses {
    /// A page of the manual, and words from it.
    quotes: Vec<(String, String)>,
    rows: Vec<Row>,
}

struct Row {
    line: usize,
    must_pass: bool,
    stories: Vec<WildMatch>,
    packets: Vec<WildMatch>,
    damages: Vec<WildMatch>,
}

impl Row {
    /// Which of its damages that is.
    fn covers(&self, outcome: &Outcome) -> Option<usize> {
        let find = |among: &[WildMatch], word| among.iter().position(|it| it.matches(word));
        find(&self.stories, outcome.story).and(find(&self.packets, outcome.packet))?;
        find(&self.damages, &outcome.damage)
    }
}

impl Excuses {
    pub fn read() -> Self {
        let mut excuses = Self { quotes: Vec::new(), rows: Vec::new() };
        for (text, line) in fs::read_to_string(FILE).unwrap().lines().zip(1..) {
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            if !text.starts_with(' ') {
                let (page, words) = text.split_once(": ").expect(text);
                excuses.quotes.push((page.into(), words.into()));
                continue;
            }
            let cells = Vec::from_iter(text.split('|').map(str::trim));
            let [verdict, stories, packets, damages] = cells[..] else { panic!("{FILE}:{line}") };
            assert!(matches!(verdict, "passes" | "may"), "{FILE}:{line}: {verdict}");
            let must_pass = verdict == "passes";
            let [stories, packets, damages] = [stories, packets, damages]
                .map(|cell| cell.split_whitespace().map(WildMatch::new).collect());
            excuses.rows.push(Row { line, must_pass, stories, packets, damages });
        }
        excuses
    }

    pub fn misquoted(&self) -> Vec<(String, String)> {
        let is_there = |page: &str, words: &str| {
            let text = fs::read_to_string(format!("docs/{page}")).unwrap();
            page.starts_with("rules")
                && text.replace("\n  ", " ").replace('\n', " ").contains(words)
        };
        self.quotes.iter().filter(|(page, words)| !is_there(page, words)).cloned().collect()
    }

    /// Missed faults, false alarms, and excuses that nothing needs.
    pub fn complaints(&self, outcomes: &[Outcome]) -> Vec<String> {
        let (mut complaints, mut needed) = (Vec::new(), BTreeSet::new());
        for outcome in outcomes {
            let is_found = outcome.verdict == Verdict::Fail;
            match self.rows.iter().find_map(|row| Some((row, row.covers(outcome)?))) {
                None if is_found => {}
                None => complaints.push(format!("missed: {outcome}")),
                Some((row, _)) if row.must_pass && outcome.verdict != Verdict::Pass => {
                    complaints.push(format!("false alarm, by line {}: {outcome}", row.line));
                }
                Some((row, damage)) => needed.extend((!is_found).then_some((row.line, damage))),
            }
        }
        for row in &self.rows {
            let damages = row.damages.iter().enumerate();
            for (_, damage) in damages.filter(|(index, _)| !needed.contains(&(row.line, *index))) {
                complaints.push(format!("needless, in line {}: {damage}", row.line));
            }
        }
        complaints
    }
}
