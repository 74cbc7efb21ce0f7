//! One run: send, record the answers meanwhile, and judge them.

use super::console::Console;
use crate::commands::verify;
use crate::progress::Progress;
use crate::shard::{Divided, Part, Sources};
use crate::{Lab, Status, tell};
use anyhow::{bail, ensure};
use sinckit_replay::{
    Interface, Interrupt, Pace, Played, Player, Playing, Recorder, Recording, Reel, SendPath,
};
use sinckit_wire::units::{MILLISECOND, SECOND, Span};
use sinckit_wire::{Nanos, Profile, text};
use std::path::PathBuf;
use std::time::Duration;
use std::{panic, thread};

/// So long before its start time, a replay begins to read ahead.
const LEAD: Nanos = 10 * SECOND;

pub struct Plan {
    pub playing: Playing,
    pub interfaces: Vec<Interface>,
    /// So many of them send, and the rest only listen.
    pub sending: usize,
    pub record: Option<Record>,
    pub is_quiet: bool,
    pub part: Part,
}

pub struct Record {
    pub path: PathBuf,
    pub wait: Option<Nanos>,
    pub verify: bool,
}

pub fn find_interfaces(names: &[&String]) -> anyhow::Result<Vec<Interface>> {
    for (index, name) in names.iter().enumerate() {
        ensure!(!names[..index].contains(name), "the interface {name} is given twice");
    }
    Ok(names.iter().map(|name| Interface::find(name)).collect::<Result<_, _>>()?)
}

pub fn warn_of_drops(recorder: &Recorder) {
    if recorder.drops() > 0 {
        let kept = match recorder.keeps_ports() {
            true => "the file says so, and `verify` allows for them",
            false => "a pcap cannot say so, and `verify` may blame the switch; use .pcapng",
        };
        tell(format_args!(
            "warning: the capture missed {}; {kept}",
            text::count(recorder.drops(), "frame")
        ));
    }
}

impl Plan {
    /// The reel's frames are in the dialect of `spoken`.
    pub(super) fn send(
        &self,
        reel: &dyn Reel,
        spoken: &Profile,
        lab: &Lab,
    ) -> anyhow::Result<Status> {
        let player = Player::open(&self.interfaces[..self.sending], &self.playing)?;
        let interrupt = Interrupt::catch();
        let sources = Sources::new(self.part.shard, spoken).into();
        let reel = &Divided { reel, sources };
        let start = || self.part.start.and_then(|start| start.approach(LEAD, &interrupt));
        let Some(record) = &self.record else {
            let played = self.play(player.starting_at(start()), reel, spoken, &interrupt);
            return self.conclude(played, reel, &interrupt);
        };
        let owed = lab.profile.sinc.timeout.0 + lab.profile.sinc.slack.0;
        let (wait, stop) = (record.wait.unwrap_or(owed + 100 * MILLISECOND), Interrupt::default());
        if wait >= owed {
            // The recording is to hold a whole run, and the switch may have saved the results of one.
            let memory = lab.profile.sinc.retain.0 + lab.profile.sinc.timeout.0;
            self.inform(&format!("waiting {} for the switch to forget earlier runs", Span(memory)));
            linger(memory, 0, &interrupt);
        }
        let player = player.starting_at(start());
        let mut recording = Recording::default();
        recording.switch_directions = true;
        recording.listening.portable |= self.playing.path == SendPath::Portable;
        let mut recorder = Recorder::open(&self.interfaces, &recording, &record.path)?;

        let (sent, recorded, has_waited) = thread::scope(|scope| {
            // Sending is pointless once the recording has failed.
            let listening = scope.spawn(|| {
                let recorded = recorder.run(&stop);
                interrupt.raise();
                recorded
            });
            let sent = self.conclude(self.play(player, reel, spoken, &interrupt), reel, &interrupt);
            let has_waited = linger(wait, owed, &interrupt);
            stop.raise();
            (sent, listening.join().unwrap_or_else(|cause| panic::resume_unwind(cause)), has_waited)
        });
        let heard = recorded?;
        let summary = recorder.summary();
        warn_of_drops(&recorder);
        recorder.finish(has_waited && heard.is_ok() && !self.part.shard.is_part())?;
        self.inform(&format!("recorded {summary}, in {}", record.path.display()));
        let sent = sent?;
        heard?;
        if !record.verify {
            return Ok(sent);
        }
        let verdict = verify::judge_file(&record.path, lab)?;
        if verdict != Status::Done && self.sending == self.interfaces.len() {
            tell(
                "only the ports that sent were recorded; if results leave by another, add --listen IF",
            );
        }
        Ok(if sent == Status::Done || verdict == Status::Failed { verdict } else { sent })
    }

    fn play(
        &self,
        player: Player,
        reel: &dyn Reel,
        spoken: &Profile,
        interrupt: &Interrupt,
    ) -> Played {
        let threads = text::count(self.playing.threads as u64, "thread");
        for (interface, path) in self.interfaces.iter().zip(player.paths()) {
            self.inform(&format!("sending on {} with {threads}, through {path}", interface.name));
        }
        let is_watched = !self.is_quiet && self.playing.pace != Pace::Stepwise;
        let _progress = is_watched.then(|| Progress::start("sending", [player.gauge()]));
        player.play(reel, spoken, interrupt, &Console::new(interrupt))
    }

    fn conclude(
        &self,
        played: Played,
        reel: &Divided<'_>,
        interrupt: &Interrupt,
    ) -> anyhow::Result<Status> {
        if !self.is_quiet || played.failed() > 0 {
            played.lines().iter().for_each(tell);
        }
        let was_ended = interrupt.is_raised() || self.playing.pace == Pace::Stepwise;
        match (played.sent(), played.failed(), played.error) {
            (.., Some(error)) => Err(error.into()),
            (_, 1.., _) => Ok(Status::Error),
            (0, ..) if !was_ended && reel.sources.borrow().passed_over > 0 => {
                tell(format_args!("warning: no source falls to shard {}", self.part.shard));
                Ok(Status::Done)
            }
            (0, ..) if !was_ended && self.playing.requests_only => bail!(
                "there is no SINC request to send; if the capture has other ports or codes, give its --profile"
            ),
            (0, ..) if !was_ended => bail!("there is no frame to send"),
            _ => Ok(Status::Done),
        }
    }

    fn inform(&self, message: &str) {
        if !self.is_quiet {
            tell(message);
        }
    }
}

/// Waits for the last answers, and tells whether it waited as long as the switch may take. Ctrl-C
/// shortens the wait to that.
fn linger(wait: Nanos, owed: Nanos, interrupt: &Interrupt) -> bool {
    const SLICE: Nanos = 10 * MILLISECOND;
    let mut waited = 0;
    while waited < wait && !(interrupt.is_raised() && waited >= owed) {
        let slice = SLICE.min(wait - waited);
        thread::sleep(Duration::from_nanos(slice as u64));
        waited += slice;
    }
    waited >= owed
}
