//! Crafts the frames of a case, and makes them suit the profile, the setup and the cabling.

use crate::{Case, CaseVerdict, Runner, Trial, Wiring, device, fit, surroundings};
use sinckit_wire::{Carrier, FrameBuf, Profile, Role, Setup, Source};

/// A case is held in memory, with what came out for it.
pub(crate) const MOST_FRAMES: u64 = 1_000_000;
pub(crate) const MOST_BYTES: usize = 256 << 20;

/// Why a case does not reach the device.
pub(crate) struct Skip(pub CaseVerdict, pub String);

fn unsupported(reason: impl Into<String>) -> Skip {
    Skip(CaseVerdict::Unsupported, reason.into())
}

/// What a case must know of the device.
#[derive(Clone, Copy)]
pub(crate) struct Fitting<'a> {
    pub wiring: Option<&'a Wiring>,
    pub refuses_setup: Option<&'a str>,
}

pub(crate) struct Prepared {
    frames: Vec<FrameBuf>,
    profile: Profile,
    setup: Setup,
    /// The device must be programmed for this case.
    owns_setup: bool,
}

impl Prepared {
    pub fn trial<'a>(&'a self, case: &'a Case) -> Trial<'a> {
        Trial {
            frames: &self.frames,
            profile: &self.profile,
            setup: &self.setup,
            role: case.role(),
            case: case.id(),
            owns_setup: self.owns_setup,
            congests: case.keys.congests,
            hosts: case.keys.hosts,
        }
    }
}

