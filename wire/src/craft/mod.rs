//! Builds a frame from a list of headers. Each announces the next, and lengths and checksums
//! fill themselves in.

mod inner;
mod int;
mod network;
mod report;
pub mod telemetry;
mod tunnel;

use crate::{BuildError, Carrier, Envelope, FieldTable, LinkType};
use inner::{Inner, What};
use schemars::JsonSchema;
use serde::Deserialize;

const MOST_HEADERS: usize = 32;

/// One entry of the list, as a scenario writes it: a name, or a name with its settings. These
/// decide a header's shape; the field table reaches its values.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Header(Kind);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Ethernet,
    Vlan,
    ServiceVlan,
    Pause,
    Pfc,
    /// Of the envelope's version.
    Ip,
    Ipv4,
    Ipv6,
    HopByHop,
    DestinationOptions,
    Routing,
    Udp,
    Tcp(network::Tcp),
    Bth,
    Cnp,
    Tag(network::Tag),
    Notification(network::Notification),
    Mpls,
    ControlWord,
    Gre(tunnel::Gre),
    Erspan(tunnel::Erspan),
    Vxlan,
    VxlanGpe,
    Geneve(tunnel::Geneve),
    Nsh(tunnel::Nsh),
    Lisp,
    Copy,
    Int(int::Int),
    Report(report::Report),
}

impl Header {
    /// What lies between a host's Ethernet header and its SINC message.
    pub fn of_carrier(carrier: Carrier) -> Vec<Self> {
        let kinds = match carrier {
            Carrier::Udp => vec![Kind::Ip, Kind::Udp],
            Carrier::Ip => vec![Kind::Ip],
            Carrier::Ethernet => Vec::new(),
            Carrier::Rocev2 => vec![Kind::Ip, Kind::Udp, Kind::Bth],
        };
        kinds.into_iter().map(Self).collect()
    }

    /// Whether nothing can follow it.
    pub fn ends_frame(&self) -> bool {
        matches!(self.0, Kind::Pause | Kind::Pfc | Kind::Cnp | Kind::Notification(_))
    }
}

/// What the last header carries.
#[derive(Clone, Copy, Debug)]
pub enum Payload<'a> {
    /// A header, a gap and data.
    Sinc(&'a [u8]),
    /// Bytes that no dissector should take for anything.
    Other(&'a [u8]),
}

/// What every header is built with.
struct Site<'a> {
    envelope: &'a Envelope,
    table: &'a FieldTable,
    /// The header before this one.
    outer: Option<&'a Kind>,
    /// The same, but for INT headers and a copy, which can share one tunnel header.
    host: Option<&'a Kind>,
}

/// The error is a sentence about the header that is being built.
type Built = Result<(), String>;

impl Envelope {
    /// A frame with `headers` behind its Ethernet header and VLAN tags, in the code points of the
    /// table's profile. The innermost IP header has the envelope's addresses.
    pub fn build_with(
        &self,
        headers: &[Header],
        payload: Payload<'_>,
        table: &FieldTable,
    ) -> Result<Vec<u8>, BuildError> {
        let blame = |index| move |problem| BuildError::Header { index, problem };
        if headers.len() > MOST_HEADERS {
            return Err(blame(MOST_HEADERS)(format!("a frame has at most {MOST_HEADERS} headers")));
        }
        let mut inner = Inner::new(payload);
        for (index, header) in headers.iter().enumerate().rev() {
            if header.ends_frame() && !inner.is_empty() {
                return Err(blame(index)("nothing can follow this header".into()));
            }
            let outer = index.checked_sub(1).map(|outer| &headers[outer].0);
            let mut before = headers[..index].iter().rev().map(|header| &header.0);
            let host = before.find(|kind| !matches!(kind, Kind::Int(_) | Kind::Copy));
            Site { envelope: self, table, outer, host }
                .wrap(&header.0, &mut inner)
                .map_err(blame(index))?;
        }
        let ether_type = inner.ether_type(table.profile(), "Ethernet").map_err(blame(0))?;
        let mut frame = self.link(etherparse::EtherType(ether_type))?;
        frame.append(&mut inner.bytes);
        if headers.iter().take(1).any(|header| matches!(header.0, Kind::Pause | Kind::Pfc)) {
            frame[..network::PAUSE_ADDRESS.len()].copy_from_slice(&network::PAUSE_ADDRESS);
        }
        int::finish(&mut frame, LinkType::ETHERNET, table);
        Ok(frame)
    }
}

impl Site<'_> {
    fn wrap(&self, kind: &Kind, inner: &mut Inner) -> Built {
        use crate::header::{ethernet, ip};
        match kind {
            Kind::Ethernet => self.ethernet(inner),
            Kind::Vlan => self.vlan(ethernet::VLAN, inner),
            Kind::ServiceVlan => self.vlan(ethernet::SERVICE_VLAN, inner),
            Kind::Pause => network::pause(false, inner),
            Kind::Pfc => network::pause(true, inner),
            Kind::Ip | Kind::Ipv4 | Kind::Ipv6 => self.ip(self.is_ipv6(kind), inner),
            Kind::HopByHop => self.extension(ip::HOP_BY_HOP, &[], inner),
            Kind::DestinationOptions => self.extension(ip::DESTINATION, &[], inner),
            Kind::Routing => self.routing(inner),
            Kind::Udp => self.udp(inner),
            Kind::Tcp(tcp) => self.tcp(tcp, inner),
            Kind::Bth => self.bth(inner),
            Kind::Cnp => network::cnp(inner),
            Kind::Tag(tag) => self.tag(tag, inner),
            Kind::Notification(notification) => self.notification(notification, inner),
            Kind::Mpls => self.mpls(inner),
            Kind::ControlWord => tunnel::control_word(inner),
            Kind::Gre(gre) => self.gre(gre, inner),
            Kind::Erspan(erspan) => tunnel::erspan(erspan, inner),
            Kind::Vxlan => tunnel::vxlan(inner),
            Kind::VxlanGpe => self.vxlan_gpe(inner),
            Kind::Geneve(geneve) => self.geneve(geneve, inner),
            Kind::Nsh(nsh) => self.nsh(nsh, inner),
            Kind::Lisp => tunnel::lisp(inner),
            Kind::Copy => self.copy(inner),
            Kind::Int(int) => self.int(int, inner),
            Kind::Report(report) => self.report(report, inner),
        }
    }

    fn is_ipv6(&self, kind: &Kind) -> bool {
        match kind {
            Kind::Ip => self.envelope.endpoints.src.is_ipv6(),
            _ => matches!(kind, Kind::Ipv6),
        }
    }
}
