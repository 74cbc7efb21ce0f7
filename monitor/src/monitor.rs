//! The state, and what feeds it.

use crate::bounded::Log;
use crate::emptiness;
use crate::scene::Seen;
use crate::state::State;
use crate::{Event, EventKind, Evicted, FindingRow, Findings, Selector, Snapshot, Totals};
use sinckit_latency::{Cluster, Controller, Model};
use sinckit_verify::{Finding, Report, Verdict};
use sinckit_wire::{Frame, Nanos, Origin, Packet, Port, Profile, Setup};

const SCHEMA: u32 = 1;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The most groups, registers, flows, ports, links and paths that are kept, each. There is
    /// room for four times as many sources and open batches.
    pub capacity: usize,
    /// The most rows of a table in a snapshot.
    pub rows: usize,
    /// Whether [`Monitor::events`] will be asked.
    pub events: bool,
    /// For the latency controller.
    pub cluster: Cluster,
    pub model: Model,
    /// What the `file` of each frame's origin is called. Sentences name it if there are several.
    pub files: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        let (cluster, model, files) = Default::default();
        Self { capacity: 1 << 16, rows: 256, events: false, cluster, model, files }
    }
}

#[derive(Debug)]
pub struct Monitor {
    state: State,
    /// Their memory serves each frame in turn; the second is for what ERSPAN carries.
    packets: [Packet; 2],
    findings: Log<FindingRow>,
    verdict: Option<Verdict>,
    doubts: Vec<String>,
    is_whole: bool,
    /// What the events have told of.
    told: Evicted,
}

impl Monitor {
    pub fn new(profile: &Profile, setup: &Setup, mut config: Config) -> Self {
        config.capacity = config.capacity.clamp(1, 1 << 26);
        let findings = Log::new(config.rows);
        let state = State::new(profile, setup, config);
        let (packets, told) = Default::default();
        Self { state, packets, findings, verdict: None, doubts: Vec::new(), is_whole: false, told }
    }

    /// Names a port of the capture. A name that is a link's gives flows their paths.
    pub fn describe(&mut self, port: Port, name: &str) {
        self.describe_in_file(port, name, Some(port));
    }

    /// The same, for a port that has another `frame.interface_id` in its file, or none.
    pub fn describe_in_file(&mut self, port: Port, name: &str, interface: Option<u32>) {
        self.state.scene.names.describe(port, name, interface);
    }

    /// Frames come in order of time, or nearly so.
    #[inline]
    pub fn frame(&mut self, frame: &Frame<'_>) {
        let (state, [outer, inner]) = (&mut self.state, &mut self.packets);
        state.advance(frame.time);
        state.scene.names.refresh();
        state.totals.frames += 1;
        state.totals.bytes += u64::from(frame.wire_len);
        state.series.add(&state.scene.clock, 1);
        outer.rewalk(frame, &state.scene.profile);
        match outer.mirrored(frame) {
            None => state.look(&Seen::new(frame, outer, 0, &state.scene.fields)),
            Some(mirrored) => {
                let session = state.scene.fields.erspan(outer.layers(), frame.bytes);
                inner.rewalk(&mirrored, &state.scene.profile);
                state.look(&Seen::new(&mirrored, inner, session, &state.scene.fields));
            }
        }
    }

    /// The capture missed `count` more frames, so no source is blamed for what lacks about now.
    pub fn drops(&mut self, count: u64) {
        let State { scene, totals, .. } = &mut self.state;
        if count > 0 {
            totals.drops = totals.drops.saturating_add(count);
            scene.last_drop = scene.last_drop.max(Some(scene.clock.now));
            scene.tell(|_| EventKind::Drops { count });
        }
    }

    /// The capture lacks an unknown number of frames from now `until` then.
    pub fn gap(&mut self, until: Nanos) {
        self.state.scene.last_drop = self.state.scene.last_drop.max(Some(until));
    }

    /// The capture was running at `time`, and has given every frame before it.
    pub fn tick(&mut self, time: Nanos) {
        self.state.advance(time.max(self.state.scene.clock.now));
    }

    /// The capture holds a whole run, so what it lacks at its start or its end was never sent. Say
    /// so at any time before [`Self::finish`].
    pub fn mark_complete(&mut self) {
        self.is_whole = true;
    }

    /// The capture has ended: settles what is still open.
    pub fn finish(&mut self) {
        self.state.settle(self.is_whole);
    }

    pub fn finding(&mut self, finding: Finding) {
        let frames =
            finding.frames.iter().map(|at| Origin { file: at.file_index, number: at.number });
        let (scene, selector) = (&mut self.state.scene, Selector::of_frames(frames));
        let row =
            FindingRow { id: self.findings.next_id(), time: scene.clock.now, finding, selector };
        scene.tell(|_| EventKind::Finding(Box::new(row.clone())));
        self.findings.push(row);
    }

    /// Takes the verifier's last word, with the findings that were not given yet.
    pub fn verdict(&mut self, report: &Report) {
        self.verdict = Some(report.verdict);
        self.doubts.clone_from(&report.inconclusive);
        for finding in &report.findings {
            let is_same = |row: &FindingRow| {
                (row.finding.rule, &row.finding.frames) == (finding.rule, &finding.frames)
                    && (!finding.frames.is_empty() || row.finding.message == finding.message)
            };
            if !self.findings.iter().any(is_same) {
                self.finding(finding.clone());
            }
        }
    }

    /// Those since the last call.
    pub fn events(&mut self) -> Vec<Event> {
        let (evicted, scene) = (self.state.evicted(), &mut self.state.scene);
        let mut events = std::mem::take(&mut scene.events);
        if evicted != self.told {
            let told = std::mem::replace(&mut self.told, evicted).list();
            let news =
                evicted.list().into_iter().filter(|new| told.iter().all(|old| old.1 != new.1));
            news.for_each(|(_, table)| scene.tell(|_| EventKind::Evicting { table }));
        }
        if let count @ 1.. = std::mem::take(&mut scene.lost_events) {
            scene.tell(|_| EventKind::Overflow { count });
        }
        events.append(&mut scene.events);
        events
    }

    pub fn snapshot(&self) -> Snapshot {
        let State { scene, series, totals, .. } = &self.state;
        let clock = &scene.clock;
        let (rate, history, disorder) = (series.rate(clock), series.history(clock), clock.disorder);
        let groups = self.state.groups.table(scene);
        let (congestion, fabric) =
            (self.state.congestion.snapshot(scene), self.state.fabric.snapshot(scene));
        let signals = congestion.flows.total + congestion.notifications.total;
        let is_empty = [groups.total, signals, fabric.nodes.total].map(|rows| rows == 0);
        Snapshot {
            schema: SCHEMA,
            files: scene.config.files.clone(),
            start: clock.start,
            now: clock.now,
            step: clock.step(),
            totals: Totals { rate, history, disorder, ..totals.clone() },
            evicted: self.state.evicted(),
            groups,
            stalls: self.state.groups.stalls(scene),
            congestion,
            fabric,
            findings: Findings {
                table: self.findings.table(Clone::clone),
                verdict: self.verdict,
                inconclusive: self.doubts.clone(),
            },
            why_empty: emptiness::why(is_empty, totals, &self.state.busy_ports, &scene.profile),
        }
    }

    /// For the whole cost table, advice on placement, and the model as it has been learnt.
    pub fn controller(&self) -> &Controller {
        &self.state.fabric.controller
    }
}
