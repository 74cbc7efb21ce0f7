//! What the network does to an entry's packets on their way to the switch.

use crate::entry::Entry;
use crate::overrides::Target;
use crate::problem::{At, Problem, Result, forbid};
use crate::random::Random;
use crate::script::{self, Form, LONGEST_TIME, Numbers, Settings};
use crate::sender::Sent;
use crate::template::Template;
use sinckit_wire::units::Share;
use sinckit_wire::yaml::Path;
use sinckit_wire::{FieldTable, Nanos, Profile, Topology};
use std::collections::BTreeSet;
use std::sync::Arc;

/// How many packets can overtake a reordered one, unless `delay` is given.
const REORDER_DEPTH: f64 = 8.0;
const MOST_OF_A_KIND: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Loss,
    Corrupt,
    Straggler,
    Reorder,
    Duplicate,
}

#[derive(Clone, Debug)]
pub(crate) struct Impairment {
    /// Keys its random stream.
    pub name: String,
    share: Share,
    aim: Arc<Aim>,
    effect: Effect,
}

#[derive(Clone, Debug)]
enum Effect {
    Lose,
    /// With no target, anywhere in the payload.
    Flip {
        target: Option<Box<Target>>,
        mend: bool,
    },
    Delay(Nanos),
    DelayUpTo(Nanos),
    Copy(Nanos),
}

/// A packet is meant if it is in every set that is given.
#[derive(Debug)]
struct Aim {
    sources: Option<BTreeSet<u64>>,
    rounds: Option<BTreeSet<u64>>,
    packets: Option<BTreeSet<u64>>,
}

/// When a packet and its copies arrive.
#[derive(Debug, Default)]
pub(crate) struct Fate {
    pub is_lost: bool,
    pub delay: Nanos,
    /// After the packet itself.
    pub copies: Vec<Nanos>,
}

impl Impairment {
    #[inline]
    pub fn apply(
        &self,
        sent: &Sent,
        template: &Template,
        frame: &mut [u8],
        random: &mut Random,
        fate: &mut Fate,
    ) {
        if !self.aim.includes(sent) || !random.happens(self.share) {
            return;
        }
        match &self.effect {
            Effect::Lose => fate.is_lost = true,
            Effect::Delay(delay) => fate.delay += delay,
            Effect::DelayUpTo(most) => fate.delay += random.up_to(*most as u128) as Nanos,
            Effect::Copy(delay) => fate.copies.push(*delay),
            Effect::Flip { target, mend } => {
                flip(target.as_deref(), sent.shape, template, frame, random);
                if *mend {
                    template.packet.mend_checksums(frame);
                }
            }
        }
    }
}

/// Flips one bit.
fn flip(
    target: Option<&Target>,
    shape: usize,
    template: &Template,
    frame: &mut [u8],
    random: &mut Random,
) {
    let mut below = |count: usize| random.up_to(count as u128 - 1) as usize;
    let bytes = match target.map(|target| target.slots[shape].as_slice()) {
        Some([]) => return,
        Some(slots) => match slots[below(slots.len())] {
            slot if slot.width() % 8 == 0 && slot.width() > 64 => slot.bytes(),
            slot => return slot.set(frame, slot.get(frame) ^ 1 << below(slot.width() as usize)),
        },
        None => template.payload.clone(),
    };
    frame[bytes.start + below(bytes.len())] ^= 1 << below(8);
}

impl Aim {
    #[inline]
    fn includes(&self, sent: &Sent) -> bool {
        let has = |set: &Option<BTreeSet<u64>>, number: Option<u64>| {
            set.as_ref().is_none_or(|set| number.is_some_and(|number| set.contains(&number)))
        };
        has(&self.sources, Some(sent.source.into()))
            && has(&self.rounds, sent.round)
            && has(&self.packets, Some(sent.number))
    }

    /// An aim that misses is a slip, which would leave a test quietly testing nothing.
    fn check(&self, entries: &[Entry], path: &Path) -> Result<()> {
        if let Some(sources) = &self.sources {
            let senders: BTreeSet<u64> =
                entries.iter().flat_map(|entry| &entry.senders).map(|&id| id.into()).collect();
            if let Some(stranger) = sources.difference(&senders).next() {
                return Err(Problem::new(
                    &path.key("source"),
                    format!("source {stranger} sends nothing"),
                ));
            }
        }
        let most = |count: fn(&Entry) -> u64| entries.iter().map(count).max().unwrap_or(1);
        let counted = [
            ("round", &self.rounds, most(Entry::rounds)),
            ("packet", &self.packets, most(Entry::packets)),
        ];
        for (key, set, count) in counted {
            if let Some(last) = set.as_ref().and_then(BTreeSet::last).filter(|&&last| last >= count)
            {
                let message =
                    format!("there is no {key} {last}: they count from 0 to {}", count - 1);
                return Err(Problem::new(&path.key(key), message));
            }
        }
        Ok(())
    }

    /// At most what share of an entry's packets is meant.
    fn reach(&self, entry: &Entry) -> f64 {
        let sets = [
            (&self.sources, entry.senders.len() as u64),
            (&self.rounds, entry.rounds()),
            (&self.packets, entry.packets()),
        ];
        let part = |(set, all): (&Option<BTreeSet<u64>>, u64)| {
            Some(set.as_ref()?.len() as f64 / all as f64)
        };
        sets.into_iter().filter_map(part).fold(1.0, f64::min)
    }
}

