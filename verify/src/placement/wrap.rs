//! What a tunnel and RoCEv2 put around a message, and what of that an output must keep.

use super::{Located, Placement, bits, way};
use crate::episode::Seen;
use crate::finding::Mismatch;
use sinckit_wire::sinc::Header;
use sinckit_wire::{Bits, Endpoints, Layer, LayerKind, TunnelKind, WayBack};
use std::sync::LazyLock;

/// The fields that stay whichever way a packet goes. Those that count hops or mark congestion,
/// and a LISP nonce, are free.
const KEPT: [(LayerKind, &str); 15] = [
    (LayerKind::VxlanGpe, "vxlan.gpe_flags"),
    (LayerKind::VxlanGpe, "vxlan.vni"),
    (LayerKind::Nsh, "nsh.version"),
    (LayerKind::Nsh, "nsh.Obit"),
    (LayerKind::Nsh, "nsh.length"),
    (LayerKind::Geneve, "geneve.flags"),
    (LayerKind::Geneve, "geneve.vni"),
    (LayerKind::Lisp, LISP_FLAGS),
    (LayerKind::Lisp, "lisp-data.iid"),
    (LayerKind::Bth, "infiniband.bth.se"),
    (LayerKind::Bth, "infiniband.bth.m"),
    (LayerKind::Bth, "infiniband.bth.tver"),
    (LayerKind::Bth, "infiniband.bth.p_key"),
    (LayerKind::Bth, "infiniband.bth.a"),
    (LayerKind::Bth, PSN),
];
const LISP_FLAGS: &str = "lisp-data.flags";
/// Those that say how to read the packet: the instance ID's, and the two of encryption.
const LISP_KEPT_FLAGS: u32 = 0x0B;
const PSN: &str = "infiniband.bth.psn";
const QUEUE_PAIR: &str = "infiniband.bth.destqp";

static KEPT_BITS: LazyLock<[Bits; KEPT.len()]> =
    LazyLock::new(|| KEPT.map(|kept| Bits::named(kept.1)));

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wrap {
    /// The tunnel's ends, if it runs over IP.
    pub outer: Option<Endpoints>,
    /// The header under a copy.
    pub inner: Option<Header>,
    /// The bottom label, or the SPI.
    pub path: u32,
    pub queue_pair: u32,
    kept: [u32; KEPT.len()],
    /// The tunnel's UDP checksum and the ICRC, as they are stored.
    pub stored: [u32; 2],
}

/// How an output's wrap is not what its input asks for.
#[derive(Debug)]
pub(crate) enum Departure {
    /// It takes the packet elsewhere.
    Way(Mismatch),
    Changed(Mismatch),
    /// It may still be that of a repeat, which need not keep this.
    Numbered(Mismatch),
    InnerHeader(Mismatch),
}

impl Departure {
    pub fn mismatch(self) -> Mismatch {
        let (Self::Way(it) | Self::Changed(it) | Self::Numbered(it) | Self::InnerHeader(it)) = self;
        it
    }
}

impl Located<'_, '_> {
    pub fn wrap(&self) -> Wrap {
        let read = |layers: &[Layer], kind: LayerKind, bits: Bits| {
            let layer = layers.iter().rfind(|layer| layer.kind == kind);
            layer.map_or(0, |layer| bits.get(layer.header(self.bytes)) as u32)
        };
        let has_instance = read(self.outer, LayerKind::Lisp, bits!("lisp-data.flags.iid")) == 1;
        Wrap {
            outer: way::ends(self.outer, self.bytes),
            inner: self.copy.map(|_| self.message.header()),
            path: read(self.outer, LayerKind::Mpls, bits!("mpls.label"))
                | read(self.outer, LayerKind::Nsh, bits!("nsh.spi")),
            queue_pair: read(self.inner, LayerKind::Bth, bits!("infiniband.bth.destqp")),
            kept: std::array::from_fn(|at| match KEPT[at].0 {
                LayerKind::Bth => read(self.inner, LayerKind::Bth, KEPT_BITS[at]),
                LayerKind::Lisp if KEPT[at].1 == LISP_FLAGS => {
                    read(self.outer, LayerKind::Lisp, KEPT_BITS[at]) & LISP_KEPT_FLAGS
                }
                LayerKind::Lisp if !has_instance => 0,
                kind => read(self.outer, kind, KEPT_BITS[at]),
            }),
            stored: [
                self.stored_checksum(self.outer).into(),
                self.stored_icrc(self.bytes).map_or(0, |(_, icrc)| icrc),
            ],
        }
    }
}

impl Wrap {
    /// That of plain UDP.
    pub const NONE: Self = Self {
        outer: None,
        inner: None,
        path: 0,
        queue_pair: 0,
        kept: [0; KEPT.len()],
        stored: [0; 2],
    };

    /// 0 for a field that it lacks.
    pub fn field(&self, name: &str) -> u32 {
        KEPT.iter().position(|kept| kept.1 == name).map_or(0, |at| self.kept[at])
    }

