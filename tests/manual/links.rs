//! Links lead somewhere, and so do the profile keys that the open questions cite.

use crate::page::{Page, whole_manual};
use serde_json::Value;
use sinckit_wire::Profile;

/// As GitHub names them: a repeated heading gets `-1`, `-2` and so on.
fn anchors(page: &Page) -> Vec<String> {
    let is_kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
    let slug = |heading: &String| -> String {
        heading.to_lowercase().chars().filter(is_kept).collect::<String>().replace(' ', "-")
    };
    let slugs: Vec<String> = page.headings.iter().map(slug).collect();
    let numbered = slugs.iter().enumerate().map(|(place, slug)| {
        match slugs[..place].iter().filter(|earlier| *earlier == slug).count() {
            0 => slug.clone(),
            repeats => format!("{slug}-{repeats}"),
        }
    });
    numbered.collect()
}

fn resolves(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    let has_anchor = || anchors(&Page::read(&target)).iter().any(|name| name == anchor);
    target.exists() && (anchor.is_empty() || has_anchor())
}

#[test]
fn every_link_and_anchor_resolves() {
    let mut broken = Vec::new();
    for page in whole_manual() {
        let local = page.links.iter().filter(|link| !link.contains("://"));
        let lost = local.filter(|link| !resolves(&page, link));
        broken.extend(lost.map(|link| format!("{}: {link}", page.name())));
    }
    assert!(broken.is_empty(), "these lead nowhere:\n{}", broken.join("\n"));
}

#[test]
fn a_broken_link_would_be_seen() {
    let page = Page::parse("# `bench`, §7\n## Ports\n## Ports\n| a |\n|-|\n| ![b](c.png) |");
    assert_eq!(anchors(&page), ["bench-7", "ports", "ports-1"]);
    assert_eq!(page.links, ["c.png"]);
    let rules = Page::read("docs/rules.md");
    assert!(resolves(&rules, "#ports") && resolves(&rules, "../README.md#licence"));
    assert!(!resolves(&rules, "#licence") && !resolves(&rules, "README.md"));
}

#[test]
fn the_open_questions_cite_real_profile_keys() {
    let profile: Value = serde_json::to_value(Profile::default()).unwrap();
    let spans = Page::read("docs/open-questions.md").spans;
    let is_key = |span: &&String| span.split_once('.').is_some_and(|(s, _)| profile[s].is_object());
    let keys: Vec<&String> = spans.iter().filter(is_key).collect();
    assert!(keys.len() > 10, "{keys:?}");
    for key in keys {
        let pointer = format!("/{}", key.replace('.', "/"));
        assert!(profile.pointer(&pointer).is_some(), "the profile has no `{key}`");
    }
}
