//! One hand-made frame, or a stream of them.

use super::lock::plain_request;
use super::reduce::longest_list;
use super::{Plan, Site, Split, Tensor, Work, given};
use crate::problem::{At, Problem, Result, forbid};
use crate::script::{self, Amount, Scalar};
use crate::template::Template;
use crate::wrapping::Route;
use sinckit_ops::{Mode, Operation, Operator};
use sinckit_wire::craft::{Header, Payload};
use sinckit_wire::text;

const LONGEST_RAW: usize = 1 << 17;
/// Discard, and Echo for a profile that has taken it.
const OTHER_PORTS: [u16; 2] = [9, 7];

pub(crate) fn plan_packet<'a>(keys: &'a script::Packet, site: &mut Site<'_>) -> Result<Plan<'a>> {
    let members = site.sources(1, site.source_limit())?;
    let senders = match &keys.source {
        None => members.clone(),
        Some(ids) => {
            (ids.0.iter().map(|&id| u16::try_from(id)).collect::<std::result::Result<_, _>>())
                .map_err(|_| "a Source ID is at most 65535")
                .at(&site.path.key("source"))?
        }
    };
    let packets = site.packets(&[keys.count.map_or(senders.len() as u64, u64::from)])?;
    if let Some(headers) = &keys.headers {
        forbid_route(site, "does not go with `headers`, which list every layer")?;
        site.wrapping.route = Route::Listed(headers.clone());
    }
    let is_closed = keys.headers.iter().flatten().last().is_some_and(Header::ends_frame);
    let (work, template) = match (&keys.raw, &keys.payload) {
        (None, None) if is_closed => {
            forbid_sinc(keys, site, "does not go with these `headers`, which carry no SINC")?;
            (Work::Fixed, other(&[], site)?)
        }
        (None, None) => message(keys, site, members.len(), senders.len())?,
        (Some(raw), _) => (Work::Fixed, raw_frame(raw, keys, site)?),
        (None, Some(payload)) => {
            forbid_sinc(keys, site, "does not go with `payload`, which is not SINC")?;
            let port = &mut site.wrapping.envelope.endpoints.dst_port;
            *port = OTHER_PORTS[usize::from(*port == OTHER_PORTS[0])];
            (Work::Fixed, other(&payload.to_vec(), site)?)
        }
    };
    let script::Packet { key, addend, expected, new, .. } = keys;
    let operands = given([("key", key), ("addend", addend), ("expected", expected), ("new", new)]);
    Ok(Plan { operands, ..Plan::new(work, vec![template], senders, packets) })
}

fn other(payload: &[u8], site: &Site<'_>) -> Result<Template> {
    site.template(&site.wrapping, Payload::Other(payload))
}

fn message(
    keys: &script::Packet,
    site: &Site<'_>,
    members: usize,
    senders: usize,
) -> Result<(Work, Template)> {
    let (code, operation) = code(keys.op.as_ref(), site)?;
    let mut message = site.front(code, members)?;
    let mut work = Work::Fixed;
    let of_elements = [("elements", keys.elements.is_some()), ("values", keys.values.is_some())];
    match (&keys.data, operation) {
        (Some(data), _) => {
            forbid(&site.path, &of_elements, "does not go with `data`")?;
            message.extend(data.to_vec());
        }
        (None, Some(operation)) if operation.operator().is_erasure_code() => {
            forbid(
                &site.path,
                &of_elements[1..],
                "is for elements; `fields` can set `sinc.chunk`",
            )?;
            // A coefficient of 1, or one parity chunk.
            message.extend([1, 0, 0, 0]);
            let len = elements(keys, site, operation)?;
            message.extend((1..=len).map(|byte| byte as u8));
        }
        (None, Some(operation)) if operation.operator().mode() == Mode::Batch => {
            let count = elements(keys, site, operation)?;
            message.resize(message.len() + count as usize * operation.element_size(), 0);
            work = Work::Tensor(Tensor::new(
                site,
                operation,
                keys.values.as_ref(),
                senders,
                Split::new(count, count),
            )?);
        }
        (None, operation) => {
            forbid(&site.path, &of_elements, "needs a batch operation; `data` gives any bytes")?;
            let operands = operation.map(|known| site.profile.sinc.operands_of(known));
            message.extend(operands.map(plain_request).unwrap_or_default());
        }
    }
    if let Some(len) = keys.truncate.map(usize::from) {
        if len > message.len() {
            let whole = format!("the message has only {} bytes", message.len());
            return Err(Problem::new(&site.path.key("truncate"), whole));
        }
        message.truncate(len);
    }
    Ok((work, site.wrap(&message)?))
}

