use crate::scenarios::{impairments, profile, scenario};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sinckit_gen::Scenario;
use sinckit_model::{Behaviour, Fault, Variation};
use sinckit_verify::{Options, Report};
use sinckit_wire::units::Share;
use sinckit_wire::{
    Frame, FrameBuf, Item, Nanos, Origin, Packet, Profile, Recorded, Setup, Source,
};
use std::collections::HashMap;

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
    pub fn some(&mut self, chances: usize, parts: &[&str]) -> String {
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
        let impair = impairments(dice, reuse);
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

    /// Any traffic through a switch with one fault, which that traffic may not show.
    pub fn faulty(dice: &mut Dice) -> Self {
        let faults = vec![&Fault::all()[dice.below(Fault::all().len())]];
        let impair = impairments(dice, false);
        let behaviour = Behaviour { faults, ..Behaviour::default() };
        Self::through("name: plain", &scenario(dice, &impair, true), &behaviour)
    }

    pub fn of(
        profile: &str,
        scenario: &str,
        variations: Vec<&'static Variation>,
        seed: u64,
    ) -> Self {
        Self::through(profile, scenario, &Behaviour { faults: Vec::new(), variations, seed })
    }

    fn through(profile: &str, scenario: &str, behaviour: &Behaviour) -> Self {
        let Behaviour { faults, variations, seed } = behaviour;
        let names = variations.iter().map(|variation| variation.name);
        let names: Vec<&str> = names.chain(faults.iter().map(|fault| fault.name)).collect();
        let story = format!("profile:\n{profile}\nscenario:\n{scenario}\n{names:?}, seed {seed}");
        let profile = Profile::parse("profile", profile.as_bytes()).unwrap();
        let scenario = Scenario::parse("scenario", scenario.as_bytes(), &profile);
        let scenario = scenario.unwrap_or_else(|error| panic!("{error}\n{story}"));
        let (mut frames, mut inputs) = (scenario.frames(None), Vec::new());
        while frames.advance().unwrap() {
            if let Item::Frame(frame) = frames.item() {
                // The hosts are spread over three ports by their MACs. Port 0 is the destination's.
                let port = 1 + u32::from(frame.bytes[11]) % 3;
                inputs.push(FrameBuf::from(&Frame { port, ..frame }));
            }
        }
        let (setup, mut outputs) = (Setup::default(), Vec::new());
        let mut switch = sinckit_model::switch(&profile, &setup, behaviour);
        let mut sink = |frame: &Frame<'_>| outputs.push(FrameBuf::from(frame));
        for input in &inputs {
            switch.run_until(input.time, &mut sink);
            switch.receive(&input.frame(), &mut sink);
        }
        switch.run_until(Nanos::MAX, &mut sink);
        route(&inputs, &mut outputs, &profile);
        Self { story, profile, setup, inputs, outputs }
    }

    pub fn number(&mut self) {
        for (frames, file) in [(&mut self.inputs, 0), (&mut self.outputs, 1)] {
            frames
                .iter_mut()
                .zip(1..)
                .for_each(|(frame, number)| frame.origin = Origin { file, number });
        }
    }

    pub fn options(&self, complete: bool) -> Options {
        let mut options = Options::default();
        (options.complete, options.one_clock) = (complete, complete);
        options.max_fallback = Some(Share(1.0));
        options.files = vec!["in".into(), "out".into()];
        options
    }

    pub fn judge(&mut self, complete: bool) -> Report {
        self.number();
        let options = self.options(complete);
        let (inputs, outputs) = (Recorded::new(&self.inputs), Recorded::new(&self.outputs));
        sinckit_verify::judge(inputs, outputs, &self.profile, &self.setup, &options).unwrap()
    }

    /// The run, and the packets of its first finding.
    pub fn explain(&self, report: &Report) -> String {
        let mut text = format!("{}\n{:?}\n", self.story, report.inconclusive);
        let limits = report.not_judged.iter().map(|limit| &limit.reason);
        for remark in report.warnings.iter().chain(&report.notes).chain(limits) {
            text += &format!("- {remark}\n");
        }
        for finding in report.findings.iter().take(2) {
            text += &format!("{}: {}\n", finding.rule, finding.message);
            for named in finding.frames.iter().take(40) {
                let side = if named.file == "in" { &self.inputs } else { &self.outputs };
                let frame = side.iter().find(|frame| frame.origin.number == named.number);
                text += &format!(
                    "  as {:3} {}\n",
                    format!("{:?}", named.side),
                    self.line(frame.unwrap())
                );
            }
        }
        if std::env::var_os("SINCKIT_SEED").is_some() {
            let mut all: Vec<&FrameBuf> = self.inputs.iter().chain(&self.outputs).collect();
            all.sort_by_key(|frame| frame.time);
            all.iter().for_each(|frame| println!("{}", self.line(frame)));
        }
        text
    }

    fn line(&self, frame: &FrameBuf) -> String {
        let packet = Packet::walk(&frame.frame(), &self.profile);
        let bytes = packet.message(&frame.bytes).map_or(&frame.bytes[..], |message| message.bytes);
        format!(
            "{:3} {:5} on {} at {} {} done={} damaged={}",
            ["in", "out"][frame.origin.file as usize],
            frame.origin.number,
            frame.port,
            frame.time % 10_000_000_000,
            sinckit_wire::text::hex(&bytes[..bytes.len().min(48)]),
            packet.leading_header(&frame.bytes).is_some_and(|header| header.done),
            packet.is_damaged(&frame.bytes)
        )
    }
}

/// Over files the model knows one destination, but a repair sends results to sources.
fn route(inputs: &[FrameBuf], outputs: &mut [FrameBuf], profile: &Profile) {
    let ends =
        |frame: &FrameBuf| match Packet::walk(&frame.frame(), profile).endpoints(&frame.bytes) {
            Some(ends) => [Ok(ends.src), Ok(ends.dst)],
            None => [11, 5].map(|end| Err(frame.bytes[end - 5..=end].to_vec())),
        };
    let homes: HashMap<_, _> =
        inputs.iter().map(|input| (ends(input)[0].clone(), input.port)).collect();
    for output in outputs {
        let header = Packet::walk(&output.frame(), profile).leading_header(&output.bytes);
        let is_answer = header.is_some_and(|header| header.done && header.loopback);
        match homes.get(&ends(output)[1]) {
            Some(&home) if output.port == 0 => output.port = home,
            Some(&home) if output.port == home && !is_answer => output.port = 0,
            _ => {}
        }
    }
}
