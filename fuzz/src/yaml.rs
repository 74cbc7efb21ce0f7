//! Every YAML reader. The first byte chooses one, and what it accepts is then put to use.

use crate::assert_printable;
use crate::lab::{self, Lab};
use crate::seeds::{LABS, SAMPLE};
use sinckit_dialect::Comparison;
use sinckit_latency::{Cluster, Model};
use sinckit_wire::yaml::Error;
use sinckit_wire::{Item, Packet, Profile, Role, Setup, Source};

const FILE: &str = "input.yaml";
const MOST_FRAMES: usize = 12;

type Reader = fn(&[u8]) -> Result<(), Error>;

pub const READERS: [(u8, Reader); 9] = [
    (b'p', profile),
    (b's', setup),
    (b'g', |text| scenario(text, &LABS[0])),
    (b'G', |text| scenario(text, &LABS[1])),
    (b'f', fabric),
    (b'c', |text| sinckit_suite::Case::parse(FILE, text).map(drop)),
    (b'w', |text| sinckit_verify::Waivers::parse(FILE, text).map(drop)),
    (b'l', |text| {
        Cluster::parse(FILE, text).map(|it| LABS[0].monitor(&SAMPLE, |to| to.cluster = it))
    }),
    (b'm', |text| Model::parse(FILE, text).map(|it| LABS[0].monitor(&SAMPLE, |to| to.model = it))),
];

pub fn run(input: &[u8]) {
    let Some((letter, text)) = input.split_first() else { return };
    if let Some((_, read)) = READERS.iter().find(|reader| reader.0 == *letter) {
        read(text).unwrap_or_else(|error| assert_printable(&error.to_string()));
    }
}

fn profile(text: &[u8]) -> Result<(), Error> {
    let lab = Lab { profile: Profile::parse(FILE, text)?, ..Lab::default() };
    let frames = LABS[0].translate(&SAMPLE, &lab.profile);
    // One use for each input, or the reader would get few turns.
    match text.len() % 5 {
        0 => assert_eq!(Profile::parse(FILE, lab.profile.to_yaml().as_bytes()), Ok(lab.profile)),
        1 => lab::decode(&mut lab.decoder(1), &frames),
        2 => lab.verify(Role::Switch, &frames, &lab.play(Role::Switch, &frames), true),
        3 => _ = sinckit_dissector::lua::plugin(&lab.profile),
        _ => {
            sinckit_guess::Known::parse(FILE, text)?;
            Comparison::of(&LABS[0].profile, &lab.profile).to_yaml();
        }
    }
    Ok(())
}

fn setup(text: &[u8]) -> Result<(), Error> {
    let lab = Lab { setup: Setup::parse(FILE, text)?, ..Lab::default() };
    match Role::ALL.get(text.len() % (Role::ALL.len() + 2)) {
        Some(&role) => lab.verify(role, &SAMPLE, &lab.play(role, &SAMPLE), true),
        None if text.len().is_multiple_of(2) => lab.explain(&SAMPLE, true),
        None => assert_eq!(Setup::parse(FILE, lab.setup.to_yaml().as_bytes()), Ok(lab.setup)),
    }
    Ok(())
}

fn scenario(text: &[u8], lab: &Lab) -> Result<(), Error> {
    let scenario = sinckit_gen::Scenario::parse(FILE, text, &lab.profile)?;
    scenario.packets();
    let mut frames = scenario.frames(None);
    for _ in 0..MOST_FRAMES {
        let Ok(true) = frames.advance() else { break };
        if let Item::Frame(frame) = frames.item() {
            Packet::walk(&frame, &lab.profile);
        }
    }
    Ok(())
}

/// It is built but not run: a long simulation is no hang.
fn fabric(text: &[u8]) -> Result<(), Error> {
    let scenario = sinckit_sim::Scenario::parse(FILE, text, &LABS[0].profile)?;
    let built = sinckit_sim::Simulation::new(&scenario, &sinckit_sim::Options::default());
    built.err().iter().for_each(|cause| assert_printable(cause));
    Ok(())
}
