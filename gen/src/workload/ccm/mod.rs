//! Coordinated congestion management: tagged flows, notifications, and READs that make a host send.

mod lab;

use super::{Plan, Site, Work};
use crate::problem::{At, Problem, Result, forbid};
use crate::script::{self, NotificationKind, Time, link_rate};
use crate::wrapping::Route;
use lab::Lab;
use serde::de::DeserializeOwned;
use sinckit_wire::craft::Payload;
use sinckit_wire::units::Rate;
use sinckit_wire::yaml::Document;
use sinckit_wire::{Endpoints, IndicatorKind, Nanos, TagCarrier};
use std::num::{NonZeroU16, NonZeroU64};

const ROCE_PORT: u16 = 4791;
const FIRST_SOURCE_PORT: u16 = 49152;
/// Above SINC's.
const FIRST_QUEUE_PAIR: u32 = 0x1_0000;
const READ_REQUEST: u8 = 0x0C;
/// Those of the reference host's data, and of all that overtakes it.
const DATA_DSCP: u8 = 26;
const CONTROL_DSCP: u8 = 48;
const ECT: u8 = 2;
/// The random bytes that start a payload, so that no two packets are alike.
const UNIQUE_BYTES: usize = 8;
const ICRC_LEN: usize = 4;

/// A field, and its pattern as a scenario would write it.
pub(super) type Fields = Vec<(&'static str, String)>;

/// Flows that differ in their source port, and take turns.
pub(super) struct Flows {
    first_port: u16,
    pub count: u16,
}

impl Flows {
    pub fn new(site: &Site<'_>, port: Option<u16>, count: Option<NonZeroU16>) -> Result<Self> {
        let (first_port, count) = (port.unwrap_or(FIRST_SOURCE_PORT), count.map_or(1, u16::from));
        let beyond = "their source ports would pass 65535; lower `source_port`";
        first_port.checked_add(count - 1).ok_or(beyond).at(&site.path.key("flows"))?;
        Ok(Self { first_port, count })
    }

    fn counted_from(&self, start: u32) -> String {
        format!("{{increment: {{start: {start}, count: {}}}}}", self.count)
    }

    pub fn ports(&self) -> String {
        self.counted_from(self.first_port.into())
    }

    /// A source port has its own queue pair, in every entry.
    fn of_roce(&self, site: &Site<'_>) -> Fields {
        let first_psn = site.keys.seq.map_or(0, |seq| seq % (1 << 24));
        let first_pair = FIRST_QUEUE_PAIR + u32::from(self.first_port);
        let psn = format!("{{increment: {{start: {first_psn}, hold: {}}}}}", self.count);
        vec![
            ("udp.srcport", self.ports()),
            ("infiniband.bth.destqp", self.counted_from(first_pair)),
            ("infiniband.bth.psn", psn),
        ]
    }

    /// `each` is the packets of one flow.
    pub fn plan<'a>(
        &self,
        site: &mut Site<'_>,
        (headers, payload): (&str, &[u8]),
        fields: Fields,
        each: Option<NonZeroU64>,
    ) -> Result<Plan<'a>> {
        site.wrapping.route = Route::Listed(written(headers));
        let template = site.template(&site.wrapping, Payload::Other(payload))?;
        let packets = site.packets(&[self.count.into(), each.map_or(1, u64::from)])?;
        let implied = fields.into_iter().map(|(name, pattern)| (name, written(&pattern))).collect();
        Ok(Plan { implied, ..Plan::new(Work::Fixed, vec![template], vec![0], packets) })
    }
}

