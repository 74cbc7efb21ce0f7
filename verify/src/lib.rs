//! Frames to verdicts.
