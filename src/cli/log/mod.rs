//! `treefence log`.
//!
//! The log is streamed, never held in memory. A first pass finds where the last records that match
//! the `filter` begin, and how wide their columns are. A second pass prints them as `rows` or as
//! JSON, or counts them for the `summary`. `--follow` then polls for new records.

mod filter;
mod rows;
mod summary;
mod worktree_name;

use std::collections::VecDeque;
use std::io::{self, BufWriter, Write};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use filter::{Filter, Matcher};
use jiff::tz::TimeZone;
use rows::LogTable;

use super::status::Status;
use crate::log::reader::{Line, Reader};
use crate::sys::process::is_stdout_closed;

const DEFAULT_ROWS: usize = 50;
const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);

/// Show who ran and wrote what in this repository
#[derive(Args)]
#[command(after_help = "Example:\n  treefence log --denied --since 2h")]
pub struct Log {
    #[command(flatten)]
    filter: Filter,
    /// Show the last COUNT records [default: 50, or all with --json and --summary]
    #[arg(short = 'n', value_name = "COUNT")]
    count: Option<usize>,
    /// Keep showing records as they come
    #[arg(short, long, conflicts_with = "summary")]
    follow: bool,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Count calls and refusals for each worktree and agent
    #[arg(long)]
    summary: bool,
}

impl Log {
    pub fn run(self) -> Result<Status> {
        let mut reader = Reader::open()?;
        let matcher = self.filter.matcher(&mut reader)?;
        let mut table = rows::table();
        let bytes = match self.count {
            None if self.json || self.summary => u64::MAX,
            count => measure(
                &mut reader,
                &matcher,
                count.unwrap_or(DEFAULT_ROWS),
                &mut table,
            )?,
        };
        if self.summary {
            summary::print(&mut reader, bytes, &matcher, self.json)?;
            return Ok(Status::Success);
        }
        if bytes == 0 && !self.json && !self.follow {
            eprintln!("No records match.");
            return Ok(Status::Success);
        }
        let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
        if !self.json {
            table.write_heading(&mut out)?;
        }
        let zone = TimeZone::system();
        let print = |line: &Line, out: &mut BufWriter<_>| {
            if !matcher.matches(&line.record) {
                return Ok(());
            }
            if self.json {
                return out.write_all(line.text.as_bytes());
            }
            table.write_row(&rows::row(&line.record, &zone), out)
        };
        reader.scan(bytes, &mut |line| print(line, &mut out))?;
        out.flush()?;
        while self.follow && !is_stdout_closed() {
            thread::sleep(FOLLOW_INTERVAL);
            reader.catch_up(&mut |line| print(line, &mut out))?;
            out.flush()?;
        }
        Ok(Status::Success)
    }
}

/// How far from the end of the log the last `count` matches begin. It fits the table's columns on
/// the way.
fn measure(
    reader: &mut Reader,
    matcher: &Matcher,
    count: usize,
    table: &mut LogTable,
) -> io::Result<u64> {
    // The end of the log usually holds enough, and is quick to read.
    for bytes in [count.saturating_mul(4096) as u64, u64::MAX] {
        let mut starts = VecDeque::new();
        reader.scan(bytes, &mut |line| {
            if matcher.matches(&line.record) {
                starts.push_back(line.from_end);
                starts.drain(..starts.len().saturating_sub(count));
                rows::fit(table, &line.record);
            }
            Ok(())
        })?;
        if starts.len() == count || bytes >= reader.size() {
            return Ok(starts.front().copied().unwrap_or(0));
        }
    }
    Ok(0)
}
