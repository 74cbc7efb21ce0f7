//! What the keys do.

use crate::screen::{ESC, Screen, live, recorded, snapshot};
use ratatui::crossterm::event::KeyCode;
use sinckit_tui::{Phase, Request, Target, Update};

fn groups_in_order(screen: &mut Screen) -> Vec<u32> {
    let text = screen.sized(80, 40);
    let rows = text.lines().filter(|line| line.starts_with('┃'));
    rows.filter_map(|line| line.trim_start_matches('┃').split_whitespace().next()?.parse().ok())
        .collect()
}

#[test]
fn rows_are_sorted_by_value_and_filtered_by_words() {
    let mut screen = Screen::ended();
    assert_eq!(groups_in_order(screen.press("s")), [7, 9, 10]);
    assert_eq!(groups_in_order(screen.press("S")), [10, 9, 7]);
    assert_eq!(groups_in_order(screen.press("/STALLED\n")), [7]);
    screen.press("/ nothing\n").shows("No row has `STALLED nothing`");
    assert_eq!(groups_in_order(screen.press(ESC)), [10, 9, 7]);
}

#[test]
fn a_row_leads_to_its_packets_and_back() {
    let mut screen = Screen::ended();
    screen.press("\t\n").shows("Packets of group 7 source 3").shows("sinc.group");
    screen.press("w\n");
    let [Request::Save(selector, path)] = &screen.asked[..] else { panic!("{:?}", screen.asked) };
    assert_eq!(selector, &snapshot().groups.rows[0].sources.rows[2].selector);
    assert_eq!(path.to_str(), Some("group-7-source-3.pcapng"));
    screen.press(ESC).shows("Sources").lacks("Packets of");
}

#[test]
fn the_first_row_of_every_pane_has_packets_behind_it() {
    for (view, panes) in [("1", 3), ("1j", 4), ("1jj", 4), ("2", 4), ("3", 3), ("4", 1)] {
        for pane in 0..panes {
            let mut screen = Screen::ended();
            screen.press(view).press(&"\t".repeat(pane)).press("\n");
            screen.shows("Packets of").lacks("No frame passes");
        }
    }
}

#[test]
fn a_wrong_display_filter_stays_to_be_mended() {
    let mut screen = Screen::ended();
    screen.press("5fsinc.grup == 9\n").shows("Display filter: sinc.grup").shows("sinc.group");
    (0..7).for_each(|_| screen.key(KeyCode::Left));
    screen.press("o\n").shows("Packets of sinc.group == 9").lacks("Display filter:");
    screen.press("f9\n").shows("No frame passes `sinc.group == 99`");
}

#[test]
fn a_recording_is_steered() {
    use Request::{Pause, Seek, Speed};
    let playback = recorded(Phase::Running);
    let length = playback.extent.unwrap().length;
    let asked = |keys| Screen::new(snapshot(), playback.clone(), true).press(keys).asked.clone();
    assert_eq!(asked("  "), [Pause(true), Pause(false)]);
    assert_eq!(asked("++-"), ["2", "5", "2"].map(|speed| Speed(speed.parse().unwrap())));
    assert_eq!(asked(","), [Pause(true), Seek(Target::Step(-1))]);
    assert_eq!(asked("]re"), [Target::Skip(length / 20), Target::Frame(0), Target::End].map(Seek));
    assert_eq!(asked("g1,204\n")[1], Seek(Target::Frame(1204)));
    assert_eq!(asked("g1.5 ms\n")[1], Seek(Target::Time(1_500_000)));
    assert_eq!(asked("g50%\n")[1], Seek(Target::Time(length / 2)));
    assert_eq!(asked("gsoon\n"), []);
}

#[test]
fn a_frozen_live_screen_keeps_its_rows_and_still_counts_drops() {
    let mut screen = Screen::new(snapshot(), live(), true);
    screen.press("]").shows("Only a file or a simulation").press(" ");
    let mut later = snapshot();
    (later.totals.drops, later.groups.rows[0].group) = (5, 4242);
    screen.app.update(Update::State(later.into(), live()));
    screen.shows("frozen").shows("drops 5").lacks("4242");
    screen.press(" ").shows("live").shows("4242");
    assert_eq!(screen.asked, []);
}

#[test]
fn no_sequence_of_keys_and_sizes_loses_the_count_of_drops() {
    let keys: Vec<char> = "12345jjkk\t\t\n\x1b\x1bsS/zmwf?g7é 漢".chars().collect();
    let mut state = 1_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let mut screen = Screen::ended();
    for _ in 0..1000 {
        screen.press(&keys[below(keys.len())].to_string());
        let text = screen.sized(10 + below(170) as u16, 1 + below(50) as u16);
        assert!(text.contains("drops 0"), "{text}");
    }
}