pub(crate) fn plan_flow<'a>(keys: &script::Flow, site: &mut Site<'_>) -> Result<Plan<'a>> {
    let lab = enter(site, [keys.from.as_ref(), keys.to.as_ref()])?;
    let flows = Flows::new(site, keys.source_port, keys.flows)?;
    let mut fields = flows.of_roce(site);
    fields.extend(class(site, DATA_DSCP, ECT));
    let headers = if keys.tagged == Some(false) {
        let of_tag = [("cc", keys.cc.is_some()), ("indicator", keys.indicator.is_some())];
        forbid(&site.path, &of_tag, "needs a tag")?;
        "[ip, udp, bth]".into()
    } else {
        let kind = site.profile.ccm.kind;
        let (name, field) = match kind {
            IndicatorKind::Ipv4 => ("ipv4", "ccm.tag.ar_ipv4"),
            IndicatorKind::Ipv6 => ("ipv6", "ccm.tag.ar_ipv6"),
            _ => ("id", "ccm.tag.ar_id"),
        };
        fields.push(("ccm.tag.cc", u8::from(keys.cc == Some(true)).to_string()));
        if let Some(given) = &keys.indicator {
            let indicator = lab.indicator(given, kind, &site.path.key("indicator"))?;
            fields.push((field, format!("'{indicator}'")));
        }
        tagged_headers(site, name)?
    };
    let size = usize::from(keys.size.unwrap_or(1000));
    if size > 9000 {
        return Err(Problem::new(&site.path.key("size"), "a payload has at most 9000 bytes"));
    }
    let mut plan = flows.plan(site, (&headers, &vec![0; size]), fields, keys.count)?;
    let end = plan.templates[0].payload.end - ICRC_LEN;
    let start = end - size.next_multiple_of(4);
    plan.work = Work::Noise(start..start + size.min(UNIQUE_BYTES));
    plan.duration = duration(site, keys.duration, keys.count)?;
    plan.rate = keys.load.map(|load| rate_of(site, load)).transpose()?;
    Ok(plan)
}

fn duration(
    site: &Site<'_>,
    given: Option<Time>,
    count: Option<NonZeroU64>,
) -> Result<Option<Nanos>> {
    forbid(&site.path, &[("count", given.and(count).is_some())], "does not go with `duration`")?;
    given.map(|time| site.time(time, "duration")).transpose()
}

fn rate_of(site: &Site<'_>, load: f64) -> Result<Rate> {
    let (keys, path) = (&site.keys, site.path.key("load"));
    let others = [("rate", keys.rate.is_some()), ("interval", keys.interval.is_some())];
    forbid(&site.path, &others, "does not go with `load`")?;
    if !(1e-6..=1e3).contains(&load) {
        return Err(Problem::new(&path, "it is from 0.000001 to 1000 times the link's rate"));
    }
    Ok(Rate::BitsPerSecond(load * link_rate(site.topology, &path)?.0 as f64))
}

fn tagged_headers(site: &Site<'_>, kind: &str) -> Result<String> {
    let tag = format!("{{tag: {{kind: {kind}}}}}");
    match (site.profile.ccm.carrier, site.wrapping.envelope.endpoints.src.is_ipv6()) {
        (TagCarrier::Ipv4Option, false) | (TagCarrier::Ipv6Option, true) => {
            Ok(format!("[ip, {tag}, udp, bth]"))
        }
        (TagCarrier::Ethernet, _) => Ok(format!("[{tag}, ip, udp, bth]")),
        _ => {
            let why = "the profile's `ccm.carrier` is an option of the other IP version";
            Err(Problem::unsupported(&site.path, why))
        }
    }
}

