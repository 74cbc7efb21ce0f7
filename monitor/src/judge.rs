//! The verifier beside a monitor. It is a value of its own, so it can run on another thread.

use sinckit_verify::{CapturePort, Evidence, Finding, Judges, Limit, Options, Report};
use sinckit_wire::{Frame, Nanos, Port, Profile, Setup, View};

/// What a capture is judged under.
#[derive(Clone, Debug)]
pub struct Terms {
    /// The capture holds a whole run.
    pub complete: bool,
    /// Its directions are the switch's.
    pub switch_directions: bool,
    /// A sentence for each place where frames are missing, such as a file of a rotated set.
    pub gaps: Vec<String>,
    /// The time that all cover, if the frames are merged from several captures.
    pub overlap: Option<[Nanos; 2]>,
    profile: Profile,
    setup: Setup,
    options: [Options; 2],
}

impl Terms {
    /// `files` are the names that the `file` of each frame's origin stands for.
    pub fn new(profile: &Profile, setup: &Setup, files: Vec<String>) -> Self {
        let mut options = Options::default();
        options.files = files;
        let (profile, setup, options) =
            (profile.clone(), setup.clone(), [options.clone(), options]);
        let (complete, switch_directions, gaps, overlap) = Default::default();
        Self { complete, switch_directions, gaps, overlap, profile, setup, options }
    }
}

/// Judges one capture as `verify FILE` does.
pub struct Judge<'a> {
    judges: Judges<'a>,
    setup: &'a Setup,
    view: Option<View>,
    gaps: &'a [String],
    is_complete: bool,
}

impl<'a> Judge<'a> {
    pub fn new(terms: &'a mut Terms) -> Self {
        let Terms { complete, switch_directions, gaps, overlap, profile, setup, options } = terms;
        for options in options.iter_mut() {
            (options.complete, options.one_clock) = (*complete, overlap.is_none());
        }
        let view = switch_directions.then_some(View::Switch);
        if sinckit_verify::Fabric::is_called_for(setup, options[0].role, false) {
            setup.capture.view = setup.capture.view.or(view);
        }
        let [options, copy] = options;
        let mut judges = Judges::new(profile, setup, options, copy);
        overlap.iter().for_each(|&[from, to]| judges.narrow(from, to));
        Self { judges, setup, view, gaps, is_complete: *complete }
    }

    /// Call it before the port's first frame.
    pub fn describe(&mut self, port: Port, name: &str) {
        let mut about = CapturePort::default();
        (about.names, about.view) = (vec![name.into()], self.view);
        about.is_two_way = self.view.is_some();
        self.judges.sinc.iter_mut().for_each(|sinc| sinc.describe(port, about.clone()));
        let listed = self.setup.ports.iter().position(|it| it.interface.as_deref() == Some(name));
        let place = listed.map(|place| place as Port);
        self.judges.fabric.iter_mut().for_each(|fabric| fabric.describe_at(port, &[name], place));
    }

    #[inline]
    pub fn frame(&mut self, frame: &Frame<'_>) {
        self.judges.frame(frame);
    }

    pub fn drops(&mut self, count: u64) {
        self.judges.drops(count);
    }

    pub fn tick(&mut self, time: Nanos) {
        self.judges.tick(time);
    }

    /// The findings that have become certain since the last call. With gaps, none does before the end.
    pub fn confirm(&mut self) -> Vec<Finding> {
        if self.gaps.is_empty() { self.judges.confirm() } else { Vec::new() }
    }

    pub fn finish(self) -> Report {
        let mut evidence = Evidence::default();
        (evidence.inputs_whole, evidence.outputs_whole) = (self.is_complete, self.is_complete);
        evidence.limits.extend(self.gaps.iter().map(|gap| Limit::gap(true, true, gap.clone())));
        self.judges.finish(&evidence)
    }
}
