//! Agents' definitions and memory.

mod faults;
mod in_client;
mod merging;
mod profiles;
mod removals;
mod review;
mod rules;
