//! The flags that edit, in tcprewrite's spelling where it has one, and the order of their edits.

use anyhow::{anyhow, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sinckit_gen::rewrite::{
    CutFrames, Depth, Edit, Indicator, Mapped, Rewriter, TagCarrier, VlanTag,
};
use sinckit_wire::text::excerpt;
use sinckit_wire::units::{self, Span};
use sinckit_wire::{LinkType, Nanos, Profile};

const LINK: &str = "Link";
const MAPS: &str = "Maps, which apply at every depth";
const FIELDS: &str = "Fields";
const SHAPE: &str = "Tunnels and C-tags";
const FRAMES: &str = "Whole frames";

#[derive(Clone, Copy, PartialEq)]
enum VlanMode {
    Add,
    Set,
    Remove,
}

#[derive(clap::Args)]
pub struct Edits {
    /// The outermost source MAC
    #[arg(long, value_name = "MAC", help_heading = LINK)]
    enet_smac: Option<String>,

    /// The outermost destination MAC
    #[arg(long, value_name = "MAC", help_heading = LINK)]
    enet_dmac: Option<String>,

    /// Add a VLAN tag outside any other, or change or delete the outermost
    #[arg(long, value_name = "MODE", help_heading = LINK)]
    #[arg(value_parser = one_of(&[("add", VlanMode::Add), ("set", VlanMode::Set), ("del", VlanMode::Remove)]))]
    enet_vlan: Option<VlanMode>,

    /// Its VLAN ID
    #[arg(long, value_name = "ID", requires = "enet_vlan", help_heading = LINK)]
    #[arg(required_if_eq("enet_vlan", "add"))]
    enet_vlan_tag: Option<u16>,

    /// Its priority
    #[arg(long, value_name = "N", requires = "enet_vlan", help_heading = LINK)]
    enet_vlan_pri: Option<u8>,

    /// Its CFI, or drop-eligible, bit
    #[arg(long, value_name = "BIT", requires = "enet_vlan", help_heading = LINK)]
    enet_vlan_cfi: Option<u8>,

    /// Its kind
    #[arg(long, value_name = "KIND", requires = "enet_vlan", help_heading = LINK)]
    #[arg(value_parser = one_of(&[("802.1q", false), ("802.1ad", true)]), ignore_case = true)]
    enet_vlan_proto: Option<bool>,

    /// Give Linux cooked, loopback and raw IP frames an Ethernet header
    #[arg(long, value_name = "LINK", value_parser = ["enet"], help_heading = LINK)]
    dlt: Option<String>,

    /// Replace one MAC by another; repeat it for several
    #[arg(long, value_name = "OLD,NEW", help_heading = MAPS)]
    enet_subsmac: Vec<String>,

    /// Map IP addresses and prefixes: 10.0.0.0/8:192.168.0.0/16,[2001:db8::/32]:[fd00::/32]
    #[arg(short = 'N', long, value_name = "OLD:NEW", help_heading = MAPS)]
    #[arg(conflicts_with_all = ["srcipmap", "dstipmap"])]
    pnat: Vec<String>,

    /// The same, for sources only
    #[arg(short = 'S', long, value_name = "OLD:NEW", help_heading = MAPS)]
    srcipmap: Vec<String>,

    /// The same, for destinations only
    #[arg(short = 'D', long, value_name = "OLD:NEW", help_heading = MAPS)]
    dstipmap: Vec<String>,

    /// Map UDP and TCP ports: 62000:5000 or 80,8000-8999:8080
    #[arg(short = 'r', long, value_name = "OLD:NEW", help_heading = MAPS)]
    portmap: Vec<String>,

    /// Map SINC groups: 7:70 or 10-19:110-119
    #[arg(long, value_name = "OLD:NEW", help_heading = MAPS)]
    groupmap: Vec<String>,

    /// Leave broadcast and multicast IP addresses alone
    #[arg(short = 'b', long, help_heading = MAPS)]
    skipbroadcast: bool,

    /// Leave broadcast and multicast MACs alone
    #[arg(long, help_heading = MAPS)]
    skipl2broadcast: bool,

    /// Set a field that `decode --list-fields` names; also +=, -= and ^=. Repeat it for several
    #[arg(long, value_name = "FIELD=VALUE", help_heading = FIELDS)]
    set: Vec<String>,

    /// The outermost TTL or hop limit: 64, +1 or -1
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = FIELDS)]
    ttl: Option<String>,

    /// IPv4's byte of DSCP and ECN
    #[arg(long, value_name = "BYTE", value_parser = byte, help_heading = FIELDS)]
    tos: Option<u8>,

    /// IPv6's byte of DSCP and ECN
    #[arg(long, value_name = "BYTE", value_parser = byte, help_heading = FIELDS)]
    tclass: Option<u8>,

    /// IPv6's flow label
    #[arg(long, value_name = "N", help_heading = FIELDS)]
    flowlabel: Option<String>,

    /// Make wrong and offloaded checksums and ICRCs right; without it they stay as they are
    #[arg(short = 'C', long, help_heading = FIELDS)]
    fixcsum: bool,

    /// Take packets out of the outermost tunnel or ERSPAN session, out of all, or out of reports
    #[arg(long, value_name = "WHAT", num_args = 0..=1, require_equals = true, help_heading = SHAPE)]
    #[arg(default_missing_value = "outermost")]
    #[arg(value_parser = one_of(&[("outermost", Depth::Outermost), ("all", Depth::All), ("report", Depth::Report)]))]
    decap: Option<Depth>,

    /// Add a C-tag with CC=0, in this carrier
    #[arg(long, value_name = "CARRIER", help_heading = SHAPE)]
    #[arg(value_parser = one_of(&[("ethernet", TagCarrier::Ethernet), ("ipv4-option", TagCarrier::Ipv4Option), ("ipv6-option", TagCarrier::Ipv6Option)]))]
    add_tag: Option<TagCarrier>,

    /// Its AR indicator: a switch ID, or an IPv4 or IPv6 address [default: 0]
    #[arg(long, value_name = "ID", requires = "add_tag", help_heading = SHAPE)]
    tag_ar: Option<Indicator>,

    /// Remove every C-tag
    #[arg(long, help_heading = SHAPE)]
    remove_tag: bool,

    /// Remove an Ethernet frame check sequence that the file does not declare
    #[arg(short = 'E', long, help_heading = FRAMES)]
    efcs: bool,

    /// Pad frames that a snap length cut, shrink their lengths to fit, or delete them
    #[arg(short = 'F', long, value_name = "MODE", help_heading = FRAMES)]
    #[arg(value_parser = one_of(&[("pad", CutFrames::Pad), ("trunc", CutFrames::Truncate), ("del", CutFrames::Remove)]))]
    fixlen: Option<CutFrames>,

    /// Keep only so many bytes of each frame
    #[arg(long, value_name = "BYTES", help_heading = FRAMES)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    snaplen: Option<u32>,

    /// Add this to every time: 1.5s, -200us, or seconds
    #[arg(short = 't', long, value_name = "TIME", allow_hyphen_values = true, help_heading = FRAMES)]
    #[arg(value_parser = signed_span)]
    time_shift: Option<Nanos>,
}

fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name)).try_map(|given| {
        let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given));
        chosen.map(|&(_, value)| value).ok_or("no such choice")
    })
}

fn byte(text: &str) -> Result<u8, &'static str> {
    units::parse_integer(text).and_then(|number| number.try_into().ok()).ok_or("give 0 to 255")
}

/// Bare seconds may be decades, as from 1970 to today, which a span may not.
fn signed_span(text: &str) -> Result<Nanos, String> {
    let (sign, text) =
        text.strip_prefix('-').map_or((1, text.trim_start_matches('+')), |text| (-1, text));
    match text.parse() {
        Ok(sinckit_gen::rewrite::Moment::At(span)) if !text.contains(':') => Ok(sign * span),
        _ => text.parse().map(|Span(span)| sign * span),
    }
}

impl Edits {
    pub fn rewriter(&self, profile: &Profile) -> anyhow::Result<Rewriter> {
        let mut rewriter = Rewriter::new(profile);
        for (label, edit) in self.in_order()? {
            rewriter.add(&label, edit).map_err(|message| anyhow!(message))?;
        }
        Ok(rewriter)
    }

    pub fn decapsulates(&self) -> bool {
        self.decap.is_some()
    }

    /// The link type that all frames are to have.
    pub fn link(&self) -> Option<LinkType> {
        self.dlt.is_some().then_some(LinkType::ETHERNET)
    }

