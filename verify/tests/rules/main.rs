//! Each rule on hand-made packets: where it fires, and where a legal look-alike passes.

mod batches;
mod capacity;
mod ccm;
mod ccm_lab;
mod erasure;
mod evidence;
mod hosts;
mod int_lab;
mod int_nodes;
mod int_packets;
mod int_reports;
mod lab;
mod lookalikes;
mod mutations;
mod orders;
mod placements;
mod ports;
mod proxies;
mod registers;
mod results;
mod trees;
mod values;
mod wrapped;
