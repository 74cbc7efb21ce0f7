mod alarms;
mod bounds;
mod costs;
mod files;
mod learning;
mod master;
mod support;
mod trails;
