use crate::support::*;
use sinckit_latency::{Model, Study};

/// A burst of four intervals in every twenty-four.
fn latency(interval: i64) -> u64 {
    if interval % 24 < 4 { SLOW } else { IDLE }
}

fn study(model: Model, online: bool, intervals: i64, latency: impl Fn(i64) -> u64) -> Study {
    let mut study = Study::new(&cluster("{thresholds: [20us], horizon: 400us}"), model, online);
    for interval in 0..=intervals {
        study.observe(interval * INTERVAL, &trail(&[hop(P1, latency(interval))]));
    }
    study
}

fn brier(study: &Study) -> f64 {
    study.score(study).unwrap().brier()
}

#[test]
fn a_forecast_is_about_the_eight_intervals_that_follow_it() {
    for (slow, exceeded) in [(0, 0), (3, 3), (20, 8), (38, 2), (40, 0)] {
        let study = study(Model::default(), false, 40, |at| if at == slow { SLOW } else { IDLE });
        assert_eq!((study.forecasts(), study.exceeded()), (32, exceeded), "slow at {slow}");
    }
}

#[test]
fn the_baselines_are_scored_as_by_hand() {
    // Of each 24 forecasts, 11 are followed by a burst. Saying so while one lasts is right three
    // times, wrong once, and misses eight.
    let study = study(Model::default(), false, 248, latency);
    assert_eq!(study.score(&study).unwrap().baselines(), [9.0 / 24.0; 2]);
}

#[test]
fn nothing_foretells_a_coin() {
    let coin = |seed: u64| {
        move |at: i64| {
            let mixed = (at as u64 + seed).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let mixed = (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            if (mixed >> 40).is_multiple_of(12) { SLOW } else { IDLE }
        }
    };
    // Half of the horizons have a slow interval, so below 0.25 the future would have leaked.
    let model = study(Model::blank(), false, 4000, coin(0)).train();
    let brier = brier(&study(model, true, 8000, coin(1 << 32)));
    assert!((0.24..0.32).contains(&brier), "{brier}");
}

#[test]
fn a_rhythm_is_learnt_offline_and_online() {
    let blank = study(Model::blank(), false, 2000, latency);
    assert_eq!(blank.train(), blank.train());
    let offline = brier(&study(blank.train(), false, 2000, latency));
    let online = brier(&study(Model::blank(), true, 20_000, latency));
    let before = brier(&blank);
    assert!(offline < before / 4.0 && online < before / 2.0, "{before} {offline} {online}");
}

#[test]
fn a_controller_learns_unless_told_not_to() {
    for learn in [true, false] {
        let mut rig = Rig::new(&format!("learn: {learn}"));
        (1..100).for_each(|interval| rig.hold(1, P1, latency(interval)));
        assert_eq!(*rig.controller.model() != Model::default(), learn);
    }
}

#[test]
fn no_forecast_reaches_from_one_recording_into_the_next() {
    let mut study = study(Model::default(), false, 7, |_| IDLE);
    study.end_recording();
    (8..16).for_each(|at| study.observe(at * INTERVAL, &trail(&[hop(P1, SLOW)])));
    assert_eq!((study.forecasts(), study.score(&study)), (0, None));
}
