//! The tables that end `captures/README.md`.

use crate::ROOT;
use crate::manifest::{Capture, Maker, Story, stories};
use std::fs;
use std::path::Path;

pub const FILE: &str = "README.md";
const MARK: &str = "<!-- `make captures` writes the rest from manifest.yaml -->\n";

pub fn rewritten() -> String {
    let text = fs::read_to_string(Path::new(ROOT).join(FILE)).unwrap();
    let (written, _) = text.split_once(MARK).expect("the index has lost its mark");
    let area = |story: &Story| story.folder.split('/').next().unwrap().to_string();
    let table = |stories: &[Story]| {
        let rows: String = stories.iter().flat_map(rows).collect();
        let head = "| Story | Shows | Capture | Verdict | Rules |\n|---|---|---|---|---|";
        format!("\n### `{}/`\n\n{head}\n{rows}", area(&stories[0]))
    };
    let tables: String = stories().chunk_by(|a, b| area(a) == area(b)).map(table).collect();
    format!("{written}{MARK}{tables}")
}

fn rows(story: &Story) -> impl Iterator<Item = String> {
    story.captures.iter().enumerate().map(|(nth, capture)| {
        let opening = match nth {
            0 => format!("{} | {}", title(story), about(story)),
            _ => "|".into(),
        };
        let rules: Vec<_> = capture.rules.iter().map(|rule| format!("`{rule}`")).collect();
        let (link, verdict) = (link(story, capture), capture.verdict.name());
        format!("| {opening} | {link} | {verdict} | {} |\n", rules.join(", "))
    })
}

fn title(story: &Story) -> String {
    let scenario = story.source(&story.scenario);
    let target = match scenario.strip_prefix(ROOT) {
        Ok(within) => within.display().to_string(),
        Err(_) => format!("../{}", scenario.display()),
    };
    format!("[{}]({})", story.folder.rsplit('/').next().unwrap(), target.replace('\\', "/"))
}

fn about(story: &Story) -> String {
    let role = story.role.iter().map(|role| format!("`--role {role}`"));
    let fabric = (story.made_by == Maker::Sim).then(|| "a fabric".into());
    let lab = story.lab().map(|kind| format!("`--{kind} {kind}.yaml`"));
    let vectors = story.vectors.then(|| "vectors".into());
    let remarks: Vec<String> = role.chain(fabric).chain(lab).chain(vectors).collect();
    match remarks.is_empty() {
        true => story.about.clone(),
        false => format!("{} ({})", story.about, remarks.join(", ")),
    }
}

fn link(story: &Story, capture: &Capture) -> String {
    let node = capture.node.as_ref().map(|node| format!(" at {node}")).unwrap_or_default();
    let name = story.name(capture);
    format!("[{}]({}){node}", name.trim_end_matches(".pcapng"), story.file(capture))
}
