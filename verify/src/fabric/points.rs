//! Who sent a frame to whom, by where it was captured.

use super::{Crossing, End, Map, NodeId};
use crate::Side;
use foldhash::HashMap;
use sinckit_wire::{CaptureSetup, Direction, LinkType, Mac, Port, View};
use std::path::Path;
use wildmatch::WildMatch;

/// Added to a capture's port where the device's is not known, so that it is none of its links.
pub(super) const UNKNOWN_PORT: Port = 1 << 30;

/// What is known of one file or interface.
#[derive(Clone, Copy, Debug, Default)]
struct Point {
    /// In the order of the link's `ends`.
    link: Option<[End; 2]>,
    device_port: Option<Port>,
    /// It has only this side of the device.
    side: Option<Side>,
}

#[derive(Debug)]
pub(super) struct Points<'a> {
    capture: &'a CaptureSetup,
    links: HashMap<String, usize>,
    by_mac: HashMap<Mac, NodeId>,
    points: HashMap<Port, Point>,
    /// A frame's own port is the device's, unless it was described.
    same_ports: bool,
    /// Frames of which neither end is known, although there are nodes.
    pub strays: u64,
    /// Frames of the device whose port is not known, although it has links.
    pub portless: u64,
}

impl<'a> Points<'a> {
    pub fn new(map: &Map, capture: &'a CaptureSetup, same_ports: bool) -> Self {
        let nodes = (0..map.graph.len()).filter(|_| map.has_links());
        let macs = nodes.map(|node| (map.graph.mac(node), node));
        let given = capture.switch_macs.iter().filter_map(|&mac| Some((mac, map.device?)));
        Self {
            capture,
            links: map.topology.links.iter().map(|link| link.name()).zip(0..).collect(),
            by_mac: macs.chain(given).collect(),
            points: HashMap::default(),
            same_ports,
            strays: 0,
            portless: 0,
        }
    }

    /// Gives the link that the point captures.
    pub fn describe(
        &mut self,
        map: &Map,
        port: Port,
        names: &[&str],
        place: Option<Port>,
    ) -> Option<usize> {
        let stems = names.iter().filter_map(|name| Path::new(name).file_stem()?.to_str());
        let link = names.iter().copied().chain(stems).find_map(|name| self.links.get(name));
        let is_among = |patterns: &[String]| {
            let mut patterns = patterns.iter().map(|pattern| WildMatch::new(pattern));
            patterns.any(|pattern| names.iter().any(|name| pattern.matches(name)))
        };
        let sides = [(&self.capture.inputs, Side::In), (&self.capture.outputs, Side::Out)];
        let side = sides.into_iter().find(|(patterns, _)| is_among(patterns)).map(|(_, side)| side);
        let of_place = || Some(map.graph.ports(map.device?).get(place? as usize)?.link);
        let captured = link.copied().or_else(of_place);
        let link = link.map(|&link| map.ends(link));
        self.points.insert(port, Point { link, device_port: place, side });
        captured
    }

    /// Fills in the ends. `side` is given where the captures are the device's two sides.
    pub fn place(&mut self, map: &Map, crossing: &mut Crossing, side: Option<Side>) {
        let port = crossing.frame.port;
        let unlisted = Point { device_port: self.same_ports.then_some(port), ..Point::default() };
        let point = self.points.get(&port).copied().unwrap_or(unlisted);
        let owners = self.owners(crossing);
        let side = side.or(point.side);
        match (point.link, map.device) {
            (Some(ends), _) if side.is_none() || map.device.is_none() => {
                let way = on_link(ends, crossing.frame.direction, owners);
                way.into_iter().for_each(|way| travel(map, crossing, way));
            }
            (_, Some(device)) => {
                if let Some(side) = side.or_else(|| self.side_of(crossing, device, owners)) {
                    self.at_device(map, crossing, (device, side), point, owners);
                }
            }
            _ => {
                let way = owners[0].zip(owners[1]).and_then(|(from, to)| between(map, from, to));
                way.into_iter().for_each(|way| travel(map, crossing, way));
            }
        }
        self.strays += u64::from(!map.graph.is_empty() && crossing.from.or(crossing.to).is_none());
    }

