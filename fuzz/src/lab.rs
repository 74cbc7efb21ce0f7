//! A profile with a setup, and all that frames pass through under them.

use crate::assert_printable;
use sinckit_dialect::Translator;
use sinckit_dissector::decode::{Decoder, Format, Options};
use sinckit_model::Behaviour;
use sinckit_monitor::{Config, Explainer, Judge, Monitor, Terms};
use sinckit_verify::Report;
use sinckit_wire::{Direction, Frame, FrameBuf, Packet, Profile, Recorded, Role, Setup};
use std::path::Path;
use std::sync::LazyLock;

const FORMATS: [Format; 4] = [Format::Summary, Format::Tree, Format::Json, Format::Csv];
/// A node with a timer that repeats would fill a gap of years.
const MOST_DEADLINES: usize = 16;

/// Reading the built-in model takes longer than a run.
static CONFIG: LazyLock<Config> = LazyLock::new(Config::default);

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

#[derive(Clone, Default, PartialEq)]
pub struct Lab {
    pub profile: Profile,
    pub setup: Setup,
}

impl Lab {
    pub fn decoder(&self, format: usize) -> Decoder {
        let mut options = Options::default();
        options.format = FORMATS[format % FORMATS.len()];
        Decoder::new(&self.profile, &options).unwrap()
    }

    pub fn decoders(&self) -> [Decoder; FORMATS.len()] {
        std::array::from_fn(|format| self.decoder(format))
    }

    /// What the model sends when it is given the frames that are not on their way out.
    pub fn play(&self, role: Role, frames: &[FrameBuf]) -> Vec<FrameBuf> {
        let node = sinckit_model::node(role, &self.profile, &self.setup, &Behaviour::default());
        let (Ok(mut node), mut sent, mut now) = (node, Vec::new(), 0) else { return Vec::new() };
        let mut sink = |frame: &Frame<'_>| sent.push(frame.into());
        for frame in frames.iter().filter(|frame| frame.direction != Direction::Out) {
            now = frame.time.max(now);
            for _ in 0..MOST_DEADLINES {
                let Some(due) = node.deadline().filter(|&due| due <= now) else { break };
                node.expire(due, &mut sink);
            }
            node.receive(&Frame { time: now, ..frame.frame() }, &mut sink);
        }
        node.deadline().into_iter().for_each(|due| node.expire(due, &mut sink));
        sent
    }

    pub fn verify(&self, role: Role, inputs: &[FrameBuf], outputs: &[FrameBuf], complete: bool) {
        let mut options = sinckit_verify::Options::default();
        (options.role, options.complete) = (role, complete);
        let (inputs, outputs) = (Recorded::new(inputs), Recorded::new(outputs));
        let Ok(report) =
            sinckit_verify::judge(inputs, outputs, &self.profile, &self.setup, &options);
        render(&report);
    }

    /// As `explain` and `verify` read one capture of both directions.
    pub fn explain(&self, frames: &[FrameBuf], complete: bool) {
        let mut terms = Terms::new(&self.profile, &self.setup, vec!["capture".into()]);
        terms.complete = complete;
        let mut judge = Judge::new(&mut terms);
        let mut explainer = Explainer::new(&self.profile, &self.setup);
        for frame in frames {
            judge.frame(&frame.frame());
            explainer.frame(&frame.frame());
        }
        let report = judge.finish();
        render(&report);
        assert_printable(&explainer.finish(complete, Some(&report)).to_string());
    }

    pub fn monitor(&self, frames: &[FrameBuf], configure: impl FnOnce(&mut Config)) {
        let mut config = CONFIG.clone();
        config.events = true;
        configure(&mut config);
        let mut monitor = Monitor::new(&self.profile, &self.setup, config);
        frames.iter().for_each(|frame| monitor.frame(&frame.frame()));
        monitor.finish();
        sinckit_report::json(&(monitor.events(), monitor.snapshot()));
    }

    pub fn translate(&self, frames: &[FrameBuf], to: &Profile) -> Vec<FrameBuf> {
        translate(&mut Translator::new(&self.profile, to, true), frames, to)
    }
}

pub fn translate(translator: &mut Translator, frames: &[FrameBuf], to: &Profile) -> Vec<FrameBuf> {
    let one = |frame: &FrameBuf| {
        let translated = translator.translate(&frame.frame()).ok()?;
        Packet::walk(&translated, to);
        Some(FrameBuf::from(&translated))
    };
    frames.iter().filter_map(one).collect()
}

pub fn decode(decoder: &mut Decoder, frames: &[FrameBuf]) {
    let mut out = Vec::new();
    decoder.start_file("capture");
    frames.iter().for_each(|frame| _ = decoder.write(&frame.frame().into(), &mut out));
    assert_printable(&String::from_utf8(out).unwrap());
}

fn render(report: &Report) {
    assert_printable(&sinckit_report::text(report));
    sinckit_report::junit(report);
}
