//! A frame in one line.

mod message;
mod phrase;

use super::catalog::{Kind, Kinds};
use super::put::Put;
use super::reading::Reading;
use super::value::Value;
use super::view::View;
use message::Messages;
use phrase::Phrase;
use sinckit_wire::{FieldTable, Layer, LayerKind, Note, NoteKind, Profile};

/// That of the longest IPv4 address.
const ADDRESS_WIDTH: usize = 15;

/// What the walk does not enter, by IP protocol and by EtherType.
const IP_PROTOCOLS: [(i128, &str); 7] = [
    (1, "ICMP"),
    (2, "IGMP"),
    (50, "ESP"),
    (58, "ICMPv6"),
    (89, "OSPF"),
    (112, "VRRP"),
    (132, "SCTP"),
];
const ETHER_TYPES: [(i128, &str); 4] =
    [(0x0806, "ARP"), (0x8809, "LACP"), (0x88CC, "LLDP"), (0x88F7, "PTP")];

pub struct Summary {
    /// By kind of layer.
    styles: Vec<Style>,
    with_route: Kinds,
    messages: Messages,
}

struct Style {
    /// The layer of the highest rank names the frame; of equals, the last.
    rank: u8,
    name: &'static str,
    subject: Phrase,
    route: Phrase,
    addresses: Option<[Reading; 2]>,
    /// The code of what follows.
    next: Option<Reading>,
    node: Option<Reading>,
}

impl Style {
    fn new(kind: LayerKind, table: &FieldTable) -> Self {
        use LayerKind::*;
        let (rank, name) = match (kind, kind.protocol()) {
            (_, "p4report") => (4, "Report"),
            (_, "sinc") => (3, "SINC"),
            (CcmNotification, _) => (3, "CCM"),
            (_, "p4int") => (2, "INT"),
            (_, "infiniband") => (1, "RoCEv2"),
            (MacControl, _) => (1, "Pause"),
            (Udp, _) => (1, "UDP"),
            (Tcp, _) => (1, "TCP"),
            (Ipv4, _) => (1, "IPv4"),
            (Ipv6, _) => (1, "IPv6"),
            (Ethernet, _) => (1, "Ethernet"),
            (_, "sll") => (1, "SLL"),
            (Loopback, _) => (1, "Loopback"),
            (Gre, _) => (1, "GRE"),
            (Mpls, _) => (1, "MPLS"),
            (Nsh, _) => (1, "NSH"),
            _ => (0, ""),
        };
        let first =
            |names: &[&str]| names.iter().find_map(|name| Reading::named(name, kind, table));
        let source = first(&["ip.src", "ipv6.src", "eth.src"]);
        let destination = first(&["ip.dst", "ipv6.dst", "eth.dst"]);
        Self {
            rank,
            name,
            subject: Phrase::new(phrase::subject(kind), kind, table),
            route: Phrase::new(phrase::route(kind), kind, table),
            addresses: source.zip(destination).map(Into::into),
            next: first(&NEXT_FIELDS),
            node: first(&["p4int.hop.node_id"]),
        }
    }
}

const NEXT_FIELDS: [&str; 9] = [
    "ip.proto",
    "ipv6.nxt",
    "ah.next_header",
    "eth.type",
    "vlan.etype",
    "ieee8021ah.etype",
    "sll.etype",
    "ccm.tag.etype",
    "gre.proto",
];

impl Summary {
    pub fn new(table: &FieldTable, profile: &Profile) -> Self {
        let kinds = || LayerKind::ALL.iter().copied();
        Self {
            styles: kinds().map(|kind| Style::new(kind, table)).collect(),
            with_route: kinds().filter(|&kind| !phrase::route(kind).is_empty()).collect(),
            messages: Messages::new(&profile.sinc),
        }
    }

    #[inline]
    fn style(&self, layer: &Layer) -> &Style {
        &self.styles[layer.kind as usize]
    }

    /// `noted` is shown each kind of note that the line names.
    #[inline]
    pub fn put_line(&self, view: &View<'_>, out: &mut Vec<u8>, noted: impl FnMut(Note)) {
        out.aligned(view.record.frame.origin.number, 6);
        out.text(" ");
        match view.times {
            Some(times) => out.seconds(times.relative, 3),
            None => out.text("            -"),
        }
        out.text(" ");
        let (start, addressed) = (out.len(), self.addressed(view));
        self.put_address_of(view, addressed, 0, out);
        out.pad(start, ADDRESS_WIDTH);
        out.text(if addressed.is_some() { " → " } else { "   " });
        let start = out.len();
        self.put_address_of(view, addressed, 1, out);
        out.pad(start, ADDRESS_WIDTH);
        out.text(" ");
        let start = out.len();
        out.text(self.protocol(view));
        out.pad(start, 8);
        out.text(" ");
        out.aligned(view.record.wire_len.into(), 4);
        out.text(" ");
        self.put_info(view, out, noted);
        out.text("\n");
    }

    /// The innermost layer with addresses, outside any report.
    #[inline]
    fn addressed(&self, view: &View<'_>) -> Option<usize> {
        let mut layers = view.packet.layers().iter();
        layers.rposition(|layer| self.style(layer).addresses.is_some() && !layer.is_quoted())
    }

    /// The source is `side` 0, and the destination 1.
    pub fn put_address(&self, view: &View<'_>, side: usize, out: &mut Vec<u8>) {
        self.put_address_of(view, self.addressed(view), side, out);
    }

    #[inline(always)]
    fn put_address_of(&self, view: &View<'_>, at: Option<usize>, side: usize, out: &mut Vec<u8>) {
        if let Some(index) = at
            && let Some(readings) = &self.style(&view.packet.layers()[index]).addresses
            && let Some(address) = readings[side].get(view, index)
        {
            match (address, readings[side].kind) {
                (Value::Address(address), Kind::Ipv4) => out.ipv4(address as u32),
                (_, kind) => address.put(kind, out),
            }
        }
    }

