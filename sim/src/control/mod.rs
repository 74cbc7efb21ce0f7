//! The SINC control plane (draft §8), and the applications that use it.
//!
//! The controller is central and out of band: its messages take `react`, and no link.

mod applications;
mod controller;
mod hosts;
mod life;
mod planner;
mod post;
mod resources;
mod task;
mod tree;
mod unit;

pub(crate) use post::packet_len;
pub(crate) use resources::Advertisement;
pub(crate) use task::{Load, Member, Task};

use crate::driver::Driver;
use crate::network::Network;
use crate::summary::{Sinc, Summary};
use controller::Controller;
use life::Life;
use post::{Inbox, Mail, Socket};
use resources::Resources;
use sinckit_wire::{Nanos, Setup};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use unit::Units;

/// The SINC of a scenario. It has at least one task.
#[derive(Clone, Debug)]
pub(crate) struct Brief {
    pub react: Nanos,
    pub nodes: BTreeMap<usize, Advertisement>,
    pub tasks: Vec<Task>,
}

impl Brief {
    pub fn has_host(&self, host: usize) -> bool {
        self.hosts().any(|member| member == host)
    }

    fn hosts(&self) -> impl Iterator<Item = usize> {
        let members =
            self.tasks.iter().flat_map(|task| task.sources.iter().chain([&task.destination]));
        members.map(|member| member.host)
    }
}

pub(crate) struct ControlPlane {
    controller: Controller,
    /// Each with its time in the agenda.
    lives: Vec<(Life, Option<Nanos>)>,
    agenda: BTreeSet<(Nanos, usize)>,
    inbox: Rc<Inbox>,
    hosts: BTreeSet<usize>,
}

impl ControlPlane {
    pub fn new(brief: &Brief, network: &Network) -> Self {
        let Brief { react, nodes, tasks } = brief.clone();
        let life = |(index, task)| (Life::new(index, task, react, network), None);
        Self {
            controller: Controller {
                resources: Resources::new(nodes, &network.setup().topology),
                react,
                groups: BTreeMap::new(),
                owners: tasks.iter().map(|task| task.group).zip(0..).collect(),
                units: Units::new(network),
            },
            hosts: brief.hosts().collect(),
            lives: tasks.into_iter().enumerate().map(life).collect(),
            agenda: BTreeSet::new(),
            inbox: Rc::default(),
        }
    }

    fn advance(&mut self, index: usize, network: &mut Network) {
        let (life, due) = &mut self.lives[index];
        life.advance(&mut self.controller, network);
        if let Some(before) = std::mem::replace(due, life.due()) {
            self.agenda.remove(&(before, index));
        }
        self.agenda.extend(due.map(|due| (due, index)));
    }

    fn advance_all(&mut self, network: &mut Network) {
        (0..self.lives.len()).for_each(|index| self.advance(index, network));
        self.wake(network);
    }

    fn next_frame(&self) -> Option<(usize, Vec<u8>)> {
        self.inbox.frames.borrow_mut().pop_front()
    }
}

impl Driver for ControlPlane {
    fn start(&mut self, network: &mut Network) {
        for (nth, &host) in self.hosts.iter().enumerate() {
            let (inbox, alarm) = (self.inbox.clone(), network.alarm());
            let socket = Socket { host, inbox, alarm, keeps_time: nth == 0 };
            network.host(host).set_application(Box::new(socket));
        }
        self.advance_all(network);
    }

    fn wake(&mut self, network: &mut Network) {
        while let Some((host, bytes)) = self.next_frame() {
            if let Some(mail) = Mail::open(&bytes, network.profile())
                && let Some(&index) = self.controller.owners.get(&mail.group())
            {
                self.lives[index].0.receive(host, &mail, network);
                self.advance(index, network);
            }
        }
        while let Some(&(_, index)) = self.agenda.first().filter(|(due, _)| *due <= network.now()) {
            self.advance(index, network);
        }
        self.inbox.due.set(self.agenda.first().map(|&(due, _)| due));
        self.hosts.first().into_iter().for_each(|&timekeeper| network.touch(timekeeper));
    }

    fn links_changed(&mut self, network: &mut Network) {
        self.lives.iter_mut().for_each(|(life, _)| life.alert(network.now(), &self.controller));
        self.advance_all(network);
    }

    fn finish(self: Box<Self>, setup: &mut Setup, summary: &mut Summary) {
        let Controller { resources, groups, .. } = self.controller;
        let (jobs, tasks): (Vec<_>, _) = self.lives.into_iter().map(|it| it.0.report()).unzip();
        let names: Vec<&String> = setup.topology.nodes.keys().collect();
        let slots = resources.slots.iter().map(|(&node, &slots)| (names[node].clone(), slots));
        let (slots, bandwidth) = (slots.collect(), resources.reserved_bandwidth());
        summary.sinc = Some(Sinc { tasks, slots, bandwidth });
        summary.jobs.extend(jobs);
        setup.groups = groups;
    }
}
