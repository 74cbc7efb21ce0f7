//! The node that adds INT.

use super::header::{Form, Header, Signal, WORD, dscp, half_word, signals_int, source_only};
use super::post::{self, SURE_MTU};
use super::sheet::{Hex, Sheet, ours};
use super::step::Step;
use crate::fabric::{Bench, Crossing, End, Flow, NodeId};
use crate::finding::Detail;
use crate::ledger::Charge;
use crate::recent::Recent;
use crate::{Rule, Side};
use sinckit_wire::text::count;
use sinckit_wire::{IntMode, IntSetup, IntSignal, IntVersion, LayerKind, Nanos, Origin, Profile};
use std::collections::{BTreeMap, BTreeSet};

/// A sample may stray by so many standard deviations.
const DEVIATIONS: f64 = 6.0;
const MOST_PORTS: usize = 4096;

#[derive(Debug, Default)]
pub(super) struct Sources {
    /// The source port of the UDP header that was added to a flow.
    ports: Recent<(Option<NodeId>, Flow), u16, 65_536>,
    /// Where a device without a topology has been seen to take packets.
    entrances: BTreeSet<End>,
    samples: BTreeMap<NodeId, Sample>,
}

#[derive(Debug)]
struct Sample {
    watched: u64,
    taken: u64,
    first: (Side, Origin),
    span: [Nanos; 2],
}

impl Sources {
    /// For the first sighting of a packet with INT.
    pub fn judge_port(&mut self, sheet: &mut Sheet, crossing: &Crossing, header: &Header<'_>) {
        if let Some(flow) = crossing.flow.filter(|_| header.shim.npt() == Some(2)) {
            let port = half_word(header.shim.host.header(crossing.bytes()), 0);
            let first = *self.ports.entry((crossing.sender(), flow), || port);
            let flaw = sheet.expect(Rule::IntUdpHeader, "udp.srcport", [first, port]);
            flaw.into_iter().for_each(|flaw| flaw.because("the flow's first packet had that one"));
        }
    }

    pub fn judge_added(
        &mut self,
        sheet: &mut Sheet,
        bench: &mut Bench<'_>,
        step: &Step<'_>,
        header: &Header<'_>,
    ) {
        self.judge_port(sheet, step.output, header);
        step.judge_growth(sheet);
        let Some(node) = step.node else { return };
        judge_first_hop(sheet, bench, step, header);
        let (int, frames) = (&bench.profile.int, [step.input, step.output]);
        let [before, after] = frames.map(|it| it.class().is_some_and(|it| signals_int(it.0, int)));
        if header.shim.signal() == Signal::Port && header.shim.npt() != Some(0) {
            let text = "INT is signalled by port, and the packet was given INT's DSCP too";
            sheet.require(Rule::IntOneSignal, before || !after, text);
        }
        if header.form == Form::V1 && !header.asks_for_replicas() {
            sheet.expect(Rule::IntV1Reserved, "p4int.c", [0, u8::from(header.is_copy())]);
        }
        if let Some(duty) = step.duty {
            let text = "it was given INT, although the node is not its source";
            sheet.require(Rule::IntSource, duty.source, text);
        }
        let Some(setup) = &bench.setup.int else { return };
        judge_against_setup(sheet, (setup, bench.profile), step, header);
        if self.entrances.len() < MOST_PORTS {
            self.entrances.extend(step.input.to);
        }
        if (setup.sample > 1 || setup.clone) && post::is_watched(bench, step.input) {
            let sample = self.sample(node, step.input);
            sample.taken += 1;
            sample.watched += u64::from(!setup.clone);
        }
    }

    /// For a packet that came and left without INT.
    pub fn judge_plain(&mut self, sheet: &mut Sheet, bench: &Bench<'_>, step: &Step<'_>) {
        let (Some(setup), Some(node)) = (&bench.setup.int, step.node) else { return };
        if !self.takes_from(bench, step.input, step.duty) || setup.mode == IntMode::Xd {
            return;
        }
        if setup.signal == IntSignal::Dscp
            && post::is_segment(step.output)
            && let Some(ip) = step.output.packet.ip()
        {
            let is_marked = signals_int(dscp(ip, step.output.bytes()), &bench.profile.int);
            sheet.require(Rule::IntSignal, !is_marked, "it has INT's DSCP, and no INT");
        }
        let fixed = least_growth(setup, bench.profile, step.input);
        let fits = step.has_room(fixed).unwrap_or(post::ip_len(step.output) + fixed <= SURE_MTU);
        if !post::is_watched(bench, step.input) {
            sheet.check(&[Rule::IntSource]);
        } else if !fits {
            step.mtu.into_iter().for_each(|_| sheet.check(&[Rule::IntMtu]));
        } else if setup.sample > 1 || setup.clone {
            self.sample(node, step.input).watched += 1;
        } else {
            sheet.fail(Rule::IntSource, "the setup watches it, and it left without INT".into());
        }
    }

    /// Whether a packet is the source's to take. A lone device's senders are on its first port.
    pub fn takes_from(
        &self,
        bench: &Bench<'_>,
        input: &Crossing,
        duty: Option<sinckit_wire::Duty>,
    ) -> bool {
        let is_entrance = |port: End| port.port == 0 || self.entrances.contains(&port);
        duty.is_some_and(|duty| duty.source && !duty.sink)
            && (bench.map.has_links() || input.to.is_some_and(is_entrance))
    }

    fn sample(&mut self, node: NodeId, input: &Crossing) -> &mut Sample {
        let (first, span) = (input.received(), [input.time(); 2]);
        let sample =
            self.samples.entry(node).or_insert(Sample { watched: 0, taken: 0, first, span });
        sample.span[1] = input.time();
        sample
    }

