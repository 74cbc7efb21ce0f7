//! `--shard` and `--start-at`, and the merge of shards.

mod command;
mod corpus;
mod faults;
mod launchers;
mod refusals;
mod sending;
mod support;
