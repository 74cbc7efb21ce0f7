//! Packets that go into a node and do not come out, or not as one would know them.

use super::header::{Header, half_word};
use super::post;
use crate::fabric::{Bench, Crossing, NodeId};
use crate::finding::Detail;
use crate::ledger::Charge;
use crate::recent::Recent;
use crate::{Rule, Side};
use sinckit_wire::{LayerKind, Nanos, Origin};
use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;

const MOST_STRANGERS: usize = 4096;
const MOST_CONDEMNED: usize = 64;
/// A shorter payload may end another frame by chance.
const LEAST_CONDEMNED: usize = 20;
const USUAL_MTU: usize = 1500;
const FRAGMENT_OFFSET: u16 = 0x1FFF;
/// A fragment's length is cut to a multiple of this.
const FRAGMENT_UNIT: usize = 8;

type Ends = (IpAddr, IpAddr);

#[derive(Debug, Default)]
pub(super) struct Losses {
    nodes: BTreeMap<NodeId, Node>,
    /// By IP ID, the longest whole IPv4 packet that had INT or was to get it.
    whole: Recent<(NodeId, Ends, u16), (usize, Origin), 65_536>,
}

#[derive(Debug, Default)]
struct Node {
    /// Outputs that no input is like.
    strangers: VecDeque<Stranger>,
    /// The latest payloads behind a GRE shim that names no protocol, which a sink discards.
    condemned: VecDeque<(Vec<u8>, Origin)>,
    /// In bytes of IP.
    longest_sent: usize,
}

#[derive(Debug)]
struct Stranger {
    ends: Ends,
    time: Nanos,
    frame: (Side, Origin),
    /// A finding has named it, or the node was sent packets that it cannot read.
    is_explained: bool,
}

fn ends(crossing: &Crossing) -> Option<Ends> {
    crossing.routed_flow().map(|flow| (flow.src, flow.dst))
}

/// The IP ID and the fragment's offset.
fn numbers(crossing: &Crossing) -> Option<(u16, u16)> {
    let header = crossing.packet.ip().filter(|ip| ip.kind == LayerKind::Ipv4)?;
    let header = header.header(crossing.bytes());
    Some((half_word(header, 4), half_word(header, 6) & FRAGMENT_OFFSET))
}

impl Losses {
    /// For a packet that has INT, or is to get it.
    pub fn enter(&mut self, node: NodeId, input: &Crossing) {
        if let Some((ends, (id, _))) = ends(input).zip(numbers(input)) {
            let this = (post::ip_len(input), input.frame.origin);
            let longest = self.whole.entry((node, ends, id), || this);
            *longest = if this.0 >= longest.0 { this } else { *longest };
        }
    }

    pub fn leave(&mut self, node: NodeId, output: &Crossing) {
        let longest = &mut self.nodes.entry(node).or_default().longest_sent;
        *longest = post::ip_len(output).max(*longest);
    }

    /// For a packet that the sink is to discard, and that has no identity behind its INT.
    pub fn condemn(&mut self, bench: &mut Bench<'_>, node: NodeId, input: &Crossing) {
        let shim = Header::all(input).next().map(|header| header.shim);
        let payload = shim.and_then(|shim| shim.layer.bytes(shim.frame).get(shim.size()..));
        let Some(payload) = payload.filter(|it| it.len() >= LEAST_CONDEMNED) else { return };
        bench.ledger.check(&[Rule::IntGreProtocol], 1);
        let condemned = &mut self.nodes.entry(node).or_default().condemned;
        if condemned.len() == MOST_CONDEMNED {
            condemned.pop_front();
        }
        condemned.push_back((payload.into(), input.frame.origin));
    }

    /// For an output without an input.
    pub fn judge_condemned(&self, bench: &mut Bench<'_>, node: NodeId, output: &Crossing) {
        let mut condemned = self.nodes.get(&node).into_iter().flat_map(|node| &node.condemned);
        if let Some(&(_, input)) = condemned.rfind(|(payload, _)| output.bytes().ends_with(payload))
        {
            bench.charge(Some(node), Charge::new(Rule::IntGreProtocol), || {
                Detail::new("a GRE shim's next protocol is no EtherType, and the sink forwarded it")
                    .frames([output.sent(), (Side::In, input)])
            });
        }
    }

