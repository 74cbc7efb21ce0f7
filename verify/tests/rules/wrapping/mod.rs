//! Where a message lies, what is around it and beside it, and the roles that handle it.

mod bench;
mod captures;
mod damage;
mod destinations;
mod directions;
mod other_traffic;
mod partials;
mod proxy_duties;
mod proxy_pairs;
mod senders;
mod sources;
