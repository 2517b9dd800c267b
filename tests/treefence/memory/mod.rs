//! Agents' definitions and memory.

mod homecoming;
mod in_client;
mod profiles;
mod review;
mod rules;
