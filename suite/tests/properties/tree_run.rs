//! A random tree of model switches between hosts and a destination, with every link captured.

use crate::run::Dice;
use sinckit_gen::Scenario;
use sinckit_model::{Behaviour, DESTINATION_PORT, Node};
use sinckit_verify::{Evidence, Fabric, OneCapture, Options, Report};
use sinckit_wire::units::{MICROSECOND, Share};
use sinckit_wire::{
    Direction, Frame, FrameBuf, Nanos, Origin, Packet, Port, Profile, Recorded, Role, Setup, Source,
};
use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

const FIRST_ID: usize = 100;
const DELAY: Nanos = 100 * MICROSECOND;

/// The vertices are the switches, the root first, and then the hosts. Link `n` leads up from
/// vertex `n`, and is port `n + 1` at its upper end. The destination is one more vertex.
pub struct Tree {
    pub switches: usize,
    pub hosts: usize,
    parents: Vec<usize>,
    pub profile: Profile,
    pub story: String,
    /// In order of time. The port is the link, and an outbound frame goes up.
    pub frames: Vec<FrameBuf>,
    /// What the destination's application got.
    pub delivered: Vec<FrameBuf>,
}

impl Tree {
    pub fn random(dice: &mut Dice, profile: &str) -> Self {
        let switches = 2 + dice.below(4);
        let mut parents: Vec<usize> = (0..switches).map(|at| dice.below(at.max(1))).collect();
        for switch in 0..switches {
            let inner = parents[1..switches].iter().filter(|&&above| above == switch).count();
            parents.extend(vec![switch; 2usize.saturating_sub(inner) + dice.below(2)]);
        }
        parents[0] = parents.len();
        Self {
            switches,
            hosts: parents.len() - switches,
            story: format!("{profile}\nparents {parents:?}\n"),
            parents,
            profile: Profile::parse("profile", profile.as_bytes()).unwrap(),
            frames: Vec::new(),
            delivered: Vec::new(),
        }
    }

    pub fn destination(&self) -> usize {
        self.parents.len()
    }

    pub fn name(&self, vertex: usize) -> String {
        format!("{}{vertex}", if vertex < self.switches { "s" } else { "h" })
    }

    fn setup(&self, topology: &str) -> Setup {
        let id = |vertex: usize| vertex.checked_sub(self.switches).unwrap_or(FIRST_ID + vertex);
        let mut text = format!("topology: {{{topology}}}\ngroups:\n 1:\n  tree:\n");
        for switch in 0..self.switches {
            let below = (0..self.parents.len()).filter(|&at| self.parents[at] == switch);
            let own = if switch == 0 { String::new() } else { format!("id: {}, ", id(switch)) };
            let children: Vec<usize> = below.map(id).collect();
            writeln!(text, "   s{switch}: {{{own}children: {children:?}}}").unwrap();
        }
        Setup::parse("setup", text.as_bytes()).unwrap()
    }

    fn setup_at(&self, vertex: usize) -> (Role, Setup) {
        match vertex < self.switches {
            true => (Role::Switch, self.setup(&format!("device: s{vertex}"))),
            false => (Role::Destination, self.setup("")),
        }
    }

