mod bench;
mod coordination;
mod hosts;
mod packed;
mod queues;
mod robustness;
mod stages;
