//! The simulator by itself: its scenarios, its traffic and its figures.

mod closed_forms;
mod control;
mod endings;
mod fabrics;
mod patterns;
mod refusals;
mod seven_steps;

use sinckit_sim::{Options, Recording, record};
use sinckit_wire::{Direction, FieldTable, Nanos, Packet, Profile, Value};

fn run(scenario: &str) -> Recording {
    run_with(scenario, &Options::default())
}

fn run_with(scenario: &str, options: &Options) -> Recording {
    record(scenario, &Profile::default(), options).unwrap()
}

/// A frame, as the decoder reads it.
#[derive(Clone, Debug)]
struct Seen {
    time: Nanos,
    from: String,
    to: String,
    source: String,
    destination: String,
    port: Option<u64>,
    /// Of a packet of data: its queue pair and PSN.
    data: Option<(u64, u64)>,
    /// The CC and AR indicators.
    tag: Option<(u64, u64)>,
    /// A notification's type, and the source port of the flow that it names.
    notice: Option<(u64, u64)>,
}

fn read(recording: &Recording) -> Vec<Seen> {
    let (profile, topology) = (Profile::default(), &recording.setup.topology);
    let table = FieldTable::compile(&profile);
    let seen = recording.frames.iter().map(|frame| {
        let packet = Packet::walk(&frame.frame(), &profile);
        let value = |name: &str| {
            let mut first = None;
            let field = table.get(name).unwrap();
            table.values(field, &packet, &frame.bytes, |value| first = first.or(Some(value)));
            first
        };
        let number = |name: &str| match value(name)? {
            Value::Number(number) => Some(number),
            other => panic!("{name} is {other:?}"),
        };
        let owner = |name: &str| {
            let Some(Value::Ipv4(address)) = value(name) else { return String::new() };
            let mut nodes = topology.nodes.iter();
            nodes.find(|(_, node)| node.addresses.contains(&address.into())).unwrap().0.clone()
        };
        let name = &recording.interfaces[frame.port as usize];
        let link = topology.links.iter().find(|link| link.name() == *name).unwrap();
        let sender = usize::from(frame.direction == Direction::In);
        let is_data = number("infiniband.bth.opcode").is_some_and(|opcode| opcode <= 4);
        let bth = number("infiniband.bth.destqp").zip(number("infiniband.bth.psn"));
        Seen {
            time: frame.time,
            from: link.ends[sender].clone(),
            to: link.ends[1 - sender].clone(),
            source: owner("ip.src"),
            destination: owner("ip.dst"),
            port: number("udp.srcport"),
            data: bth.filter(|_| is_data),
            tag: number("ccm.tag.cc").zip(number("ccm.tag.ar_id")),
            notice: number("ccm.notify.type").zip(number("ccm.notify.srcport")),
        }
    });
    seen.collect()
}

fn data(recording: &Recording) -> Vec<Seen> {
    read(recording).into_iter().filter(|frame| frame.data.is_some()).collect()
}