    /// Shapes change first, so that values reach new headers too.
    fn in_order(&self) -> anyhow::Result<Vec<(String, Edit)>> {
        let indicator = self.tag_ar.unwrap_or(Indicator::Switch(0));
        let shapes = [
            ("--efcs", self.efcs.then_some(Edit::RemoveFcs)),
            ("--decap", self.decap.map(Edit::Decapsulate)),
            ("--fixlen", self.fixlen.map(Edit::FixLength)),
            ("--dlt", self.dlt.as_ref().map(|_| Edit::ToEthernet)),
            ("--remove-tag", self.remove_tag.then_some(Edit::RemoveTag)),
            ("--enet-vlan", self.vlan()?),
            ("--add-tag", self.add_tag.map(|carrier| Edit::AddTag(carrier, indicator))),
            ("--fixcsum", self.fixcsum.then_some(Edit::FixChecksums)),
        ];
        let map = |what: Mapped, pairs: &[String], only_unicast: bool| {
            let edit = if only_unicast { Edit::MapUnicast } else { Edit::Map };
            (!pairs.is_empty()).then(|| edit(what, pairs.to_vec()))
        };
        let class = |prefix: &str, byte: u8| {
            Edit::Set(vec![
                format!("{prefix}.dscp={}", byte >> 2),
                format!("{prefix}.ecn={}", byte & 3),
            ])
        };
        let (link, ip) = (self.skipl2broadcast, self.skipbroadcast);
        let values = [
            ("--enet-subsmac", map(Mapped::Macs, &self.enet_subsmac, link)),
            ("--enet-smac", map(Mapped::SourceMac, self.enet_smac.as_slice(), link)),
            ("--enet-dmac", map(Mapped::DestinationMac, self.enet_dmac.as_slice(), link)),
            ("--pnat", map(Mapped::Addresses, &self.pnat, ip)),
            ("--srcipmap", map(Mapped::Sources, &self.srcipmap, ip)),
            ("--dstipmap", map(Mapped::Destinations, &self.dstipmap, ip)),
            ("--portmap", map(Mapped::Ports, &self.portmap, false)),
            ("--groupmap", map(Mapped::Groups, &self.groupmap, false)),
            ("--ttl", self.ttl.clone().map(Edit::Hops)),
            ("--tos", self.tos.map(|byte| class("ip.dsfield", byte))),
            ("--tclass", self.tclass.map(|byte| class("ipv6.tclass", byte))),
            (
                "--flowlabel",
                self.flowlabel.as_ref().map(|n| Edit::Set(vec![format!("ipv6.flow={n}")])),
            ),
        ];
        let last = [
            ("--snaplen", self.snaplen.map(|len| Edit::Snap(len as usize))),
            ("--time-shift", self.time_shift.map(Edit::Shift)),
        ];
        let given = |(label, edit): (&str, Option<Edit>)| Some((label.to_owned(), edit?));
        let set = |one: &String| (format!("--set {}", excerpt(one)), Edit::Set(vec![one.clone()]));
        let edits = shapes.into_iter().chain(values).filter_map(given);
        Ok(edits
            .chain(self.set.iter().map(set))
            .chain(last.into_iter().filter_map(given))
            .collect())
    }

    fn vlan(&self) -> anyhow::Result<Option<Edit>> {
        let mut tag = VlanTag::default();
        (tag.id, tag.priority) = (self.enet_vlan_tag, self.enet_vlan_pri);
        (tag.drop_eligible, tag.is_service) = (self.enet_vlan_cfi, self.enet_vlan_proto);
        Ok(match (self.enet_vlan, tag == VlanTag::default()) {
            (None, _) => None,
            (Some(VlanMode::Add), _) => Some(Edit::AddVlan(tag)),
            (Some(VlanMode::Set), false) => Some(Edit::SetVlan(tag)),
            (Some(VlanMode::Remove), true) => Some(Edit::RemoveVlan),
            (Some(VlanMode::Set), true) => {
                bail!("--enet-vlan set needs a value, such as --enet-vlan-tag 5")
            }
            (Some(VlanMode::Remove), false) => {
                bail!("--enet-vlan del takes no values; pick frames with --where 'vlan.id == 5'")
            }
        })
    }
}