    #[inline]
    pub fn protocol(&self, view: &View<'_>) -> &'static str {
        let styles = view.packet.layers().iter().map(|layer| self.style(layer));
        let Some(style) = styles.max_by_key(|style| style.rank) else { return "-" };
        if style.rank > 1 {
            return style.name;
        }
        let named = |(code, is_ip): (i128, bool)| {
            let names = if is_ip { &IP_PROTOCOLS[..] } else { &ETHER_TYPES[..] };
            names.iter().find(|(known, _)| *known == code).map(|&(_, name)| name)
        };
        self.unread(view).and_then(named).unwrap_or(style.name)
    }

    /// The code of what follows the last layer, and whether that is an IP protocol.
    fn unread(&self, view: &View<'_>) -> Option<(i128, bool)> {
        let layers = view.packet.layers();
        let is_option = |layer: &Layer| layer.kind == LayerKind::CcmOption;
        let tag = layers.len().checked_sub(2).filter(|&before| is_option(&layers[before]));
        let last = tag.unwrap_or(layers.len()).checked_sub(1)?;
        let layer = &layers[last];
        if layer.kind == LayerKind::Ipv6Extension {
            // Each kind of extension has its own name for its first byte.
            return layer.header(view.bytes).first().map(|&code| (code.into(), true));
        }
        let Value::Integer(code) = self.style(layer).next.as_ref()?.get(view, last)? else {
            return None;
        };
        Some((code, layer.kind.is_ip() || layer.kind == LayerKind::Authentication))
    }

    #[inline]
    pub fn put_info(&self, view: &View<'_>, out: &mut Vec<u8>, mut noted: impl FnMut(Note)) {
        let (start, layers) = (out.len(), view.packet.layers());
        let separate = |out: &mut Vec<u8>| out.part(*b"; ", 2 * usize::from(out.len() > start));
        for (index, layer) in layers.iter().enumerate() {
            let style = self.style(layer);
            if layer.kind == LayerKind::Sinc {
                separate(out);
                self.messages.put(view, index, out);
            } else if !style.subject.is_empty() && !self.only_carries(&layers[index..]) {
                match layer.is_quoted() && style.rank == 1 {
                    true => out.text(" "),
                    false => separate(out),
                }
                style.subject.put(view, index, out);
                self.put_path(view, index, out);
            } else if layer.is_quoted() && layer.kind.is_ip() {
                out.text("; ");
                self.put_address_of(view, Some(index), 0, out);
                out.text(" → ");
                self.put_address_of(view, Some(index), 1, out);
            }
        }
        if out.len() == start {
            self.put_unread(view, out);
        }
        if view.kinds.meets(self.with_route) {
            separate(out);
            out.text("via");
            for (index, layer) in layers.iter().enumerate() {
                if self.with_route.has(layer.kind) {
                    out.text(" ");
                    self.style(layer).route.put(view, index, out);
                    out.text(",");
                }
            }
            out.pop();
        }
        let mut named = [0u64; NoteKind::ALL.len().div_ceil(64)];
        view.notes(|note| {
            let (word, bit) = (&mut named[note.kind as usize / 64], 1 << (note.kind as usize % 64));
            if *word & bit == 0 {
                *word |= bit;
                out.text(" [");
                out.text(note.kind.id());
                out.text("]");
                noted(note);
            }
        });
        if view.is_cut() || view.packet.stop.is_some() {
            view.put_trouble(" [", "]", out);
        }
        if out.get(start) == Some(&b' ') {
            out.remove(start);
        }
    }

    /// Whether the first of these layers is a transport for something that says more.
    #[inline]
    fn only_carries(&self, layers: &[Layer]) -> bool {
        let mut behind = layers[1..].iter().filter(|layer| !layer.kind.is_int());
        match layers[0].kind {
            LayerKind::Udp | LayerKind::Tcp => {
                // What follows a quoted packet may be the next report.
                let is_inside = |next: &Layer| next.is_quoted() || !layers[0].is_quoted();
                behind.next().is_some_and(is_inside)
            }
            LayerKind::Bth => behind.next().is_some_and(|next| next.kind == LayerKind::Sinc),
            _ => false,
        }
    }

    /// The nodes of the hops behind an INT header, from the source on.
    fn put_path(&self, view: &View<'_>, header: usize, out: &mut Vec<u8>) {
        let layers = view.packet.layers();
        let hops = layers[header + 1..].iter().take_while(|layer| layer.kind.is_hop()).count();
        if hops > 0 {
            out.text(" hops=");
            out.number(hops as u64);
        }
        let mut is_first = true;
        for index in (header + 1..=header + hops).rev() {
            let reading = self.style(&layers[index]).node.as_ref();
            if let Some(Value::Integer(node)) = reading.and_then(|node| node.get(view, index)) {
                match std::mem::take(&mut is_first) {
                    true => out.text(" path="),
                    false => out.text(">"),
                }
                out.integer(node);
            }
        }
    }

    fn put_unread(&self, view: &View<'_>, out: &mut Vec<u8>) {
        match self.unread(view) {
            _ if !view.record.is_packet => out.text("a record that is no packet"),
            Some((code, true)) => {
                out.text(if view.packet.fragment { "fragment of protocol " } else { "protocol " });
                out.integer(code);
            }
            Some((code, false)) => {
                out.text("type 0x");
                out.hex(code as u64, 4);
            }
            None if self.protocol(view) == "Ethernet" && view.packet.stop.is_none() => {
                out.text("IEEE 802.3");
            }
            None => {}
        }
    }
}
