//! The boundaries of the rules of INT and of Telemetry Reports.

mod checksums;
mod formats;
mod frames;
mod losses;
mod recognition;
mod report_formats;
mod report_numbers;
mod reporters;
mod run;
mod sinks;
mod sources;
mod transits;
