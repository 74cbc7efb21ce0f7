//! A node over capture files.

use super::routing::Routing;
use super::telemetry::Lookout;
use super::{Args, warn};
use crate::progress::Progress;
use crate::{Lab, files, tell};
use anyhow::{anyhow, bail};
use sinckit_model::{DESTINATION_PORT, Fault, Node};
use sinckit_replay::{Marks, Reader, Writer};
use sinckit_wire::text::count;
use sinckit_wire::{Frame, Item, LinkType, Merge, Nanos, Packet, Port, Profile, Role, Source};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

pub fn run(args: &Args, output: &Path, lab: &Lab) -> anyhow::Result<()> {
    let paths: Vec<&Path> = args.inputs.iter().map(PathBuf::as_path).collect();
    files::check_distinct(lab, &paths, &[output])?;
    let is_pcap =
        output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pcap"));
    if is_pcap && args.variations.iter().any(|variation| variation.name == "flooding") {
        bail!("a pcap has one port, where flooded copies would be duplicates; write a .pcapng");
    }
    let readers = paths.iter().zip(0..).map(|(path, file)| Reader::open(path, file));
    let mut input = Merge::new(readers.collect::<Result<_, _>>()?);
    let _progress = Progress::start("switching", input.lanes().iter().map(Reader::gauge));
    let mut run = Run::new(args, lab, Writer::create(output)?)?;
    let routing = Routing::new(args.role, lab, &mut run.writer);

    let (mut latest, mut steps_back, mut drops) = (0, 0, 0u64);
    let mut survey = Survey::new(args.role);
    let mut lookout = Lookout::new(args.role, &lab.profile, &lab.setup);
    while input.advance()? {
        let mut frame = match input.item() {
            Item::Frame(frame) => frame,
            Item::Drops { count, .. } => {
                drops = drops.saturating_add(count);
                continue;
            }
        };
        let first_port = DESTINATION_PORT + 1 + input.lane() as Port;
        frame.port = match &routing {
            Some(routing) => routing.port_of(&frame, &paths, input.lane())?,
            None => frame.port.saturating_mul(paths.len() as Port).saturating_add(first_port),
        };
        steps_back += u64::from(frame.time < latest);
        latest = frame.time.max(latest);
        frame.time = latest;
        if args.is_proxy() && frame.link != LinkType::ETHERNET {
            let (file, number) = (files::name(paths[input.lane()]), frame.origin.number);
            bail!(
                "{file}, frame {number}: a proxy needs Ethernet frames, and this has link type {}; \
                 capture on the interface itself, not on `any`",
                frame.link.0
            );
        }
        survey.add(&frame, &lab.profile);
        lookout.iter_mut().for_each(|lookout| lookout.add(&frame));
        run.step(|node, sink| node.receive(&frame, sink))?;
    }
    run.step(|node, sink| node.run_until(Nanos::MAX, sink))?;

    let summaries = || input.lanes().iter().map(Reader::summary);
    let complete = summaries().all(|summary| summary.cut.is_none());
    run.writer.finish(Marks { complete, switch_directions: true, ..Marks::default() })?;

    summaries().filter_map(|summary| summary.cut.as_ref()).for_each(warn);
    for (number, what) in [
        (drops, "missed by the capture, so the switch lacked them too"),
        (
            if routing.is_some() { 0 } else { survey.cut },
            "cut by the snap length, and so not computed on",
        ),
        (steps_back, "earlier than the one before, and so taken to arrive with it"),
    ] {
        if number > 0 {
            warn(format_args!("{} {what}", count(number, "frame")));
        }
    }
    if let Some(routing) = &routing {
        routing.sum_up(run.frames_out);
    } else if !survey.has_sinc {
        warn(format_args!(
            "no SINC packet on UDP port {}; for another port, set `sinc.udp_port` in a \
             --profile, which `sinckit profile guess` can infer",
            lab.profile.sinc.udp_port
        ));
    } else if !survey.has_work {
        let which = if args.role == Role::IngressProxy { "every" } else { "no" };
        warn(format_args!(
            "{which} SINC packet is in a tunnel; is the {} the right role?",
            args.role
        ));
    }
    lookout.iter().for_each(Lookout::sum_up);
    run.node.overflow().into_iter().for_each(warn);
    for Twin { fault, .. } in &run.twins {
        warn(format_args!("the fault `{}` changed nothing here ({})", fault.name, fault.summary));
    }
    let frames_in = summaries().map(|summary| summary.frames).sum();
    tell(format_args!("{} in, {} out", count(frames_in, "frame"), run.frames_out));
    Ok(())
}

