//! The report for a terminal. What matters most comes last, where the eye lands.

use sinckit_verify::{Finding, Level, Limit, Report, Rule, RuleVerdict, Verdict, Waiver};
use sinckit_wire::Role;
use sinckit_wire::text::{count, printable};

/// A finding lists this many frame numbers of each file.
const MOST_FRAMES: usize = 8;
/// A longer cell pushes the rest of its row aside.
const WIDEST: usize = 80;

pub fn text(report: &Report) -> String {
    let traffic = &report.traffic;
    let role = match report.role {
        Role::Switch => String::new(),
        role => format!(", role {role}"),
    };
    let has_sinc = Rule::Lost.applies_to(report.role) || report.role == Role::Host;
    let sinc = |frames: u64| match frames > 0 || has_sinc && !report.is_one_sided {
        true => format!(" ({frames} SINC)"),
        false => String::new(),
    };
    let (frames, sinc_in) = (count(traffic.frames_in, "frame"), sinc(traffic.sinc_in));
    let seen = match (report.is_one_sided, report.nodes.len() as u64) {
        (true, 0) => format!("{frames}{sinc_in}"),
        (true, nodes) => format!("{frames}{sinc_in} on the links of {}", count(nodes, "node")),
        _ => format!("{frames} in{sinc_in}, {} out{}", traffic.frames_out, sinc(traffic.sinc_out)),
    };
    let heading = format!("Profile {}{role}: {seen}\n", printable(&report.profile));
    let sections = [
        heading,
        operations(report),
        rules(report),
        findings(report),
        remarks(report),
        verdict(report),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The rule and who asks for it, the message, and the frames: three lines.
pub fn finding_text(finding: &Finding) -> String {
    let basis = basis(finding.rule, finding.level);
    let place = finding.node.as_deref().map(|node| format!(" at {}", printable(node)));
    let place = place.unwrap_or_default();
    let waived = finding.waived.iter().map(|reason| format!("  waived: {}\n", printable(reason)));
    let frames = frames(finding.frames.iter().map(|frame| (frame.file.as_str(), frame.number)));
    let (rule, message) = (finding.rule, printable(&finding.message));
    format!("{rule}{place} ({basis})\n  {message}\n  {frames}\n{}", waived.collect::<String>())
}

/// Who asks for what a finding of this level violates.
pub(crate) fn basis(rule: Rule, level: Level) -> String {
    let section = rule.section();
    match (level, rule.source()) {
        (Level::Profile, "draft") => "the profile's choice, not the draft's".into(),
        (Level::Profile, "slides") => "the profile's choice, not the slides'".into(),
        (Level::Profile, _) => "the profile's choice, not the specification's".into(),
        // They use no keywords.
        (level, "slides") => format!("{level}, as we read the slide \"{section}\""),
        (level, source) => format!("{level}, {source} {section}"),
    }
}

pub fn stale_waiver(waiver: &Waiver) -> String {
    format!("the waiver for {waiver} (\"{}\") is stale: nothing violates that now", waiver.reason)
}

pub(crate) fn warnings(report: &Report) -> impl Iterator<Item = String> + '_ {
    let stale = report.waivers.iter().filter(|waiver| waiver.used == 0 && report.shard.is_none());
    report.warnings.iter().cloned().chain(stale.map(|unused| stale_waiver(&unused.waiver)))
}

/// Takes the file and the number of each.
pub(crate) fn frames<'a>(frames: impl Iterator<Item = (&'a str, u64)>) -> String {
    let mut files: Vec<(&str, Vec<u64>)> = Vec::new();
    for (name, number) in frames {
        match files.iter_mut().find(|(file, _)| *file == name) {
            Some((_, numbers)) => numbers.push(number),
            None => files.push((name, vec![number])),
        }
    }
    let describe = |(file, numbers): &(&str, Vec<u64>)| {
        let shown: Vec<String> = numbers.iter().take(MOST_FRAMES).map(u64::to_string).collect();
        let more = match numbers.len() - shown.len() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        let noun = if numbers.len() == 1 { "frame" } else { "frames" };
        format!("{} {noun} {}{more}", printable(file), shown.join(", "))
    };
    files.iter().map(describe).collect::<Vec<_>>().join("; ")
}

fn operations(report: &Report) -> String {
    let rows = report.operations.iter().map(|counts| {
        let numbers = [counts.executable, counts.performed, counts.fallback].map(|n| n.to_string());
        [counts.operation.clone()].into_iter().chain(numbers).collect()
    });
    table(&["Operation", "Executable", "Performed", "Fell back"], 1, rows.collect())
}

