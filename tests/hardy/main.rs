//! Every command under mishaps, and every reader on files as people save them.

#![cfg(target_os = "linux")]

mod desk;
mod endings;
mod saved;
mod table;
mod terminal;
