//! Which records to show.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};

use super::worktree_name::WorktreeName;
use crate::checkout::{Checkout, paths};
use crate::cli::show;
use crate::log::reader::Reader;
use crate::log::{Record, Text};
use crate::path::pattern;

#[derive(Args, Clone)]
pub struct Filter {
    /// Only the calls that the guard or the fence objected to
    #[arg(long)]
    denied: bool,
    /// Only this worktree, by name or the start of it, branch or path; repeat it for several
    #[arg(long = "worktree", value_name = "NAME")]
    worktrees: Vec<String>,
    /// Only this subagent, by type or by the start of its id
    #[arg(long)]
    agent: Option<String>,
    /// Only this session, by the start of its id
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only calls that wrote this file or folder; a relative path counts in every worktree
    #[arg(long)]
    path: Option<PathBuf>,
    /// Only since then, such as 30m, 2d or 2027-01-02T14:00
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
    /// Every repository, not only this one
    #[arg(long)]
    all: bool,
}

/// A filter with its paths worked out.
pub struct Matcher {
    filter: Filter,
    repository: Option<String>,
    worktrees: Vec<WorktreeName>,
    absolute: Option<PathBuf>,
    in_checkout: Option<PathBuf>,
}

impl Filter {
    pub fn matcher(&self, reader: &mut Reader) -> Result<Matcher> {
        let checkout = Checkout::around(&env::current_dir()?)?;
        let mut repository = None;
        if !self.all {
            let checkout = checkout
                .as_ref()
                .context("this folder is in no repository; --all shows every record")?;
            repository = Some(checkout.repository().to_string_lossy().into_owned());
        }
        let absolute = self.path.as_deref().map(paths::resolve);
        let mut in_checkout = None;
        if self.path.as_deref().is_some_and(Path::is_relative)
            && let (Some(path), Some(checkout)) = (&absolute, &checkout)
        {
            in_checkout = path.strip_prefix(&checkout.root).ok().map(Into::into);
        }
        Ok(Matcher {
            worktrees: WorktreeName::all(&self.worktrees, reader, repository.as_deref())?,
            repository,
            in_checkout,
            absolute,
            filter: self.clone(),
        })
    }
}

impl Matcher {
    pub fn matches(&self, record: &Record) -> bool {
        let filter = &self.filter;
        let starts = |field: &Option<Text>, start: &str| {
            field.as_deref().is_some_and(|text| text.starts_with(start))
        };
        let is = |field: &Option<Text>, wanted: &str| field.as_deref() == Some(wanted);
        let is_agent = |agent| starts(&record.agent_id, agent) || is(&record.agent_type, agent);
        let is_session = |id| starts(&record.session, id);
        let is_repository = |path| is(&record.repository, path);
        self.repository.as_deref().is_none_or(is_repository)
            && (!filter.denied || record.outcome.is_refusal())
            && filter.since.is_none_or(|since| record.time >= since)
            && filter.session.as_deref().is_none_or(is_session)
            && filter.agent.as_deref().is_none_or(is_agent)
            && (self.worktrees.is_empty() || self.worktrees.iter().any(|name| name.fits(record)))
            && (filter.path.is_none() || self.wrote_path(record))
    }

    fn wrote_path(&self, record: &Record) -> bool {
        let tops = [&record.worktree, &record.main].into_iter().flatten();
        let in_checkouts =
            tops.filter_map(|top| Some(Path::new(&**top).join(self.in_checkout.as_ref()?)));
        self.absolute
            .iter()
            .cloned()
            .chain(in_checkouts)
            .any(|wanted| {
                // Afterwards, the `*.log` of `rm *.log` matches nothing, and is logged as it
                // stands.
                let is_matched = |written: &str| {
                    written.contains('*') && pattern::matches(written, &wanted.to_string_lossy())
                };
                record.writes.iter().any(|written| {
                    Path::new(&**written).starts_with(&wanted) || is_matched(written)
                })
            })
    }
}

fn moment(text: &str) -> Result<Timestamp> {
    let local = || TimeZone::system().to_timestamp(text.parse::<civil::DateTime>()?);
    text.parse()
        .or_else(|_| local())
        .or_else(|_| show::time_before(text))
}
