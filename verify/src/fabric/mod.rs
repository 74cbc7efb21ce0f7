//! Judges the nodes of a fabric, or one device of it, by the packets on their links.
//!
//! Each frame becomes a crossing, which knows its sender and its receiver. A crossing that leaves a
//! node is matched with the one that entered it into a passage. The judges see both.

mod bench;
mod crossing;
mod forerunners;
mod judges;
mod map;
mod passages;
mod points;
mod queues;
mod sinc;
mod stream;
mod transit;
mod two_sided;

pub(crate) use bench::Bench;
pub(crate) use crossing::{Crossing, Flow, address};
pub(crate) use judges::Judge;
pub(crate) use map::{End, Map, NodeId};
pub(crate) use passages::Passage;
pub(crate) use queues::Queues;
pub(crate) use sinc::serves as serves_sinc;

use crate::edges::Doubt;
use crate::lanes::Overlap;
use crate::{Counts, Evidence, Finding, Limit, Options, Report, Rule, Side, conclusion};
use sinckit_wire::cache::{prefetch, prefetch_all};
use sinckit_wire::text::count;
use sinckit_wire::units::SECOND;
use sinckit_wire::{Frame, LayerKind, Nanos, Packet, Port, Profile, Role, Setup, Topology};
use std::collections::VecDeque;
use std::rc::Rc;
use stream::Stream;

/// A packet that has not left a switch after this was dropped.
pub(crate) const PATIENCE: Nanos = SECOND;
/// So many frames are put in order of time, since a capture of many interfaces may not be.
const SORTED: usize = 1024;

/// Judges congestion management, INT and each node's SINC, frame by frame, in flat memory.
#[derive(Debug)]
pub struct Fabric<'a> {
    stream: Stream<'a>,
    /// With the code points of the setup's way back.
    in_lab: Profile,
    held: VecDeque<(Rc<Crossing>, Option<Side>)>,
    /// Congestion management or INT has been seen.
    is_awake: bool,
    /// Nothing but that calls for this judge, so it lets other frames pass.
    is_onlooker: bool,
    told: [usize; Rule::ALL.len()],
    counts: Counts,
}

impl<'a> Fabric<'a> {
    /// Whether a run is one for this judge, and not for that of one SINC node.
    pub fn is_called_for(setup: &Setup, role: Role, is_two_sided: bool) -> bool {
        let topology = &setup.topology;
        let has_fabric =
            topology.device_index().is_some() || !is_two_sided && !topology.links.is_empty();
        !Rule::Lost.applies_to(role) && role != Role::Host || role == Role::Switch && has_fabric
    }

    /// For one capture, of any number of links.
    pub fn new(profile: &'a Profile, setup: &'a Setup, options: &'a Options) -> Self {
        let (capture, role) = (&setup.capture, options.role);
        let is_onlooker = !Self::is_called_for(setup, role, false);
        let tells_sides = capture.view.is_some_and(|view| view != sinckit_wire::View::Mirror)
            || !(capture.switch_macs.is_empty() && capture.outputs.is_empty());
        let mut map = match &setup.topology {
            _ if is_onlooker => Map::new(Topology::default()),
            topology if topology.links.is_empty() && tells_sides => Map::lone(role),
            topology => Map::new(topology.clone()),
        };
        if capture.all_ports {
            (0..map.topology.links.len()).for_each(|link| map.capture(link));
        }
        Self { is_onlooker, ..Self::on(map, (profile, setup, options)) }
    }