    /// The nodes with the source and the destination MAC.
    fn owners(&self, crossing: &Crossing) -> [Option<NodeId>; 2] {
        let header =
            crossing.bytes().get(..12).filter(|_| crossing.frame.link == LinkType::ETHERNET);
        [6, 0].map(|at| self.by_mac.get(&Mac(*header?[at..].first_chunk()?)).copied())
    }

    fn side_of(
        &self,
        crossing: &Crossing,
        device: NodeId,
        [source, destination]: [Option<NodeId>; 2],
    ) -> Option<Side> {
        match (self.capture.view, crossing.frame.direction) {
            (Some(View::Switch), Direction::In) | (Some(View::Tester), Direction::Out) => {
                Some(Side::In)
            }
            (Some(View::Switch), Direction::Out) | (Some(View::Tester), Direction::In) => {
                Some(Side::Out)
            }
            _ if source == Some(device) => Some(Side::Out),
            _ => (source.is_some() || destination == Some(device)).then_some(Side::In),
        }
    }

    fn at_device(
        &mut self,
        map: &Map,
        crossing: &mut Crossing,
        (node, side): (NodeId, Side),
        point: Point,
        owners: [Option<NodeId>; 2],
    ) {
        let ports = map.graph.ports(node);
        let named = point.link.into_iter().flatten().find(|end| end.node == node);
        let port = (named.map(|end| end.port))
            .or(point.device_port.filter(|&port| (port as usize) < ports.len()))
            .or((ports.len() == 1).then_some(0))
            .or_else(|| Some(between(map, node, owners[side as usize]?)?[0].port));
        let unknown = if map.has_links() { UNKNOWN_PORT } else { 0 };
        self.portless += u64::from(port.is_none() && map.has_links());
        let own = End { node, port: port.unwrap_or(crossing.frame.port | unknown) };
        crossing.link = ports.get(own.port as usize).map(|port| port.link);
        crossing.is_lost =
            crossing.link.is_some_and(|link| !map.topology.is_up(link, crossing.time()));
        (crossing.from, crossing.to) = match side {
            Side::In => (map.peer(own), Some(own)),
            Side::Out => (Some(own), map.peer(own)),
        };
    }
}

/// By the file's flags, else by the MACs.
fn on_link(
    [first, second]: [End; 2],
    direction: Direction,
    [source, destination]: [Option<NodeId>; 2],
) -> Option<[End; 2]> {
    let goes = |from: End, to: End| source == Some(from.node) || destination == Some(to.node);
    match direction {
        Direction::Out => Some([first, second]),
        Direction::In => Some([second, first]),
        Direction::Unknown if goes(first, second) => Some([first, second]),
        Direction::Unknown => goes(second, first).then_some([second, first]),
    }
}

/// The only link between two nodes.
fn between(map: &Map, from: NodeId, to: NodeId) -> Option<[End; 2]> {
    let mut ports = map.graph.ports(from).iter().zip(0..).filter(|(peer, _)| peer.node == to);
    let (peer, port) = ports.next().filter(|_| ports.next().is_none())?;
    Some([End { node: from, port }, End { node: to, port: peer.port }])
}

/// For a frame that was stamped as its first bit left.
fn travel(map: &Map, crossing: &mut Crossing, [from, to]: [End; 2]) {
    let index = map.graph.ports(from.node)[from.port as usize].link;
    let (link, sent) = (&map.topology.links[index], crossing.time());
    let on_wire = link.rate.map_or(0, |rate| rate.time_for(crossing.frame.wire_len as usize));
    crossing.arrives = sent + on_wire + link.delay.map_or(0, |delay| delay.0);
    let is_down = |time| !map.topology.is_up(index, time);
    crossing.is_lost = !link.down.is_empty() && (is_down(sent) || is_down(crossing.arrives));
    (crossing.from, crossing.to, crossing.link) = (Some(from), Some(to), Some(index));
}
