//! INT, in each version and carrier.

use super::inner::{counted, header};
use super::{Built, Inner, Kind, Site, What};
use crate::header::int::{self, Format, md, tail, v1, v05};
use crate::header::int_shim::{self as shim, DESTINATION, MD, MX, SHIM_LEN};
use crate::header::{geneve, ip};
use crate::{FieldTable, Frame, LinkType, Packet};
use schemars::JsonSchema;
use serde::Deserialize;

/// Node ID, ports, hop latency and queue.
const BITMAP: u16 = 0xF000;
const MOST_HOPS: u8 = 8;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "IntHeader")]
pub(super) struct Int {
    version: Option<f64>,
    mode: Mode,
    signal: Option<Signal>,
    bitmap: Option<u16>,
    hops: Option<u8>,
    /// In place of what the bitmap asks for.
    hop_words: Option<u8>,
    domain: u16,
    ds_instruction: u16,
    /// Behind the hops: source-only or source-inserted data, or a destination header's body.
    extra_words: Option<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    #[default]
    Md,
    Mx,
    Destination,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Signal {
    Port,
    Dscp,
    Probe,
}

impl Int {
    fn format(&self) -> Result<Format, String> {
        let format = match (self.version.unwrap_or(2.1), self.mode) {
            (2.1, Mode::Mx) => Format::Mx,
            (2.1 | 2.0, Mode::Md | Mode::Destination) => Format::Md,
            (2.0 | 1.0 | 0.5, Mode::Mx) => return Err("MX came with version 2.1".into()),
            (1.0, _) => Format::V1,
            (0.5, _) => Format::V05,
            _ => return Err("`version` is 2.1, 2.0, 1.0 or 0.5".into()),
        };
        if format.is_old() && (self.domain, self.ds_instruction) != (0, 0) {
            return Err("domains came with version 2.0".into());
        }
        if self.mode != Mode::Md && (self.hops.is_some() || self.hop_words.is_some()) {
            return Err("only mode `md` has hops".into());
        }
        Ok(format)
    }

    /// What follows the shim, without a tail.
    fn body(&self, format: Format, source_only: usize) -> Result<Vec<u8>, String> {
        let extra = |default: usize| 4 * self.extra_words.map_or(default, usize::from);
        let (bitmap, hops) = (self.bitmap.unwrap_or(BITMAP), self.hops.unwrap_or(2));
        let hop_words = self.hop_words.map_or(format.words(bitmap), usize::from);
        let (stack, most) = (4 * hop_words * usize::from(hops), hops.max(MOST_HOPS));
        let remaining = (md::REMAINING, (most - hops).into());
        let (mut fields, behind) = match format {
            _ if self.mode == Mode::Destination => return Ok(vec![0; extra(1)]),
            Format::Mx => (vec![(md::VERSION, 2)], extra(0)),
            Format::Md => (
                vec![(md::VERSION, 2), counted(md::HOP_ML, hop_words, "words")?, remaining],
                stack + extra(source_only),
            ),
            Format::V1 => (
                vec![(v1::VERSION, 1), counted(v1::HOP_ML, hop_words, "words")?, remaining],
                stack + extra(0),
            ),
            Format::V05 => {
                let count = (v05::COUNT, bitmap.count_ones().into());
                (
                    vec![count, (v05::MOST_HOPS, most.into()), (v05::TOTAL_HOPS, hops.into())],
                    stack + extra(0),
                )
            }
        };
        fields.push((int::BITMAP, bitmap.into()));
        if !format.is_old() {
            fields.extend([
                (md::DOMAIN, self.domain.into()),
                (md::DS_INSTRUCTION, self.ds_instruction.into()),
            ]);
        }
        Ok(header(format.len() + behind, &fields))
    }
}

impl Site<'_> {
    pub(super) fn int(&self, keys: &Int, inner: &mut Inner) -> Built {
        let (format, int) = (keys.format()?, &self.table.profile().int);
        let domain = int.domains.get(&keys.domain);
        let body = keys
            .body(format, domain.map_or(0, |known| known.source_only_words(keys.ds_instruction)))?;
        let int_type = [MD, MX, DESTINATION][keys.mode as usize];
        let host = self
            .host
            .filter(|host| matches!(host, Kind::Gre(_) | Kind::VxlanGpe | Kind::Geneve(_)));
        if host.is_some() && keys.signal.is_some() {
            return Err("`signal` is for INT behind `udp` or `tcp`".into());
        }
        let (words, old_words) = (body.len() / 4, (SHIM_LEN + body.len()) / 4);
        let (fields, what) = match (host, format.is_old()) {
            (None, _) => return self.transport_int(keys, format, int_type, body, inner),
            (Some(Kind::Gre(_)), true) => return Err("INT in GRE came with version 2.0".into()),
            (Some(Kind::Gre(_)), false) => {
                use shim::gre::{G, LENGTH, NEXT, TYPE};
                let next = (NEXT, inner.tunnelled_type("INT")?.into());
                let fields = vec![(TYPE, int_type), (G, 1), counted(LENGTH, words, "words")?, next];
                (fields, What::EtherType(int.gre_protocol))
            }
            (Some(Kind::VxlanGpe), is_old) => {
                let (kind, length) = match is_old {
                    false => (shim::gpe::TYPE, counted(shim::gpe::LENGTH, words, "words")?),
                    true => {
                        (shim::gpe_v1::TYPE, counted(shim::gpe_v1::LENGTH, old_words, "words")?)
                    }
                };
                let next = (shim::gpe::NEXT, inner.next_protocol("INT")?.into());
                (vec![(kind, int_type), length, next], What::Gpe(int.gpe_protocol))
            }
            (Some(_), _) => {
                let class = (geneve::option::CLASS, int.geneve_class.into());
                let fields = [
                    class,
                    (shim::geneve::TYPE, int_type),
                    counted(shim::geneve::LENGTH, words, "words")?,
                ];
                inner.options.splice(..0, [header(SHIM_LEN, &fields), body].concat());
                return Ok(());
            }
        };
        inner.prepend([header(SHIM_LEN, &fields), body].concat(), what)
    }

