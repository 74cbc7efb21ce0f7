use crate::{refusal, sinckit};
use std::fs;

/// The commands that the help of `words` lists.
fn commands_under(words: &[&str]) -> Vec<String> {
    let help = sinckit(&[words, &["-h"]].concat());
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let listed = listed.take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(String::from).collect()
}

#[test]
fn every_command_has_a_page() {
    let folder = tempfile::tempdir().unwrap();
    sinckit(&["man", "--dir", folder.path().to_str().unwrap()]);
    let (mut pending, mut pages) = (vec![Vec::<String>::new()], 0);
    while let Some(command) = pending.pop() {
        let words: Vec<&str> = command.iter().map(String::as_str).collect();
        let name = [&["sinckit"], &words[..]].concat().join("-");
        let page = fs::read_to_string(folder.path().join(format!("{name}.1"))).expect(&name);
        assert!(page.contains(&format!(".TH {name} 1 \"\" \"sinckit ")), "{page}");
        assert_eq!(page, sinckit(&[&["man"], &words[..]].concat()));
        let under = commands_under(&words).into_iter();
        pending.extend(under.map(|word| [&command[..], &[word]].concat()));
        pages += 1;
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), pages);
}

#[test]
fn examples_keep_their_lines() {
    let page = sinckit(&["man", "schema"]);
    let examples = page.split_once(".SH EXAMPLES\n").unwrap().1;
    assert!(examples.contains(".nf\nsinckit schema \\-\\-dir schemas\n.fi\n"), "{examples}");
    assert!(sinckit(&["man"]).contains(".SH \"EXIT STATUS\"\n0 pass"));
}

#[test]
fn an_unknown_command_is_refused() {
    assert!(refusal(&["man", "verfy"]).contains("did you mean `verify`"));
    assert!(refusal(&["man", "verify", "all"]).contains("`verify` has no commands"));
}
