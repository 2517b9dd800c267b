//! `treefence drop`.

use std::env;

use anyhow::Result;
use clap::Args;
use jiff::Timestamp;

use super::show;
use super::status::Status;
use crate::cli::output::{BAD, PLAIN};
use crate::lifecycle::{Project, Stored, standby};

/// Delete rescues for good
#[derive(Args)]
#[command(after_help = "Examples:\n  treefence drop feat/login\n  treefence drop --older-than 30d")]
pub struct Drop {
    /// The worktree's name for all its rescues, or NAME@NUMBER for one
    #[arg(required_unless_present = "older_than")]
    name: Option<String>,
    /// Take only rescues older than this, such as 12h or 30d
    #[arg(long, value_name = "AGE", value_parser = show::time_before)]
    older_than: Option<Timestamp>,
}

impl Drop {
    pub fn run(self) -> Result<Status> {
        let project = Project::around(&env::current_dir()?)?;
        standby::publish_orphans(&project)?;
        let mut chosen = match &self.name {
            Some(name) => Stored::named(&project, name)?,
            None => Stored::all(&project)?,
        };
        if let Some(limit) = self.older_than {
            // A damaged rescue has no age, so it goes only by name.
            chosen.retain(|stored| matches!(&stored.rescue, Ok(rescue) if rescue.time < limit));
        }
        if chosen.is_empty() {
            show::line(PLAIN, "No rescue is that old.")?;
        }
        let mut status = Status::Success;
        for stored in chosen {
            let id = stored.id();
            match (stored.delete(&project), &stored.rescue) {
                (Ok(()), Ok(rescue)) => {
                    show::line(PLAIN, format!("dropped {id}, which held {}", rescue.holds))?;
                }
                (Ok(()), Err(_)) => show::line(PLAIN, format!("dropped {id}"))?,
                (Err(error), _) => {
                    status = Status::Failure;
                    show::line(BAD, format!("cannot drop {id}: {error:#}"))?;
                }
            }
        }
        Ok(status)
    }
}
