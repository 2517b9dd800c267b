//! `treefence pause` and `treefence resume`.

use std::env;

use anyhow::{Context, Result, ensure};
use clap::Args;
use jiff::{Span, ZonedDateTime};

use super::output::PLAIN;
use super::show;
use super::status::Status;
use crate::checkout::Checkout;
use crate::state::pause;

/// Lift the guard and the fence in this repository for a while
#[derive(Args)]
#[command(after_help = "Example:\n  treefence pause 1h30m")]
pub struct Pause {
    /// How long, such as 90s, 20m or 2h
    #[arg(default_value = "15m", value_parser = show::duration)]
    duration: Span,
}

/// End a pause now
#[derive(Args)]
#[command(after_help = "Example:\n  treefence resume")]
pub struct Resume;

impl Pause {
    pub fn run(self) -> Result<Status> {
        ensure!(
            self.duration.is_positive(),
            "a pause must last longer than zero"
        );
        let checkout = checkout()?;
        let end = ZonedDateTime::now().checked_add(self.duration)?;
        pause::start(&checkout, end.timestamp())?;
        let (project, end) = (checkout.project().display(), show::time(end.timestamp()));
        show::line(
            PLAIN,
            format!(
                "The guard is off in {project} until {end}. `treefence resume` ends that sooner."
            ),
        )?;
        Ok(Status::Success)
    }
}

impl Resume {
    pub fn run(self) -> Result<Status> {
        let message = if pause::end(&checkout()?) {
            "The guard is on again."
        } else {
            "The guard was not paused."
        };
        show::line(PLAIN, message)?;
        Ok(Status::Success)
    }
}

fn checkout() -> Result<Checkout> {
    Checkout::around(&env::current_dir()?)?
        .context("a pause is for one repository, and this folder is in none")
}
