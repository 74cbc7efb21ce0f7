//! What each screen looks like.

use crate::screen::{Screen, live, recorded, snapshot};
use insta::assert_snapshot;
use ratatui::style::{Color, Modifier};
use sinckit_monitor::{Config, Monitor};
use sinckit_tui::{Phase, Update};
use sinckit_wire::{Frame, Profile, Setup};

const VIEWS: [(&str, &str); 5] =
    [("1", "groups"), ("2", "congestion"), ("3", "fabric"), ("4", "findings"), ("5", "packets")];

#[test]
fn each_view_at_80_by_24_and_on_a_large_screen() {
    for (key, name) in VIEWS {
        assert_snapshot!(name, Screen::ended().press(key).text());
        assert_snapshot!(format!("{name}_large"), Screen::ended().press(key).sized(160, 40));
    }
}

#[test]
fn registers_help_and_small_screens() {
    assert_snapshot!("sequencer", Screen::ended().press("j").text());
    assert_snapshot!("lock", Screen::ended().press("jj").text());
    assert_snapshot!("help", Screen::ended().press("?").text());
    assert_snapshot!("cramped", Screen::ended().sized(44, 10));
    assert_snapshot!("tiny", Screen::ended().sized(20, 4));
}

#[test]
fn an_empty_view_says_why() {
    let mut monitor = Monitor::new(&Profile::default(), &Setup::default(), Config::default());
    let mut silent = Screen::new(monitor.snapshot(), live(), true);
    for key in ["1", "2", "3", "4"] {
        silent.press(key).shows("No frame has come from eth1 yet.");
    }
    monitor.frame(&Frame::ethernet(0, &[0xAA; 60]));
    let mut foreign = Screen::new(monitor.snapshot(), live(), true);
    assert_snapshot!("empty", foreign.text());
    foreign.press("2").shows("No C-tag");
    foreign.press("3").shows("No INT in 1 frame");
    foreign.press("4").shows("No rule has been broken so far.");
}

#[test]
fn an_error_of_the_reading_is_shown_beside_what_was_read() {
    let failed = recorded(Phase::Failed("run.pcapng: block 9 is damaged".into()));
    Screen::new(snapshot(), failed, true).shows("■ error").shows("block 9").shows("stalled");
}

#[test]
fn drops_show_in_every_view_at_every_size() {
    let mut lossy = snapshot();
    (lossy.totals.drops, lossy.evicted.flows) = (321, 12);
    for (key, _) in VIEWS {
        for extra in ["", "?", "z", "w"] {
            let mut screen = Screen::new(lossy.clone(), recorded(Phase::Running), true);
            screen.press(key).press(extra).shows("forgot 12");
            for (width, height) in [(10, 1), (29, 7), (30, 8), (69, 19), (70, 20), (300, 90)] {
                let text = screen.sized(width, height);
                assert!(text.contains("drops 321"), "{text}");
            }
            screen.sized(0, 0);
            screen.sized(1, 1);
        }
    }
}

#[test]
fn without_colour_the_text_is_the_same_and_the_cursor_shows() {
    for (key, _) in VIEWS {
        let mut plain = Screen::new(snapshot(), recorded(Phase::Ended), false);
        assert_eq!(plain.press(key).text(), Screen::ended().press(key).text());
        let has_colour = |screen: &mut Screen| {
            let cells = screen.buffer(80, 24).content;
            cells.iter().any(|cell| (cell.fg, cell.bg) != (Color::Reset, Color::Reset))
        };
        assert!(!has_colour(&mut plain) && has_colour(Screen::ended().press(key)));
        let body = &plain.buffer(80, 24).content[2 * 80..];
        assert!(body.iter().any(|cell| cell.modifier.contains(Modifier::REVERSED)));
    }
}

#[test]
fn text_from_a_capture_stays_text() {
    const EVIL: &str = "\x1b]0;x\x07\u{202e}";
    let (mut state, mut playback) = (snapshot(), recorded(Phase::Ended));
    playback.title = EVIL.into();
    playback.ports.fill(EVIL.into());
    state.fabric.nodes.rows[0].name = EVIL.into();
    state.fabric.ports.rows[0].name = EVIL.into();
    state.congestion.hot_spots.rows[0].place = EVIL.into();
    state.findings.table.rows[0].finding.message = EVIL.into();
    state.stalls.rows[0].text = EVIL.into();
    for (key, _) in VIEWS {
        let mut screen = Screen::new(state.clone(), playback.clone(), true);
        let mut text = screen.press(key).sized(200, 50);
        screen.app.update(Update::Outcome(Err(EVIL.into())));
        text += &screen.sized(200, 50);
        assert!(text.contains(r"\u{1b}]0;x") && !text.contains(['\x1b', '\x07', '\u{202e}']));
    }
}
