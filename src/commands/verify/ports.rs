//! Which file or interface is which port of the device.

use super::Terms;
use crate::dialects::find_port;
use anyhow::ensure;
use sinckit_verify::{CapturePort, OneCapture};
use sinckit_wire::{LabPort, Link, Port, Setup, View};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

/// A point's number, its names, and its place among the setup's ports.
pub type Named = (Port, Vec<String>, Option<Port>);

/// One interface of one capture.
struct Point {
    lane: usize,
    port: Port,
    /// Empty if the capture gives none.
    interface: String,
    /// Its place among the setup's ports.
    listed: Option<usize>,
}

/// What makes two points one port of the device, where the setup does not.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pairing {
    Never,
    ByName,
    /// The lanes before this one are inputs.
    ByPlace(usize),
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Listed(usize),
    Named(String),
    Placed(usize, Port),
}

pub struct Ports {
    listed: Vec<LabPort>,
    /// The path of each capture; empty for a live one.
    lanes: Vec<String>,
    points: Vec<Point>,
    by_place: HashMap<(usize, Port), usize>,
    pairing: Pairing,
    /// Frames keep their point's number, and the verifier is told each point's port.
    is_apart: bool,
    /// Frames get their place in place of a number.
    lanes_a_side: Option<[usize; 2]>,
    numbers: HashMap<Identity, Port>,
    names: Vec<String>,
}

impl Ports {
    pub fn new(setup: &Setup) -> Self {
        Self {
            listed: setup.ports.clone(),
            lanes: Vec::new(),
            points: Vec::new(),
            by_place: HashMap::new(),
            pairing: Pairing::Never,
            is_apart: false,
            lanes_a_side: None,
            numbers: HashMap::new(),
            names: Vec::new(),
        }
    }

    pub fn add_lane(&mut self, path: &Path) -> usize {
        self.lanes.push(path.to_string_lossy().into());
        self.lanes.len() - 1
    }

    /// `interfaces` are the lane's names, by port.
    pub fn point(&mut self, lane: usize, port: Port, interfaces: &[String]) -> usize {
        if let Some(&known) = self.by_place.get(&(lane, port)) {
            return known;
        }
        let interface = interfaces.get(port as usize).cloned().unwrap_or_default();
        let listed = find_port(&self.listed, &self.lanes[lane], &interface);
        self.by_place.insert((lane, port), self.points.len());
        self.points.push(Point { lane, port, interface, listed });
        self.points.len() - 1
    }

    /// What goes into the `port` of a frame.
    pub fn number(&mut self, lane: usize, port: Port, interfaces: &[String]) -> Port {
        if let Some([inputs, outputs]) = self.lanes_a_side {
            let (place, lanes) =
                if lane < inputs { (lane, inputs) } else { (lane - inputs, outputs) };
            return if lanes == 1 { port } else { place as Port };
        }
        let point = self.point(lane, port, interfaces);
        let number = self.device_port(point);
        if self.is_apart { point as Port } else { number }
    }

    /// For one capture a side, with so many lanes each. Gives a note if the names had to
    /// decide, or could not.
    pub fn pair(
        &mut self,
        terms: &mut Terms<'_>,
        lanes: [usize; 2],
    ) -> anyhow::Result<Option<String>> {
        let [inputs, outputs] = [true, false].map(|is_input| {
            let side = self.points.iter().filter(|point| (point.lane < lanes[0]) == is_input);
            let names: BTreeSet<&str> = side.clone().map(|point| &*point.interface).collect();
            let are_real = names.len() == side.count() && names.iter().all(|name| is_real(name));
            if are_real { names } else { BTreeSet::new() }
        });
        let is_evident = inputs.len() > 1 && inputs == outputs;
        let mut note = None;
        self.pairing = match terms.same_ports {
            Some(false) => Pairing::Never,
            _ if self.are_all_listed() => Pairing::ByName,
            Some(true) if !inputs.is_disjoint(&outputs) => Pairing::ByName,
            Some(true) => {
                ensure!(
                    lanes[0] == lanes[1],
                    "--same-ports pairs each --in with an --out, but there are {} and {}; name the \
                     `file` of each of the setup's `ports` instead",
                    lanes[0],
                    lanes[1]
                );
                Pairing::ByPlace(lanes[0])
            }
            None if is_evident => {
                note = Some(
                    "interfaces of one name are taken for one port; --same-ports=no undoes that",
                );
                Pairing::ByName
            }
            None => {
                let sent = self.points.iter().filter(|point| point.lane < lanes[0]).count();
                note = (lanes[0] == lanes[1] && sent > 1 && 2 * sent == self.points.len()).then_some(
                    "ports are not judged; if both sides have the same ones, say so with --same-ports",
                );
                Pairing::Never
            }
        };
        self.settle(terms, self.pairing != Pairing::Never);
        Ok(note.map(Into::into))
    }

