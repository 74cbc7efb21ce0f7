//! One case for each thing that a guess can find, and for what must not mislead it.

use crate::run::{Run, assert_observed_is_true, guess, profile};
use sinckit_guess::{Guess, Key, Mark};
use sinckit_wire::units::SECOND;

const NOTHING: &str = "version: 1";
const VENDOR: &str = "sinc:
  udp_port: 5000
  byte_order: little
  offset: {from: start, unit: 4}
  overflow: saturate
  rounding: truncate
  subnormals: flush
  timeout: 20ms
  operands: {fetch-add: [result, key, addend]}
  operations: {1: {op: sum, type: i32}, 2: {op: sum, type: f32}, 3: {op: fetch-add, type: u64}}
limits: {elements: 8, sources: 4}";
const TELLING: &str = "traffic:
  - reduce: {group: 1, type: i32, values: random, rounds: 20, gap: {hex: a1b2c3d4e5f60718}}
  - reduce: {group: 2, type: f32, sources: 2, rounds: 20}
  - reduce: {group: 3, type: f32, sources: 2, values: 1e-40}
  - sequencer: {group: 4, type: u64, requests: 20, key: [5, 6], addend: [200, 3, 77]}
  - reduce: {group: 5, type: i32, rounds: 5, elements: 9, per_packet: 9}
  - reduce: {group: 6, type: i32, rounds: 5, sources: 5}
  - reduce: {group: 7, type: i32, rounds: 3, sources: 2, fields: {sinc.sources: 3}}
  - reduce: {group: 8, type: i32, sources: 2, interval: 19ms}";
const SUMS: &str = "traffic: [reduce: {type: i32, rounds: 120}]";

#[track_caller]
fn key<'a>(guess: &'a Guess, path: &str) -> &'a Key {
    let key = guess.keys.iter().find(|key| key.path == path);
    key.unwrap_or_else(|| panic!("no {path} in\n{}", guess.to_yaml()))
}

#[track_caller]
fn assert_key(guess: &Guess, path: &str, value: &str, mark: Mark) {
    let (key, value) = (key(guess, path), serde_yaml::from_str(value).unwrap());
    assert_eq!((&key.value, key.mark), (&value, mark), "{path} in\n{}", guess.to_yaml());
}

#[track_caller]
fn assert_warns(guess: &Guess, words: &str) {
    assert!(guess.warnings.iter().any(|it| it.contains(words)), "{}", guess.to_yaml());
}

fn plain(scenario: &str, traits: &[&str]) -> Run {
    Run::new(&profile(NOTHING), scenario, traits)
}

#[test]
fn telling_traffic_gives_the_whole_profile_whatever_the_clocks() {
    let truth = profile(&format!("name: guessed\n{VENDOR}"));
    for ahead in [0, 3 * SECOND, -3 * SECOND] {
        let mut run = Run::new(&truth, TELLING, &[]);
        run.inputs.iter_mut().for_each(|frame| frame.time += 10 * SECOND);
        run.outputs.iter_mut().for_each(|frame| frame.time += 10 * SECOND + ahead);
        let guess = run.guess(NOTHING);
        assert_eq!(profile(&guess.to_yaml()), truth, "{}", guess.to_yaml());
        assert!(guess.keys.iter().all(|key| key.mark != Mark::Ambiguous), "{}", guess.to_yaml());
        assert_warns(&guess, "`limits.elements` excuses");
    }
}

#[test]
fn one_capture_of_both_directions_gives_it_too() {
    let truth = profile(&format!("name: guessed\n{VENDOR}"));
    let guess = guess(&Run::new(&truth, TELLING, &[]).mirrored(), None, NOTHING);
    assert_eq!(profile(&guess.to_yaml()), truth, "{}", guess.to_yaml());
}

#[test]
fn one_direction_gives_the_port_and_no_more() {
    let run = Run::new(&profile(VENDOR), TELLING, &[]);
    let looped = "traffic: [sequencer: {requests: 20, loopback: true}]";
    let looped = Run::new(&profile(VENDOR), looped, &[]);
    for frames in [&run.inputs, &run.outputs, &looped.inputs, &looped.outputs] {
        let guess = guess(frames, None, NOTHING);
        assert_key(&guess, "sinc.udp_port", "5000", Mark::Ambiguous);
        assert_key(&guess, "sinc.byte_order", "big", Mark::Default);
        assert_warns(&guess, "no request was seen with its result");
        assert_eq!(profile(&guess.to_yaml()).sinc.udp_port, 5000);
    }
}

#[test]
fn noise_is_not_sinc() {
    let noise = "traffic:
      - packet: {count: 2000, payload: 48, fields: {udp.dstport: 5000}}
      - packet: {count: 50, payload: {hex: '0000000000000000000000000000000000000000'}}";
    let run = plain(noise, &["chatter"]);
    assert!(!run.guess(NOTHING).found && !guess(&run.mirrored(), None, NOTHING).found);
}

