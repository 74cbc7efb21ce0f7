//! A scenario, checked and bound to a profile.

use crate::entry::Entry;
use crate::impair::{self, Section};
use crate::problem::{Problem, Refusal};
use crate::script::Tunnel;
use crate::{Frames, Script};
use sinckit_wire::yaml::{self, Document, Path};
use sinckit_wire::{FieldTable, Profile, Setup};
use std::collections::BTreeSet;

const DEFAULT_SEED: u64 = 1;
const MOST_ENTRIES: usize = 1024;
const MOST_BACKLOG: f64 = 512e6;
const MOST_WARNINGS: usize = 10;

#[derive(Clone, Debug)]
pub struct Scenario {
    entries: Vec<Entry>,
    seed: u64,
    warnings: Vec<yaml::Error>,
}

impl Scenario {
    /// `file` names the text in errors.
    pub fn parse(file: &str, text: &[u8], profile: &Profile) -> Result<Self, yaml::Error> {
        Self::parse_in(file, text, profile, &Setup::default())
    }

    /// The nodes that its entries name are those of the setup's topology, if there is one.
    pub fn parse_in(
        file: &str,
        text: &[u8],
        profile: &Profile,
        setup: &Setup,
    ) -> Result<Self, yaml::Error> {
        let document = Document::parse(file, text)?;
        let mut script: Script = document.read()?;
        script.place_in(&setup.topology);
        Self::compile(&script, &document, &Path::root(), profile).map_err(|refusal| refusal.error)
    }

    /// Binds a script that lies at `path` in `document`.
    pub fn compile(
        script: &Script,
        document: &Document,
        path: &Path,
        profile: &Profile,
    ) -> Result<Self, Refusal> {
        check_tunnels(script, document, path)
            .map_err(|error| Refusal { error, unsupported: None })?;
        let mut warnings = Vec::new();
        let entries = entries(script, path, profile, &mut warnings)
            .map_err(|problem| blame(problem, script, path, profile).locate(document))?;
        let warnings =
            warnings.into_iter().take(MOST_WARNINGS).map(|warning| warning.locate(document).error);
        Ok(Self {
            entries,
            seed: script.seed.unwrap_or(DEFAULT_SEED),
            warnings: warnings.collect(),
        })
    }

    /// `seed` replaces the scenario's own.
    pub fn frames(&self, seed: Option<u64>) -> Frames<'_> {
        Frames::new(&self.entries, seed.unwrap_or(self.seed))
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How many packets are sent, before any is lost or duplicated.
    pub fn packets(&self) -> u64 {
        self.entries.iter().map(Entry::packets).sum()
    }

    /// The first few places that ask for traffic which a correct switch would not compute.
    pub fn warnings(&self) -> &[yaml::Error] {
        &self.warnings
    }
}

/// A script that was sound until it was moved to another carrier or tunnel is not at fault.
fn blame(problem: Problem, script: &Script, root: &Path, profile: &Profile) -> Problem {
    let as_written =
        script.original.as_ref().map(|one| entries(one, root, profile, &mut Vec::new()));
    match as_written {
        None => problem,
        Some(Ok(_)) => problem.due_to_route(),
        Some(Err(own)) => own,
    }
}

/// A scenario's tunnels are held to the rules of a setup's.
fn check_tunnels(script: &Script, document: &Document, root: &Path) -> Result<(), yaml::Error> {
    let of_entries = script.traffic.iter().enumerate().map(|(index, entry)| {
        let (workload, keys) = entry.common();
        (keys.tunnel, root.key("traffic").index(index).key(workload))
    });
    for (tunnel, path) in [(script.tunnel.as_ref(), root.clone())].into_iter().chain(of_entries) {
        if let Some(Tunnel(Some(tunnel))) = tunnel {
            let mut setup = Setup::default();
            setup.tunnel = tunnel.clone();
            setup.check(document, &path)?;
        }
    }
    Ok(())
}

fn entries(
    script: &Script,
    root: &Path,
    profile: &Profile,
    warnings: &mut Vec<Problem>,
) -> Result<Vec<Entry>, Problem> {
    let traffic = root.key("traffic");
    if !(1..=MOST_ENTRIES).contains(&script.traffic.len()) {
        let message =
            format!("list from 1 to {MOST_ENTRIES} entries, like `- reduce: {{rounds: 10}}`");
        return Err(Problem::new(&traffic, message));
    }
    let (table, topology) = (&FieldTable::compile(profile), &script.topology());
    let (mut entries, mut identities) = (Vec::new(), BTreeSet::new());
    for (index, written) in script.traffic.iter().enumerate() {
        let (workload, keys) = written.common();
        let path = traffic.index(index).key(workload);
        let mut entry = Entry::compile(
            written,
            script.keys_of(written),
            profile,
            table,
            topology,
            path,
            warnings,
        )?;
        let group = entry.groups.clone().next().map_or(-1, i64::from);
        let kin = keys.name.cloned().unwrap_or_else(|| format!("{workload} {group}"));
        entry.identity = (0..)
            .map(|nth| format!("{kin} {nth}"))
            .find(|free| !identities.contains(free))
            .expect("the range is endless");
        identities.insert(entry.identity.clone());
        if let Some(written) = keys.impair {
            let path = entry.path.key("impair");
            let section = Section { written, scope: "entry", path, profile, table, topology };
            section.attach(std::slice::from_mut(&mut entry))?;
        }
        entries.push(entry);
    }
    let path = root.key("impair");
    Section { written: &script.impair, scope: "scenario", path, profile, table, topology }
        .attach(&mut entries)?;
    check_backlog(&entries)?;
    let chose_seq: Vec<bool> =
        script.traffic.iter().map(|one| one.common().1.seq.is_some()).collect();
    allot_seqs(&mut entries, chose_seq)?;
    Ok(entries)
}

fn check_backlog(entries: &[Entry]) -> Result<(), Problem> {
    let mut backlog = 0.0;
    for entry in entries {
        backlog += impair::backlog(entry);
        if backlog > MOST_BACKLOG {
            let message = "over 512 MB of delayed packets would wait at once; shorten the `delay`, \
                           or lower the `rate`";
            return Err(Problem::new(&entry.path, message));
        }
    }
    Ok(())
}

/// Gives each entry that chose no `seq` the lowest SeqNums that no other of its group has.
fn allot_seqs(entries: &mut [Entry], mut is_placed: Vec<bool>) -> Result<(), Problem> {
    const ALL: u64 = 1 << 32;
    for index in 0..entries.len() {
        let entry = &entries[index];
        if is_placed[index] || entry.groups.is_empty() {
            continue;
        }
        let mut taken: Vec<(u64, u64)> = (entries.iter().zip(&is_placed))
            .filter(|(other, is_placed)| **is_placed && other.shares_a_group_with(entry))
            .map(|(other, _)| (other.first_seq.into(), u64::from(other.first_seq) + other.seqs()))
            .flat_map(|(first, end)| [(first, end), (0, end.saturating_sub(ALL))])
            .collect();
        taken.sort_unstable();
        let first = (taken.into_iter()).fold(0, |free, (first, end)| {
            if first < free + entry.seqs() { free.max(end) } else { free }
        });
        if first + entry.seqs() > ALL {
            return Err(Problem::new(
                &entry.path,
                "the group has too few SeqNums left; give `seq`",
            ));
        }
        entries[index].first_seq = first as u32;
        is_placed[index] = true;
    }
    Ok(())
}
