//! The log as a table. Rows are written as they come, so the widths are found in a pass before.

use std::borrow::Cow;
use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;
use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;

use crate::cli::output::{BAD, DOUBTFUL, FAINT, GOOD, HEADING, PLAIN};
use crate::log::{Outcome, Record};
use crate::path::partial::base_name;
use crate::text;

const TITLES: [&str; 6] = ["TIME", "WORKTREE", "AGENT", "TOOL", "OUTCOME", "WHAT"];
const LONGEST_NAME: usize = 40;
const LONGEST_DETAIL: usize = 200;

pub struct Table {
    widths: [usize; 6],
    zone: TimeZone,
    has_colour: bool,
}

impl Table {
    pub fn new() -> Self {
        let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Self {
            widths: [19, 8, 5, 5, 7, 0],
            zone: TimeZone::system(),
            has_colour,
        }
    }

    pub fn fit(&mut self, record: &Record) {
        for (width, name) in self.widths[1..].iter_mut().zip(names(record)) {
            // Escapes can make a text wider than it is long, but most are plain.
            if name.len() > *width || name.contains(text::acts_on_terminal) {
                *width = text::inert(&text::cut(&name, LONGEST_NAME))
                    .width()
                    .max(*width);
            }
        }
    }

    pub fn heading(&self, out: &mut impl Write) -> io::Result<()> {
        self.write(TITLES.map(|title| (HEADING, title)), out)
    }

    pub fn row(&self, record: &Record, out: &mut impl Write) -> io::Result<()> {
        let time = format!("{:.0}", self.zone.to_datetime(record.time)).replace('T', " ");
        let names = names(record);
        let [worktree, agent, tool] = names.each_ref().map(|name| text::cut(name, LONGEST_NAME));
        let style = match record.outcome {
            Outcome::Ok | Outcome::Created | Outcome::Removed => GOOD,
            Outcome::Denied | Outcome::Fenced => BAD,
            Outcome::Failed | Outcome::Asked | Outcome::Warned | Outcome::Changed => DOUBTFUL,
        };
        let detail = detail(record);
        let detail = text::cut(&detail, LONGEST_DETAIL);
        let outcome = (style, record.outcome.name());
        self.write(
            [
                (FAINT, &time),
                (PLAIN, &worktree),
                (PLAIN, &agent),
                (PLAIN, &tool),
                outcome,
                (PLAIN, &detail),
            ],
            out,
        )
    }

    fn write(&self, cells: [(Style, &str); 6], out: &mut impl Write) -> io::Result<()> {
        for ((style, cell), width) in cells.into_iter().zip(self.widths) {
            let cell = text::inert(cell);
            if self.has_colour {
                write!(out, "{style}{cell}{style:#}")?
            } else {
                out.write_all(cell.as_bytes())?
            }
            if width > 0 {
                out.write_all(
                    " ".repeat(width.saturating_sub(cell.width()) + 2)
                        .as_bytes(),
                )?;
            }
        }
        out.write_all(b"\n")
    }
}

/// The worktree, the agent and the tool.
pub fn names<'a>(record: &'a Record) -> [Cow<'a, str>; 3] {
    let worktree = match record.worktree.as_deref() {
        None => "-",
        root if root == record.main.as_deref() => "(main)",
        Some(root) => base_name(root),
    };
    let agent = match (record.agent_type.as_deref(), record.agent_id.as_deref()) {
        (kind, Some(id)) => [
            kind.unwrap_or("agent"),
            " ",
            &id[..id.floor_char_boundary(8)],
        ]
        .concat()
        .into(),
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
    format!(
        "{} (while this ran: {subject})",
        record
            .writes
            .iter()
            .map(|path| &**path)
            .collect::<Vec<_>>()
            .join(", ")
    )
    .into()
}