    /// `behaviour` is asked for each switch. A frame on its way between two is lost one time in `loss`.
    pub fn run(
        &mut self,
        scenario: &str,
        loss: Option<usize>,
        dice: &mut Dice,
        mut behaviour: impl FnMut(usize, &mut Dice) -> Behaviour,
    ) {
        self.story += scenario;
        let mut nodes: Vec<(usize, Box<dyn Node>)> = Vec::new();
        for vertex in (0..self.switches).chain([self.destination()]) {
            let (role, setup) = self.setup_at(vertex);
            let own =
                if role == Role::Switch { behaviour(vertex, dice) } else { Behaviour::default() };
            let names: Vec<&str> = own.variations.iter().map(|it| it.name).collect();
            write!(self.story, "\n{vertex}: {names:?}").unwrap();
            nodes.push((vertex, sinckit_model::node(role, &self.profile, &setup, &own).unwrap()));
        }
        let homes = self.send(scenario);
        let mut flying: BTreeMap<(Nanos, usize), FrameBuf> = self
            .frames
            .iter()
            .zip(0..)
            .map(|(it, at)| ((it.time + DELAY, at), it.clone()))
            .collect();
        loop {
            let timer = nodes.iter().filter_map(|(at, node)| Some((node.deadline()?, *at))).min();
            let next =
                flying.first_key_value().map(|(&(time, _), frame)| (time, self.ends(frame)[1]));
            let Some((time, vertex)) = timer.into_iter().chain(next).min() else { break };
            let arrival = (timer != Some((time, vertex))).then(|| flying.pop_first()).flatten();
            let Some((_, node)) = nodes.iter_mut().find(|(at, _)| *at == vertex) else { continue };
            let mut outputs = Vec::new();
            let mut sink = |frame: &Frame<'_>| outputs.push(FrameBuf::from(frame));
            match arrival {
                Some((_, frame)) => node.receive(&arriving(&frame).frame(), &mut sink),
                None => node.expire(time, &mut sink),
            }
            for output in outputs {
                let Some(frame) = self.route(vertex, output, &homes) else { continue };
                // A lost frame is marked by its length.
                if !loss.is_some_and(|chances| dice.one_in(chances)) {
                    flying.insert((frame.time + DELAY, self.frames.len()), frame.clone());
                    self.frames.push(frame);
                } else {
                    self.frames.push(FrameBuf { wire_len: 0, ..frame });
                }
            }
        }
        self.frames.sort_by_key(|frame| frame.time);
        self.frames
            .iter_mut()
            .zip(1..)
            .for_each(|(it, number)| it.origin = Origin { file: 0, number });
    }

    /// Puts the hosts' frames on their links, and gives the vertex of each MAC.
    fn send(&mut self, scenario: &str) -> HashMap<Vec<u8>, usize> {
        let scenario = Scenario::parse("scenario", scenario.as_bytes(), &self.profile).unwrap();
        let (mut frames, mut homes) = (scenario.frames(None), HashMap::new());
        while frames.advance().unwrap() {
            let frame = frames.frame();
            let vertex = self.switches + usize::from(frame.bytes[11]) - 1;
            homes.insert(frame.bytes[6..12].to_vec(), vertex);
            let (port, direction) = (vertex as Port, Direction::Out);
            self.frames.push(FrameBuf::from(&Frame { port, direction, ..frame }));
        }
        homes
    }

    /// What a node sends on goes down if it is for a host below, and otherwise up.
    fn route(
        &mut self,
        vertex: usize,
        frame: FrameBuf,
        homes: &HashMap<Vec<u8>, usize>,
    ) -> Option<FrameBuf> {
        let home = homes.get(&frame.bytes[..6]).copied();
        let mut way = std::iter::successors(home, |&at| self.parents.get(at).copied());
        let down = match frame.port {
            DESTINATION_PORT => way.find(|&at| self.parents.get(at) == Some(&vertex)),
            port => Some(port as usize - 1),
        };
        if vertex == self.destination() && down.is_none() {
            self.delivered.push(frame);
            return None;
        }
        let direction = if down.is_some() { Direction::In } else { Direction::Out };
        Some(FrameBuf { port: down.unwrap_or(vertex) as Port, direction, ..frame })
    }

    /// The sender and the receiver.
    pub fn ends(&self, frame: &FrameBuf) -> [usize; 2] {
        let (below, above) = (frame.port as usize, self.parents[frame.port as usize]);
        if frame.direction == Direction::Out { [below, above] } else { [above, below] }
    }

