mod bench;
mod coordination;
mod hosts;
mod queues;
mod robustness;
mod stages;
