//! One capture that holds both directions: a mirror port, ERSPAN, one link, or many links.
//!
//! The first frames show how the capture was taken. From then on each frame is held until its name
//! falls quiet, is read together with the others of that name, and goes to the verifier with its
//! side. What the capture turns out not to cover becomes the limits of the report.

mod coverage;
mod feed;
mod glimpse;
mod habits;
mod hold;
mod limit;
mod points;
mod reading;
mod sorter;
mod tree;

pub(crate) use feed::Feed;
pub use limit::Limit;
pub(crate) use limit::{RATES, StoredLimit};
pub use points::CapturePort;
pub(crate) use sorter::jitter;

use crate::lanes::Overlap;
use crate::{Evidence, Finding, Options, Report};
use glimpse::{Glimpse, Key, Lens};
use points::Points;
use sinckit_wire::units::SECOND;
use sinckit_wire::{Frame, FrameBuf, Nanos, Port, Profile, Setup};
use sorter::Sorter;

/// The preview ends with so many SINC frames or bytes, or so long after its first SINC frame.
const PREVIEW_SINC: usize = 16_384;
const PREVIEW_BYTES: usize = 32 << 20;
const PREVIEW_TIME: Nanos = SECOND;

/// Judges one capture, frame by frame, in flat memory.
#[derive(Debug)]
pub struct OneCapture<'a> {
    profile: &'a Profile,
    setup: &'a Setup,
    lens: Lens<'a>,
    points: Points<'a>,
    /// Exactly one of these two is there.
    preview: Option<Preview<'a>>,
    sorter: Option<Sorter<'a>>,
    times: Times,
    counts: Counts,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    pub frames: u64,
    pub sinc: u64,
    /// Frames that the capture, or an ERSPAN session, is known to have missed.
    pub drops: u64,
    /// Those that [`OneCapture::confirm`] has confirmed.
    pub violations: u64,
}

#[derive(Debug)]
struct Preview<'a> {
    options: &'a mut Options,
    frames: Vec<(FrameBuf, Glimpse)>,
    bytes: usize,
    first_sinc: Option<Nanos>,
    ignores_ports: bool,
}

#[derive(Clone, Copy, Debug)]
struct Times {
    start: Option<Nanos>,
    now: Nanos,
    /// What every file covers.
    overlap: [Nanos; 2],
}

impl<'a> OneCapture<'a> {
    /// It sets `options.same_ports` if the capture shows which port is which, and clears it if the
    /// capture is a mirror's.
    pub fn new(profile: &'a Profile, setup: &'a Setup, options: &'a mut Options) -> Self {
        Self {
            profile,
            setup,
            lens: Lens::new(profile.in_lab(setup), setup, options.role),
            points: Points::new(&setup.capture),
            preview: Some(Preview {
                options,
                frames: Vec::new(),
                bytes: 0,
                first_sinc: None,
                ignores_ports: false,
            }),
            sorter: None,
            times: Times { start: None, now: 0, overlap: [Nanos::MIN, Nanos::MAX] },
            counts: Counts::default(),
        }
    }

    /// Judges no packet by its port, whatever the capture shows. Call it before the first frame.
    pub fn ignore_ports(&mut self) {
        self.preview.iter_mut().for_each(|preview| preview.ignores_ports = true);
    }

    /// Call it before the port's first frame. Each file and interface needs a port of its own.
    pub fn describe(&mut self, port: Port, about: CapturePort) {
        self.points.describe(port, about);
    }

    /// Frames come in order of time.
    #[inline]
    pub fn frame(&mut self, frame: &Frame<'_>) {
        let (frame, glimpse) = self.lens.look(frame, &mut self.points);
        let is_sinc = matches!(glimpse.key, Key::Sinc(_));
        self.counts.frames += 1;
        self.counts.sinc += u64::from(is_sinc);
        self.times.start.get_or_insert(frame.time);
        self.times.now = self.times.now.max(frame.time);
        if let Some(sorter) = &mut self.sorter {
            sorter.add(&frame, &glimpse, &mut self.points);
        } else if let Some(preview) = &mut self.preview {
            preview.bytes += frame.bytes.len() + size_of::<(FrameBuf, Glimpse)>();
            preview.first_sinc = preview.first_sinc.or(is_sinc.then_some(frame.time));
            preview.frames.push(((&frame).into(), glimpse));
            self.end_preview(false);
        }
    }

    /// The capture missed `count` more frames.
    pub fn drops(&mut self, count: u64) {
        self.counts.drops = self.counts.drops.saturating_add(count);
    }

    /// The capture was running at `time`, and has given every frame before it.
    pub fn tick(&mut self, time: Nanos) {
        self.times.start.get_or_insert(time);
        self.times.now = self.times.now.max(time);
        self.end_preview(false);
        if let Some(sorter) = &mut self.sorter {
            sorter.tick(self.times.now, &mut self.points);
        }
    }

    /// One of several files has no frames before `from`, or none after `to`. Say so at the start,
    /// and when the file ends.
    pub fn narrow(&mut self, from: Nanos, to: Nanos) {
        self.times.overlap = Overlap::of(self.times.overlap, [from, to]);
        if let Some(sorter) = &mut self.sorter {
            sorter.feed.cover(self.times.overlap);
        }
    }

    /// The findings that have become certain since the last call. All drops so far must have been
    /// given: later ones excuse none of these.
    pub fn confirm(&mut self) -> Vec<Finding> {
        let has_drops = self.counts().drops > 0;
        self.sorter.as_mut().map_or_else(Vec::new, |sorter| sorter.confirm(has_drops, &self.points))
    }

    pub fn counts(&self) -> Counts {
        Counts {
            drops: self.counts.drops.saturating_add(self.lens.missing),
            violations: self.sorter.as_ref().map_or(0, |sorter| sorter.feed.confirmed()),
            ..self.counts
        }
    }

    pub(crate) fn sinc_frames(&self) -> u64 {
        self.counts.sinc
    }

    pub fn finish(mut self, evidence: &Evidence) -> Report {
        self.end_preview(true);
        let drops = self.counts().drops;
        let sorter = self.sorter.expect("the preview has ended");
        sorter.finish(self.times.now, drops, evidence, &mut self.points)
    }

    #[inline]
    fn end_preview(&mut self, is_last: bool) {
        let is_over = |preview: &mut Preview<'_>| {
            is_last
                || self.counts.sinc as usize >= PREVIEW_SINC
                || preview.bytes >= PREVIEW_BYTES
                || preview.first_sinc.is_some_and(|first| self.times.now - first > PREVIEW_TIME)
        };
        if let Some(preview) = self.preview.take_if(is_over) {
            let (lab, points) = ((self.profile, self.setup), &mut self.points);
            self.sorter = Some(Sorter::after(preview, lab, &self.times, is_last, points));
        }
    }
}
