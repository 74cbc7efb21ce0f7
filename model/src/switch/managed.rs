//! A switch whose groups come and go while it runs.

use super::Switch;
use crate::{Node, Sink};
use sinckit_wire::{Frame, Group, Nanos};
use std::cell::RefCell;
use std::rc::Rc;

/// What a control plane tells a [`crate::managed_switch`], which obeys before its next frame.
#[derive(Clone, Debug, Default)]
pub struct Orders(Rc<RefCell<Vec<Order>>>);

#[derive(Debug)]
enum Order {
    Serve(u32, Group),
    Forget(u32),
}

impl Orders {
    /// With the group's tree, and its registers as given.
    pub fn serve(&self, id: u32, group: Group) {
        self.0.borrow_mut().push(Order::Serve(id, group));
    }

    /// Held packets are released, and nothing of the group is kept.
    pub fn forget(&self, id: u32) {
        self.0.borrow_mut().push(Order::Forget(id));
    }
}

pub(crate) struct Managed {
    pub switch: Switch,
    pub orders: Orders,
}

impl Node for Managed {
    fn receive(&mut self, frame: &Frame<'_>, sink: &mut Sink<'_>) {
        let switch = &mut self.switch;
        for order in self.orders.0.take() {
            switch.run_until(frame.time, sink);
            switch.now = switch.now.max(frame.time);
            match order {
                Order::Serve(id, group) => {
                    switch.registers.set(&mut switch.design, id, &group.registers);
                    switch.design.setup.groups.insert(id, group);
                }
                Order::Forget(id) => {
                    switch.forget_requests(id, sink);
                    switch.registers.forget_group(id);
                    switch.design.setup.groups.remove(&id);
                }
            }
        }
        switch.receive(frame, sink);
    }

    fn deadline(&self) -> Option<Nanos> {
        self.switch.deadline()
    }

    fn expire(&mut self, now: Nanos, sink: &mut Sink<'_>) {
        self.switch.expire(now, sink);
    }

    fn overflow(&self) -> Option<String> {
        self.switch.overflow()
    }
}
