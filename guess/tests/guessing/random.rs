//! The property: for any profile, what is observed is true, and the guess judges as the truth does.

use crate::run::{Run, assert_observed_is_true, profile, step, value_in};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_yaml::Value;
use sinckit_guess::{Guess, Mark};
use sinckit_model::{Fault, Variation};
use sinckit_ops::{Operation, Operator};
use sinckit_verify::Verdict;
use sinckit_wire::{Operations, Profile, TunnelKind};

struct Dice(ChaCha8Rng);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Each with one chance in `chances`.
    fn some<T>(&mut self, chances: usize, parts: impl IntoIterator<Item = T>) -> Vec<T> {
        parts.into_iter().filter(|_| self.below(chances) == 0).collect()
    }

    fn shuffled(&mut self, mut parts: Vec<&str>) -> String {
        (1..parts.len()).for_each(|at| parts.swap(at, self.below(at + 1)));
        parts.join(", ")
    }

    fn variations(&mut self) -> Vec<&'static str> {
        self.some(6, Variation::all().iter().map(|variation| variation.name))
    }
}

fn random_profile(dice: &mut Dice) -> String {
    let choices = [
        format!("udp_port: {}", 5000 + dice.below(1000)),
        format!("ip_protocol: {}", 150 + dice.below(100)),
        format!("ether_type: {}", 0xA000 + dice.below(1000)),
        format!("queue_pair: {}, roce_opcode: 4", 2 + dice.below(1 << 23)),
        format!("nsh_spi: {}", dice.below(1 << 24)),
        format!("mpls_label: {}", 16 + dice.below(1 << 19)),
        format!("geneve_class: {}, geneve_type: {}", 0x200 + dice.below(9000), dice.below(128)),
        format!(
            "offset: {{from: {}, unit: {}}}",
            dice.pick(&["start", "end"]),
            dice.pick(&[1, 2, 4, 8, 16])
        ),
        format!("timeout: {}ms", dice.pick(&[2, 5, 30, 200])),
        "byte_order: little".into(),
        "overflow: saturate".into(),
        "rounding: truncate".into(),
        "subnormals: flush".into(),
        format!(
            "operands: {{fetch-add: [{}], cas: [{}]}}",
            dice.shuffled(vec!["key", "addend", "result"]),
            dice.shuffled(vec!["key", "expected", "new", "result"])
        ),
    ];
    let mut sinc = dice.some(2, choices);
    let mut all: Vec<Operation> = Operations::default().iter().map(|it| it.1).collect();
    all.retain(|it| !matches!(it.operator(), Operator::Start | Operator::End));
    let first = dice.pick(&[0, 1, 0x100, 0x7FF0]);
    let operations = (first..=first + dice.below(5)).map(|code| {
        let operator = dice.pick(&["sum", "sum", "sum", "fetch-add", "cas", "", "", ""]);
        let mut choices = all.clone();
        choices.retain(|it| operator.is_empty() || it.operator().name() == operator);
        let operation = dice.pick(if choices.is_empty() { &all } else { &choices });
        all.retain(|&other| other != operation);
        let element = operation.element().map(|it| format!(", type: {it}")).unwrap_or_default();
        format!("{code}: {{op: {}{element}}}", operation.operator())
    });
    let operations = operations.collect::<Vec<_>>().join(", ");
    sinc.push(format!("operations: {{{operations}}}"));
    let limits = dice.some(4, ["elements: 8", "sources: 4", "tunnels: [mpls, lisp]"]);
    format!("sinc: {{{}}}\nlimits: {{{}}}", sinc.join(", "), limits.join(", "))
}