    pub fn finish(&self, bench: &mut Bench<'_>) {
        let Some(setup) = &bench.setup.int else { return };
        for (&node, &Sample { watched, taken, first, span }) in &self.samples {
            let due = watched as f64 / f64::from(setup.sample);
            let leeway = match setup.sample {
                1 => 0.0,
                _ => DEVIATIONS * due.sqrt() + DEVIATIONS / 2.0,
            };
            bench.ledger.check(&[Rule::IntSource], 1);
            // A queue may take a clone, or the packet that it was made of.
            let is_lossy =
                setup.clone && span.iter().any(|&at| post::may_have_dropped(bench, node, at));
            if (taken as f64 - due).abs() > leeway && !is_lossy {
                let doubt = match (taken as f64 - due).abs() <= leeway + 1.0 {
                    true => bench.edges.of_missing_output(span[0], span[1]),
                    false => crate::edges::Doubt::GAPS,
                };
                bench.charge(Some(node), Charge::new(Rule::IntSource).doubt(doubt), || {
                    let (packets, sample) = (count(watched, "watched packet"), setup.sample);
                    Detail::new(format!(
                        "INT was added for {taken} of {packets}, and `sample` is {sample}"
                    ))
                    .frames([first])
                });
            }
        }
    }
}

/// The stack and the flags with which a packet leaves the source itself.
fn judge_first_hop(sheet: &mut Sheet, bench: &mut Bench<'_>, step: &Step<'_>, header: &Header<'_>) {
    if header.form == Form::Mx {
        return;
    }
    sheet.require(Rule::IntExceeded, !header.e(), "it left the source with E set");
    let (words, hop) = (header.stack_words(), header.hop_words());
    let Some(own) = header.source_words(&bench.profile.int).filter(|_| hop > 0) else { return };
    let hops = words.saturating_sub(own) / hop;
    let text = format_args!("it left the source with {hops} hops");
    sheet.require(Rule::IntPush, hops <= 1, text);
    if let Some(setup) = &bench.setup.int {
        let (field, limits) = match header.form {
            Form::V05 => ("p4int.max_hops", [setup.hops, header.bytes[2]]),
            _ => ("p4int.remaining_hops", [setup.hops - hops.min(1) as u8, header.hops_left()]),
        };
        let flaw = sheet.expect(Rule::IntHopCount, field, limits);
        flaw.into_iter().for_each(|flaw| flaw.because("the setup's `int.hops` is the limit"));
    }
    if hops > 0 {
        sheet.require(Rule::IntMtu, !header.m(), "M is set, although the source pushed its hop");
        step.judge_hop(sheet, bench, header);
    } else if header.m() {
        step.judge_skip(sheet, WORD * (hop + own.saturating_sub(words)));
    } else if header.form != Form::V05 && step.has_room(WORD * hop) == Some(false) {
        sheet.fail(Rule::IntMtu, "the source's hop does not fit the MTU, and M is not set".into());
    }
}

fn judge_against_setup(
    sheet: &mut Sheet,
    (setup, profile): (&IntSetup, &Profile),
    step: &Step<'_>,
    header: &Header<'_>,
) {
    let rule = Rule::IntSource;
    let text = "it was given INT, although the setup's `int.watch` leaves it out";
    sheet.require(rule, post::is_on_list(setup, step.input), text);
    let form = match (setup.version, setup.mode) {
        (_, IntMode::Xd) => "none",
        (IntVersion::V1_0, _) => Form::V1.name(),
        (IntVersion::V0_5, _) => Form::V05.name(),
        (_, IntMode::Mx) => Form::Mx.name(),
        _ => Form::Md.name(),
    };
    sheet.expect(rule, "the header", [form, header.form.name()]);
    sheet.expect(rule, "p4int.bitmap", [setup.instructions, header.bitmap()].map(Hex));
    sheet.expect(rule, "p4int.domain", [setup.domain, header.domain()].map(Hex));
    let asked = [setup.ds_instruction, header.ds_instruction()];
    sheet.expect(rule, "p4int.ds_instruction", asked.map(Hex));
    if !header.form.is_old() {
        sheet.expect(rule, "p4int.d", [setup.clone, header.is_copy()].map(u8::from));
    }
    let shim = header.shim;
    let signal = match setup.signal {
        IntSignal::Dscp => Signal::Dscp,
        IntSignal::Probe => Signal::Probe,
        _ => Signal::Port,
    };
    let is_by_chance = shim.npt().is_none_or(|npt| npt == 0)
        && signals_int(dscp(shim.ip, shim.frame), &profile.int)
        && signal == Signal::Dscp;
    if matches!(shim.host.kind, LayerKind::Udp | LayerKind::Tcp) && !is_by_chance {
        let names = [signal.name(), shim.signal().name()];
        sheet.expect(ours(Rule::IntOneSignal), "p4int.signal", names);
    }
}

/// The bytes that a source adds even without a hop.
fn least_growth(setup: &IntSetup, profile: &Profile, input: &Crossing) -> usize {
    let adds_udp = setup.signal == IntSignal::Udp
        || setup.signal == IntSignal::Port && input.packet.udp().is_none();
    let own = source_only(&profile.int, setup.domain, setup.ds_instruction).map_or(0, |it| it.0);
    let fixed = if setup.version == IntVersion::V1_0 { 12 } else { 16 };
    fixed + WORD * own + if adds_udp || setup.signal == IntSignal::Probe { 8 } else { 0 }
}
