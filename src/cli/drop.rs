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
    /// Each worktree's name, the start of it or its branch; NAME@NUMBER for just one rescue
    #[arg(required_unless_present = "older_than", value_name = "NAME")]
    names: Vec<String>,
    /// Take only rescues older than this, such as 12h or 30d
    #[arg(long, value_name = "AGE", value_parser = show::time_before)]
    older_than: Option<Timestamp>,
}

impl Drop {
    pub fn run(self) -> Result<Status> {
        let project = Project::around(&env::current_dir()?)?;
        standby::publish_orphans(&project)?;
        let mut chosen = Vec::new();
        if self.names.is_empty() {
            chosen = Stored::all(&project)?;
        }
        for name in &self.names {
            chosen.extend(Stored::named(&project, name)?);
        }
        chosen.sort_by_key(|stored| (stored.name.clone(), stored.number));
        chosen.dedup_by_key(|stored| stored.id());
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
