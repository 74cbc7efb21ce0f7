//! Frames in and out of capture files.
