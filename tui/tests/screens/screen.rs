//! An app with a stand-in for the engine.

use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;
use sinckit_monitor::{Config, Judge, Monitor, Sieve, Snapshot, Terms};
use sinckit_sim::{Options, Recording};
use sinckit_tui::{App, Extent, Phase, Playback, Request, Update};
use sinckit_wire::Profile;
use std::sync::LazyLock;

pub const ESC: &str = "\x1b";

static RUN: LazyLock<(Recording, Snapshot)> = LazyLock::new(|| {
    let profile = Profile::default();
    let run = sinckit_sim::record(include_str!("fabric.yaml"), &profile, &Options::default());
    let mut run = run.unwrap();
    run.frames.iter_mut().zip(1..).for_each(|(frame, number)| frame.origin.number = number);
    let mut monitor = Monitor::new(&profile, &run.setup, Config::default());
    let mut terms = Terms::new(&profile, &run.setup, vec!["run.pcapng".into()]);
    terms.complete = true;
    let mut judge = Judge::new(&mut terms);
    for (name, port) in run.interfaces.iter().zip(0..) {
        monitor.describe(port, name);
        judge.describe(port, name);
    }
    for frame in &run.frames {
        monitor.frame(&frame.frame());
        judge.frame(&frame.frame());
    }
    monitor.mark_complete();
    monitor.finish();
    monitor.verdict(&judge.finish());
    (run, monitor.snapshot())
});

pub fn snapshot() -> Snapshot {
    RUN.1.clone()
}

pub fn live() -> Playback {
    let mut playback = Playback::default();
    (playback.title, playback.phase, playback.unjudged) = ("eth1".into(), Phase::Running, Some(0));
    playback
}

pub fn recorded(phase: Phase) -> Playback {
    let (mut playback, mut extent) = (live(), Extent::default());
    (extent.frames, extent.length) = (RUN.1.totals.frames, RUN.1.now - RUN.1.start.unwrap());
    (playback.title, playback.phase, playback.extent) = ("run.pcapng".into(), phase, Some(extent));
    playback.ports = RUN.0.interfaces.clone();
    playback
}

pub struct Screen {
    pub app: App,
    /// All but those for packets, which are answered.
    pub asked: Vec<Request>,
}

impl Screen {
    pub fn new(snapshot: Snapshot, playback: Playback, has_colour: bool) -> Self {
        let mut app = App::new(&Profile::default(), has_colour);
        app.update(Update::State(snapshot.into(), playback));
        Self { app, asked: Vec::new() }
    }

    /// At the end of the run.
    pub fn ended() -> Self {
        Self::new(snapshot(), recorded(Phase::Ended), true)
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            self.key(match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Esc,
                _ => KeyCode::Char(key),
            });
        }
        self
    }

    pub fn key(&mut self, code: KeyCode) {
        self.app.key(KeyEvent::from(code));
        for request in self.app.requests() {
            let Request::Packets(selector, most) = request else {
                self.asked.push(request);
                continue;
            };
            let mut sieve = Sieve::new(&selector, &Profile::default());
            let frames = RUN.0.frames.iter().rev().filter(|frame| sieve.matches(&frame.frame()));
            let mut frames: Vec<_> = frames.take(most.min(40)).cloned().collect();
            frames.reverse();
            self.app.update(Update::Packets(selector, frames, "in the run".into()));
        }
    }

    pub fn buffer(&mut self, width: u16, height: u16) -> Buffer {
        let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
        self.app.draw(&mut buffer);
        buffer
    }

    pub fn sized(&mut self, width: u16, height: u16) -> String {
        let buffer = self.buffer(width, height);
        let line = |y| (0..width).map(|x| buffer[(x, y)].symbol()).collect::<String>();
        (0..height).map(|y| line(y).trim_end().to_owned() + "\n").collect()
    }

    pub fn text(&mut self) -> String {
        self.sized(80, 24)
    }

    #[track_caller]
    pub fn shows(&mut self, part: &str) -> &mut Self {
        let text = self.text();
        assert!(text.contains(part), "no `{part}` in\n{text}");
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, part: &str) -> &mut Self {
        let text = self.text();
        assert!(!text.contains(part), "`{part}` in\n{text}");
        self
    }
}
