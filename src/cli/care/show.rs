//! Lines, paths and ages as people read them.

use std::io::{self, Write};
use std::path::Path;

use anstyle::Style;
use jiff::Timestamp;

use crate::cli::output::{DOUBTFUL, paint};
use crate::memory::Report;

/// Prints one line of text that anybody may have written.
pub fn line(style: Style, text: impl AsRef<str>) -> io::Result<()> {
    writeln!(anstream::stdout(), "{}", paint(style, text))
}

/// Prints what bringing memory home did, indented below the worktree's own line.
pub fn homecoming(report: &Report) -> io::Result<()> {
    report
        .merged
        .iter()
        .try_for_each(|path| line(Style::new(), format!("  merged {path} into the main checkout")))?;
    report.warnings().iter().try_for_each(|warning| line(DOUBTFUL, format!("  {warning}")))
}

/// `path` from `base` if it is below it.
pub fn path(path: &Path, base: &Path) -> String {
    path.strip_prefix(base).unwrap_or(path).display().to_string()
}

/// In its largest whole unit.
pub fn age(since: Timestamp) -> String {
    let seconds = Timestamp::now().duration_since(since).as_secs().max(0);
    let (length, unit) = [(86_400, 'd'), (3_600, 'h'), (60, 'm')]
        .into_iter()
        .find(|(length, _)| seconds >= *length)
        .unwrap_or((1, 's'));
    format!("{}{unit}", seconds / length)
}
