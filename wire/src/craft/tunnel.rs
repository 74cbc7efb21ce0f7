//! The headers that carry one packet in another.

use super::inner::{counted, header};
use super::{Built, Inner, Kind, Site, What};
use crate::header::ethernet::{self, BRIDGED, IPV4, IPV6};
use crate::header::{erspan, geneve, gre, ip, lisp, mpls, nsh, vxlan};
use schemars::JsonSchema;
use serde::Deserialize;

const VNI: u64 = 1;
const FILLER: u8 = 0xA5;
/// An option class and a metadata class that are set aside for experiments.
const OTHER_CLASS: u64 = 0xFFF6;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Gre {
    checksum: bool,
    key: bool,
    seq: bool,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Erspan {
    #[serde(rename = "type")]
    kind: Option<u8>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Geneve {
    /// The words of data in each option of filler.
    options: Vec<u8>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Nsh {
    /// The bytes in each context header of MD type 2.
    metadata: Option<Vec<u8>>,
}

pub(super) fn control_word(inner: &mut Inner) -> Built {
    inner.expect(&[BRIDGED], "a control word")?;
    inner.prepend(vec![0; mpls::control_word::LEN], What::Pseudowire)
}

pub(super) fn erspan(keys: &Erspan, inner: &mut Inner) -> Built {
    use erspan::{second, third};
    inner.expect(&[BRIDGED], "ERSPAN")?;
    let kind = keys.kind.unwrap_or(2);
    let bytes = match kind {
        1 => Vec::new(),
        2 => header(second::LEN, &[(second::VERSION, 1), (second::SESSION, 1)]),
        3 => header(third::LEN, &[(third::VERSION, 2), (third::SESSION, 1)]),
        _ => return Err("`type` is 1, 2 or 3".into()),
    };
    inner.prepend(bytes, What::Erspan(kind))
}

pub(super) fn vxlan(inner: &mut Inner) -> Built {
    use vxlan::plain::{FLAGS, LEN};
    inner.expect(&[BRIDGED], "VXLAN")?;
    inner.prepend(
        header(LEN, &[(FLAGS, vxlan::HAS_VNI << 8), (vxlan::plain::VNI, VNI)]),
        What::Port(vxlan::PORT),
    )
}

pub(super) fn lisp(inner: &mut Inner) -> Built {
    use lisp::lisp::{HAS_INSTANCE, HAS_NONCE, INSTANCE, LEN, NONCE};
    inner.expect(&[IPV4, IPV6], "LISP")?;
    let fields = [(HAS_NONCE, 1), (HAS_INSTANCE, 1), (NONCE, 1), (INSTANCE, VNI)];
    inner.prepend(header(LEN, &fields), What::Port(lisp::PORT))
}

/// A label or a service path that is not SINC's.
fn other_than(ours: u32) -> u32 {
    if ours == 100 { 101 } else { 100 }
}

impl Site<'_> {
    pub(super) fn copy(&self, inner: &mut Inner) -> Built {
        if !matches!(self.outer, Some(Kind::Nsh(_) | Kind::Mpls | Kind::Geneve(_))) {
            return Err("a `copy` comes right behind `nsh`, `mpls` or `geneve`".into());
        }
        inner.copy = Some(inner.sinc_header.ok_or("there is no whole SINC header to copy")?);
        Ok(())
    }

    pub(super) fn mpls(&self, inner: &mut Inner) -> Built {
        use mpls::label::{BOTTOM, LABEL, LEN, TTL};
        let (copy, ours) = (inner.copy.take(), self.table.profile().sinc.mpls_label);
        if copy.is_some() {
            inner.expect(&[IPV4, IPV6], "a copy under a label")?;
        } else if inner.what != What::Pseudowire {
            inner.expect(&[IPV4, IPV6, BRIDGED, ethernet::MPLS], "MPLS")?;
        }
        let label = if copy.is_some() { ours } else { other_than(ours) };
        let is_bottom = inner.what != What::EtherType(ethernet::MPLS);
        let mut bytes =
            header(LEN, &[(LABEL, label.into()), (BOTTOM, is_bottom.into()), (TTL, 64)]);
        bytes.extend(copy.into_iter().flatten());
        inner.prepend(bytes, What::EtherType(ethernet::MPLS))
    }

    pub(super) fn gre(&self, keys: &Gre, inner: &mut Inner) -> Built {
        let protocol = inner.tunnelled_type("GRE")?;
        if keys.seq && inner.what == What::Erspan(1) {
            return Err("ERSPAN type 1 is told from type 2 by having no `seq`".into());
        }
        let has_seq = keys.seq || matches!(inner.what, What::Erspan(2 | 3));
        let options =
            [(keys.checksum, gre::HAS_CHECKSUM), (keys.key, gre::HAS_KEY), (has_seq, gre::HAS_SEQ)];
        let flags: u16 = options.iter().map(|&(is_on, flag)| if is_on { flag } else { 0 }).sum();
        let len = gre::gre::LEN + 4 * flags.count_ones() as usize;
        let fields = [(gre::gre::FLAGS, flags.into()), (gre::gre::PROTOCOL, protocol.into())];
        inner.prepend(header(len, &fields), What::Protocol(ip::GRE))
    }

    pub(super) fn vxlan_gpe(&self, inner: &mut Inner) -> Built {
        use vxlan::gpe::{FLAGS, LEN, NEXT};
        let next = inner.next_protocol("VXLAN-GPE")?;
        let fields =
            [(FLAGS, vxlan::HAS_VNI_AND_PROTOCOL), (NEXT, next.into()), (vxlan::gpe::VNI, VNI)];
        inner.prepend(header(LEN, &fields), What::Port(vxlan::GPE_PORT))
    }

    pub(super) fn geneve(&self, keys: &Geneve, inner: &mut Inner) -> Built {
        use geneve::{base, option};
        let ours = &self.table.profile().sinc;
        let filler = keys
            .options
            .iter()
            .map(|&words| (OTHER_CLASS, 0x7F, vec![FILLER; 4 * usize::from(words)]));
        let is_critical = inner.copy.is_some() && ours.geneve_type & geneve::CRITICAL_TYPE != 0;
        let copy = inner
            .copy
            .take()
            .map(|copy| (ours.geneve_class.into(), ours.geneve_type.into(), copy.into()));
        let mut options = Vec::new();
        for (class, kind, data) in filler.chain(copy) {
            let length = counted(option::WORDS, data.len() / 4, "words")?;
            options.extend(header(
                option::LEN,
                &[(option::CLASS, class), (option::TYPE, kind), length],
            ));
            options.extend(data);
        }
        options.append(&mut inner.options);
        let fields = [
            counted(base::OPTION_WORDS, options.len() / 4, "words")?,
            (base::FLAGS, if is_critical { geneve::HAS_CRITICAL } else { 0 }),
            (base::PROTOCOL, inner.tunnelled_type("Geneve")?.into()),
            (base::VNI, VNI),
        ];
        inner.prepend([header(base::LEN, &fields), options].concat(), What::Port(geneve::PORT))
    }

    pub(super) fn nsh(&self, keys: &Nsh, inner: &mut Inner) -> Built {
        use nsh::{base, context, metadata};
        let (copy, ours) = (inner.copy.take(), self.table.profile().sinc.nsh_spi);
        let mut contexts = Vec::new();
        match (&keys.metadata, copy) {
            (None, _) => contexts.extend(copy.unwrap_or([0; context::LEN])),
            (Some(_), Some(_)) => {
                return Err("a `copy` needs MD type 1, which has no `metadata`".into());
            }
            (Some(lengths), None) => {
                for &len in lengths {
                    let length = counted(metadata::BYTES, len.into(), "bytes")?;
                    contexts
                        .extend(header(metadata::LEN, &[(metadata::CLASS, OTHER_CLASS), length]));
                    contexts.resize(contexts.len() + usize::from(len), FILLER);
                    contexts.resize(contexts.len().next_multiple_of(4), 0);
                }
            }
        }
        let fields = [
            (base::TTL, 63),
            counted(base::WORDS, (base::LEN + contexts.len()) / 4, "words")?,
            (base::MD_TYPE, if keys.metadata.is_some() { 2 } else { 1 }),
            (base::NEXT, inner.next_protocol("NSH")?.into()),
            (base::SPI, if copy.is_some() { ours } else { other_than(ours) }.into()),
            (base::INDEX, 255),
        ];
        inner.prepend(
            [header(base::LEN, &fields), contexts].concat(),
            What::EtherType(ethernet::NSH),
        )
    }
}
