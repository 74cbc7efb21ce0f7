//! The conformance cases and their runner.
