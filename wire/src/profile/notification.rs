//! Where the fields of the congestion notification lie.

use super::parts::{self, Known, Part, RESERVED, Written};
use crate::Bits;
use serde::{Deserialize, Serialize};
use std::net::IpAddr;

const MOST_BYTES: usize = 64;

const fn needed(
    name: &'static str,
    usual: Option<u32>,
    allowed: (fn(u32) -> bool, &'static str),
) -> Known {
    Known { name, usual, allowed, is_needed: true }
}

const fn optional(known: Known) -> Known {
    Known { is_needed: false, ..known }
}

const PORT: (fn(u32) -> bool, &str) = (|bits| bits == 16, "16 bits");
const ADDRESS: (fn(u32) -> bool, &str) =
    (|bits| matches!(bits, 32 | 128), "32 or 128 bits, or no width to let `family` decide");

const KNOWN: &[Known] = &[
    optional(needed(RESERVED, None, (|bits| matches!(bits, 1..=32), "1 to 32 bits"))),
    optional(needed("version", Some(8), (|bits| matches!(bits, 1..=16), "1 to 16 bits"))),
    needed("type", Some(8), (|bits| matches!(bits, 2..=16), "2 to 16 bits")),
    optional(needed("family", Some(8), (|bits| matches!(bits, 3..=16), "3 to 16 bits"))),
    needed("proto", Some(8), (|bits| bits == 8, "8 bits")),
    needed("srcport", Some(16), PORT),
    needed("dstport", Some(16), PORT),
    needed("src", None, ADDRESS),
    needed("dst", None, ADDRESS),
];

/// What a notification says. The addresses and ports are those of the flow that it is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notification {
    pub version: u16,
    /// The value of `ccm.notify.type`.
    pub kind: u16,
    pub protocol: u8,
    pub src: IpAddr,
    pub dst: IpAddr,
    pub src_port: u16,
    pub dst_port: u16,
}

impl Notification {
    /// Also that of a layout without the field.
    pub const VERSION: u16 = 1;
}

/// The UDP payload of a notification.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Written>", into = "Vec<Written>")]
pub struct NotificationLayout {
    pub(crate) parts: Vec<Part>,
    version: Option<Bits>,
    pub(crate) kind: Bits,
    /// Without it there is only one shape.
    pub(crate) family: Option<Bits>,
    protocol: Bits,
    ports: [Bits; 2],
    /// The bytes that every notification has.
    head: usize,
    /// For IPv4 and IPv6: the places of the two addresses, and the length.
    shapes: [Option<([Bits; 2], usize)>; 2],
}

crate::json_schema_of!(
    NotificationLayout,
    "The notification's fields in wire order, with their bits.",
    parts::schema(KNOWN)
);

impl NotificationLayout {
    /// The bytes that every notification has.
    pub fn least_len(&self) -> usize {
        self.head
    }

    /// That of a notification about a flow of IP version `family`, if the layout has one.
    pub fn len_for(&self, family: u64) -> Option<usize> {
        self.shape(family).map(|(_, len)| len)
    }

    /// Whether it can be about a flow from this address.
    pub fn holds(&self, address: IpAddr) -> bool {
        self.shapes[usize::from(address.is_ipv6())].is_some()
    }

    /// `None` for a body that is too short, or of a family that the layout lacks.
    pub fn read(&self, body: &[u8]) -> Option<Notification> {
        let (addresses, len) = self.shape(self.family_of(body.get(..self.head)?))?;
        let body = body.get(..len)?;
        let [src, dst] = addresses.map(|bits| bits.address(body));
        let [src_port, dst_port] = self.ports.map(|bits| bits.get(body) as u16);
        let version = self.version.map_or(Notification::VERSION, |bits| bits.get(body) as u16);
        let (kind, protocol) = (self.kind.get(body) as u16, self.protocol.get(body) as u8);
        Some(Notification { version, kind, protocol, src, dst, src_port, dst_port })
    }