/// Each operation within the limits, some again anywhere, and noise.
fn random_traffic(dice: &mut Dice, profile: &Profile) -> String {
    let impair = [
        "duplicate: 3%",
        "reorder: 10%",
        "loss: 2%",
        "straggler: {share: 2%, delay: 0.95 timeout}",
    ];
    let mut text = format!("impair: {{{}}}\ntraffic:\n", dice.some(4, impair).join(", "));
    let noise = "payload: 40, fields: {udp.dstport: 7000, ip.id: {increment: {}}}";
    text += &format!("  - packet: {{count: 20, {noise}}}\n");
    let operations: Vec<Operation> = profile.sinc.operations.iter().map(|it| it.1).collect();
    let again = dice.some(2, operations.clone());
    for (index, operation) in operations.iter().chain(&again).enumerate() {
        let is_free = index >= operations.len();
        let tunnel = dice.pick(if is_free {
            TunnelKind::ALL
        } else {
            &[TunnelKind::Mpls, TunnelKind::Lisp]
        });
        let carrier = dice.pick(&["udp", "udp", "ip", "ethernet", "rocev2"]);
        let sources = dice.pick(&[2, 3, 4, 5, 1][..if is_free { 5 } else { 3 }]);
        let size = dice.pick(&[1, 5, 8, 9, 16][..if is_free { 5 } else { 3 }]);
        let mut keys =
            vec![format!("group: {}, sources: {sources}, carrier: {carrier}", 16 * (index + 1))];
        keys.extend(dice.some(3, [format!("gap: {}", 1 + index * 7), "loopback: true".into()]));
        if carrier != "ethernet" {
            keys.extend(dice.some(3, [format!("tunnel: {tunnel}"), "ip: 6".into()]));
        }
        keys.extend(operation.element().map(|element| format!("type: {element}")));
        let workload = match operation.operator() {
            Operator::FetchAdd => {
                "sequencer: {requests: 12, key: [0, 1], addend: [1, 200, 3]".into()
            }
            Operator::Cas => "lock: {requests: 12, keys: 2, shared: 0%".into(),
            Operator::RsEncode => {
                format!("erasure: {{task: write, parities: 2, stripes: 16, chunk: {size}")
            }
            Operator::GfSum => {
                format!("erasure: {{task: read, parities: 2, stripes: 16, chunk: {size}")
            }
            operator => {
                let is_float = operation.element().is_some_and(|it| it.float().is_some());
                let edges = if is_float {
                    ", values: [max, 1, nan, 6e-8, 1e-40, -inf, 3]"
                } else {
                    ", values: 1"
                };
                let values = dice.pick(&["", "", ", values: random", edges]);
                let size = format!("elements: {size}, per_packet: {size}");
                format!("reduce: {{op: {operator}, rounds: 16, {size}{values}")
            }
        };
        text += &format!("  - {workload}, {}}}\n", keys.join(", "));
    }
    text
}

/// Guesses again, given the truth for each ambiguous key, until there is none.
fn settle(run: &Run, truth: &Profile, story: &str) -> Guess {
    let mut known: Value = serde_yaml::from_str("version: 1").unwrap();
    loop {
        let guess = run.guess(&serde_yaml::to_string(&known).unwrap());
        assert_observed_is_true(&guess, truth, story);
        let before = known.clone();
        for key in guess.keys.iter().filter(|key| key.mark == Mark::Ambiguous) {
            *key.path.split('.').fold(&mut known, |map, name| &mut map[step(name)]) =
                value_in(truth, key);
        }
        if known == before {
            return guess;
        }
    }
}

#[test]
fn a_guess_is_true_where_observed_and_judges_as_the_true_profile_does() {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let seeds =
        number("SINCKIT_SEED").map_or(0..number("SINCKIT_RUNS").unwrap_or(40), |it| it..it + 1);
    let (mut observed, mut caught) = (0, 0);
    for seed in seeds.clone() {
        let dice = &mut Dice(ChaCha8Rng::seed_from_u64(seed));
        let text = random_profile(dice);
        let truth = profile(&text);
        let (traffic, variations) = (random_traffic(dice, &truth), dice.variations());
        let story = format!("run {seed}, {variations:?}\n{text}\n{traffic}");
        let run = |seed: u64, traits: &[&str]| {
            Run::new(&truth, &format!("seed: {seed}\n{traffic}"), traits)
        };

        let sample = run(1, &variations);
        assert_observed_is_true(
            &crate::run::guess(&sample.mirrored(), None, "version: 1"),
            &truth,
            &story,
        );
        let guess = settle(&sample, &truth, &story);
        observed += guess.keys.iter().filter(|key| key.mark == Mark::Observed).count() as u64;
        let (guessed, story) = (profile(&guess.to_yaml()), story + &guess.to_yaml());

        let others = dice.variations();
        for correct in [sample, run(2, &others)] {
            let report = correct.judge(&guessed);
            assert_eq!(
                report.verdict,
                correct.judge(&truth).verdict,
                "{story}\n{others:?}\n{:?}",
                report.findings.first()
            );
            assert_ne!(
                report.verdict,
                Verdict::Fail,
                "{story}\n{others:?}\n{:?}",
                report.findings.first()
            );
        }
        for fault in ["no-done", "byte-swapped", Fault::all()[dice.below(Fault::all().len())].name]
        {
            let faulty = run(1, &[fault]);
            if faulty.judge(&truth).verdict == Verdict::Fail {
                assert_eq!(faulty.judge(&guessed).verdict, Verdict::Fail, "{fault}\n{story}");
                caught += 1;
            }
        }
    }
    let runs = seeds.end - seeds.start;
    assert!(runs == 1 || observed > 4 * runs && caught > runs, "{observed} keys, {caught} faults");
}
