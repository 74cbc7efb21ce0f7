//! Simulations, judged by the verifier.

mod ccm;