/// The `impair` section of a scenario or of one entry.
pub(crate) struct Section<'a> {
    pub written: &'a script::Impairments,
    pub scope: &'a str,
    pub path: Path,
    pub profile: &'a Profile,
    pub table: &'a FieldTable,
    pub topology: &'a Topology,
}

impl Section<'_> {
    pub fn attach(&self, entries: &mut [Entry]) -> Result<()> {
        let script::Impairments { loss, corrupt, straggler, reorder, duplicate } = self.written;
        let kinds = [
            ("loss", Kind::Loss, loss),
            ("corrupt", Kind::Corrupt, corrupt),
            ("straggler", Kind::Straggler, straggler),
            ("reorder", Kind::Reorder, reorder),
            ("duplicate", Kind::Duplicate, duplicate),
        ];
        for (key, kind, written) in kinds {
            let path = self.path.key(key);
            let list = match written {
                None => continue,
                Some(Form::One(share)) => {
                    let share = Some(share.text.parse().at(&path)?);
                    vec![(Settings { share, ..Settings::default() }, path)]
                }
                Some(Form::Map(settings)) => vec![(settings.clone(), path)],
                Some(Form::List(list)) if list.len() > MOST_OF_A_KIND => {
                    return Err(Problem::new(&path, format!("list at most {MOST_OF_A_KIND}")));
                }
                Some(Form::List(list)) => {
                    list.iter().cloned().zip((0..).map(|nth| path.index(nth))).collect()
                }
            };
            for (nth, (settings, path)) in list.iter().enumerate() {
                let name = format!("{} {key} {nth}", self.scope);
                self.attach_one(&name, kind, settings, path, entries)?;
            }
        }
        Ok(())
    }

    fn attach_one(
        &self,
        name: &str,
        kind: Kind,
        settings: &Settings,
        path: &Path,
        entries: &mut [Entry],
    ) -> Result<()> {
        let set = |numbers: &Option<Numbers>| {
            numbers.as_ref().map(|numbers| numbers.0.iter().copied().collect())
        };
        let aim = Arc::new(Aim {
            sources: set(&settings.source),
            rounds: set(&settings.round),
            packets: set(&settings.packet),
        });
        aim.check(entries, path)?;
        if settings.share.is_none() && [&aim.sources, &aim.rounds, &aim.packets] == [&None; 3] {
            return Err(Problem::new(
                path,
                "say which packets: give `share`, `source`, `round` or `packet`",
            ));
        }
        if kind != Kind::Corrupt {
            let keys = [("field", settings.field.is_some()), ("mend", settings.mend.is_some())];
            forbid(path, &keys, "is only for `corrupt`")?;
        }
        if matches!(kind, Kind::Loss | Kind::Corrupt) {
            let why = "is only for `straggler`, `reorder` and `duplicate`";
            forbid(path, &[("delay", settings.delay.is_some())], why)?;
        }
        let delay = settings
            .delay
            .map(|time| time.resolve(self.profile, self.topology, &path.key("delay")))
            .transpose()?;
        let (field_path, mut found) = (path.key("field"), Ok(()));
        for (nth, entry) in entries.iter_mut().enumerate() {
            let interval = entry.clock.interval(entry.templates[0].bytes.len());
            let effect = match kind {
                Kind::Loss => Effect::Lose,
                Kind::Straggler => Effect::Delay(delay.unwrap_or(2 * self.profile.sinc.timeout.0)),
                Kind::Reorder => {
                    Effect::DelayUpTo(delay.unwrap_or(
                        (REORDER_DEPTH * interval).clamp(1.0, LONGEST_TIME as f64) as Nanos,
                    ))
                }
                Kind::Duplicate => Effect::Copy(delay.unwrap_or(interval as Nanos)),
                Kind::Corrupt => {
                    // The elements are the data, and one slot is cheaper than one for each.
                    let name = settings.field.as_deref().map(|name| {
                        if name.trim().eq_ignore_ascii_case("sinc.value") {
                            "sinc.data"
                        } else {
                            name
                        }
                    });
                    let find = |name| Target::find(name, &entry.templates, self.table, &field_path);
                    let target = name.map(find).transpose()?.map(Box::new);
                    if let Some(target) = target.as_ref().filter(|_| nth == 0 || found.is_err()) {
                        found = target.sample(&field_path).map(|_| ());
                    }
                    Effect::Flip { target, mend: settings.mend.unwrap_or(false) }
                }
            };
            let share = settings.share.unwrap_or(Share(1.0));
            entry.impairments.push(Impairment {
                name: name.into(),
                share,
                aim: aim.clone(),
                effect,
            });
        }
        found
    }
}

/// About how many bytes of an entry's delayed packets wait at one time.
pub(crate) fn backlog(entry: &Entry) -> f64 {
    const BOOKKEEPING: usize = 64;
    let len = entry.templates[0].bytes.len();
    let (mut delay, mut waiting_share, mut copies) = (0.0, 0.0, 1.0);
    for Impairment { share, aim, effect, .. } in &entry.impairments {
        if let Effect::Delay(nanos) | Effect::DelayUpTo(nanos) | Effect::Copy(nanos) = effect {
            delay += *nanos as f64;
            waiting_share += share.0 * aim.reach(entry);
            copies += if let Effect::Copy(_) = effect { share.0 } else { 0.0 };
        }
    }
    let sent_meanwhile = delay / entry.clock.interval(len).max(f64::MIN_POSITIVE);
    sent_meanwhile.min(entry.packets() as f64 * waiting_share) * copies * (len + BOOKKEEPING) as f64
}
