use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sinckit_gen::Scenario;
use sinckit_model::{Behaviour, Variation};
use sinckit_verify::{Options, Report};
use sinckit_wire::units::Share;
use sinckit_wire::{Frame, FrameBuf, Item, Nanos, Origin, Profile, Recorded, Setup, Source};

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Each of `parts` with one chance in `chances`, joined by commas.
    fn some(&mut self, chances: usize, parts: &[&str]) -> String {
        parts.iter().copied().filter(|_| self.one_in(chances)).collect::<Vec<_>>().join(", ")
    }
}

pub struct Run {
    pub story: String,
    pub profile: Profile,
    pub setup: Setup,
    pub inputs: Vec<FrameBuf>,
    pub outputs: Vec<FrameBuf>,
}

impl Run {
    /// Any traffic through any legal switch. With `reuse`, corruption that leaves the checksums
    /// right makes hosts reuse names, which only whole captures can show.
    pub fn wild(dice: &mut Dice, reuse: bool) -> Self {
        let impairments = [
            "loss: 3%",
            "duplicate: [{share: 4%}, {share: 2%, delay: 1.5 timeout}, {share: 2%, delay: 3 slack}]",
            "reorder: 20%",
            "straggler: [{share: 2%, delay: 0.7 timeout}, {share: 1%}, {share: 1%, delay: 2 slack}]",
            "corrupt: [{share: 2%}, {share: 1%, field: udp.length}, {share: 1%, field: udp.dstport}, {share: 1%, mend: true}]",
        ];
        let impair = dice.some(3, &impairments).replace("mend: true", &format!("mend: {reuse}"));
        let (contribution, request) = (
            dice.pick(&["answer", "drop", "forward", "restart"]),
            dice.pick(&["answer", "execute"]),
        );
        let pins = format!("repeats: {{contribution: {contribution}, request: {request}}}");
        let is_pinned = dice.one_in(6);
        let variations = Variation::all().iter().filter(|_| !is_pinned && dice.one_in(5)).collect();
        let profile = profile(dice, if is_pinned { &pins } else { "" });
        let scenario = scenario(dice, &impair, true);
        Self::of(&profile, &scenario, variations, dice.below(1000) as u64)
    }

    /// Clean traffic through the reference, where every output is needed and none is ambiguous.
    pub fn tame(dice: &mut Dice) -> Self {
        Self::of("name: plain", &scenario(dice, "", false), Vec::new(), 0)
    }

    pub fn of(
        profile: &str,
        scenario: &str,
        variations: Vec<&'static Variation>,
        seed: u64,
    ) -> Self {
        let names: Vec<&str> = variations.iter().map(|variation| variation.name).collect();
        let story = format!("profile:\n{profile}\nscenario:\n{scenario}\n{names:?}, seed {seed}");
        let profile = Profile::parse("profile", profile.as_bytes()).unwrap();
        let scenario = Scenario::parse("scenario", scenario.as_bytes(), &profile);
        let scenario = scenario.unwrap_or_else(|error| panic!("{error}\n{story}"));
        let (mut frames, mut inputs) = (scenario.frames(None), Vec::new());
        while frames.advance().unwrap() {
            if let Item::Frame(frame) = frames.item() {
                inputs.push(FrameBuf::from(&frame));
            }
        }
        let (setup, mut outputs) = (Setup::default(), Vec::new());
        let behaviour = Behaviour { faults: Vec::new(), variations, seed };
        let mut switch = sinckit_model::switch(&profile, &setup, &behaviour);
        let mut sink = |frame: &Frame<'_>| outputs.push(FrameBuf::from(frame));
        for input in &inputs {
            switch.run_until(input.time, &mut sink);
            switch.receive(&input.frame(), &mut sink);
        }
        switch.run_until(Nanos::MAX, &mut sink);
        Self { story, profile, setup, inputs, outputs }
    }

    pub fn judge(&mut self, complete: bool) -> Report {
        for (frames, file) in [(&mut self.inputs, 0), (&mut self.outputs, 1)] {
            frames
                .iter_mut()
                .zip(1..)
                .for_each(|(frame, number)| frame.origin = Origin { file, number });
        }
        let mut options = Options::default();
        (options.complete, options.one_clock) = (complete, complete);
        options.max_fallback = Some(Share(1.0));
        options.files = vec!["in".into(), "out".into()];
        let (inputs, outputs) = (Recorded::new(&self.inputs), Recorded::new(&self.outputs));
        sinckit_verify::judge(inputs, outputs, &self.profile, &self.setup, &options).unwrap()
    }

