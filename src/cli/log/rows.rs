//! Records as the rows of a table.

use std::borrow::Cow;
use std::path::is_separator;

use jiff::tz::TimeZone;

use crate::cli::output::{BAD, DOUBTFUL, FAINT, GOOD, PLAIN, Painted, Table, paint};
use crate::log::{Outcome, Record};
use crate::text;

const LONGEST_NAME: usize = 40;
const LONGEST_DETAIL: usize = 200;

pub type LogTable = Table<6>;

/// An empty table, with room for what any later record may hold in the predictable columns.
pub fn table() -> LogTable {
    let mut table = Table::new(["TIME", "WORKTREE", "AGENT", "TOOL", "OUTCOME", "WHAT"]);
    table.fit(0, "2000-01-01 00:00:00");
    table.fit(3, "Write");
    table
}

/// Widens the columns that hold the record's [`names`].
pub fn fit(table: &mut LogTable, record: &Record) {
    for (column, name) in (1..).zip(names(record)) {
        table.fit(column, &text::cut(&name, LONGEST_NAME));
    }
}

pub fn row(record: &Record, zone: &TimeZone) -> [Painted; 6] {
    let time = format!("{:.0}", zone.to_datetime(record.time)).replace('T', " ");
    let [worktree, agent, tool] =
        names(record).map(|name| paint(PLAIN, text::cut(&name, LONGEST_NAME)));
    let style = match record.outcome {
        Outcome::Ok | Outcome::Created | Outcome::Removed => GOOD,
        Outcome::Denied | Outcome::Fenced => BAD,
        Outcome::Failed | Outcome::Asked | Outcome::Warned | Outcome::Changed => DOUBTFUL,
    };
    [
        paint(FAINT, time),
        worktree,
        agent,
        tool,
        paint(style, record.outcome),
        paint(PLAIN, text::cut(&detail(record), LONGEST_DETAIL)),
    ]
}

/// The worktree, the agent and the tool.
pub fn names<'a>(record: &'a Record) -> [Cow<'a, str>; 3] {
    let worktree = match record.worktree.as_deref() {
        None => "-",
        root if root == record.main.as_deref() => "(main)",
        Some(root) => root.rsplit(is_separator).next().unwrap_or(root),
    };
    let agent = match (record.agent_type.as_deref(), record.agent_id.as_deref()) {
        (kind, Some(id)) => {
            let short_id = &id[..id.floor_char_boundary(8)];
            [kind.unwrap_or("agent"), short_id].join(" ").into()
        }
        (kind, None) => kind.unwrap_or("-").into(),
    };
    [
        worktree.into(),
        agent,
        record.tool.as_deref().unwrap_or("-").into(),
    ]
}

fn detail<'a>(record: &'a Record) -> Cow<'a, str> {
    let subject = record
        .command
        .as_deref()
        .or(record.path.as_deref())
        .or(record.worktree.as_deref())
        .unwrap_or("");
    if record.outcome != Outcome::Changed {
        return subject.into();
    }
    let changed: Vec<&str> = record.writes.iter().map(|path| &**path).collect();
    format!("{} (while this ran: {subject})", changed.join(", ")).into()
}