    /// For one capture of both directions.
    pub fn keep_apart(&mut self, terms: &mut Terms<'_>) {
        self.is_apart = true;
        self.settle(terms, terms.same_ports.unwrap_or(self.are_all_listed()));
    }

    /// For the two sides of a fabric's device, with so many lanes each. Interfaces that are named
    /// after links stay apart; otherwise a port is its place in its file, or its file's place.
    pub fn place(&mut self, terms: &mut Terms<'_>, lanes: [usize; 2]) -> Vec<Named> {
        let links: BTreeSet<String> = terms.setup.topology.links.iter().map(Link::name).collect();
        let is_link = |name: &String| {
            let stem = Path::new(name).file_stem().and_then(|stem| stem.to_str());
            links.contains(name) || stem.is_some_and(|stem| links.contains(stem))
        };
        if self.are_all_listed() || self.named().any(|(_, names, _)| names.iter().any(is_link)) {
            self.is_apart = true;
            return self.named().collect();
        }
        self.lanes_a_side = Some(lanes);
        let has_ports = match lanes {
            [1, 1] => self.points.iter().any(|at| at.port > 0 || at.interface.starts_with("port")),
            [inputs, outputs] => inputs == outputs,
        };
        terms.options.same_ports = terms.same_ports.unwrap_or(has_ports);
        Vec::new()
    }

    pub fn len(&self) -> usize {
        self.points.len()
    }

    pub fn named(&self) -> impl Iterator<Item = Named> {
        self.points.iter().zip(0..).map(|(point, index)| {
            let names = [&*point.interface].into_iter().chain(self.file_names(point.lane));
            (index, names.map(Into::into).collect(), point.listed.map(|place| place as Port))
        })
    }

    /// Describes the points from `first` on. `views` are by lane.
    pub fn describe(&self, first: usize, views: &[Option<View>], capture: &mut OneCapture<'_>) {
        for (index, point) in self.points.iter().enumerate().skip(first) {
            let mut about = CapturePort::default();
            about.names =
                self.file_names(point.lane).chain([&*point.interface]).map(Into::into).collect();
            about.view = views.get(point.lane).copied().flatten();
            // The interfaces of this machine, and those of the one file that `replay` recorded.
            about.is_two_way =
                matches!(&self.lanes[..], [path] if path.is_empty() || about.view.is_some());
            about.device_port = self.numbers.get(&self.identity(point)).copied();
            capture.describe(index as Port, about);
        }
    }

    fn settle(&mut self, terms: &mut Terms<'_>, same_ports: bool) {
        (0..self.points.len()).for_each(|point| _ = self.device_port(point));
        (terms.options.same_ports, terms.options.port_names) = (same_ports, self.names.clone());
    }

    fn are_all_listed(&self) -> bool {
        self.points.iter().all(|point| point.listed.is_some())
    }

    fn file_names(&self, lane: usize) -> impl Iterator<Item = &str> {
        let path = self.lanes[lane].as_str();
        [path].into_iter().chain(Path::new(path).file_name().and_then(|name| name.to_str()))
    }

    fn identity(&self, point: &Point) -> Identity {
        match (point.listed, self.pairing) {
            (_, Pairing::ByPlace(inputs)) => Identity::Placed(point.lane % inputs, point.port),
            (Some(index), Pairing::ByName) => Identity::Listed(index),
            (Some(index), _) if self.is_apart => Identity::Listed(index),
            (None, Pairing::ByName) => Identity::Named(point.interface.clone()),
            _ => Identity::Placed(point.lane, point.port),
        }
    }

    fn device_port(&mut self, point: usize) -> Port {
        let point = &self.points[point];
        let file = &self.lanes[point.lane];
        let listed = point.listed.map(|index| &self.listed[index]);
        let name = match listed.and_then(|port| port.interface.clone().or(port.file.clone())) {
            Some(name) => name,
            None if point.interface.is_empty() => file.clone(),
            None if self.lanes.len() == 1 || self.pairing == Pairing::ByName => {
                point.interface.clone()
            }
            None => format!("{} of {file}", point.interface),
        };
        *self.numbers.entry(self.identity(point)).or_insert_with(|| {
            self.names.push(name);
            self.names.len() as Port - 1
        })
    }
}

/// Whether a name is that of an interface, rather than one that a writer makes up.
fn is_real(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    !matches!(stem, "" | "port" | "any" | "-" | "unknown")
}