    /// The SeqNum and the data of each result among these.
    pub fn results<'f>(&self, frames: impl Iterator<Item = &'f FrameBuf>) -> Vec<(u32, Vec<u8>)> {
        let result = |frame: &FrameBuf| {
            let packet = Packet::walk_served(&frame.frame(), &self.profile);
            let header = packet.leading_header(&frame.bytes).filter(|header| header.done)?;
            Some((header.seq, packet.message(&frame.bytes)?.bytes[16..].to_vec()))
        };
        frames.filter_map(result).collect()
    }

    /// What went into a switch or the destination, and what came out.
    fn sides(&self, vertex: usize) -> [Vec<FrameBuf>; 2] {
        let of_end = |end: usize| self.frames.iter().filter(move |it| self.ends(it)[end] == vertex);
        let inputs = of_end(1).filter(|it| it.wire_len > 0).map(arriving).collect();
        let whole = |it: &FrameBuf| FrameBuf { wire_len: it.bytes.len() as u32, ..it.clone() };
        let delivered = self.delivered.iter().filter(|_| vertex == self.destination());
        let mut outputs: Vec<FrameBuf> = of_end(0).chain(delivered).map(whole).collect();
        outputs.sort_by_key(|frame| frame.time);
        [inputs, outputs]
    }

    pub fn judge_at(&self, vertex: usize) -> Report {
        let ((role, setup), sides) = (self.setup_at(vertex), self.sides(vertex));
        let [inputs, outputs] = sides.each_ref().map(|frames| Recorded::new(frames));
        sinckit_verify::judge(inputs, outputs, &self.profile, &setup, &options(role)).unwrap()
    }

    /// From a mirror of one switch, which tells neither ports nor directions.
    pub fn judge_mirror(&self, vertex: usize) -> Report {
        let ((role, setup), [inputs, mut outputs]) = (self.setup_at(vertex), self.sides(vertex));
        outputs.iter_mut().for_each(|frame| frame.time += 2 * MICROSECOND);
        let (mut frames, mut options) = ([inputs, outputs].concat(), options(role));
        frames.sort_by_key(|frame| frame.time);
        let mut capture = OneCapture::new(&self.profile, &setup, &mut options);
        for frame in &frames {
            capture.frame(&Frame { port: 0, direction: Direction::Unknown, ..frame.frame() });
        }
        capture.finish(&Evidence::default())
    }

    /// From one capture of every link.
    pub fn judge_fabric(&self) -> Report {
        let kind = |vertex| if vertex < self.switches { "switch" } else { "host" };
        let node = |at| format!("{}: {{kind: {}}}", self.name(at), kind(at));
        let ends = |at: usize| [at, self.parents[at]].map(|end| self.name(end));
        let link = |at| format!("{{ends: {:?}, delay: {DELAY}ns}}", ends(at));
        let nodes: Vec<String> = (0..=self.destination()).map(node).collect();
        let links: Vec<String> = (0..self.destination()).map(link).collect();
        let setup =
            self.setup(&format!("nodes: {{{}}}, links: [{}]", nodes.join(", "), links.join(", ")));
        let options = options(Role::Switch);
        let mut fabric = Fabric::new(&self.profile, &setup, &options);
        (0..self.destination()).for_each(|at| fabric.describe(at as Port, &[&ends(at).join("-")]));
        self.frames.iter().for_each(|frame| fabric.frame(&frame.frame()));
        fabric.finish(&Evidence::default())
    }

    pub fn explain(&self, report: &Report) -> String {
        let mut text = format!("{}\n{:?}\n", self.story, report.inconclusive);
        for finding in report.findings.iter().take(3) {
            writeln!(text, "{:?} {}: {}", finding.node, finding.rule, finding.message).unwrap();
        }
        let named = report.findings.iter().take(1).flat_map(|finding| &finding.frames);
        for frame in
            named.take(24).filter_map(|it| self.frames.get((it.number as usize).checked_sub(1)?))
        {
            let header =
                Packet::walk_served(&frame.frame(), &self.profile).leading_header(&frame.bytes);
            let (time, ends) = (frame.time % 10_000_000_000, self.ends(frame));
            writeln!(text, "  {time} {ends:?} {:?}", header.map(|it| (it.source, it.done)))
                .unwrap();
        }
        text
    }
}

/// The frame as its receiver gets it.
fn arriving(frame: &FrameBuf) -> FrameBuf {
    let port = if frame.direction == Direction::Out { frame.port + 1 } else { DESTINATION_PORT };
    FrameBuf { port, time: frame.time + DELAY, ..frame.clone() }
}

fn options(role: Role) -> Options {
    let mut options = Options::default();
    (options.complete, options.one_clock, options.role) = (true, true, role);
    options.max_fallback = Some(Share(1.0));
    options
}