/// What the input holds that deserves a warning.
struct Survey {
    role: Role,
    has_sinc: bool,
    /// Some SINC packet is on the side of the tunnel that a proxy expects.
    has_work: bool,
    cut: u64,
}

impl Survey {
    fn new(role: Role) -> Self {
        Self { role, has_sinc: false, has_work: false, cut: 0 }
    }

    #[inline]
    fn add(&mut self, frame: &Frame<'_>, profile: &Profile) {
        if self.has_work && !frame.is_cut() {
            return;
        }
        let packet = Packet::walk_served(frame, profile);
        let message = packet.message(frame.bytes);
        self.has_sinc |= message.is_some();
        self.has_work |= message.is_some()
            && match self.role {
                Role::IngressProxy => packet.tunnel_kind().is_none(),
                Role::EgressProxy => packet.tunnel_kind().is_some(),
                _ => true,
            };
        self.cut += u64::from(frame.is_cut() && message.is_none_or(|message| message.is_cut()));
    }
}

/// The same node but for one fault. It runs until its output differs.
struct Twin {
    fault: &'static Fault,
    node: Box<dyn Node>,
}

struct Run {
    node: Box<dyn Node>,
    twins: Vec<Twin>,
    latency: Nanos,
    writer: Writer,
    frames_out: u64,
}

impl Run {
    fn new(args: &Args, lab: &Lab, writer: Writer) -> anyhow::Result<Self> {
        let setup = args.with_tunnel(&lab.setup);
        let without = |left_out: Option<&str>| {
            let mut behaviour = args.behaviour();
            behaviour.faults.retain(|fault| Some(fault.name) != left_out);
            sinckit_model::node(args.role, &lab.profile, &setup, &behaviour)
                .map_err(|why| anyhow!(why))
        };
        let node = without(None)?;
        let is_chosen = |fault: &&Fault| args.faults.iter().any(|chosen| chosen.name == fault.name);
        let twins = Fault::of(args.role).iter().filter(is_chosen);
        let twins = twins.map(|fault| Ok(Twin { fault, node: without(Some(fault.name))? }));
        let twins = twins.collect::<anyhow::Result<_>>()?;
        Ok(Self { node, twins, latency: args.latency.0, writer, frames_out: 0 })
    }

    /// Does one thing to the node and to its twins.
    fn step(
        &mut self,
        act: impl Fn(&mut dyn Node, &mut sinckit_model::Sink<'_>),
    ) -> Result<(), sinckit_replay::Error> {
        let mut written = Ok(());
        let mut digest = DefaultHasher::new();
        act(self.node.as_mut(), &mut |frame| {
            if !self.twins.is_empty() {
                absorb(&mut digest, frame);
            }
            if written.is_ok() {
                written = self.writer.write(&Frame { time: frame.time + self.latency, ..*frame });
                self.frames_out += 1;
            }
        });
        self.twins.retain_mut(|twin| {
            let mut twin_digest = DefaultHasher::new();
            act(twin.node.as_mut(), &mut |frame| absorb(&mut twin_digest, frame));
            twin_digest.finish() == digest.finish()
        });
        written
    }
}

fn absorb(digest: &mut DefaultHasher, frame: &Frame<'_>) {
    (frame.time, frame.port, frame.bytes).hash(digest);
}
