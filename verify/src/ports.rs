//! A right packet on the wrong port.

use crate::episode::{Episode, Seen};
use crate::finding::{Detail, Mismatch, name_numbers};
use crate::placement::address_text;
use crate::{Options, Rule};
use foldhash::HashMap;
use sinckit_wire::{LabPort, Port, Setup};
use std::net::IpAddr;
use std::path::Path;

const MOST_ADDRESSES: usize = 1 << 16;

/// Who is behind which port.
#[derive(Debug)]
pub(crate) struct Ports<'a> {
    names: &'a [String],
    /// The setup's, each with its number if it was captured.
    given: Vec<(&'a LabPort, Option<Port>)>,
    /// The ports on which each address has sent.
    learned: HashMap<IpAddr, Vec<Port>>,
}

/// A packet with no copy on a right port.
#[derive(Debug)]
pub(crate) struct Misled {
    pub output: Seen,
    /// It answers a request with L=1.
    is_answer: bool,
    is_result: bool,
    is_partial: bool,
    to: IpAddr,
    right: Vec<Port>,
}

impl<'a> Ports<'a> {
    /// `None` unless ports are numbered alike on both sides.
    pub fn new(setup: &'a Setup, options: &'a Options) -> Option<Self> {
        let names = &options.port_names[..];
        let number = |port: &LabPort| {
            let is_file =
                |name: &str| port.file.as_ref().is_some_and(|file| Path::new(name).ends_with(file));
            let is_it = |name: &String| port.interface.as_ref() == Some(name) || is_file(name);
            names.iter().position(is_it).map(|number| number as Port)
        };
        let given = setup.ports.iter().map(|port| (port, number(port))).collect();
        options.same_ports.then(|| Self { names, given, learned: HashMap::default() })
    }

    pub fn learn(&mut self, sender: IpAddr, port: Port) {
        if self.learned.len() < MOST_ADDRESSES || self.learned.contains_key(&sender) {
            let ports = self.learned.entry(sender).or_default();
            if !ports.contains(&port) {
                ports.push(port);
            }
        }
    }

    /// The first of an episode's outputs that left only where it should not. Below the root of a
    /// tree, `partial` is the node's ID.
    pub fn misled(&self, episode: &Episode, partial: Option<u16>) -> Option<Misled> {
        let to = |output: &Seen| output.outermost_ends(&episode.wraps).dst;
        let packet = |output: &Seen| (output.print, to(output));
        let mut outputs: Vec<&Seen> = episode.outputs.iter().collect();
        outputs.sort_by_key(|output| packet(output));
        outputs.chunk_by(|a, b| packet(a) == packet(b)).find_map(|copies| {
            let (output, to) = (*copies[0], to(copies[0]));
            let is_partial = partial == Some(output.header.source) && !output.header.done;
            let own = episode.inputs_of(output.header.source);
            let own = if is_partial { &episode.inputs[..] } else { own };
            let is_result = output.header.done && own.iter().all(|input| !input.header.done);
            let is_answer = is_result && output.header.loopback;
            let right = match is_answer {
                true => own.iter().map(|input| input.port).collect(),
                false => self.behind(to, own),
            };
            let is_misled = !right.is_empty()
                && !output.integrity.is_damaged()
                && !own.is_empty()
                && copies.iter().all(|copy| !right.contains(&copy.port));
            is_misled.then_some(Misled { output, is_answer, is_result, is_partial, to, right })
        })
    }

    /// Empty if that is not known, or the port was not captured. `inputs` were sent there.
    fn behind(&self, address: IpAddr, inputs: &[Seen]) -> Vec<Port> {
        let has_it = |(port, _): &&(&LabPort, _)| {
            port.network(address).is_some_and(|network| network.addresses.contains(address))
        };
        // What comes from the destination's side goes to any of the other ports.
        let last = self.given.last().filter(|(_, last)| {
            self.given.len() > 1 && inputs.iter().all(|input| Some(input.port) != *last)
        });
        let learned = self.learned.get(&address).into_iter().flatten().copied();
        match self.given.iter().find(has_it).or(last) {
            Some((_, None)) => Vec::new(),
            Some(&(_, Some(port))) => learned.chain([port]).collect(),
            None => learned.collect(),
        }
    }

    pub fn finding(&self, misled: &Misled) -> (Rule, Detail) {
        let name = |&port: &Port| match self.names.get(port as usize) {
            Some(name) if !name.is_empty() => name.clone(),
            _ => port.to_string(),
        };
        let mut right = misled.right.clone();
        right.sort_unstable();
        right.dedup();
        let (ports, wrong) = (right.iter().map(name), name(&misled.output.port));
        let mismatch =
            Mismatch::new("the port", ports.clone().collect::<Vec<_>>().join(" or "), &wrong);
        let ports = name_numbers(["port", "ports"], ports);
        let (rule, what) = match misled.is_result {
            true => (Rule::Loopback, format!("a result for L={}", u8::from(misled.is_answer))),
            false if misled.is_partial => (Rule::Loopback, "a partial".into()),
            false => (Rule::Unchanged, "a forwarded packet".into()),
        };
        let reason = match misled.is_answer {
            true => format!("source {} asked on {ports}", misled.output.header.source),
            false => format!("{} is behind {ports}", address_text(misled.to)),
        };
        (rule, Detail::new(format!("{what} left on port {wrong}, but {reason}")).mismatch(mismatch))
    }
}