fn rules(report: &Report) -> String {
    let applied = report.rules.iter().filter(|rule| rule.verdict != RuleVerdict::Unchecked);
    let rows: Vec<Vec<String>> = applied
        .map(|rule| {
            let verdict = match rule.verdict {
                RuleVerdict::Fail => "FAIL".into(),
                other => other.to_string(),
            };
            let violations = (rule.violations + rule.waived).to_string();
            vec![
                rule.id.to_string(),
                rule.level.to_string(),
                verdict,
                rule.checked.to_string(),
                violations,
            ]
        })
        .collect();
    let idle = report.rules.iter().filter(|rule| rule.verdict == RuleVerdict::Unchecked);
    let idle = idle.filter(|rule| report.covers(rule.id));
    let idle: Vec<&str> = idle.map(|rule| rule.id.id()).collect();
    let footer = match rows.is_empty() || idle.is_empty() {
        true => String::new(),
        false => format!("Nothing to check for {}\n", idle.join(", ")),
    };
    table(&["Rule", "Level", "Verdict", "Checked", "Violations"], 3, rows) + &footer
}

/// The first `text_columns` are set flush left, the numbers after them flush right.
pub(crate) fn table(headings: &[&str], text_columns: usize, mut rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    rows.insert(0, headings.iter().map(ToString::to_string).collect());
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> =
        (0..headings.len()).filter_map(width).map(|width| width.min(WIDEST)).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().map(|(column, cell)| match column < text_columns {
            true => format!("{cell:<0$}", widths[column]),
            false => format!("{cell:>0$}", widths[column]),
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

fn findings(report: &Report) -> String {
    // One waived finding of a rule is enough to show what the waiver lets through.
    let mut waived: Vec<&Finding> = report.waived.iter().collect();
    waived.sort_by_key(|finding| finding.rule);
    waived.dedup_by_key(|finding| finding.rule);
    let all = waived.into_iter().chain(&report.findings);
    all.map(finding_text).collect::<Vec<_>>().join("\n")
}

fn remarks(report: &Report) -> String {
    let line = |label: &'static str| move |text: &String| format!("{label}: {}\n", printable(text));
    let warnings: Vec<String> = warnings(report).collect();
    let is_news =
        |limit: &&Limit| !limit.rules.is_empty() || !report.inconclusive.contains(&limit.reason);
    let limits: Vec<String> =
        report.not_judged.iter().filter(is_news).map(|limit| not_judged(limit, report)).collect();
    (report.notes.iter().map(line("note")))
        .chain(limits.iter().map(line("not judged")))
        .chain(warnings.iter().map(line("warning")))
        .chain(report.inconclusive.iter().map(line("inconclusive")))
        .collect()
}

/// A reason that leaves the run inconclusive has a line of its own.
fn not_judged(limit: &Limit, report: &Report) -> String {
    let rules: Vec<&str> = limit.rules.iter().map(|rule| rule.id()).collect();
    match report.inconclusive.contains(&limit.reason) {
        _ if rules.is_empty() => limit.reason.clone(),
        true => rules.join(", "),
        false => format!("{}: {}", rules.join(", "), limit.reason),
    }
}

fn verdict(report: &Report) -> String {
    let waived: u64 = report.rules.iter().map(|rule| rule.waived).sum();
    let waived =
        if waived > 0 { format!(", {} waived", count(waived, "violation")) } else { String::new() };
    if let Some(part) = report.shard.as_ref().filter(|part| part.verdict == Verdict::Pass) {
        let (index, all) = (part.index, part.count);
        return format!("NO VERDICT YET: shard {index}/{all} found nothing in its part{waived}\n");
    }
    match report.verdict {
        Verdict::Pass => {
            let passed = report.rules.iter().filter(|rule| rule.verdict == RuleVerdict::Pass);
            format!("PASS: {} held{waived}\n", count(passed.count() as u64, "rule"))
        }
        Verdict::Inconclusive => {
            format!("INCONCLUSIVE: too little evidence for a verdict{waived}\n")
        }
        Verdict::Fail => {
            let failed = report.rules.iter().filter(|rule| rule.violations > 0);
            let failed: Vec<String> = failed
                .map(|rule| format!("{} ({})", rule.id, count(rule.violations, "violation")))
                .collect();
            format!("FAIL: {}{waived}\n", failed.join(", "))
        }
    }
}