    fn on(map: Map, lab @ (profile, setup, _): (&'a Profile, &'a Setup, &'a Options)) -> Self {
        Self {
            stream: Stream::new(Bench::new(lab, map)),
            in_lab: profile.in_lab(setup),
            held: VecDeque::new(),
            is_awake: false,
            is_onlooker: false,
            told: [0; Rule::ALL.len()],
            counts: Counts::default(),
        }
    }

    /// Gives the names of the interface and the file that a port stands for, one of which may be a
    /// link's. Call it for every port before the first frame.
    pub fn describe(&mut self, port: Port, names: &[&str]) {
        self.describe_at(port, names, self.stream.bench.options.same_ports.then_some(port));
    }

    /// As [`Self::describe`], with the port of the topology's device that it is, unless its name
    /// says otherwise.
    pub fn describe_at(&mut self, port: Port, names: &[&str], device_port: Option<Port>) {
        let Stream { points, bench, observed, .. } = &mut self.stream;
        let link = points.describe(&bench.map, port, names, device_port);
        // A node cannot become whole later, since its earlier packets were not followed.
        link.filter(|_| observed.frames == [0; 2]).into_iter().for_each(|it| bench.map.capture(it));
    }

    /// Frames come in order of time, or nearly so.
    pub fn frame(&mut self, frame: &Frame<'_>) {
        self.hold(frame, None);
    }

    /// As [`crate::OneCapture::narrow`]. Unless the options say that they have one clock, the files'
    /// times may differ by the setup's `jitter`.
    pub fn narrow(&mut self, from: Nanos, to: Nanos) {
        let bench = &mut self.stream.bench;
        bench.edges.overlap = bench.edges.overlap.map(|span| Overlap::of(span, [from, to]));
        if !bench.options.one_clock {
            bench.skew = crate::sides::jitter(bench.setup);
        }
    }

    /// The capture missed `count` more frames.
    pub fn drops(&mut self, count: u64) {
        self.counts.drops = self.counts.drops.saturating_add(count);
    }

    /// The capture was running at `time`, and has given every frame before it.
    pub fn tick(&mut self, time: Nanos) {
        self.release(0, time);
        self.stream.advance(time);
    }

    /// The findings that have become certain since the last call. All drops so far must have been
    /// given: later ones excuse none of these.
    pub fn confirm(&mut self) -> Vec<Finding> {
        let Stream { bench, observed, sinc, now, is_cut, points, .. } = &mut self.stream;
        // Whether the files' clocks agree shows only later.
        let has_gaps = self.counts.drops > 0
            || *is_cut
            || observed.disorder.is_some()
            || points.strays > 0
            || bench.skew > 0;
        let holds = Doubt::GAPS.when(has_gaps)
            | (Doubt::EDGES | Doubt::FILES).when(!bench.options.complete);
        let mut news = bench.ledger.confirm(holds, &bench.limits, &mut self.told);
        news.extend(sinc.confirm(bench, *now, has_gaps));
        news
    }

    pub fn counts(&self) -> Counts {
        let violations = self.stream.bench.ledger.confirmed() + self.stream.sinc.confirmed();
        Counts { sinc: self.stream.sinc.seen, violations, ..self.counts }
    }

    pub fn finish(mut self, evidence: &Evidence) -> Report {
        self.release(0, Nanos::MAX);
        self.stream.end();
        self.account_for_points(evidence);
        let Stream { mut bench, mut observed, sinc, .. } = self.stream;
        let has_subject =
            self.is_awake || sinc.seen > 0 || crate::int::was_tested(&bench) || bench.is_baseline();
        let mut evidence = evidence.clone();
        evidence.limits.extend(bench.limits.iter().filter(|limit| limit.is_gap()).cloned());
        let drops = observed.drops.iter().fold(self.counts.drops, |a, &b| a.saturating_add(b));
        let nodes = sinc.finish(&mut bench, drops, &evidence);
        observed.shared_drops = self.counts.drops;
        conclusion::conclude_fabric(bench, &observed, evidence, nodes, has_subject)
    }

    /// For a judge that no setup or role called for, and that saw the frames which `sinc`, the
    /// report of the same capture, has no rules for.
    pub fn finish_beside(self, sinc: Report, evidence: &Evidence) -> Report {
        let has_sinc = sinc.traffic.sinc_in + sinc.traffic.sinc_out > 0;
        match self.is_awake {
            false => sinc,
            true if has_sinc || self.held_sinc() => sinc.beside(self.finish(evidence)),
            true => {
                let frames_in = self.counts.frames;
                let mut report = self.finish(evidence);
                report.traffic.frames_in = frames_in;
                report
            }
        }
    }

    fn held_sinc(&self) -> bool {
        self.stream.sinc.seen > 0 || self.held.iter().any(|(held, _)| held.has_sinc())
    }

    fn hold(&mut self, frame: &Frame<'_>, side: Option<Side>) {
        self.counts.frames += 1;
        let crossing = Crossing::new(frame, &self.in_lab);
        self.is_awake = self.is_awake
            || is_subject(&crossing.packet, frame.bytes, &self.in_lab, self.is_onlooker);
        let later = self.held.iter().rev().take_while(|(held, _)| held.time() > frame.time).count();
        self.held.insert(self.held.len() - later, (crossing, side));
        self.release(SORTED, Nanos::MAX);
    }

    /// Hands on the frames before `time`, but for the last `kept`.
    fn release(&mut self, kept: usize, time: Nanos) {
        while self.held.len() > kept
            && self.held[0].0.time() < time
            && let Some((crossing, side)) = self.held.pop_front()
        {
            // They have left the processor's cache while they were held.
            self.held.get(2).inspect(|(later, _)| prefetch(Rc::as_ptr(later)));
            self.held.front().inspect(|(next, _)| prefetch_all(next.bytes()));
            if self.is_awake || !self.is_onlooker {
                self.stream.take(crossing, side);
            }
        }
    }

    fn account_for_points(&mut self, evidence: &Evidence) {
        let stream = &mut self.stream;
        if stream.is_cut {
            stream.note_gap("frames that could not be read cannot be followed through a node");
        }
        if evidence.excerpt {
            stream.note_gap("the frames were picked from a longer run");
        }
        stream.bench.limits.extend(stream.forerunners.reason(&stream.bench.map).map(Limit::fatal));
        stream.tell_of_cuts();
        if stream.points.strays > 0 {
            let frames = count(stream.points.strays, "frame");
            let reason = format!(
                "nothing says who sent {frames}; name each interface after its link, give each \
                 node's `mac` in the setup's topology or, around one device, give --view"
            );
            match stream.points.strays == self.counts.frames {
                true => stream.bench.leave_open(&[], reason),
                false => stream.note_gap(&reason),
            }
        }
        if stream.points.portless > 0 {
            let frames = count(stream.points.portless, "frame");
            stream.bench.note(format!(
                "nothing says which port of the device {frames} crossed; give one file or \
                 interface for each port, in the order of its links"
            ));
        }
        let map = &stream.bench.map;
        let partial =
            (0..map.graph.len()).filter(|&node| map.is_judged(node) && !map.is_whole(node));
        let partial: Vec<&str> = partial.map(|node| map.name(node)).collect();
        if !partial.is_empty() {
            let nodes = crate::finding::name_numbers(["node", "nodes"], partial);
            stream.bench.note(format!(
                "the capture lacks links of {nodes}, so only single packets were judged there"
            ));
        }
    }
}

/// Whether a packet has congestion management or INT. Any datagram may go to the port of the
/// notifications, so an onlooker wants a sound one.
pub(crate) fn is_subject(
    packet: &Packet,
    bytes: &[u8],
    profile: &Profile,
    is_strict: bool,
) -> bool {
    crossing::own_layers(packet).iter().any(|layer| match layer.kind {
        LayerKind::CcmNotification if is_strict => {
            crate::ccm::is_notification(layer, bytes, profile)
        }
        kind if is_strict && (kind.is_int() || kind.is_report()) => {
            crate::int::is_evident(packet, bytes)
        }
        kind => kind.is_ours() && kind.protocol() != "sinc",
    })
}
