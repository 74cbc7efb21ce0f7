//! No name or comment steers the terminal.

use crate::desk::{Desk, SINCKIT};
use crate::table::{LIVE, OFFLINE, marked};
use portable_pty::{CommandBuilder, PtySize};
use std::io::Read;

/// Gives the exit status and what the terminal got.
fn on_terminal(line: &str) -> (i32, String) {
    let (desk, mut command) = (Desk::new(), CommandBuilder::new(SINCKIT));
    let pair = portable_pty::native_pty_system().openpty(PtySize::default()).unwrap();
    command.args(Desk::arguments(line));
    command.cwd(desk.root.path());
    let mut child = pair.slave.spawn_command(command).unwrap();
    drop(pair.slave);
    let mut shown = Vec::new();
    let _ = pair.master.try_clone_reader().unwrap().read_to_end(&mut shown);
    let shown = String::from_utf8_lossy(&shown);
    // clap colours its messages, with `ESC [`.
    for steering in ["\u{1B}]", "\u{7}", "\u{9B}", "\u{202E}"] {
        assert!(
            !shown.contains(steering),
            "{line}: {:?}",
            shown.lines().find(|it| it.contains(steering))
        );
    }
    (child.wait().unwrap().exit_code() as i32, shown.into())
}

#[test]
fn text_and_every_output_are_safe_and_a_capture_is_refused() {
    for &(code, line) in OFFLINE {
        assert_eq!(on_terminal(line).0, code, "{line}");
        for (output, name) in marked(line, '>').into_iter().zip(["-", "/dev/stdout"].iter().cycle())
        {
            let line = format!("{line} ").replace(&format!("{output} "), &format!("{name} "));
            let (status, shown) = on_terminal(line.trim_end());
            match output.ends_with(".pcapng") {
                true => assert!(status == 2 && shown.contains("is a terminal"), "{line}: {shown}"),
                false => assert_eq!(status, code, "{line}: {shown}"),
            }
        }
    }
}

#[test]
fn so_are_errors() {
    let live = LIVE.iter().filter(|line| line.contains("none0")).map(|it| it.replace("none0", "@"));
    let others = ["@", "decode --@", "decode --format @", "diff a b @", "decode @", "man @"];
    for line in live.chain(others.map(String::from)) {
        let (status, shown) = on_terminal(&line);
        assert!(status == 2 && shown.contains(r"\u{1b}]0;title"), "{line}: {shown}");
    }
}

#[test]
fn json_on_a_terminal_means_the_same() {
    let line = "diff <in.pcapng <out.pcapng --json -";
    let piped: serde_json::Value =
        serde_json::from_slice(&Desk::new().run(line).ends(1, &[])).unwrap();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&on_terminal(line).1).unwrap(), piped);
}