/// As many as are asked for, or as `values` spells out, or a few.
fn elements(keys: &script::Packet, site: &Site<'_>, operation: Operation) -> Result<u64> {
    let spelled_out = keys.values.as_ref().and_then(longest_list);
    let amount = keys.elements.or(spelled_out.map(Amount::Exactly)).unwrap_or(Amount::UpTo(8));
    let path = site.path.key("elements");
    site.elements_within(amount, site.room(usize::MAX, operation)?, &path)
}

/// `op` is a name, a number, or `unknown` for a code that the profile lacks.
fn code(op: Option<&Scalar>, site: &Site<'_>) -> Result<(u16, Option<Operation>)> {
    use Operator::{Cas, End, FetchAdd, GfSum, Max, Min, RsEncode, Start, Sum, Xor};
    const NAMED: [Operator; 10] = [Sum, Min, Max, Xor, FetchAdd, Cas, GfSum, RsEncode, Start, End];
    let (path, table) = (site.path.key("op"), &site.profile.sinc.operations);
    let known = |operation| Ok((site.code(operation)?, Some(operation)));
    let Some(op) = op else { return known(site.any_reduction()?) };
    let name = op.text.trim().to_lowercase().replace('_', "-");
    if let Some(operator) = NAMED.into_iter().find(|operator| operator.name() == name) {
        return known(site.operation(operator)?);
    }
    let code = match op.integer() {
        Some(number) => {
            u16::try_from(number).map_err(|_| "a code is from 0 to 0xFFFF").at(&path)?
        }
        None if op.is("unknown") => (0..=u16::MAX)
            .map(|step| 0x7F7Fu16.wrapping_add(step))
            .find(|&code| table.get(code).is_none())
            .ok_or_else(|| Problem::unsupported(&path, "the profile leaves no code unknown"))?,
        None => {
            let names = NAMED.into_iter().map(Operator::name).chain(["unknown"]);
            return Err(Problem::new(&path, text::unknown("operation", &op.text, names)));
        }
    };
    forbid(&site.path, &[("type", site.keys.element.is_some())], "goes only with an `op` by name")?;
    Ok((code, table.get(code)))
}

fn raw_frame(raw: &Scalar, keys: &script::Packet, site: &Site<'_>) -> Result<Template> {
    const WHY: &str = "does not go with `raw`, which is the whole frame; `fields` can change it";
    forbid_sinc(keys, site, WHY)?;
    let common = &site.keys;
    let around = [
        ("payload", keys.payload.is_some()),
        ("headers", keys.headers.is_some()),
        ("source", keys.source.is_some()),
        ("sources", common.sources.is_some()),
        ("ip", common.ip.is_some()),
        ("src", common.src.is_some()),
        ("dst", common.dst.is_some()),
        ("src_mac", common.src_mac.is_some()),
        ("dst_mac", common.dst_mac.is_some()),
        ("vlan", common.vlan.is_some()),
        ("trailer", common.trailer.is_some()),
    ];
    forbid(&site.path, &around, WHY)?;
    let path = site.path.key("raw");
    let bytes = raw.hex().at(&path)?;
    if !(1..=LONGEST_RAW).contains(&bytes.len()) {
        return Err(Problem::new(&path, format!("a frame has from 1 to {LONGEST_RAW} bytes")));
    }
    Ok(Template::raw(bytes, site.profile))
}

fn forbid_sinc(keys: &script::Packet, site: &Site<'_>, why: &str) -> Result<()> {
    let common = &site.keys;
    let of_sinc = [
        ("op", keys.op.is_some()),
        ("elements", keys.elements.is_some()),
        ("values", keys.values.is_some()),
        ("data", keys.data.is_some()),
        ("truncate", keys.truncate.is_some()),
        ("group", common.group.is_some()),
        ("seq", common.seq.is_some()),
        ("type", common.element.is_some()),
        ("loopback", common.loopback.is_some()),
        ("gap", common.gap.is_some()),
        ("control", common.control.is_some()),
    ];
    forbid(&site.path, &of_sinc, why)?;
    forbid_route(site, why)
}

fn forbid_route(site: &Site<'_>, why: &str) -> Result<()> {
    let keys = [("carrier", site.keys.carrier.is_some()), ("tunnel", site.keys.tunnel.is_some())];
    forbid(&site.path, &keys, why)
}