    fn transport_int(
        &self,
        keys: &Int,
        format: Format,
        int_type: u64,
        mut body: Vec<u8>,
        inner: &mut Inner,
    ) -> Built {
        use shim::{transport, transport_v1};
        let profile = self.table.profile();
        let protocol = match self.outer {
            Some(Kind::Udp) => ip::UDP,
            Some(Kind::Tcp(_)) if inner.what == What::Other => ip::TCP,
            Some(Kind::Tcp(_)) => return Err(inner.refusal("TCP")),
            _ => {
                return Err(
                    "`int` comes behind `udp`, `tcp`, `gre`, `vxlan-gpe` or `geneve`".into()
                );
            }
        };
        let has_port = format == Format::V05 || !format.is_old() && protocol == ip::UDP;
        let signal = keys.signal.unwrap_or(if has_port && !format.is_old() {
            Signal::Port
        } else {
            Signal::Dscp
        });
        let mut fields = Vec::new();
        let port = match (inner.port(profile), signal) {
            (_, Signal::Port) if !has_port => {
                return Err("no port signals this version of INT here".into());
            }
            (Ok(port), Signal::Port) if !format.is_old() => {
                fields.extend([(transport::NPT, 1), (transport::PORT, port.into())]);
                port
            }
            (Err(_), Signal::Port) if !format.is_old() => {
                let original = inner.protocol(profile, false, "INT")?;
                fields.extend([(transport::NPT, 2), (transport::PROTOCOL, original.into())]);
                0
            }
            (port, _) => port?,
        };
        if format == Format::V05 && keys.mode == Mode::Md {
            body.extend(header(
                tail::LEN,
                &[(tail::PROTOCOL, protocol.into()), (tail::PORT, port.into())],
            ));
        }
        fields.extend(match format.is_old() {
            false => {
                [(transport::TYPE, int_type), counted(transport::LENGTH, body.len() / 4, "words")?]
            }
            true => [
                (transport_v1::TYPE, int_type),
                counted(transport_v1::LENGTH, (SHIM_LEN + body.len()) / 4, "words")?,
            ],
        });
        let mut bytes = [header(SHIM_LEN, &fields), body].concat();
        match signal {
            Signal::Port => {}
            Signal::Dscp if profile.int.dscp_mask == 0 => {
                return Err("the profile's `int.dscp_mask` is 0".into());
            }
            Signal::Dscp => inner.dscp = profile.int.dscp,
            Signal::Probe => {
                let marker =
                    profile.int.probe_marker.ok_or("the profile has no `int.probe_marker`")?;
                bytes.splice(..0, marker.to_be_bytes());
            }
        }
        let len = bytes.len();
        inner.prepend(
            bytes,
            What::Port(if signal == Signal::Port { profile.int.udp_port } else { port }),
        )?;
        inner.int_len = len;
        Ok(())
    }
}

/// Gives the hops of a frame values that tell them apart, and mends its checksums.
pub(super) fn finish(bytes: &mut [u8], link: LinkType, table: &FieldTable) {
    let packet = Packet::walk(&Frame { link, ..Frame::ethernet(0, bytes) }, table.profile());
    let (mut hop, mut values) = (0, Vec::new());
    for (index, layer) in packet.layers().iter().enumerate().rev() {
        // The source is hop 1, at the bottom of the stack.
        hop = if layer.kind.is_hop() { hop + 1 } else { 0 };
        if hop > 0 && !layer.is_quoted() {
            table.visit_layer(&packet, index, bytes, |field, occurrence| {
                values.extend(occurrence.slot.zip(hop_value(field.name, hop)));
            });
        }
    }
    values.into_iter().for_each(|(slot, value)| slot.set(bytes, value));
    packet.mend_checksums(bytes);
}

fn hop_value(field: &str, hop: u128) -> Option<u128> {
    Some(match field.strip_prefix("p4int.hop.")? {
        "node_id" => hop,
        "ingress_port" => 1,
        "egress_port" => 2,
        "latency" => 100 * hop,
        "queue_occupancy" => 10 * hop,
        "ingress_ts" => 100_000 * hop,
        "egress_ts" => 100_100 * hop,
        "checksum_complement" => u32::MAX.into(),
        _ => return None,
    })
}
