//! The profiles that a setup gives its ports.

use super::remarks;
use crate::{files, tell};
use anyhow::{Context, bail};
use sinckit_dialect::Account;
use sinckit_wire::{LabPort, Profile, Setup};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use wildmatch::WildMatch;

/// What one port speaks.
pub struct Dialect {
    pub profile: Profile,
    pub file: PathBuf,
    pub is_lossy: bool,
    /// What messages call the port.
    pub label: String,
    is_used: AtomicBool,
    /// By the name of what was read, so that a second pass counts nothing twice.
    accounts: Mutex<BTreeMap<String, Account>>,
}

impl Dialect {
    pub(super) fn record(&self, source: &str, account: &Account) {
        let mut accounts = self.accounts.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = accounts.entry(source.into()).or_default();
        if kept.frames < account.frames {
            kept.clone_from(account);
        }
    }
}

#[derive(Clone, Default)]
pub struct Dialects {
    /// What a command works in, and a port without a profile speaks.
    pub common: Arc<Profile>,
    ports: Arc<[LabPort]>,
    by_port: Arc<[Option<Dialect>]>,
}

impl Dialects {
    pub fn load(common: &Profile, setup: &Setup, file: Option<&Path>) -> anyhow::Result<Self> {
        let folder = file.and_then(Path::parent).unwrap_or(Path::new(""));
        let load = |(port, number): (&LabPort, u32)| {
            let Some(given) = &port.profile else { return Ok(None) };
            // A file named `-` is no stream here.
            let file = if given == "-" { folder.join("./-") } else { folder.join(given) };
            let profile = files::read_yaml(&file, Profile::parse)
                .with_context(|| format!("the `profile` of port {number} of the setup"))?;
            let name = port.interface.as_ref().or(port.file.as_ref());
            anyhow::Ok(Some(Dialect {
                profile: profile.in_lab(setup),
                file,
                is_lossy: port.lossy,
                label: format!("port {}", name.cloned().unwrap_or_default()),
                is_used: AtomicBool::new(false),
                accounts: Mutex::default(),
            }))
        };
        Ok(Self {
            common: Arc::new(common.clone()),
            ports: setup.ports.as_slice().into(),
            by_port: setup.ports.iter().zip(1..).map(load).collect::<Result<_, _>>()?,
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Dialect> {
        self.by_port.iter().flatten()
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// That of a capture's interface, with its place among the setup's ports. A live interface has
    /// an empty path. The caller undertakes to use it.
    pub fn find(&self, path: &str, interface: &str) -> Option<(usize, &Dialect)> {
        let place = find_port(&self.ports, path, interface)?;
        let dialect = self.get(place)?;
        dialect.is_used.store(true, Ordering::Relaxed);
        Some((place, dialect))
    }

    pub(super) fn get(&self, place: usize) -> Option<&Dialect> {
        self.by_port[place].as_ref()
    }

    pub fn of_interface(&self, name: &str) -> Option<&Dialect> {
        self.find("", name).map(|(_, dialect)| dialect)
    }

    /// For a command whose verdict would be wrong without them.
    pub fn refuse(&self, command: &str) -> anyhow::Result<()> {
        let Some(Dialect { label, .. }) = self.iter().next() else { return Ok(()) };
        bail!(
            "`{command}` speaks one dialect, but the setup gives {label} a `profile`; take that out \
             and give --profile, or put `sinckit bridge` before the port"
        )
    }

    /// At the end of a command, so that none passes over a port's profile in silence.
    pub fn sum_up(&self) {
        for dialect @ Dialect { label, file, .. } in self.iter() {
            if !dialect.is_used.load(Ordering::Relaxed) {
                tell(format_args!(
                    "warning: the setup gives {label} the profile {}, but this command read and \
                     wrote nothing in it",
                    file.display()
                ));
            }
        }
        self.remarks().iter().for_each(|remark| tell(format_args!("warning: {remark}")));
    }

    /// What was not translated exactly, in the captures that have been read and closed.
    pub fn remarks(&self) -> Vec<String> {
        let mut all = Vec::new();
        for Dialect { label, accounts, .. } in self.iter() {
            for (source, account) in &*accounts.lock().unwrap_or_else(PoisonError::into_inner) {
                let label = if source.is_empty() { label } else { &format!("{source}, {label}") };
                all.extend(remarks(label, account, "changed in meaning"));
            }
        }
        all
    }
}

/// Which of the setup's ports an interface of the capture at `path` is. The file counts for more
/// than the interface, which many machines call alike.
pub fn find_port(ports: &[LabPort], path: &str, interface: &str) -> Option<usize> {
    let names = [Some(path), Path::new(path).file_name().and_then(|name| name.to_str())];
    let fit = |port: &LabPort| {
        let pattern = port.file.as_deref().map(WildMatch::new);
        let has_file =
            pattern.is_some_and(|file| names.iter().flatten().any(|name| file.matches(name)));
        2 * u8::from(has_file) + u8::from(port.interface.as_deref() == Some(interface))
    };
    let best = ports.iter().map(fit).max().filter(|&best| best > 0)?;
    let mut fitting = (0..ports.len()).filter(|&index| fit(&ports[index]) == best);
    fitting.next().filter(|_| fitting.next().is_none())
}
