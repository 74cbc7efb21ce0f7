//! Telemetry reports.

use super::inner::{counted, header};
use super::{Built, Inner, Site, What, int::finish};
use crate::LinkType;
use crate::header::report::{self, TO_THE_END, group, individual, metadata, tlv};
use crate::header::report_walk::{FIRST_IN_TYPE, QUOTED};
use crate::header::{ethernet, int::Format};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Report {
    version: Option<f64>,
    /// RepMdBits; in 0.5, NProto.
    metadata: Option<u16>,
    ds_words: u8,
    tlv: bool,
    /// How many individual reports the datagram has.
    count: Option<u8>,
    /// The bytes of the packet that are quoted.
    keep: Option<u16>,
}

impl Site<'_> {
    pub(super) fn report(&self, keys: &Report, inner: &mut Inner) -> Built {
        let quoted = QUOTED.iter().position(|&known| inner.what == What::EtherType(known));
        if let Some(quoted) = quoted {
            let link = if QUOTED[quoted] == ethernet::BRIDGED {
                LinkType::ETHERNET
            } else {
                LinkType::RAW_IP
            };
            finish(&mut inner.bytes, link, self.table);
        }
        inner.bytes.truncate(keys.keep.map_or(usize::MAX, usize::from));
        let version = keys.version.unwrap_or(2.0);
        if version != 2.0 && (keys.tlv || keys.ds_words > 0 || keys.count.is_some()) {
            return Err("`tlv`, `ds_words` and `count` are for version 2.0".into());
        }
        let bytes = match (version, quoted) {
            (2.0, _) if quoted.is_some() || inner.what == What::Other => {
                let report = individual_report(keys, quoted, std::mem::take(&mut inner.bytes))?;
                let fields = [(group::VERSION, 2), (group::SEQ, 1), (group::NODE, 1)];
                [header(group::LEN, &fields), report.repeat(keys.count.unwrap_or(1).into())]
                    .concat()
            }
            (1.0, Some(quoted)) => {
                use report::v1::{BITS, F, LEN, LENGTH, NEXT, NODE, SEQ, VERSION};
                let bits = keys.metadata.unwrap_or(0);
                if bits >> BITS.width != 0 {
                    return Err("RepMdBits of version 1.0 is at most 0x3F".into());
                }
                let len = LEN + 4 * bits.count_ones() as usize;
                let shape = [(LENGTH, len as u64 / 4), (NEXT, quoted as u64), (BITS, bits.into())];
                header(len, &[&shape[..], &[(VERSION, 1), (F, 1), (NODE, 1), (SEQ, 1)]].concat())
            }
            (0.5, Some(0)) => {
                use report::v05::{D, F, LEN, NEXT, SEQ};
                let next = keys.metadata.unwrap_or(0);
                let behind = [0, report::drop::LEN, report::local::LEN].get(usize::from(next));
                let behind =
                    behind.ok_or("`metadata` of version 0.5 is 0, 1 (drop) or 2 (switch local)")?;
                header(
                    LEN + behind,
                    &[(NEXT, next.into()), (if next == 1 { D } else { F }, 1), (SEQ, 1)],
                )
            }
            (2.0 | 1.0 | 0.5, _) => return Err(inner.refusal("this report")),
            _ => return Err("`version` is 2.0, 1.0 or 0.5".into()),
        };
        inner.prepend(bytes, What::Port(self.table.profile().int.report_port))
    }
}

fn individual_report(
    keys: &Report,
    quoted: Option<usize>,
    mut contents: Vec<u8>,
) -> Result<Vec<u8>, String> {
    contents.resize(contents.len().next_multiple_of(4), 0);
    let in_type = match quoted {
        _ if keys.tlv => {
            let kind = (tlv::TYPE, quoted.map_or(0, |quoted| quoted as u64 + 1));
            let length = counted(tlv::LENGTH, contents.len() / 4, "words")?;
            contents.splice(..0, header(tlv::LEN, &[kind, length]));
            1
        }
        Some(quoted) => FIRST_IN_TYPE + quoted,
        None if contents.is_empty() => 0,
        None => 2,
    };
    let mut fields = vec![(individual::IN_TYPE, in_type as u64), (individual::F, 1)];
    if keys.metadata.is_some() || keys.ds_words > 0 {
        let bits = keys.metadata.unwrap_or(0);
        let words = Format::Md.words(bits) + usize::from(keys.ds_words);
        let has_domain = u64::from(keys.ds_words > 0);
        let main = [
            (metadata::BITS, bits.into()),
            (metadata::DOMAIN, has_domain),
            (metadata::DS_BITS, has_domain << 15),
        ];
        contents.splice(..0, header(metadata::LEN + 4 * words, &main));
        fields.extend([(individual::REP_TYPE, 1), counted(individual::MD_LENGTH, words, "words")?]);
    }
    if contents.len() / 4 >= TO_THE_END && keys.count.is_some_and(|count| count > 1) {
        return Err(format!(
            "a report of {TO_THE_END} words or more must be the datagram's only one"
        ));
    }
    fields.push((individual::LENGTH, (contents.len() / 4).min(TO_THE_END) as u64));
    Ok([header(individual::LEN, &fields), contents].concat())
}
