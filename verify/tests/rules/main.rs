//! Each rule on hand-made packets: where it fires, and where a legal look-alike passes.

mod batches;
mod ccm;
mod ccm_lab;
mod erasure;
mod evidence;
mod hosts;
mod lab;
mod mutations;
mod orders;
mod placements;
mod ports;
mod proxies;
mod registers;
mod results;
mod values;
mod wrapped;