impl Runner<'_> {
    pub(crate) fn prepare(&self, case: &Case, fitting: Fitting<'_>) -> Result<Prepared, Skip> {
        let prepared = match case.role().is_of_fabric() {
            true => self.prepare_fabric(case, fitting)?,
            false => self.prepare_sinc(case, fitting)?,
        };
        if let Some(why) = fitting.refuses_setup.filter(|_| prepared.owns_setup) {
            return Err(unsupported(format!("it needs a setup, and {why}")));
        }
        let (needed, given) = (prepared.trial(case).ports(), fitting.wiring.map(Wiring::len));
        match given.filter(|&given| given < needed) {
            Some(given) => Err(unsupported(format!("it needs {needed} ports, and has {given}"))),
            None => Ok(prepared),
        }
    }

    fn prepare_fabric(&self, case: &Case, fitting: Fitting<'_>) -> Result<Prepared, Skip> {
        let [usual, mut setup] = [None, case.keys.setup.as_ref()]
            .map(|own| surroundings::setup(case.role(), self.setup, own));
        surroundings::check_mode(case.role(), &setup).map_err(unsupported)?;
        let owns_setup = (&setup.int, &setup.topology, &setup.congestion)
            != (&usual.int, &usual.topology, &usual.congestion);
        setup.ports.clone_from(&self.setup.ports);
        if let Some(int) = setup.int.as_mut().filter(|_| setup.topology.nodes.is_empty()) {
            match (fitting.refuses_setup, surroundings::undeclared(int, case.rules())) {
                (None, _) => surroundings::fill_in(int),
                (Some(why), Some(key)) => {
                    return Err(unsupported(format!("it needs the setup's `{key}`, since {why}")));
                }
                (Some(_), None) => {}
            }
        }
        let profile = self.profile.in_lab(&setup);
        let is_ccm = matches!(case.role(), Role::CcmSwitch | Role::CcmHost);
        if let Some(clash) = profile.clashes(if is_ccm { "ccm" } else { "int" }).pop() {
            return Err(unsupported(clash));
        }
        if let Some(int) = setup.int.as_ref().filter(|_| case.role() == Role::IntSource) {
            int.check_profile(&profile).map_err(unsupported)?;
        }
        let mut frames = self.craft(case, &setup)?;
        if is_ccm {
            fit::check_flows(&frames, &profile).map_err(unsupported)?;
        }
        match (fitting.wiring, setup.topology.nodes.is_empty()) {
            (None, _) => {}
            (Some(wiring), true) => wiring.fit(&mut frames, &profile).map_err(unsupported)?,
            (Some(wiring), _) => wiring.fit_placed(&mut frames, &profile).map_err(unsupported)?,
        }
        Ok(Prepared { frames, profile, setup, owns_setup })
    }

    fn prepare_sinc(&self, case: &Case, fitting: Fitting<'_>) -> Result<Prepared, Skip> {
        let mut setup = case.keys.setup.clone().unwrap_or_else(|| {
            let mut lab = self.setup.clone();
            lab.tunnel.kind = self.tunnel.unwrap_or(lab.tunnel.kind);
            lab
        });
        setup.ports.clone_from(&self.setup.ports);
        let profile = self.profile.clone().in_lab(&setup);
        let mut frames = self.craft(case, &setup)?;
        if !case.keys.beyond_limits {
            if case.role() == Role::IngressProxy {
                fit::check_tunnel(setup.tunnel.kind, &profile).map_err(unsupported)?;
            }
            fit::check_placement(&frames, &profile).map_err(unsupported)?;
            fit::check_limits(&frames, &profile).map_err(unsupported)?;
        }
        // The cases for a node of a tree bring their own.
        if case.keys.setup.is_none() && setup.has_trees() {
            setup.groups.retain(|_, group| group.tree.is_empty());
            if setup.groups.is_empty() {
                return Err(unsupported("it needs a group without a `tree`"));
            }
        }
        // A lock that starts held would be waited for in vain.
        if case.keys.hosts.is_some() && case.keys.setup.is_none() && !setup.groups.is_empty() {
            setup.groups.retain(|_, group| group.registers.is_empty());
            if setup.groups.is_empty() {
                return Err(unsupported("it needs a group whose registers start at 0"));
            }
        }
        let is_placed = device::is_placed(case.role(), &setup);
        let is_exact = case.keys.exact_ids || is_placed;
        match &case.keys.setup {
            Some(_) => {}
            None if setup.groups.is_empty() && fitting.wiring.is_some() && !is_exact => {
                fit::move_apart(&mut frames, &profile, case.id())
            }
            None => fit::move_into_setup(&mut frames, &profile, &setup, is_exact)
                .map_err(unsupported)?,
        }
        if let Some(wiring) = fitting.wiring {
            match is_placed {
                true => wiring.fit_placed(&mut frames, &profile).map_err(unsupported)?,
                false => wiring.fit(&mut frames, &profile).map_err(unsupported)?,
            }
            // Only a hook can put a register back to its first value.
            if fitting.refuses_setup.is_some() {
                setup.groups.values_mut().for_each(|group| group.registers.clear());
            }
        }
        Ok(Prepared { frames, profile, setup, owns_setup: case.keys.setup.is_some() })
    }

    /// That of the traffic that names none: `udp`, unless the device lacks it.
    pub(crate) fn carrier(&self) -> Carrier {
        let listed = self.profile.limits.carriers.iter().flatten().copied();
        let usable = [Carrier::Udp].into_iter().chain(listed);
        let mut usable = usable.filter(|&one| self.profile.limits.allows_carrier(one));
        self.carrier.or(usable.next()).unwrap_or(Carrier::Udp)
    }

    fn craft(&self, case: &Case, setup: &Setup) -> Result<Vec<FrameBuf>, Skip> {
        let is_tunnelled = self.tunnel.is_some() && case.role() == Role::Switch;
        let tunnel = is_tunnelled.then(|| setup.tunnel.clone());
        let scenario = case.scenario(self.profile, &setup.topology, self.carrier(), tunnel);
        let scenario = scenario.map_err(|refusal| match refusal.unsupported {
            Some(reason) => unsupported(reason),
            None => Skip(CaseVerdict::Error, refusal.error.to_string()),
        })?;
        let (mut source, mut frames, mut bytes) = (scenario.frames(self.seed), Vec::new(), 0);
        let fits = |packets, bytes| packets <= MOST_FRAMES && bytes <= MOST_BYTES;
        while fits(scenario.packets().max(frames.len() as u64), bytes) {
            let Ok(true) = source.advance() else { return Ok(frames) };
            bytes += source.frame().bytes.len();
            frames.push(FrameBuf::from(&source.frame()));
        }
        let message = "a case has at most a million frames and 256 MiB; use `gen` and `verify`";
        Err(Skip(CaseVerdict::Error, case.error("scenario", message).to_string()))
    }
}
