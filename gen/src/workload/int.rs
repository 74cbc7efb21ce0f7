//! What an INT node's neighbour sends: flows without INT, or with a stack that others have begun.

use super::ccm::{Fields, Flows, enter, written};
use super::{Plan, Site, Work};
use crate::problem::{At, Problem, Result, forbid};
use crate::script::{self, IntCarrier, IntMode, IntSignal};
use crate::template::Template;
use crate::wrapping::Route;
use sinckit_wire::craft::telemetry::Carried;
use sinckit_wire::craft::{Header, Payload};
use sinckit_wire::{IntVersion, LayerKind};

/// The stack's node IDs count on from here, clear of those that small labs give their devices.
const BEFORE_FIRST_NODE: u32 = 100;
const DEFAULT_HOPS: u8 = 2;
const DEFAULT_HOP_LIMIT: u8 = 8;
const DEFAULT_SIZE: usize = 100;
/// The random bytes that end a payload, so that no two packets are alike.
const UNIQUE_BYTES: usize = 8;
/// What a Geneve option can hold behind the MD header of version 2, and of the older ones.
const GENEVE_WORDS: [usize; 2] = [28, 29];

pub(crate) fn plan_int<'a>(keys: &script::Int, site: &mut Site<'_>) -> Result<Plan<'a>> {
    enter(site, [keys.from.as_ref(), keys.to.as_ref()])?;
    check(keys, site)?;
    let flows = Flows::new(site, keys.source_port, keys.flows)?;
    let headers = headers(keys, site);
    let empty = build(site, &headers, 0)?;
    let size = payload_size(keys, site, &empty)?;
    // An error is to name the entry, which has no `headers`.
    build(site, &headers, size)?;
    let mut fields = flow_fields(keys, site, &flows, size);
    if let Some(carried) = Carried::find(&empty.packet, &empty.bytes) {
        fields.extend(int_fields(keys, site, &carried, &empty)?);
    }
    let mut plan = flows.plan(site, (&headers, &vec![0; size]), fields, keys.count)?;
    let end = plan.templates[0].packet.ip().map_or(size, |ip| ip.end());
    plan.work = Work::Noise(end - size.min(UNIQUE_BYTES)..end);
    Ok(plan)
}

fn check(keys: &script::Int, site: &Site<'_>) -> Result<()> {
    let of_stack = [("hops", keys.hops.is_some()), ("remaining", keys.remaining.is_some())];
    let of_header = [
        ("version", keys.version.is_some()),
        ("signal", keys.signal.is_some()),
        ("bitmap", keys.bitmap.is_some()),
        ("clone", keys.clone.is_some()),
        ("domain", keys.domain.is_some()),
        ("ds_instruction", keys.ds_instruction.is_some()),
    ];
    let is_added = keys.over == Some(IntCarrier::AddedUdp);
    match keys.mode.unwrap_or_default() {
        IntMode::Md => {}
        IntMode::Mx => forbid(&site.path, &of_stack, "is for `mode: md`, which has a stack")?,
        IntMode::None => {
            let of_int = [&of_stack[..], &of_header].concat();
            forbid(&site.path, &of_int, "does not go with `mode: none`, which sends no INT")?;
            forbid(&site.path, &[("over", is_added)], "cannot be `added-udp` without INT")?;
        }
    }
    let unfit = [
        ("signal", keys.signal.is_some_and(|signal| signal != IntSignal::Port)),
        ("version", is_old(keys)),
    ];
    let why = "does not go with `over: added-udp`, which is version 2.1's signalling by port";
    forbid(&site.path, if is_added { &unfit } else { &[] }, why)?;
    if keys.signal == Some(IntSignal::Probe) && site.profile.int.probe_marker.is_none() {
        let path = site.path.key("signal");
        return Err(Problem::unsupported(&path, "the profile has no `int.probe_marker`"));
    }
    let both = keys.size.is_some() && keys.ip_length.is_some();
    forbid(&site.path, &[("size", both)], "does not go with `ip_length`")
}

fn is_old(keys: &script::Int) -> bool {
    keys.version.is_some_and(|version| version != IntVersion::V2_1)
}

