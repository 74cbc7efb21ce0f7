//! Whole fabrics: following packets over links, and the verdict that is drawn from all nodes.

mod clocks;
mod files;
mod following;
mod live;
mod losses;
mod net;
mod nodes;
mod places;
mod queues;
mod remarks;
mod survey;
mod transit;
