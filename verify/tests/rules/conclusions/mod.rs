//! From charges to a report: edges, gaps, clocks, rates, loose ends and shards.

mod absences;
mod bench;
mod clocks;
mod codes;
mod edges;
mod gaps;
mod live;
mod loose_ends;
mod merges;
mod names;
mod rates;
mod shards;
mod unsure_clocks;
mod verdicts;