/// The list of headers, as a `packet` would write it.
fn headers(keys: &script::Int, site: &Site<'_>) -> String {
    let domain = site.profile.int.domains.get(&keys.domain.unwrap_or(0));
    let of_source = domain.map(|known| {
        let is_asked = |bit: u8| keys.ds_instruction.unwrap_or(0) & (0x8000 >> bit) != 0;
        let asked = known.source_only.iter().filter(|(bit, _)| is_asked(**bit));
        asked.map(|(_, words)| usize::from(*words)).sum::<usize>()
    });
    let mode = keys.mode.unwrap_or_default();
    let settings = [
        keys.version.map(|version| format!("version: {:?}", f64::from(version))),
        (mode == IntMode::Mx).then(|| "mode: mx".into()),
        keys.signal.map(|signal| format!("signal: {signal:?}").to_lowercase()),
        keys.bitmap.map(|bitmap| format!("bitmap: {bitmap}")),
        (mode == IntMode::Md).then(|| format!("hops: {}", keys.hops.unwrap_or(DEFAULT_HOPS))),
        of_source.map(|words| format!("extra_words: {}", words.min(u8::MAX.into()))),
        keys.domain.map(|domain| format!("domain: {domain}")),
        keys.ds_instruction.map(|asked| format!("ds_instruction: {asked}")),
    ];
    let settings = settings.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let int =
        if mode == IntMode::None { String::new() } else { format!(", {{int: {{{settings}}}}}") };
    match keys.over.unwrap_or_default() {
        IntCarrier::Udp => format!("[ip, udp{int}]"),
        IntCarrier::Tcp => format!("[ip, tcp{int}]"),
        IntCarrier::AddedUdp => format!("[ip, udp{int}, tcp]"),
        IntCarrier::Gre => format!("[ip, gre{int}, ip, udp]"),
        IntCarrier::VxlanGpe => format!("[ip, udp, vxlan-gpe{int}, ethernet, ip, udp]"),
        IntCarrier::Geneve => format!("[ip, udp, geneve{int}, ethernet, ip, udp]"),
    }
}

fn build(site: &mut Site<'_>, headers: &str, size: usize) -> Result<Template> {
    let (headers, payload): (Vec<Header>, _) = (written(headers), vec![0; size]);
    let built = site.wrapping.envelope.build_with(&headers, Payload::Other(&payload), site.table);
    site.wrapping.route = Route::Listed(headers);
    Ok(Template::new(built.at(&site.path)?, &site.wrapping))
}

fn payload_size(keys: &script::Int, site: &Site<'_>, empty: &Template) -> Result<usize> {
    let Some(length) = keys.ip_length else {
        return Ok(keys.size.map_or(DEFAULT_SIZE, usize::from));
    };
    let headers = empty.packet.ip().map_or(0, |ip| ip.end() - ip.start());
    let too_short = || format!("the headers alone have {headers} bytes");
    usize::from(length).checked_sub(headers).ok_or_else(too_short).at(&site.path.key("ip_length"))
}

fn flow_fields(keys: &script::Int, site: &Site<'_>, flows: &Flows, size: usize) -> Fields {
    let over = keys.over.unwrap_or_default();
    let ports: &[&'static str] = match over {
        IntCarrier::Udp | IntCarrier::Gre => &["udp.srcport"],
        IntCarrier::Tcp => &["tcp.srcport"],
        IntCarrier::AddedUdp => &["udp.srcport", "tcp.srcport"],
        IntCarrier::VxlanGpe | IntCarrier::Geneve => &["udp.srcport", "udp.srcport[1]"],
    };
    let mut fields: Fields = ports.iter().map(|&name| (name, flows.ports())).collect();
    if matches!(over, IntCarrier::Tcp | IntCarrier::AddedUdp) {
        let (start, hold) = (site.keys.seq.unwrap_or(&1), flows.count);
        let counter = format!("{{increment: {{start: {start}, step: {size}, hold: {hold}}}}}");
        fields.push(("tcp.seq_raw", counter));
    }
    if over == IntCarrier::AddedUdp {
        fields.push(("udp.checksum", "0".into()));
    }
    fields
}

fn int_fields(
    keys: &script::Int,
    site: &Site<'_>,
    carried: &Carried,
    sample: &Template,
) -> Result<Fields> {
    let mut fields = Fields::new();
    if keys.clone == Some(true) {
        fields.push((if is_old(keys) { "p4int.c" } else { "p4int.d" }, "1".into()));
    }
    if carried.is_mx() {
        return Ok(fields);
    }
    let hops = keys.hops.unwrap_or(DEFAULT_HOPS);
    let remaining = keys.remaining.unwrap_or_else(|| {
        let is_option = sample.packet.layers().iter().any(|layer| layer.kind == LayerKind::Geneve);
        let free = GENEVE_WORDS[usize::from(is_old(keys))].saturating_sub(carried.stack.len() / 4);
        let fitting = free.checked_div(carried.hop_words).filter(|_| is_option);
        DEFAULT_HOP_LIMIT.saturating_sub(hops).min(fitting.map_or(u8::MAX, |hops| hops as u8))
    });
    fields.push(match (carried.version(), hops.checked_add(remaining)) {
        (IntVersion::V0_5, Some(most)) => ("p4int.max_hops", most.to_string()),
        (IntVersion::V0_5, None) => {
            let why = "in version 0.5, `hops` and `remaining` add up to at most 255";
            return Err(Problem::new(&site.path.key("remaining"), why));
        }
        _ => ("p4int.remaining_hops", remaining.to_string()),
    });
    let node_id = site.table.get("p4int.hop.node_id").ok();
    if node_id.and_then(|id| site.table.locate(id, 0, &sample.packet, &sample.bytes)).is_some() {
        let newest = BEFORE_FIRST_NODE + u32::from(hops);
        let counter = format!("{{decrement: {{start: {newest}, count: {}}}}}", hops.max(1));
        fields.push(("p4int.hop.node_id", counter));
    }
    Ok(fields)
}
