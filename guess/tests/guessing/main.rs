//! Guesses from runs of the reference switch, whose profile is known.

mod cases;
mod random;
mod run;
