//! Reads ahead of the threads that send, and hands them batches of frames with their times.

use super::batch::{Batch, Cue};
use super::encore::Encore;
use super::pacer::Pacer;
use super::sequence::Sequences;
use super::sieve::Sieve;
use super::{Pace, Stage};
use crate::Error;
use sinckit_wire::units::Span;
use sinckit_wire::{Nanos, Origin, text};
use std::mem;
use std::sync::Arc;

const BATCH_FRAMES: usize = 1024;
const BATCH_BYTES: usize = 1 << 20;
/// A pass of up to this size is kept for the next loop, even unasked.
const KEPT_BYTES: usize = 32 << 20;

/// Takes a thread's batch, and gives an empty one unless the thread has ended.
pub type Deliver<'a> = &'a mut dyn FnMut(usize, Arc<Batch>) -> Option<Batch>;

pub struct Feeder<'a> {
    stage: Stage<'a>,
    deliver: Deliver<'a>,
    /// One for each thread.
    batches: Vec<Batch>,
    pacer: Pacer,
    sequences: Option<Sequences>,
    pass: u64,
    file: Option<u32>,
    /// What the last step still allows.
    allowed: u64,
    has_told_of_step_back: bool,
    /// A limit is reached, or the user has had enough.
    is_done: bool,
    fed: u64,
    /// Frames that another process sends, and room to look at one.
    passed_over: u64,
    spare: Batch,
    pub unsendable: u64,
}

impl<'a> Feeder<'a> {
    pub fn new(stage: Stage<'a>, deliver: Deliver<'a>) -> Self {
        let playing = stage.playing;
        Self {
            stage,
            deliver,
            batches: (0..playing.threads).map(|_| Batch::default()).collect(),
            pacer: Pacer::new(playing),
            sequences: playing.advance_seq.then(Sequences::default),
            pass: 0,
            file: None,
            allowed: 0,
            has_told_of_step_back: false,
            is_done: false,
            fed: 0,
            passed_over: 0,
            spare: Batch::default(),
            unsendable: 0,
        }
    }

    /// The frames before an error are still sent.
    pub fn run(&mut self) -> Result<(), Error> {
        let mut sieve = Sieve::new(self.stage);
        let outcome = self.run_passes(&mut sieve);
        self.flush();
        let (flows, threads) = (sieve.flows.count(), self.batches.len());
        if (1..threads).contains(&flows) {
            self.stage.audience.tell(&format!(
                "warning: the frames are of {}, and a flow stays on one thread, so not all \
                 {threads} threads send",
                text::count(flows as u64, "flow")
            ));
        }
        outcome
    }

    fn run_passes(&mut self, sieve: &mut Sieve<'_>) -> Result<(), Error> {
        let playing = self.stage.playing;
        let mut kept = if playing.preload { Some(self.load(sieve)?) } else { None };
        let mut may_repeat =
            playing.pace == Pace::TopSpeed && playing.loop_delay == 0 && !playing.advance_seq;
        loop {
            if let Some(kept) = kept.as_ref().filter(|kept| kept.memory() <= KEPT_BYTES)
                && mem::take(&mut may_repeat)
                && !self.repeat(kept)
            {
                return Ok(());
            }
            let fed_before = self.fed;
            match &kept {
                Some(kept) => _ = kept.cues.iter().all(|cue| self.feed(*cue, kept.bytes(cue))),
                None => kept = self.stream(sieve)?,
            }
            self.pass += 1;
            if self.is_done || self.pass == playing.loops || self.fed == fed_before {
                return Ok(());
            }
            self.pacer.splice(playing.loop_delay);
            if !playing.pace.has_schedule() && playing.loop_delay > 0 {
                self.flush();
                self.batches.iter_mut().for_each(|batch| batch.pause = playing.loop_delay);
                self.flush();
            }
            sieve.is_first_pass = false;
        }
    }

    /// Plays all passes but the last few. False when no more is wanted.
    fn repeat(&mut self, kept: &Batch) -> bool {
        let (playing, Some(passes)) = (self.stage.playing, Encore::passes(kept)) else {
            return true;
        };
        let (frames, mut encore) = (passes * kept.cues.len() as u64, None);
        self.flush();
        while !self.is_done
            && (playing.loops == 0 || self.pass + passes < playing.loops)
            && playing.limit.is_none_or(|limit| self.fed + frames < limit)
        {
            let encore = encore.get_or_insert_with(|| Encore::new(kept, passes, playing.threads));
            let mut batches = encore.batches.iter().cloned();
            self.is_done = batches.any(|(thread, batch)| (self.deliver)(thread, batch).is_none())
                || self.stage.watch.is_halted();
            (self.pass, self.fed) = (self.pass + passes, self.fed + frames);
        }
        !self.is_done
    }

