//! Printing for people and for programs. Colour is dropped on a pipe and under `NO_COLOR`.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use tabwriter::TabWriter;

use crate::text;

pub const PLAIN: Style = Style::new();
pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// Text that is safe to print, whoever wrote it.
pub fn paint(style: Style, text: impl AsRef<str>) -> String {
    format!("{style}{}{style:#}", text::inert(text.as_ref()))
}

/// Prints aligned columns. Cells come from [`paint`].
pub fn table<const N: usize>(
    heading: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let mut out = TabWriter::new(anstream::stdout().lock()).ansi(true);
    for row in [heading.map(|title| paint(HEADING, title))]
        .into_iter()
        .chain(rows)
    {
        writeln!(out, "{}", row.join("\t"))?;
    }
    out.flush()
}

pub fn json(value: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?)
}
