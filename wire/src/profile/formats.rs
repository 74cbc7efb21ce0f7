//! The code points of INT.

use crate::header::int_hop;
use crate::text;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct IntProfile {
    pub udp_port: u16,
    pub report_port: u16,
    #[serde(deserialize_with = "bits::<_, _, 6>")]
    #[schemars(range(max = (1 << 6) - 1))]
    pub dscp: u8,
    /// The bits of `dscp` that count. With none, no DSCP signals INT.
    #[serde(deserialize_with = "bits::<_, _, 6>")]
    #[schemars(range(max = (1 << 6) - 1))]
    pub dscp_mask: u8,
    pub probe_marker: Option<u64>,
    pub gre_protocol: u16,
    pub gpe_protocol: u8,
    pub geneve_class: u16,
    /// Whether INT lies before the options of a TCP header, and not behind them.
    pub before_tcp_options: bool,
    /// Whether INT and reports are also recognised where no code point announces them.
    pub by_structure: bool,
    pub domains: BTreeMap<u16, Domain>,
    #[serde(deserialize_with = "few")]
    pub hop_layouts: Vec<HopLayout>,
}

impl IntProfile {
    #[inline]
    pub(crate) fn has_dscp(&self, dscp: u8) -> bool {
        self.dscp_mask != 0 && (dscp ^ self.dscp) & self.dscp_mask == 0
    }
}

impl Default for IntProfile {
    fn default() -> Self {
        // The domain of section 6.17 of INT 2.1, whose first bit is a MAC address.
        let cable_labs = (0x5453, Domain { source_only: [(0, 2)].into() });
        Self {
            udp_port: 33122,
            report_port: 32766,
            dscp: 0x17,
            dscp_mask: 0x3F,
            probe_marker: None,
            gre_protocol: 0x88B5,
            gpe_protocol: 0x82,
            geneve_class: 0x0103,
            before_tcp_options: false,
            by_structure: true,
            domains: [cable_labs].into(),
            hop_layouts: Vec::new(),
        }
    }
}

/// What a Domain Specific ID stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Domain {
    /// The words that only the source adds, by DS Instruction bit; bit 0 is the highest.
    #[serde(deserialize_with = "by_bit")]
    pub source_only: BTreeMap<u8, u8>,
}

impl Domain {
    pub(crate) fn source_only_words(&self, instruction: u16) -> usize {
        let asked = self.source_only.iter().filter(|(bit, _)| instruction << **bit & 0x8000 != 0);
        asked.map(|(_, &words)| usize::from(words)).sum()
    }
}

/// How one producer fills a hop. It applies to hops of its length, under its bitmap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "WrittenLayout", into = "WrittenLayout")]
pub struct HopLayout {
    bitmap: Option<u16>,
    fields: Vec<(String, u32)>,
}

impl HopLayout {
    /// `None` stands for any.
    pub fn bitmap(&self) -> Option<u16> {
        self.bitmap
    }

    pub fn words(&self) -> usize {
        self.fields.iter().map(|(_, width)| *width as usize).sum::<usize>() / 32
    }

    /// Each name without `p4int.hop.`, with its width in bits.
    pub(crate) fn fields(&self) -> &[(String, u32)] {
        &self.fields
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WrittenLayout {
    #[serde(default)]
    bitmap: Option<u16>,
    fields: Vec<BTreeMap<String, u32>>,
}

impl TryFrom<WrittenLayout> for HopLayout {
    type Error = String;

    fn try_from(written: WrittenLayout) -> Result<Self, String> {
        if written.fields.iter().any(|entry| entry.len() != 1) {
            return Err("each of `fields` is one name and its bits, like `node_id: 32`".into());
        }
        let fields: Vec<_> = written.fields.into_iter().flatten().collect();
        let mut offset = 0;
        for (name, width) in &fields {
            if !int_hop::names().any(|known| known == name) {
                return Err(text::unknown("hop field", name, int_hop::names()));
            }
            if *width == 0 || *width > 64 - offset % 8 {
                return Err(format!("`{name}` has from 1 to 64 bits, within eight bytes"));
            }
            offset += width;
        }
        if offset % 32 != 0 || !(1..=31).contains(&(offset / 32)) {
            return Err(format!(
                "the fields have {offset} bits, and a hop is 1 to 31 words of 32; `reserved` fills"
            ));
        }
        Ok(Self { bitmap: written.bitmap, fields })
    }
}

impl From<HopLayout> for WrittenLayout {
    fn from(layout: HopLayout) -> Self {
        let fields = layout.fields.into_iter().map(|field| [field].into()).collect();
        Self { bitmap: layout.bitmap, fields }
    }
}

/// A number that fits in `WIDTH` bits.
pub(super) fn bits<'de, D, T, const WIDTH: u32>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Copy + Into<u64>,
{
    let (number, most) = (T::deserialize(deserializer)?, (1 << WIDTH) - 1);
    if number.into() > most {
        return Err(de::Error::custom(format!("it has {WIDTH} bits, so it is at most {most}")));
    }
    Ok(number)
}

pub(crate) fn optional_bits<'de, D: Deserializer<'de>, const WIDTH: u32>(
    deserializer: D,
) -> Result<Option<u32>, D::Error> {
    #[derive(Deserialize)]
    #[serde(transparent)]
    struct Fitting<const WIDTH: u32>(#[serde(deserialize_with = "bits::<_, _, WIDTH>")] u32);

    Ok(Option::<Fitting<WIDTH>>::deserialize(deserializer)?.map(|number| number.0))
}

fn by_bit<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<u8, u8>, D::Error> {
    let words = BTreeMap::deserialize(deserializer)?;
    match words.keys().find(|&&bit| bit > 15) {
        Some(bit) => Err(de::Error::custom(format!("the bits are 0 to 15, not {bit}"))),
        None => Ok(words),
    }
}

/// A layer names its layout in one byte.
fn few<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<HopLayout>, D::Error> {
    let layouts = Vec::deserialize(deserializer)?;
    if layouts.len() > 64 {
        return Err(de::Error::custom("give at most 64 hop layouts"));
    }
    Ok(layouts)
}