    /// For an output without an input.
    pub fn appear(
        &mut self,
        bench: &mut Bench<'_>,
        node: NodeId,
        output: &Crossing,
        is_explained: bool,
    ) {
        self.judge_condemned(bench, node, output);
        let Some(ends) = ends(output) else { return };
        let is_explained = is_explained || output.packet.fragment;
        if let Some((id, 0)) = numbers(output).filter(|_| output.packet.fragment)
            && let Some(&(len, input)) = self.whole.get(&(node, ends, id))
        {
            let mtu = output.from.and_then(|port| post::mtu(bench, port));
            bench.ledger.check(&[Rule::IntFragment], 1);
            // A router may fragment a packet that was too long as it came.
            if len <= mtu.unwrap_or(post::ip_len(output) + FRAGMENT_UNIT - 1) {
                bench.charge(Some(node), Charge::new(Rule::IntFragment), || {
                    let (src, dst) = ends;
                    Detail::new(format!(
                        "a packet from {src} to {dst} left in fragments, although its {len} bytes \
                         would have fitted without more INT"
                    ))
                    .frames([output.sent(), (Side::In, input)])
                });
            }
        }
        let strangers = &mut self.nodes.entry(node).or_default().strangers;
        if strangers.len() == MOST_STRANGERS {
            strangers.pop_front();
        }
        strangers.push_back(Stranger {
            ends,
            time: output.time(),
            frame: output.sent(),
            is_explained,
        });
    }

    /// For a sound packet that had INT or was to get it, and had no output.
    pub fn vanish(&mut self, bench: &mut Bench<'_>, node: NodeId, input: &Crossing, at_sink: bool) {
        let (Some(flow), state) = (input.flow, self.nodes.entry(node).or_default()) else { return };
        let known = [ends(input), Some((flow.src, flow.dst))];
        let is_like = |it: &Stranger| it.time >= input.time() && known.contains(&Some(it.ends));
        let stranger = state.strangers.iter().position(is_like);
        if let Some(stranger) = stranger.and_then(|at| state.strangers.remove(at)) {
            if !stranger.is_explained {
                let rule = if at_sink { Rule::IntSinkRestores } else { Rule::IntUnchanged };
                let doubt = bench.edges.of_missing_input(stranger.time);
                bench.charge(Some(node), Charge::new(rule).doubt(doubt), || {
                    Detail::new(format!(
                        "a packet of {flow} left with another payload or other ports"
                    ))
                    .frames([stranger.frame, input.received()])
                });
            }
            return;
        }
        let mtu = post::least_mtu(bench, node).unwrap_or(USUAL_MTU.max(state.longest_sent));
        let target = input.routed_flow().and_then(|flow| bench.map.by_address(flow.dst));
        let has_route = !bench.map.has_links() || target.is_some_and(|it| has_way(bench, node, it));
        if post::ip_len(input) > mtu
            || input.packet.hops_left(input.bytes()).is_some_and(|left| left <= 1)
            || !has_route
            || post::may_have_dropped(bench, node, input.time())
        {
            return;
        }
        bench.ledger.check(&[Rule::IntLost], 1);
        let doubt = bench.edges.of_missing_output(input.time(), input.time());
        bench.charge(Some(node), Charge::new(Rule::IntLost).doubt(doubt), || {
            let with =
                if Header::all(input).next().is_some() { "with INT" } else { "that is watched" };
            Detail::new(format!("a packet of {flow} {with} went in and did not come out"))
                .why(Some("no queue there was seen to reach half of `congestion.queue`".into()))
                .frames([input.received()])
        });
    }
}

fn has_way(bench: &mut Bench<'_>, from: NodeId, to: NodeId) -> bool {
    from != to && !bench.map.next_hops(0, from, to).is_empty()
}
