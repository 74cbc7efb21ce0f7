//! INT in a fabric, held against what the links show.

mod paths;
mod reports;
mod values;

use sinckit_sim::{Options, Summary, record};
use sinckit_wire::{Direction, FieldTable, Graph, Nanos, Packet, Profile};
use std::rc::Rc;

/// A frame on a link.
struct Seen {
    time: Nanos,
    from: String,
    to: String,
    bytes: Vec<u8>,
    packet: Packet,
    table: Rc<FieldTable>,
}

impl Seen {
    fn all(&self, name: &str) -> Vec<u64> {
        let field = self.table.get(name).unwrap();
        let slots = (0..).map_while(|nth| self.table.locate(field, nth, &self.packet, &self.bytes));
        slots.map(|slot| slot.get(&self.bytes) as u64).collect()
    }

    /// The outermost, and of a stack the newest.
    fn get(&self, name: &str) -> Option<u64> {
        self.all(name).first().copied()
    }

    fn is_report(&self) -> bool {
        self.get("p4report.version").is_some()
    }

    /// The queue pair and the PSN of a packet of data, or of one that is quoted.
    fn data(&self) -> Option<(u64, u64)> {
        self.get("infiniband.bth.opcode").filter(|&opcode| opcode <= 4)?;
        self.get("infiniband.bth.destqp").zip(self.get("infiniband.bth.psn"))
    }

    fn is_data(&self) -> bool {
        !self.is_report() && self.data().is_some()
    }
}

struct Run {
    frames: Vec<Seen>,
    graph: Graph,
    summary: Summary,
}

fn run(scenario: &str) -> Run {
    let profile = Profile::parse("profile", b"int: {probe_marker: 0x1122334455667788}").unwrap();
    let recording = record(scenario, &profile, &Options::default()).unwrap();
    let (table, topology) = (Rc::new(FieldTable::compile(&profile)), &recording.setup.topology);
    let frames = recording.frames.iter().map(|frame| {
        let name = &recording.interfaces[frame.port as usize];
        let link = topology.links.iter().find(|link| link.name() == *name).unwrap();
        let sender = usize::from(frame.direction == Direction::In);
        Seen {
            time: frame.time,
            from: link.ends[sender].clone(),
            to: link.ends[1 - sender].clone(),
            bytes: frame.bytes.to_vec(),
            packet: Packet::walk(&frame.frame(), &profile),
            table: table.clone(),
        }
    });
    Run { frames: frames.collect(), graph: Graph::new(topology), summary: recording.summary }
}

/// Hosts `a` and `b` on `s1`, then `s2`, and `z` and the collector `c` on `s3`. Each argument is
/// the inside of a key, and `reports` of `int`'s.
fn line(fabric: &str, [int, reports]: [&str; 2], congestion: &str, traffic: &str) -> Run {
    run(&format!(
        "fabric: {{graph: {{switches: [s1, s2, s3], hosts: [a, b, c, z],
                   links: [[a, s1], [b, s1], [s1, s2], [s2, s3], [s3, z], [s3, c]]}}, {fabric}}}
setup: {{congestion: {{mode: ecmp, {congestion}}},
        int: {{reports: {{collector: 10.0.0.3, {reports}}}, {int}}}}}
traffic: [{traffic}]"
    ))
}

impl Run {
    fn data_on(&self, from: &str, to: &str) -> Vec<&Seen> {
        let is_on = |seen: &&Seen| seen.from == from && seen.to == to && seen.is_data();
        self.frames.iter().filter(is_on).collect()
    }

    fn reports_at(&self, collector: &str) -> Vec<&Seen> {
        self.frames.iter().filter(|seen| seen.to == collector && seen.is_report()).collect()
    }

    fn id(&self, name: &str) -> u64 {
        self.graph.id(self.graph.index(name).unwrap()).into()
    }
}