    /// The run, and the packets of its first finding.
    pub fn explain(&self, report: &Report) -> String {
        let mut text = format!("{}\n{:?}\n", self.story, report.inconclusive);
        for finding in report.findings.iter().take(2) {
            text += &format!("{}: {}\n", finding.rule, finding.message);
            for named in finding.frames.iter().take(40) {
                let side = if named.file == "in" { &self.inputs } else { &self.outputs };
                let frame = side[named.number as usize - 1].frame();
                let packet = sinckit_wire::Packet::walk_outer(&frame, &self.profile);
                let bytes =
                    packet.message(frame.bytes).map_or(frame.bytes, |message| message.bytes);
                let (hex, state) = (
                    sinckit_wire::text::hex(&bytes[..bytes.len().min(48)]),
                    packet.integrity(frame.bytes),
                );
                text += &format!(
                    "  {:3} {:5} {} {hex} {state:?}\n",
                    named.file,
                    named.number,
                    frame.time % 10_000_000_000
                );
            }
        }
        text
    }
}

fn profile(dice: &mut Dice, pins: &str) -> String {
    let choices = [
        "byte_order: little",
        "overflow: saturate",
        "rounding: truncate",
        "subnormals: flush",
        "offset: {from: start, unit: 4}",
        "timeout: 2ms",
        "retain: 200ms",
    ];
    let sinc: Vec<String> =
        [dice.some(4, &choices), pins.into()].into_iter().filter(|s| !s.is_empty()).collect();
    let limits = dice.some(8, &["sources: 4", "elements: 6", "batches: 3"]);
    format!("sinc: {{{}}}\nlimits: {{{limits}}}", sinc.join(", "))
}

fn scenario(dice: &mut Dice, impair: &str, is_wild: bool) -> String {
    let mut text = format!("seed: {}\nimpair: {{{impair}}}\ntraffic:\n", dice.below(1 << 30));
    for group in 1..=1 + dice.below(4) {
        let mut keys = vec![format!("group: {group}, sources: {}", dice.pick(&[2, 3, 4, 4, 7, 1]))];
        keys.push(dice.pick(&["interval: 1us", "interval: 20us", "interval: 150us"]).into());
        keys.push(
            dice.some(3, &["loopback: true", "ip: 6", "vlan: [5, 6]", "gap: 8", "seq: 0xFFFFFFF0"]),
        );
        if is_wild {
            let odd =
                "fields: {sinc.reserved: [0, 0, 9], udp.checksum: [auto, auto, offload, auto, 0]}";
            keys.push(dice.some(5, &["control: [start, end]", "trailer: 6", "start: 70ms", odd]));
        }
        let integer = dice.pick(&["u32", "u64"]);
        let (workload, own) = match dice.below(if is_wild { 7 } else { 5 }) {
            0 => (
                "sequencer",
                format!("type: {integer}, requests: 60, key: [0, 1], addend: [1, 1, 3]"),
            ),
            1 if is_wild => {
                ("lock", format!("type: {integer}, requests: 80, keys: {}", dice.pick(&[1, 3])))
            }
            5 => ("packet", "count: 60, payload: 30, fields: {ip.id: {increment: {}}}".into()),
            6 => ("packet", format!("count: 40, op: {}", dice.pick(&["unknown", "cas", "end"]))),
            _ => ("reduce", reduce(dice, is_wild)),
        };
        if own.contains("payload") {
            keys = vec![keys.remove(1)];
        }
        keys.retain(|key| !key.is_empty());
        text += &format!("  - {workload}: {{{}, {own}}}\n", keys.join(", "));
    }
    text
}

fn reduce(dice: &mut Dice, is_wild: bool) -> String {
    let types = ["i32", "u32", "i64", "u64", "f32", "f16", "bf16", "f64"];
    let element = dice.pick(if is_wild { &types } else { &types[..4] });
    let values = match (is_wild, element.contains('f'), dice.below(3)) {
        (true, true, 0) => "[max, max, min, 1, nan, 0.00000006, inf, -inf, -0.0, 3, 1e-40]",
        (true, _, 1) => "1",
        _ => "random",
    };
    let (window, elements) = (dice.pick(&[1, 1, 5]), dice.pick(&[1, 3, 8]));
    let operation = match dice.pick(&["sum", "sum", "sum", "min", "max", "xor"]) {
        "xor" => "op: xor".into(),
        op => format!("op: {op}, type: {element}, values: {values}"),
    };
    format!("{operation}, rounds: 40, elements: {elements}, window: {window}")
}
