//! The frames behind a row.

use crate::{FlowKey, PortKey};
use serde::{Serialize, Serializer};
use sinckit_dissector::decode::{Decoder, Options, Record};
use sinckit_wire::{Frame, Origin, Port, Profile};
use std::fmt;
use std::net::IpAddr;

pub(crate) const MARKED: &str = "(ip.dsfield.ecn == 3 || ipv6.tclass.ecn == 3)";
pub(crate) const CNP: &str = "infiniband.bth.opcode == 129";
pub(crate) const PAUSE: &str = "macc";

/// The default one selects every frame. In JSON it is its filter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector {
    expression: String,
    /// Frames that it selects besides. A filter cannot tell their files apart, but a sieve can.
    frames: Vec<Origin>,
    /// The only port that the expression applies to, and its `frame.interface_id` in its file.
    port: Option<(Port, Option<u32>)>,
}

impl Selector {
    pub(crate) fn new(expression: impl Into<String>) -> Self {
        Self { expression: expression.into(), ..Self::default() }
    }

    pub(crate) fn on_port(self, port: Port, interface: Option<u32>) -> Self {
        Self { port: Some((port, interface)), ..self }
    }

    pub(crate) fn of_frames(frames: impl IntoIterator<Item = Origin>) -> Self {
        Self::default().with_frames(frames)
    }

    pub(crate) fn with_frames(mut self, frames: impl IntoIterator<Item = Origin>) -> Self {
        self.frames.extend(frames);
        self.frames.sort_unstable();
        self.frames.dedup();
        self
    }

    /// A user's display filter. An empty one selects every frame.
    pub fn parse(filter: &str, profile: &Profile) -> Result<Self, String> {
        let mut options = Options::default();
        options.filter = Some(filter.into());
        Decoder::new(profile, &options).map_err(|error| error.to_string())?;
        Ok(Self::new(filter.trim()))
    }

    /// A display filter for Wireshark with the plugin.
    pub fn filter(&self) -> String {
        let numbers: Vec<String> = self.frames.iter().map(|at| at.number.to_string()).collect();
        let frames = format!("frame.number in {{{}}}", numbers.join(", "));
        let expression = match self.port {
            Some((_, Some(id))) => format!("frame.interface_id == {id} && ({})", self.expression),
            _ => self.expression.clone(),
        };
        match (expression.is_empty(), numbers.is_empty()) {
            (true, true) => "frame.number".into(),
            (true, false) => frames,
            (false, true) => expression,
            (false, false) => format!("({expression}) || {frames}"),
        }
    }
}

impl Serialize for Selector {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.filter())
    }
}

/// `end` is `src`, `dst` or `addr`.
pub(crate) fn address(end: &str, address: IpAddr) -> String {
    format!("{}.{end} == {address}", if address.is_ipv4() { "ip" } else { "ipv6" })
}

/// Its packets, also where INT has replaced their port, and the notifications that name it.
pub(crate) fn flow(flow: &FlowKey) -> String {
    let FlowKey { src, dst, src_port, dst_port, .. } = *flow;
    let ports = match flow.protocol {
        6 => format!(" && tcp.srcport == {src_port} && tcp.dstport == {dst_port}"),
        17 => format!(
            " && udp.srcport == {src_port} && (udp.dstport == {dst_port} || p4int.shim.port == {dst_port})"
        ),
        _ => String::new(),
    };
    let six = if src.is_ipv4() { "" } else { "6" };
    format!(
        "({} && {}{ports}) || (ccm.notify.src{six} == {src} && ccm.notify.dst{six} == {dst} && \
         ccm.notify.srcport == {src_port} && ccm.notify.dstport == {dst_port})",
        address("src", src),
        address("dst", dst)
    )
}

pub(crate) fn node(node: u32) -> String {
    format!("(p4int.hop.node_id == {node} || p4report.node_id == {node})")
}

/// A filter cannot ask that two fields be of one hop, so it may select a few frames more.
pub(crate) fn port(key: PortKey) -> String {
    let Some(port) = key.port else { return node(key.node) };
    let fields = ["p4int.hop.", "p4report."]
        .map(|prefix| format!("{prefix}egress_port == {port} || {prefix}l2_egress_port == {port}"));
    format!("{} && ({})", node(key.node), fields.join(" || "))
}

/// Tells which frames belong to a selector, by the filter that `decode -Y` would apply.
pub struct Sieve<'a> {
    selector: &'a Selector,
    decoder: Option<Decoder>,
}

impl<'a> Sieve<'a> {
    pub fn new(selector: &'a Selector, profile: &Profile) -> Self {
        let decoder = (!selector.expression.is_empty()).then(|| {
            let mut options = Options::default();
            options.filter = Some(selector.expression.clone());
            Decoder::new(profile, &options).expect("a selector's filter is valid")
        });
        Self { selector, decoder }
    }

    pub fn matches(&mut self, frame: &Frame<'_>) -> bool {
        let frames = &self.selector.frames;
        frames.binary_search(&frame.origin).is_ok()
            || match &mut self.decoder {
                None => frames.is_empty(),
                Some(_) if self.selector.port.is_some_and(|(port, _)| port != frame.port) => false,
                Some(decoder) => {
                    let mut record = Record::from(*frame);
                    record.interface = Some(frame.port);
                    decoder.passes(&record)
                }
            }
    }
}

impl fmt::Debug for Sieve<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sieve").field(self.selector).finish()
    }
}
