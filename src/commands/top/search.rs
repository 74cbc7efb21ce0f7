//! Finds the frames behind a row, on a thread of its own, to list them or to save them.

use crate::files;
use crate::watch::{Batch, Plan, Session};
use anyhow::{Context, ensure};
use sinckit_monitor::{Selector, Sieve, words};
use sinckit_replay::{Interrupt, Marks, Writer};
use sinckit_tui::Update;
use sinckit_wire::{Frame, FrameBuf};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// So much memory holds the latest frames. Earlier ones of a recording are read again.
const RECENT_BYTES: usize = 64 << 20;
/// Keeping a list fresh gets at most one part in so many of the time.
const REFRESH_SHARE: u32 = 5;

#[derive(Clone, Default)]
pub struct Recent {
    batches: VecDeque<Arc<Batch>>,
    memory: usize,
}

impl Recent {
    pub fn keep(&mut self, batch: &Arc<Batch>) {
        if batch.len() == 0 || self.batches.back().is_some_and(|last| Arc::ptr_eq(last, batch)) {
            return;
        }
        self.memory += batch.memory();
        self.batches.push_back(batch.clone());
        while self.memory > RECENT_BYTES
            && let Some(oldest) = self.batches.pop_front()
        {
            self.memory -= oldest.memory();
        }
    }

    fn first(&self) -> u64 {
        self.batches.front().map_or(0, |batch| batch.first)
    }
}

pub enum Task {
    List(usize),
    Save(PathBuf),
}

struct Search {
    selector: Selector,
    recent: Recent,
    /// The frames after so many have not been shown yet.
    taken: u64,
    ports: Vec<String>,
}

pub struct Searcher {
    searches: Sender<(Search, Task)>,
    thread: JoinHandle<()>,
}

impl Searcher {
    pub fn start(
        plan: &Plan,
        updates: SyncSender<Update>,
        interrupt: Interrupt,
    ) -> std::io::Result<Self> {
        let (plan, (searches, asked)) = (plan.clone(), mpsc::channel::<(Search, Task)>());
        let thread = thread::Builder::new().name("search".into()).spawn(move || {
            let mut listed: Option<(Selector, Instant)> = None;
            for (search, task) in asked {
                let update = match task {
                    Task::Save(path) => {
                        Update::Outcome(search.save(&plan, &path).map_err(|it| format!("{it:#}")))
                    }
                    Task::List(most) => {
                        if let Some((_, due)) = listed.take().filter(|it| it.0 == search.selector) {
                            let rest = due.saturating_duration_since(Instant::now());
                            thread::sleep(rest.min(Duration::from_secs(1)));
                        }
                        let began = Instant::now();
                        let (frames, scope) = search.list(&plan, most, &interrupt);
                        listed = Some((
                            search.selector.clone(),
                            began + began.elapsed() * REFRESH_SHARE,
                        ));
                        Update::Packets(search.selector, frames, scope)
                    }
                };
                let _ = updates.send(update);
            }
        })?;
        Ok(Self { searches, thread })
    }

    pub fn search(&self, selector: Selector, task: Task, recent: &Recent, session: &Session) {
        let (recent, ports) = (recent.clone(), session.ports.clone());
        let search = Search { selector, recent, taken: session.frames(), ports };
        let _ = self.searches.send((search, task));
    }

    pub fn finish(self) {
        drop(self.searches);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
}

impl Search {
    /// Also says where it looked.
    fn list(&self, plan: &Plan, most: usize, interrupt: &Interrupt) -> (Vec<FrameBuf>, String) {
        let mut latest: VecDeque<FrameBuf> = VecDeque::new();
        if self.selector == Selector::default() {
            let frames = self.recent.batches.iter().flat_map(|batch| self.shown(batch));
            frames.rev().take(most).for_each(|frame| latest.push_front((&frame).into()));
            return (latest.into(), self.scope(plan));
        }
        let searched = self.each(plan, Some(interrupt), |frame| {
            let spare = if latest.len() == most { latest.pop_front() } else { None };
            let mut kept = spare.unwrap_or_default();
            kept.set(frame);
            latest.push_back(kept);
            Ok(())
        });
        let scope = searched.map_or_else(|error| format!("({error:#})"), |()| self.scope(plan));
        (latest.into(), scope)
    }

    fn save(&self, plan: &Plan, path: &Path) -> anyhow::Result<String> {
        ensure!(
            !files::is_standard(path) && path.symlink_metadata().is_err(),
            "{} exists already; choose another name",
            path.display()
        );
        files::check_folders(&[path])?;
        let (mut writer, mut count) = (Writer::create(path)?, 0);
        let mut described = 0;
        self.each(plan, None, |frame| {
            if frame.port >= described {
                described = frame.port + 1;
                let names = self.ports.iter().take(described as usize);
                writer.describe_ports(names.map(|name| (name.as_str(), frame.link)));
            }
            count += 1;
            Ok(writer.write_commented(frame, &format!("frame {}", frame.origin.number))?)
        })
        .context("nothing was saved")?;
        ensure!(count > 0, "nothing was saved: no such frame is {}", self.scope(plan));
        writer.finish(Marks::default())?;
        let (count, scope) = (words::count(count, "frame"), self.scope(plan));
        Ok(format!("Saved {count} to {}, found {scope}.", path.display()))
    }

    fn scope(&self, plan: &Plan) -> String {
        match self.recent.first() {
            forgotten @ 1.. if !plan.supply.is_recorded() => {
                format!(
                    "among the last {} that are kept",
                    words::count(self.taken - forgotten, "frame")
                )
            }
            _ => format!("among the {} so far", words::count(self.taken, "frame")),
        }
    }

    fn shown<'a>(&self, batch: &'a Batch) -> impl DoubleEndedIterator<Item = Frame<'a>> + use<'a> {
        batch.frames(0..self.taken.saturating_sub(batch.first).min(batch.len() as u64) as usize)
    }

    /// Visits the selector's frames, oldest first.
    fn each(
        &self,
        plan: &Plan,
        interrupt: Option<&Interrupt>,
        mut visit: impl FnMut(&Frame<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut sieve = Sieve::new(&self.selector, &plan.profile);
        let mut sift = |batch: &Batch| {
            ensure!(!interrupt.is_some_and(Interrupt::is_raised), "interrupted");
            self.shown(batch).filter(|frame| sieve.matches(frame)).try_for_each(|it| visit(&it))
        };
        if self.recent.first() > 0 && plan.supply.is_recorded() {
            let feed = plan.supply.open()?;
            while let Some(batch) = feed.batch()?.filter(|it| it.first < self.recent.first()) {
                sift(&batch)?;
            }
        }
        self.recent.batches.iter().try_for_each(|batch| sift(batch))
    }
}
