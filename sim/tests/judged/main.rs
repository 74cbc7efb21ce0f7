//! Simulations, judged by the verifier.

mod ccm;
mod int;
mod int_device;
mod sinc;
