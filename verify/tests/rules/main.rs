//! Each rule on hand-made packets: where it fires, and where a legal look-alike passes.

mod batches;
mod evidence;
mod lab;
mod orders;
mod registers;
mod results;
mod values;
