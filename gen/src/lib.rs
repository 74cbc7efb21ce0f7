//! Scenarios to frames.
