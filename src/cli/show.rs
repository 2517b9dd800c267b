//! Lines, paths and times as people read and type them.

use std::io::{self, Write};
use std::path::Path;

use anstyle::Style;
use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};

use crate::cli::output::{DOUBTFUL, PLAIN, paint};
use crate::memory::Report;
use crate::text;

/// Prints one line of text that anybody may have written.
pub fn line(style: Style, text: impl AsRef<str>) -> io::Result<()> {
    writeln!(anstream::stdout(), "{}", paint(style, text))
}

/// Prints what a merge of memory did, indented below the worktree's own line.
pub fn memory_report(report: &Report) -> io::Result<()> {
    for path in &report.merged {
        line(PLAIN, format!("  merged {path} into the main checkout"))?;
    }
    for warning in report.warnings() {
        line(DOUBTFUL, format!("  {warning}"))?;
    }
    Ok(())
}

/// `path` from `base` if it is below it.
pub fn path(path: &Path, base: &Path) -> String {
    path.strip_prefix(base)
        .unwrap_or(path)
        .display()
        .to_string()
}

/// The time since `since` in its largest whole unit, such as `3h`.
pub fn age(since: Timestamp) -> String {
    let seconds = Timestamp::now().duration_since(since).as_secs().max(0);
    let (length, unit) = [(86_400, 'd'), (3_600, 'h'), (60, 'm')]
        .into_iter()
        .find(|(length, _)| seconds >= *length)
        .unwrap_or((1, 's'));
    format!("{}{unit}", seconds / length)
}

/// `time` in the local time zone.
pub fn time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system())
        .strftime("%F %T")
        .to_string()
}

/// Reads a length of time from the command line.
pub fn duration(text: &str) -> Result<Span> {
    text.parse()
        .ok()
        .filter(|span: &Span| !span.is_negative())
        .context("give a number and a unit, such as 30m, 12h or 7d")
}

/// The moment that lies a [`duration`] back.
pub fn time_before(age: &str) -> Result<Timestamp> {
    Ok(ZonedDateTime::now()
        .checked_sub(duration(age)?)?
        .timestamp())
}

/// A line on stderr about the worktree called `name`, beside a command's own output.
pub fn notice(name: &str, text: &str) {
    eprintln!("{}", text::inert(&format!("{name}: {text}")));
}