    fn load(&self, sieve: &mut Sieve<'_>) -> Result<Batch, Error> {
        let (mut kept, mut wanted) =
            (Batch::default(), self.stage.playing.limit.unwrap_or(u64::MAX));
        self.stage.reel.play(&mut |frame| {
            if let Some((cue, frame)) = frame.and_then(|frame| Some((sieve.sift(&frame)?, frame))) {
                kept.push(cue, frame.bytes);
                wanted = wanted.saturating_sub((cue.len > 0).into());
            }
            wanted > 0 && !self.stage.watch.is_halted()
        })?;
        Ok(kept)
    }

    /// Plays one pass from the reel, and gives it too if it is worth keeping.
    fn stream(&mut self, sieve: &mut Sieve<'_>) -> Result<Option<Batch>, Error> {
        let Stage { reel, playing, watch, .. } = self.stage;
        let room = if reel.can_repeat() { KEPT_BYTES } else { usize::MAX };
        let mut kept = (self.pass == 0 && playing.loops != 1).then(Batch::default);
        reel.play(&mut |frame| {
            match frame.map(|frame| (sieve.sift(&frame), frame.bytes)) {
                None => self.flush(),
                Some((None, _)) => self.is_done |= watch.is_halted(),
                Some((Some(cue), bytes)) => {
                    kept.take_if(|kept| kept.memory() > room);
                    if let Some(kept) = &mut kept {
                        kept.push(cue, bytes);
                    }
                    self.feed(cue, bytes);
                }
            }
            !self.is_done
        })?;
        Ok(kept)
    }

    /// False when no more is wanted.
    #[inline]
    fn feed(&mut self, cue: Cue, bytes: &[u8]) -> bool {
        let playing = self.stage.playing;
        if cue.len == 0 {
            self.unsendable += 1;
            self.is_done |= self.stage.watch.is_halted();
            return !self.is_done;
        }
        if self.file.replace(cue.origin.file) != Some(cue.origin.file) {
            self.pacer.splice(0);
        }
        let time = self.pacer.due(cue.time, cue.len as usize);
        if let Some(step) = self.pacer.take_step_back() {
            self.tell_of_step_back(cue.origin, step);
        }
        let is_stepwise = matches!(playing.pace, Pace::Stepwise) && !cue.is_anothers;
        if playing.duration.is_some_and(|end| time >= end) || is_stepwise && !self.step(&cue) {
            self.is_done = true;
            return false;
        }
        if cue.is_anothers {
            return self.pass_over(cue, bytes);
        }
        let batch = &mut self.batches[usize::from(cue.thread)];
        let bytes = batch.push(Cue { time, ..cue }, bytes);
        if let Some(sequences) = &mut self.sequences {
            sequences.advance(bytes, self.pass, self.stage.profile);
        }
        self.fed += 1;
        self.is_done |= playing.limit == Some(self.fed + self.passed_over);
        if batch.cues.len() == BATCH_FRAMES || batch.memory() >= BATCH_BYTES {
            self.flush();
        }
        !self.is_done
    }

    /// Every process must advance the SeqNums alike, so the first pass looks at this frame too.
    fn pass_over(&mut self, cue: Cue, bytes: &[u8]) -> bool {
        if let Some(sequences) = self.sequences.as_mut().filter(|_| self.pass == 0) {
            self.spare.clear();
            sequences.advance(self.spare.push(cue, bytes), 0, self.stage.profile);
        }
        self.passed_over += 1;
        self.is_done |= self.stage.playing.limit == Some(self.fed + self.passed_over);
        // A few own frames must not wait for the reading of very many others.
        if self.passed_over.is_multiple_of(16 * BATCH_FRAMES as u64) {
            self.flush();
        }
        !self.is_done
    }

    /// Hands out every thread's batch, or a busy thread would hold up the few frames of another.
    fn flush(&mut self) {
        let batches = self.batches.iter_mut().enumerate();
        for (thread, batch) in batches.filter(|(_, batch)| !batch.is_empty()) {
            match (self.deliver)(thread, mem::take(batch).into()) {
                Some(empty) => *batch = empty,
                None => self.is_done = true,
            }
        }
        self.is_done |= self.stage.watch.is_halted();
    }

    fn step(&mut self, cue: &Cue) -> bool {
        if self.allowed == 0 {
            self.flush();
            let (frame, size) = (self.stage.name(cue.origin), text::count(cue.len.into(), "byte"));
            let interface = &self.stage.interfaces[usize::from(cue.outlet)].name;
            if !self.is_done {
                self.allowed = self.stage.audience.step(&format!("{frame}, {size} on {interface}"));
            }
        }
        self.allowed.checked_sub(1).map(|left| self.allowed = left).is_some()
    }

    #[cold]
    fn tell_of_step_back(&mut self, origin: Origin, step: Nanos) {
        if !mem::replace(&mut self.has_told_of_step_back, true) {
            self.stage.audience.tell(&format!(
                "warning: time runs backwards by {} at {}; such a frame follows the one before at once",
                Span(step),
                self.stage.name(origin)
            ));
        }
    }
}
