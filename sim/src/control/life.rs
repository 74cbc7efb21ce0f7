//! The life of one task, from its request to its teardown.

use super::controller::Controller;
use super::hosts::Hosts;
use super::post::Mail;
use super::task::Task;
use super::tree::Tree;
use crate::network::Network;
use crate::summary::{Decision, Job, SincTask, Step};
use sinckit_wire::Nanos;
use sinckit_wire::text::excerpt;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Requested,
    Running,
    /// The sources send `end`.
    Ending,
    Over,
}

pub(super) struct Life {
    /// Among the tasks.
    index: usize,
    task: Rc<Task>,
    hosts: Hosts,
    phase: Phase,
    group: u32,
    /// With the time when it was built.
    tree: Option<(Tree, Nanos)>,
    /// A switch forwarded requests for no known reason, so the task stays with its hosts.
    distrusts_switches: bool,
    /// When the controller next looks at the task.
    review_at: Option<Nanos>,
    /// When the applications last got further.
    progress_at: Nanos,
    patience: Nanos,
    job: Job,
    history: Vec<Step>,
}

impl Life {
    pub fn new(index: usize, task: Task, react: Nanos, network: &Network) -> Self {
        let (task, now) = (Rc::new(task), network.now());
        let (hosts, start) = (Hosts::new(&task, network), now.saturating_add(task.start));
        let waits = [task.patience, task.longest_pause(), hosts.interval, react];
        Self {
            index,
            hosts,
            phase: Phase::Requested,
            group: task.group,
            tree: None,
            distrusts_switches: false,
            review_at: Some(start.saturating_add(react)),
            progress_at: now,
            patience: waits.into_iter().fold(0, Nanos::saturating_add),
            job: Job::new(&task.name, task.kind, start),
            history: Vec::new(),
            task,
        }
    }

    pub fn due(&self) -> Option<Nanos> {
        [self.review_at, self.hosts.due(), self.gives_up_at()].into_iter().flatten().min()
    }

    fn gives_up_at(&self) -> Option<Nanos> {
        (self.phase == Phase::Running).then(|| self.progress_at.saturating_add(self.patience))
    }

    /// Has the controller look at a running task, when it has learnt of what happens at `time`.
    pub fn alert(&mut self, time: Nanos, controller: &Controller) {
        if self.phase == Phase::Running {
            let due = time.saturating_add(controller.react);
            self.review_at = Some(self.review_at.map_or(due, |sooner| sooner.min(due)));
        }
    }

    pub fn receive(&mut self, host: usize, mail: &Mail<'_>, network: &mut Network) {
        let steps = self.hosts.score.steps;
        self.hosts.receive(host, mail, network);
        if self.hosts.score.steps > steps {
            self.progress_at = network.now();
        }
    }

    /// Does all that is due.
    pub fn advance(&mut self, controller: &mut Controller, network: &mut Network) {
        let now = network.now();
        if self.review_at.take_if(|due| *due <= now).is_some() {
            self.review(controller, network);
        }
        if self.hosts.has_stray {
            self.alert(now, controller);
        }
        if let Some(gives_up_at) = self.gives_up_at()
            && (self.hosts.have_all_answers() || gives_up_at <= now)
        {
            match self.hosts.have_all_answers() {
                true => self.job.end = Some(now),
                false => self.note(Decision::GivenUp, Some(self.hosts.stall(network)), network),
            }
            (self.phase, self.review_at) = (Phase::Ending, None);
            self.hosts.end(network);
        }
        self.hosts.send_due(network);
        if self.phase == Phase::Ending && self.hosts.due().is_none() {
            self.review_at.get_or_insert(now.saturating_add(controller.react));
        }
    }

    fn review(&mut self, controller: &mut Controller, network: &mut Network) {
        match self.phase {
            Phase::Requested => {
                self.phase = Phase::Running;
                match controller.plan(&self.task, network) {
                    Ok(tree) => {
                        self.place(Some(tree), Decision::Granted, None, controller, network)
                    }
                    Err(why) => self.place(None, Decision::Refused, Some(why), controller, network),
                }
            }
            Phase::Running => self.repair(controller, network),
            Phase::Ending | Phase::Over => {
                self.phase = Phase::Over;
                if self.delete(controller, network.now()) {
                    self.note(Decision::Deleted, None, network);
                }
            }
        }
        if let Some(change) = controller.resources.next_change(network.now()) {
            self.alert(change, controller);
        }
    }

    /// Replaces a broken tree, or tries again for a task that has none.
    fn repair(&mut self, controller: &mut Controller, network: &mut Network) {
        let mut flaw = None;
        if let Some((tree, since)) = &self.tree {
            flaw = tree.flaw(*since, &controller.resources, network);
            if flaw.is_none() && self.hosts.has_stray {
                let root = excerpt(network.graph().name(tree.root));
                flaw = Some(format!("{root} forwards requests that it should perform"));
                self.distrusts_switches = true;
            }
            if flaw.is_none() {
                return;
            }
        }
        self.delete(controller, network.now());
        let plan = (!self.distrusts_switches).then(|| controller.plan(&self.task, network));
        let (tree, decision, why) = match (plan, flaw) {
            (Some(Ok(tree)), None) => (Some(tree), Decision::Granted, None),
            (Some(Ok(tree)), flaw) => (Some(tree), Decision::Rebuilt, flaw),
            (_, None) => return,
            (None, flaw) => (None, Decision::Withdrawn, flaw),
            (Some(Err(lack)), Some(flaw)) => {
                (None, Decision::Withdrawn, Some(format!("{flaw}, and {lack}")))
            }
        };
        self.group = controller.new_group(self.index);
        self.place(tree, decision, why, controller, network);
    }

    /// Without a tree, the destination computes.
    fn place(
        &mut self,
        tree: Option<Tree>,
        decision: Decision,
        reason: Option<String>,
        controller: &mut Controller,
        network: &mut Network,
    ) {
        let registers = self.hosts.join(self.group, tree.as_ref(), network);
        if let Some(tree) = &tree {
            controller.establish((self.group, &self.task), tree, registers, network);
        }
        self.progress_at = network.now();
        self.tree = tree.map(|tree| (tree, network.now()));
        self.note(decision, reason, network);
    }

    /// Says whether there was a tree.
    fn delete(&mut self, controller: &mut Controller, now: Nanos) -> bool {
        let Some((tree, _)) = self.tree.take() else { return false };
        controller.delete((self.group, &self.task), &tree, now);
        true
    }

    fn note(&mut self, decision: Decision, reason: Option<String>, network: &Network) {
        let tree = self.tree.iter().filter(|_| decision != Decision::GivenUp);
        let nodes = tree.flat_map(|(tree, _)| {
            let below = tree.nodes.keys().copied().filter(|&node| node != tree.root);
            std::iter::once(tree.root).chain(below)
        });
        let nodes = nodes.map(|node| network.graph().name(node).into()).collect();
        let time = network.now() - network.setup().topology.epoch;
        self.history.push(Step { time, decision, group: self.group, nodes, reason });
    }

    pub fn report(self) -> (Job, SincTask) {
        let (task, score) = (&self.task, &self.hosts.score);
        let sent = task.requests() * (task.sources.len() * task.data_len()) as u64;
        let share = u128::from(sent) * u128::from(score.right) / u128::from(task.answers());
        let report = SincTask {
            name: task.name.clone(),
            history: self.history,
            due: task.answers(),
            right: score.right,
            wrong: score.wrong,
            by_host: score.by_host,
            resent: score.resent,
        };
        (Job { bytes: share as u64, ..self.job }, report)
    }
}
