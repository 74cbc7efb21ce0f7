use crate::{refusal, sinckit};
use assert_cmd::Command;

/// What bash offers for the last word of `sinckit LINE`.
fn offers(line: &str) -> Vec<String> {
    let words: Vec<&str> = line.split(' ').collect();
    let ask = r#"
COMP_WORDS=(sinckit "$@") COMP_CWORD=$#
_sinckit sinckit "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
echo "${COMPREPLY[@]}"
"#;
    let script = sinckit(&["completions", "bash"]) + ask;
    let run = Command::new("bash").arg("-s").args(words).write_stdin(script).assert().success();
    String::from_utf8_lossy(&run.get_output().stdout).split_whitespace().map(Into::into).collect()
}

#[test]
fn bash_completes_commands_flags_and_choices() {
    assert_eq!(offers("ver"), ["verify"]);
    assert_eq!(offers("verify --ju"), ["--junit"]);
    assert_eq!(offers("profile sh"), ["show"]);
    assert_eq!(offers("schema w"), ["waivers"]);
}

#[test]
fn the_other_shells_get_the_flags_too() {
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert!(sinckit(&["completions", shell]).contains("junit"), "{shell}");
    }
    assert!(refusal(&["completions", "csh"]).contains("zsh"));
}
