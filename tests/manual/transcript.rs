//! A `console` block: commands after `$ `, each followed by what it prints.

use wildmatch::WildMatchPattern;

pub struct Step {
    pub command: String,
    /// `…` stands for any text, and lines may be wrapped anew. Empty if the page quotes nothing.
    pub output: String,
}

pub fn steps(block: &str) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for line in unwrapped(block).lines() {
        match (line.strip_prefix("$ "), steps.last_mut()) {
            (Some(command), _) => {
                steps.push(Step { command: command.into(), output: String::new() })
            }
            (None, Some(step)) => step.output += &format!("{line}\n"),
            (None, None) => panic!("a console block begins with no command: {line}"),
        }
    }
    steps
}

/// Joins the lines that a backslash continues.
pub fn unwrapped(script: &str) -> String {
    let lines: Vec<&str> = script.split("\\\n").map(str::trim_start).collect();
    lines.concat()
}

impl Step {
    /// 0, unless the command ends with a comment like `# exit 1`.
    pub fn status(&self) -> i32 {
        self.command.rsplit_once("# exit ").map_or(0, |(_, status)| status.parse().unwrap())
    }

    pub fn quotes(&self, printed: &str) -> bool {
        let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let pattern = self.output.split('…').map(squeezed).collect::<Vec<_>>().join("…");
        pattern.is_empty()
            || WildMatchPattern::<'…', '\0'>::new(&pattern).matches(&squeezed(printed))
    }
}

#[test]
fn a_wrong_quote_would_be_seen() {
    let steps = steps("$ one \\\n  two  # exit 3\nfirst … of\n  it\n…\nlast?\n$ three\n");
    assert_eq!((steps[0].command.as_str(), steps[0].status()), ("one two  # exit 3", 3));
    assert!(steps[0].quotes("first line of it\nmore\nlast?\n"));
    for other in ["", "first line of it\nlast!", "first line of it\nlast?\nmore", "last?"] {
        assert!(!steps[0].quotes(other), "{other}");
    }
    assert!(steps[1].status() == 0 && steps[1].quotes("anything"));
}
