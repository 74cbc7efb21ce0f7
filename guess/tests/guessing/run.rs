//! A scenario through the reference switch.

use serde_yaml::Value;
use sinckit_gen::Scenario;
use sinckit_guess::{Guess, Key, Known, Mark};
use sinckit_model::{Behaviour, Fault, Variation};
use sinckit_verify::{Options, Report};
use sinckit_wire::units::MICROSECOND;
use sinckit_wire::{Frame, FrameBuf, Item, Nanos, Origin, Profile, Recorded, Setup, Source};

pub fn profile(text: &str) -> Profile {
    Profile::parse("profile", text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub struct Run {
    pub inputs: Vec<FrameBuf>,
    pub outputs: Vec<FrameBuf>,
}

impl Run {
    /// `traits` names faults and legal variations.
    pub fn new(profile: &Profile, scenario: &str, traits: &[&str]) -> Self {
        let faults: Vec<_> = Fault::all().iter().filter(|it| traits.contains(&it.name)).collect();
        let variations: Vec<_> =
            Variation::all().iter().filter(|it| traits.contains(&it.name)).collect();
        assert_eq!(faults.len() + variations.len(), traits.len(), "{traits:?}");
        let behaviour = Behaviour { faults, variations, seed: 1 };
        let parsed = Scenario::parse("scenario", scenario.as_bytes(), profile);
        let parsed = parsed.unwrap_or_else(|error| panic!("{error}\n{scenario}"));
        let (mut frames, mut inputs, mut outputs) = (parsed.frames(None), Vec::new(), Vec::new());
        let mut switch = sinckit_model::switch(profile, &Setup::default(), &behaviour);
        let mut sink = |frame: &Frame<'_>| {
            let origin = Origin { file: 1, number: outputs.len() as u64 + 1 };
            outputs.push(FrameBuf::from(&Frame {
                time: frame.time + MICROSECOND,
                origin,
                ..*frame
            }));
        };
        while frames.advance().unwrap() {
            if let Item::Frame(frame) = frames.item() {
                let origin = Origin { file: 0, number: inputs.len() as u64 + 1 };
                let frame = Frame { port: 1, origin, ..frame };
                switch.run_until(frame.time, &mut sink);
                switch.receive(&frame, &mut sink);
                inputs.push(FrameBuf::from(&frame));
            }
        }
        switch.run_until(Nanos::MAX, &mut sink);
        Self { inputs, outputs }
    }

    pub fn guess(&self, known: &str) -> Guess {
        guess(&self.inputs, Some(&self.outputs), known)
    }

    /// As a mirror port has it.
    pub fn mirrored(&self) -> Vec<FrameBuf> {
        let mut frames = [&self.inputs[..], &self.outputs].concat();
        frames.sort_by_key(|frame| frame.time);
        frames
    }

    pub fn judge(&self, profile: &Profile) -> Report {
        let mut options = Options::default();
        (options.complete, options.one_clock) = (true, true);
        options.files = vec!["in".into(), "out".into()];
        let (inputs, outputs) = (Recorded::new(&self.inputs), Recorded::new(&self.outputs));
        sinckit_verify::judge(inputs, outputs, profile, &Setup::default(), &options).unwrap()
    }
}

pub fn guess(inputs: &[FrameBuf], outputs: Option<&[FrameBuf]>, known: &str) -> Guess {
    let known =
        Known::parse("known", known.as_bytes()).unwrap_or_else(|it| panic!("{it}\n{known}"));
    let files = ["in".into(), "out".into()];
    Guess::read(Recorded::new(inputs), outputs.map(Recorded::new), &known, &files).unwrap()
}

/// A path's step as the key of a map: an operation's code is a number.
pub fn step(name: &str) -> Value {
    name.parse::<u16>().map_or(name.into(), Value::from)
}

/// What a profile has for a key; null if nothing.
pub fn value_in(profile: &Profile, key: &Key) -> Value {
    let tree = serde_yaml::to_value(profile).unwrap();
    key.path.split('.').fold(&tree, |map, name| &map[step(name)]).clone()
}

#[track_caller]
pub fn assert_observed_is_true(guess: &Guess, truth: &Profile, story: &str) {
    for key in guess.keys.iter().filter(|key| key.mark == Mark::Observed) {
        let (found, right) = (&key.value, &value_in(truth, key));
        // A timeout is measured, and marked observed if it is pinned to a tenth.
        let time =
            |value: &Value| value.as_str().unwrap().parse::<sinckit_wire::units::Span>().unwrap().0;
        let is_near =
            key.path == "sinc.timeout" && 10 * (time(found) - time(right)).abs() <= time(found);
        assert!(
            found == right || is_near,
            "{} is {right:?}\n{story}\n{}",
            key.path,
            guess.to_yaml()
        );
    }
}
