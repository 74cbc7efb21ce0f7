//! A scenario, checked and bound to a profile.

mod fabric;
mod faults;
mod hpc;
mod int;
mod names;
mod shapes;
mod sinc;
mod tasks;
mod traffic;

pub(crate) use faults::{idle_faults, place_fault};
pub(crate) use names::{Globs, Names};

use crate::control::Brief;
use crate::traffic::Work;
use fabric::{Fabric, Failure};
use schemars::JsonSchema;
use serde::Deserialize;
use sinckit_model::Fault;
use sinckit_wire::units::{SECOND, Span};
use sinckit_wire::yaml::{self, Document, Path, Version};
use sinckit_wire::{Profile, Setup};
use std::collections::BTreeMap;
use std::fmt::Display;
use traffic::Entry;

const DEFAULT_SEED: u64 = 1;
const DEFAULT_LIMIT: Span = Span(10 * SECOND);
const LEAST_SNAP: u32 = 14;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Version<1>,
    name: String,
    seed: Option<u64>,
    fabric: Fabric,
    setup: Option<Setup>,
    failures: Vec<Failure>,
    traffic: Vec<Entry>,
    sinc: sinc::Control,
    hpc: Option<hpc::Hpc>,
    /// By pattern of nodes.
    faults: BTreeMap<String, Globs>,
    capture: Capture,
    limit: Option<Span>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Capture {
    links: Globs,
    snap: Option<u32>,
}

#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "File")]
pub struct Scenario {
    pub(crate) name: String,
    pub(crate) seed: u64,
    pub(crate) profile: Profile,
    pub(crate) setup: Setup,
    pub(crate) works: Vec<Work>,
    pub(crate) sinc: Option<Brief>,
    pub(crate) hpc: Option<crate::hpc::Plan>,
    pub(crate) faults: Vec<(usize, &'static Fault)>,
    pub(crate) recorded: Vec<usize>,
    pub(crate) snap: Option<u32>,
    pub(crate) limit: Span,
    pub(crate) notes: Vec<String>,
}

impl Scenario {
    /// `file` names the text in errors.
    pub fn parse(file: &str, text: &[u8], profile: &Profile) -> Result<Self, yaml::Error> {
        Self::parse_in(file, text, profile, None)
    }

    /// With a setup that is given apart, for a scenario that has none.
    pub fn parse_in(
        file: &str,
        text: &[u8],
        profile: &Profile,
        setup: Option<&Setup>,
    ) -> Result<Self, yaml::Error> {
        let document = Document::parse(file, text)?;
        let root = Place { document: &document, path: Path::root() };
        let mut file: File = document.read()?;
        if file.setup.is_some() && setup.is_some() {
            return Err(root.key("setup").error("a file with a setup is given too; keep one"));
        }
        let setup = file.setup.take().or_else(|| setup.cloned()).unwrap_or_default();
        Self::read(file, setup, profile, &root)
    }

    fn read(
        file: File,
        mut setup: Setup,
        profile: &Profile,
        root: &Place<'_>,
    ) -> Result<Self, yaml::Error> {
        let (document, at_setup) = (root.document, root.key("setup").path);
        let given = std::mem::take(&mut setup.topology);
        given.check(document, &at_setup.key("topology"))?;
        setup.topology = file.fabric.topology(given, profile, &root.key("fabric"))?;
        fabric::add_failures(&mut setup.topology, &file.failures, &root.key("failures"))?;
        setup.check(document, &at_setup)?;
        let of_int = int::check(&setup, profile, &root.key("setup"))?;
        if setup.name.is_empty() {
            setup.name.clone_from(&file.name);
        }

        let names = Names::new(&setup.topology);
        let works = traffic::resolve(&file.traffic, &names, &root.key("traffic"))?;
        let hpc = file.hpc.map(|hpc| hpc.resolve(&setup, &names, &root.key("hpc"))).transpose()?;
        let sinc = file.sinc.resolve(&file.traffic, (profile, &setup), &names, root)?;
        if sinc.as_ref().zip(hpc.as_ref()).is_some_and(|(sinc, hpc)| sinc.has_host(hpc.collector)) {
            return Err(root.key("hpc").error("its collector has SINC traffic; pick another host"));
        }
        let mut faults = Vec::new();
        for (nodes, chosen) in &file.faults {
            for name in &chosen.0 {
                faults.extend(place_fault(&names, nodes, name).at(&root.key("faults").key(nodes))?);
            }
        }
        let capture = root.key("capture");
        let limit = file.limit.unwrap_or(DEFAULT_LIMIT);
        if limit.0 == 0 {
            return Err(root.key("limit").error("it is above zero"));
        }
        Ok(Self {
            name: file.name,
            seed: file.seed.unwrap_or(DEFAULT_SEED),
            profile: profile.in_lab(&setup),
            recorded: names.links(&file.capture.links.0).at(&capture.key("links"))?,
            snap: file.capture.snap.map(check_snap).transpose().at(&capture.key("snap"))?,
            notes: (narrow_link(&setup).filter(|_| !works.is_empty()).into_iter())
                .chain(of_int)
                .collect(),
            setup,
            works,
            sinc,
            hpc,
            faults,
            limit,
        })
    }
}

/// A remark on the first link that cannot carry a host's full packet.
fn narrow_link(setup: &Setup) -> Option<String> {
    // UDP, BTH and ICRC.
    const ABOVE_IP: u64 = 8 + 12 + 4;
    let is_v6 = setup
        .topology
        .nodes
        .values()
        .any(|node| node.addresses[..].first().is_some_and(|one| one.is_ipv6()));
    let packet = setup.congestion.host.payload.0 + ABOVE_IP + if is_v6 { 40 } else { 20 };
    let is_narrow = |mtu: u32| u64::from(mtu) < packet;
    let link = setup.topology.links.iter().find(|link| link.mtu.is_some_and(is_narrow))?;
    Some(format!(
        "a full packet has {packet} bytes, more than the MTU of {}; \
         see `setup.congestion.host.payload`",
        link.name()
    ))
}

pub(crate) fn check_snap(snap: u32) -> Result<u32, String> {
    match snap {
        ..LEAST_SNAP => Err(format!("a snap length is at least {LEAST_SNAP}")),
        _ => Ok(snap),
    }
}

/// A key of the file, to blame.
#[derive(Clone)]
pub(crate) struct Place<'a> {
    pub document: &'a Document,
    pub path: Path,
}

impl Place<'_> {
    pub fn key(&self, key: &str) -> Self {
        Self { document: self.document, path: self.path.key(key) }
    }

    pub fn index(&self, index: usize) -> Self {
        Self { document: self.document, path: self.path.index(index) }
    }

    pub fn error(&self, message: impl Display) -> yaml::Error {
        self.document.error(&self.path, message)
    }
}

pub(crate) trait Locate<T> {
    fn at(self, place: &Place<'_>) -> Result<T, yaml::Error>;
}

impl<T> Locate<T> for Result<T, String> {
    fn at(self, place: &Place<'_>) -> Result<T, yaml::Error> {
        self.map_err(|message| place.error(message))
    }
}