    /// That of the result, for L=1.
    pub fn turned_around(&self, placement: Placement, back: WayBack) -> Self {
        let path = match placement.tunnel {
            Some(TunnelKind::Mpls) => back.mpls_label,
            Some(TunnelKind::Nsh | TunnelKind::NshEthernet) => back.nsh_spi,
            _ => None,
        };
        let is_roce = placement.carrier == sinckit_wire::Carrier::Rocev2;
        Self {
            outer: self.outer.map(|ends| Endpoints { src: ends.dst, dst: ends.src, ..ends }),
            path: path.unwrap_or(self.path),
            queue_pair: back.queue_pair.filter(|_| is_roce).unwrap_or(self.queue_pair),
            ..*self
        }
    }

    /// The first field of the BTH in which `came` differs.
    pub fn bth_difference(&self, came: &Self) -> Option<Mismatch> {
        let queue_pair = || Mismatch::new(QUEUE_PAIR, self.queue_pair, came.queue_pair);
        (self.queue_pair != came.queue_pair)
            .then(queue_pair)
            .or_else(|| self.difference(came, |kind| kind == LayerKind::Bth))
    }

    fn difference(&self, came: &Self, among: impl Fn(LayerKind) -> bool) -> Option<Mismatch> {
        let at = (0..KEPT.len()).find(|&at| self.kept[at] != came.kept[at] && among(KEPT[at].0))?;
        Some(Mismatch::new(KEPT[at].1, self.kept[at], came.kept[at]))
    }

    /// `self` and `placement` are what is expected.
    fn departure(&self, placement: Placement, output: &Seen, came: &Self) -> Option<Departure> {
        if let Some(mismatch) = placement.difference(output.placement) {
            return Some(Departure::Changed(mismatch));
        }
        if let Some((right, came)) = self.outer.zip(came.outer)
            && right != came
        {
            let mismatch = Mismatch::of_endpoints("udp", &right, &came).outer();
            let is_astray = right.to() != came.to();
            return Some(if is_astray {
                Departure::Way(mismatch)
            } else {
                Departure::Numbered(mismatch)
            });
        }
        let path =
            if placement.tunnel == Some(TunnelKind::Mpls) { "mpls.label" } else { "nsh.spi" };
        let ways = [(path, self.path, came.path), (QUEUE_PAIR, self.queue_pair, came.queue_pair)];
        if let Some((field, right, came)) = ways.into_iter().find(|way| way.1 != way.2) {
            return Some(Departure::Way(Mismatch::new(field, right, came)));
        }
        let inner = self.inner.zip(came.inner);
        match inner.and_then(|(sent, came)| Mismatch::of_headers(&sent, &came)) {
            Some(mismatch) => Some(Departure::InnerHeader(mismatch)),
            None => self.difference(came, |_| true).map(|mismatch| match &*mismatch.field {
                PSN => Departure::Numbered(mismatch),
                _ => Departure::Changed(mismatch),
            }),
        }
    }
}

impl Placement {
    pub fn difference(self, came: Self) -> Option<Mismatch> {
        if (self.tunnel, self.is_foreign) != (came.tunnel, came.is_foreign) {
            return Some(Mismatch::new("the tunnel", self.tunnel_name(), came.tunnel_name()));
        }
        let carriers = || Mismatch::new("sinc.carrier", self.carrier_name(), came.carrier_name());
        (self.carrier != came.carrier).then(carriers)
    }
}

impl Seen {
    #[inline]
    pub fn wrap<'w>(&self, wraps: &'w [Wrap]) -> &'w Wrap {
        wraps.get(self.wrap_at as usize).unwrap_or(&Wrap::NONE)
    }

    /// The address that a switch forwards it by, and the one that it is from.
    pub fn outermost_ends(&self, wraps: &[Wrap]) -> Endpoints {
        self.wrap(wraps).outer.unwrap_or(self.ends)
    }

    /// Of a packet that stands for this one, unperformed.
    #[inline]
    pub fn forward_departs(&self, output: &Self, wraps: &[Wrap]) -> Option<Departure> {
        if self.placement == Placement::PLAIN && output.placement == Placement::PLAIN {
            return None;
        }
        self.wrap(wraps).departure(self.placement, output, output.wrap(wraps))
    }

    /// Of a result that is built from this request.
    #[inline]
    pub fn result_departs(
        &self,
        result: &Self,
        wraps: &[Wrap],
        back: WayBack,
    ) -> Option<Departure> {
        if self.placement == Placement::PLAIN && result.placement == Placement::PLAIN {
            return None;
        }
        let (sent, came, loopback) = (self.wrap(wraps), result.wrap(wraps), self.header.loopback);
        let mut right = if loopback { sent.turned_around(self.placement, back) } else { *sent };
        if let Some((right, came)) = right.outer.as_mut().zip(came.outer) {
            right.src = came.src;
            right.src_port = if loopback { right.src_port } else { came.src_port };
        }
        right.departure(self.placement, result, came)
    }
}
