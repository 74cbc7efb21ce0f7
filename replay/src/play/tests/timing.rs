use super::*;

#[test]
fn sleep_errors_do_not_add_up() {
    for pace in [Pace::Recorded(1.0), Pace::PacketsPerSecond(1000.0), Pace::BitsPerSecond(480e3)] {
        let frames = at(&Vec::from_iter(0..10_000));
        let rig = Rig { late: OVERSLEEP, ..Rig::new(frames, |playing| playing.pace = pace) };
        let (sent, played) = rig.run();
        assert_eq!(sent.len(), 10_000);
        for (sent, place) in sent.iter().zip(0..) {
            assert!((0..=OVERSLEEP).contains(&(sent.time - place * MILLISECOND)), "{sent:?}");
        }
        let lines = played.lines();
        assert_eq!(lines[0], "sent 10000 frames (600000 bytes) in 10s; 0 failed");
        assert_eq!(lines[2], "rate: 1000 pps, 0.480 Mbps");
        assert!(lines[3].starts_with("timing error: median 50."), "{lines:?}");
    }
}

#[test]
fn half_speed_holds_in_the_first_pass_and_the_next() {
    for preload in [false, true] {
        let rig = Rig::new(at(&[0, 500, 1000]), |playing| {
            (playing.pace, playing.loops, playing.preload) = (Pace::Recorded(0.5), 2, preload);
        });
        assert_eq!(rig.milliseconds(), [0, 1000, 2000, 2000, 3000, 4000]);
    }
}

#[test]
fn the_first_gap_is_kept() {
    assert_eq!(Rig::new(at(&[0, 2000, 2100]), |_| ()).milliseconds(), [0, 2000, 2100]);
}

#[test]
fn every_loop_has_the_same_gaps_and_no_warning() {
    let rig = Rig::new(at(&[0, 10, 30]), |playing| playing.loops = 3);
    assert_eq!(rig.milliseconds(), [0, 10, 30, 30, 40, 60, 60, 70, 90]);
    assert_eq!(rig.told(), [""; 0]);
}

#[test]
fn a_step_back_is_one_warning() {
    let rig = Rig::new(at(&[100, 110, 50, 60]), |playing| playing.loops = 2);
    assert_eq!(rig.milliseconds(), [0, 10, 10, 20, 20, 30, 30, 40]);
    let [warning] = &rig.told()[..] else { panic!("{:?}", rig.told()) };
    assert!(warning.contains("backwards by 60ms at frame 3 of 0.pcap"), "{warning}");
}

#[test]
fn files_follow_each_other_at_once_whatever_their_dates() {
    let mut rig = Rig::new(at(&[5000, 5010]), |_| ());
    rig.files.extend([at(&[0, 20]), vec![], at(&[90_000_000, 90_000_030])]);
    assert_eq!(rig.milliseconds(), [0, 10, 10, 30, 30, 60]);
    assert_eq!(rig.told(), [""; 0]);
}

#[test]
fn a_delay_parts_loops_at_any_pace() {
    let paces = [
        (Pace::Recorded(1.0), [0, 10, 110, 120]),
        (Pace::PacketsPerSecond(1000.0), [0, 1, 102, 103]),
        (Pace::TopSpeed, [0, 0, 100, 100]),
    ];
    for (pace, times) in paces {
        let rig = Rig::new(at(&[0, 10]), |playing| {
            (playing.pace, playing.loops, playing.loop_delay) = (pace, 2, 100 * MILLISECOND);
        });
        assert_eq!(rig.milliseconds(), times);
    }
}

#[test]
fn a_limit_or_a_duration_ends_an_endless_loop() {
    for preload in [false, true] {
        let endless = |limit, duration| {
            Rig::new(at(&[0, 10, 20]), |playing| {
                (playing.loops, playing.preload) = (0, preload);
                (playing.limit, playing.duration) = (limit, duration);
            })
        };
        assert_eq!(endless(Some(2), None).milliseconds(), [0, 10]);
        assert_eq!(endless(Some(4), None).milliseconds(), [0, 10, 20, 20]);
        assert_eq!(endless(None, Some(40 * MILLISECOND)).milliseconds(), [0, 10, 20, 20, 30]);
    }
    assert!(Rig::new([plain(0, 2000)], |playing| playing.loops = 0).run().0.is_empty());
}

#[test]
fn a_duration_ends_a_replay_that_cannot_keep_up() {
    let mut rig = Rig::new(at(&[0, 1, 900]), |playing| playing.duration = Some(SECOND));
    rig.late = 600 * MILLISECOND;
    assert_eq!(rig.milliseconds(), [0, 600]);
}

#[test]
fn stepping_sends_what_each_answer_allows() {
    let rig = Rig::new(at(&[0, 10, 20, 30, 40]), |playing| playing.pace = Pace::Stepwise);
    *rig.steps.lock().unwrap() = vec![0, 2, 1];
    assert_eq!(rig.milliseconds(), [0, 0, 0]);
    assert_eq!(
        rig.told(),
        [1, 2, 4].map(|frame| format!("frame {frame} of 0.pcap, 60 bytes on eth0"))
    );
}