#[test]
fn a_port_that_we_use_for_something_else_is_found() {
    for port in [62001, 33122, 32766, 53] {
        let run = Run::new(&profile(&format!("sinc: {{udp_port: {port}}}")), SUMS, &[]);
        assert_key(&run.guess(NOTHING), "sinc.udp_port", &port.to_string(), Mark::Observed);
    }
}

#[test]
fn a_given_key_settles_those_that_hang_on_it() {
    let run = plain(SUMS, &[]);
    let open = run.guess(NOTHING);
    assert_eq!(key(&open, "sinc.operations.257").candidates, ["sum i32", "sum u32"]);
    assert_eq!(key(&open, "sinc.overflow").candidates, ["wrap", "saturate"]);
    let settled = run.guess("name: \"1.10 \\e: #\"\nSinc: {Overflow: saturate}\nccm: {hold: 3ms}");
    assert_key(&settled, "sinc.overflow", "saturate", Mark::Given);
    assert_key(&settled, "sinc.operations.257", "{op: sum, type: i32}", Mark::Observed);
    let written = profile(&settled.to_yaml());
    assert_eq!((written.name.as_str(), written.ccm.hold.0), ("1.10 \x1b: #", 3_000_000));
}

#[test]
fn every_key_of_a_whole_profile_is_kept() {
    let truth = profile(VENDOR);
    let guess = Run::new(&truth, TELLING, &[]).guess(&truth.to_yaml());
    assert_eq!(profile(&guess.to_yaml()), truth);
    assert!(guess.keys.iter().all(|key| key.mark == Mark::Given) && guess.warnings.is_empty());
}

#[test]
fn a_given_key_that_the_results_contradict_is_warned_of() {
    let run = Run::new(&profile(VENDOR), TELLING, &[]);
    assert_warns(
        &run.guess("sinc: {operations: {1: {op: max, type: i32}}}"),
        "the given `max i32`",
    );
    assert_warns(&run.guess("sinc: {byte_order: big}"), "a given key is wrong");
    assert!(!run.guess("sinc: {udp_port: 5001}").found);
}

#[test]
fn a_rare_fault_is_named_and_bends_no_key() {
    let traffic = "traffic:
      - reduce: {group: 1, type: i32, rounds: 120}
      - reduce: {group: 2, type: u32, rounds: 120, elements: 1}
      - reduce: {group: 3, type: f32, rounds: 120}
      - sequencer: {group: 4, requests: 50, key: 9}";
    for fault in ["bit-flip", "stale-slot", "added-twice"] {
        let run = plain(traffic, &[fault]);
        let guess = run.guess(NOTHING);
        assert_observed_is_true(&guess, &profile(NOTHING), fault);
        assert_warns(&guess, "of out): the switch has a fault");
        assert_eq!(profile(&guess.to_yaml()).sinc.arithmetic(), Default::default());
        assert_eq!(run.judge(&profile(&guess.to_yaml())).verdict, sinckit_verify::Verdict::Fail);
    }
}

#[test]
fn a_steady_fault_that_the_default_table_shows_is_warned_of() {
    let run =
        plain("traffic: [reduce: {op: min, rounds: 20, values: random}]", &["unsigned-compare"]);
    assert_warns(&run.guess(NOTHING), "code 0x0201 acts as `min u32`");
}

#[test]
fn neither_a_late_timer_nor_an_end_is_taken_for_the_timeout() {
    let lacking = "traffic:
      - reduce: {group: 1, rounds: 9}
      - reduce: {group: 2, sources: 2, fields: {sinc.sources: 3}}";
    let late = plain(lacking, &["lazy-timer"]).guess(NOTHING);
    assert_key(&late, "sinc.timeout", "35ms", Mark::Ambiguous);
    let ended = format!("{lacking}\n      - packet: {{group: 2, op: end, start: 2ms}}");
    let ended = plain(&ended, &[]).guess(NOTHING);
    assert_key(&ended, "sinc.timeout", "10ms", Mark::Ambiguous);
    assert_key(&ended, "sinc.operations.61696", "{op: end}", Mark::Ambiguous);
}

#[test]
fn fallback_is_no_limit() {
    let traffic = "traffic: [reduce: {rounds: 99}, reduce: {group: 2, rounds: 30, elements: 9}]";
    let guess = plain(traffic, &["fallback"]).guess(NOTHING);
    assert_key(&guess, "limits.elements", "null", Mark::Default);
}

#[test]
fn a_name_that_is_used_again_is_another_batch() {
    let traffic = "traffic: [reduce: {seq: 1, rounds: 5}, reduce: {seq: 1, rounds: 5, start: 3s}]";
    let guess = plain(traffic, &[]).guess(NOTHING);
    assert!(
        key(&guess, "sinc.operations.257").why.starts_with("explains 10 results"),
        "{}",
        guess.to_yaml()
    );
}