pub(crate) fn plan_notify<'a>(keys: &script::Notify, site: &mut Site<'_>) -> Result<Plan<'a>> {
    let lab = enter(site, [keys.from.as_ref(), keys.to.as_ref()])?;
    let flows = Flows::new(site, keys.source_port, keys.flows)?;
    let path = site.path.key("about");
    let lacking = "name the flow's source and destination, like `about: [near, far]`";
    let [from, to] = keys.about.as_ref().ok_or(lacking).at(&site.path)?;
    let Endpoints { src: own, dst: addressee, .. } = site.wrapping.envelope.endpoints;
    let address = |end: &String| end.parse().or_else(|_| lab.address(end, own.is_ipv6(), &path));
    let (src, dst) = (address(from)?, address(to)?);
    let (family, src_field, dst_field) = match (src.is_ipv6(), dst.is_ipv6()) {
        (false, false) => (4, "ccm.notify.src", "ccm.notify.dst"),
        (true, true) => (6, "ccm.notify.src6", "ccm.notify.dst6"),
        _ => return Err(Problem::new(&path, format!("{src} and {dst} are not of one IP version"))),
    };
    if site.profile.ccm.notification.len_for(family).is_none() {
        let why = format!("the profile's `ccm.notification` holds no IPv{family} flow");
        return Err(Problem::unsupported(&path, why));
    }
    let mut fields = vec![
        // The envelope's addresses would go to the flow that it names.
        (if own.is_ipv6() { "ipv6.dst" } else { "ip.dst" }, format!("'{addressee}'")),
        ("udp.srcport", site.profile.ccm.notify_port.to_string()),
        ("ccm.notify.type", (keys.kind.unwrap_or(NotificationKind::Cc) as u8).to_string()),
        (src_field, format!("'{src}'")),
        (dst_field, format!("'{dst}'")),
        ("ccm.notify.srcport", flows.ports()),
        ("ccm.notify.dstport", ROCE_PORT.to_string()),
    ];
    fields.extend(class(site, CONTROL_DSCP, 0));
    let headers = format!("[ip, udp, {{notification: {{family: {family}}}}}]");
    flows.plan(site, (&headers, &[]), fields, keys.count)
}

pub(crate) fn plan_read<'a>(keys: &script::Read, site: &mut Site<'_>) -> Result<Plan<'a>> {
    enter(site, [keys.from.as_ref(), keys.to.as_ref()])?;
    let flows = Flows::new(site, keys.source_port, keys.flows)?;
    let mut fields = flows.of_roce(site);
    fields.push(("infiniband.bth.opcode", READ_REQUEST.to_string()));
    fields.extend(class(site, DATA_DSCP, 0));
    let bytes = u32::try_from(keys.bytes.map_or(100_000, |bytes| bytes.0));
    let bytes = bytes.map_err(|_| "a READ asks for less than 4GiB").at(&site.path.key("bytes"))?;
    // The address and the key, which the reference host ignores, and the length.
    let request = [&[0; 12][..], &bytes.to_be_bytes()].concat();
    let plan = flows.plan(site, ("[ip, udp, bth]", &request), fields, keys.count)?;
    Ok(Plan { duration: duration(site, keys.duration, keys.count)?, ..plan })
}

pub(super) fn enter(site: &mut Site<'_>, ends: [Option<&String>; 2]) -> Result<Lab> {
    let keys = &site.keys;
    let of_sinc = [
        ("group", keys.group.is_some()),
        ("sources", keys.sources.is_some()),
        ("type", keys.element.is_some()),
        ("loopback", keys.loopback.is_some()),
        ("gap", keys.gap.is_some()),
        ("control", keys.control.is_some()),
        ("carrier", keys.carrier.is_some()),
        ("tunnel", keys.tunnel.is_some()),
    ];
    forbid(&site.path, &of_sinc, "is for SINC, which this entry does not send")?;
    let lab = Lab::new(site.topology);
    site.port = lab.place(site, ends)?.unwrap_or(site.port);
    Ok(lab)
}

fn class(site: &Site<'_>, dscp: u8, ecn: u8) -> [(&'static str, String); 2] {
    let [dscp_field, ecn_field] = match site.wrapping.envelope.endpoints.src.is_ipv6() {
        false => ["ip.dsfield.dscp", "ip.dsfield.ecn"],
        true => ["ipv6.tclass.dscp", "ipv6.tclass.ecn"],
    };
    [(dscp_field, dscp.to_string()), (ecn_field, ecn.to_string())]
}

/// Reads YAML that this module has put together from numbers and addresses.
pub(super) fn written<T: DeserializeOwned>(text: &str) -> T {
    let read = Document::parse("", text.as_bytes()).and_then(|document| document.read());
    read.expect("no text of the user's is in it")
}