    /// The error says what the layout has no room for.
    pub fn write(&self, notification: &Notification) -> Result<Vec<u8>, String> {
        let Notification { version, kind, protocol, src, dst, src_port, dst_port } = *notification;
        let family = if src.is_ipv4() { 4 } else { 6 };
        let (addresses, len) = (self.shape(family).filter(|_| src.is_ipv4() == dst.is_ipv4()))
            .ok_or_else(|| format!("the profile's `ccm.notification` holds no IPv{family} flow"))?;
        let mut body = vec![0; len];
        match self.version {
            Some(bits) => parts::put("version", bits, &mut body, version.into())?,
            None if version == Notification::VERSION => {}
            None => return Err(format!("the version {version} has no field")),
        }
        parts::put("type", self.kind, &mut body, kind.into())?;
        self.family.inspect(|bits| bits.set(&mut body, family));
        self.protocol.set(&mut body, protocol.into());
        for (side, (address, port)) in [(src, src_port), (dst, dst_port)].into_iter().enumerate() {
            self.ports[side].set(&mut body, port.into());
            addresses[side].set_address(&mut body, address);
        }
        Ok(body)
    }

    /// The same notification in another layout, with any bytes that are too many. The error says
    /// what that has no room for.
    pub fn convert(&self, body: &[u8], to: &Self) -> Result<Vec<u8>, String> {
        let notification = self.read(body).ok_or("it is too short, or of an unknown family")?;
        let mut moved = to.write(&notification)?;
        let [ours, theirs] = [self, to].map(|layout| parts::reserved(&layout.parts, 0));
        parts::move_reserved((ours, body), (theirs, &mut moved))?;
        moved.extend(&body[self.len_for(self.family_of(body)).unwrap_or(body.len())..]);
        Ok(moved)
    }

    /// Known or not. `head` has at least [`Self::least_len`] bytes.
    pub(crate) fn family_of(&self, head: &[u8]) -> u64 {
        let only = if self.shapes[0].is_some() { 4 } else { 6 };
        self.family.map_or(only, |bits| bits.get(head))
    }

    fn shape(&self, family: u64) -> Option<([Bits; 2], usize)> {
        self.shapes[[4, 6].iter().position(|&known| known == family)?]
    }
}

impl TryFrom<Vec<Written>> for NotificationLayout {
    type Error = String;

    fn try_from(written: Vec<Written>) -> Result<Self, String> {
        let parts = parts::check(written, KNOWN)?;
        let find = |name| parts::find(&parts, 0, name);
        let needed = |name| find(name).expect("it is needed");
        let (width, family) = (needed("src").width, find("family"));
        if width != needed("dst").width {
            return Err("`src` and `dst` have the same width".into());
        }
        let are_last = parts.iter().rev().take(2).all(|part| part.bits.is_none());
        if width == 0 && (family.is_none() || !are_last) {
            return Err("without a width, `src` and `dst` come last, and need a `family` to tell \
                        their length; with 32 or 128 bits they can lie anywhere"
                .into());
        }
        let mut shapes = [None; 2];
        for (shape, open) in shapes.iter_mut().zip([32, 128]) {
            let address = |name| {
                parts::starts_a_byte(name, parts::find(&parts, open, name).expect("it is needed"))
            };
            if width == 0 || width == open {
                let len = parts::len(&parts, open, MOST_BYTES)?;
                *shape = Some(([address("src")?, address("dst")?], len));
            }
        }
        Ok(Self {
            version: find("version"),
            kind: needed("type"),
            family,
            protocol: needed("proto"),
            ports: ["srcport", "dstport"].map(needed),
            head: parts::len(&parts, 0, MOST_BYTES)?,
            shapes,
            parts,
        })
    }
}

impl From<NotificationLayout> for Vec<Written> {
    fn from(layout: NotificationLayout) -> Self {
        layout.parts.into_iter().map(Written::from).collect()
    }
}

impl Default for NotificationLayout {
    fn default() -> Self {
        let names = ["version", "type", "family", "proto", "srcport", "dstport", "src", "dst"];
        parts::written(&names.map(|name| (name, None))).try_into().expect("the default is sound")
    }
}
