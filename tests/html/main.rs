//! The HTML of `verify`, `test` and `bench`, and `sinckit report`.

mod browser;
mod chromium;
mod evidence;
mod matrix;
mod stored;
mod support;