#[test]
fn cut_and_mangled_frames_do_no_harm() {
    let everywhere = "traffic:
      - reduce: {rounds: 3, tunnel: geneve, carrier: rocev2, gap: 4}
      - reduce: {group: 2, rounds: 3, tunnel: mpls, carrier: ip, ip: 6, type: f16}
      - erasure: {group: 3, tunnel: nsh, chunk: 9}
      - sequencer: {group: 40, carrier: ethernet}";
    let (whole, truth) = (plain(everywhere, &[]), profile(NOTHING));
    for len in (0..190).step_by(3) {
        let mut frames = whole.mirrored();
        frames.iter_mut().for_each(|frame| frame.bytes.truncate(len));
        assert_observed_is_true(&guess(&frames, None, NOTHING), &truth, &format!("cut to {len}"));
        let mut frames = whole.mirrored();
        frames
            .iter_mut()
            .filter_map(|frame| frame.bytes.get_mut(len))
            .for_each(|byte| *byte ^= 0x95);
        profile(&guess(&frames, None, NOTHING).to_yaml());
    }
}

#[test]
fn only_a_device_that_follows_the_default_table_gets_the_rest_of_it() {
    let run = plain(SUMS, &[]);
    assert_key(&run.guess(NOTHING), "sinc.operations.1024", "{op: xor}", Mark::Default);
    let vendor = Run::new(&profile(VENDOR), SUMS, &[]);
    for guess in
        [vendor.guess(NOTHING), run.guess("sinc: {operations: {257: {op: sum, type: i32}}}")]
    {
        assert_eq!(profile(&guess.to_yaml()).sinc.operations.iter().count(), 1);
    }
}

#[test]
fn a_capture_longer_than_the_window_is_read_to_its_end() {
    let traffic = "traffic:
      - reduce: {op: xor, sources: 2, rounds: 2000, mtu: 9000}
      - reduce: {group: 2, op: max, type: f64, rounds: 9, start: 1s}";
    let guess = plain(traffic, &[]).guess(NOTHING);
    assert_eq!(key(&guess, "sinc.operations.1024").why, "explains 2000 results");
    assert_key(&guess, "sinc.operations.776", "{op: max, type: f64}", Mark::Observed);
}

#[test]
fn swapped_sides_are_warned_of() {
    let run = plain(SUMS, &[]);
    assert_warns(&guess(&run.outputs, Some(&run.inputs), NOTHING), "look swapped");
}

#[test]
fn wrong_integers_are_not_taken_for_tiny_floats() {
    let run =
        plain("traffic: [reduce: {type: u32, sources: 3, elements: 4, group: 2}]", &["carry-16"]);
    let guess = run.guess(NOTHING);
    assert_key(&guess, "sinc.operations.258", "{op: sum, type: u32}", Mark::Ambiguous);
    assert_warns(&guess, "no operation explains its 1 result");
}

#[test]
fn short_keys_are_found_where_both_operators_share_registers() {
    let traffic = "traffic: [lock: {requests: 40, keys: 4}]";
    let holes = "sinc: {operands: {fetch-add: [key: 16, reserved: 16, addend, result],
                                   cas: [reserved: 8, key: 24, new, expected, result]}}";
    let moved = "sinc: {byte_order: little,
                        operands: {fetch-add: [result, addend, reserved: 8, key: 24],
                                   cas: [new, result, key: 16, reserved: 16, expected]}}";
    for (truth, order) in [(profile(holes), "big"), (profile(moved), "little")] {
        let run = Run::new(&truth, traffic, &[]);
        // A lock alone leaves the byte order ambiguous.
        let guess = run.guess(&format!("sinc: {{byte_order: {order}}}"));
        assert_observed_is_true(&guess, &truth, traffic);
        assert!(guess.warnings.is_empty(), "{}", guess.to_yaml());
        let report = run.judge(&profile(&guess.to_yaml()));
        assert_eq!(report.verdict, sinckit_verify::Verdict::Pass, "{}", guess.to_yaml());
    }
}

#[test]
fn a_layout_that_leaves_values_unexplained_is_not_observed() {
    let traffic = "traffic: [sequencer: {requests: 40, key: [5, 6], addend: [200, 3, 77]}]";
    let guess = plain(traffic, &["added-twice"]).guess(NOTHING);
    assert_warns(&guess, "does not explain");
    assert_key(&guess, "sinc.operands.fetch-add", "[key: 32, addend, result]", Mark::Ambiguous);

    let short = "sinc: {operands: {fetch-add: [key: 16, addend, result]}}";
    let run = Run::new(&profile(short), traffic, &[]);
    assert_warns(&run.guess(NOTHING), "`sinc.operands` must be given");
    assert!(run.guess(short).warnings.is_empty());
}
