//! Printing for people and for programs. Colour is dropped on a pipe and under `NO_COLOR`.

use std::fmt;
use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::text;

pub const PLAIN: Style = Style::new();
pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

const COLUMN_GAP: usize = 2;

/// Styled text that is safe to print, whoever wrote it.
pub struct Painted {
    style: Style,
    text: String,
}

pub fn paint(style: Style, text: impl AsRef<str>) -> Painted {
    Painted {
        style,
        text: text::inert(text.as_ref()).into_owned(),
    }
}

impl fmt::Display for Painted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { style, text } = self;
        write!(f, "{style}{text}{style:#}")
    }
}

/// Aligned columns for stdout. It keeps only their widths, so rows can be written as they come.
pub struct Table<const N: usize> {
    heading: [&'static str; N],
    widths: [usize; N],
    has_colour: bool,
}

impl<const N: usize> Table<N> {
    pub fn new(heading: [&'static str; N]) -> Self {
        Self {
            heading,
            widths: heading.map(str::len),
            has_colour: AutoStream::choice(&io::stdout()) != ColorChoice::Never,
        }
    }

    /// Makes `column` wide enough for `text`.
    pub fn fit(&mut self, column: usize, text: &str) {
        self.widths[column] = self.widths[column].max(text::inert(text).width());
    }

    pub fn write_heading(&self, out: &mut impl Write) -> io::Result<()> {
        self.write_row(&self.heading.map(|title| paint(HEADING, title)), out)
    }

    pub fn write_row(&self, row: &[Painted; N], out: &mut impl Write) -> io::Result<()> {
        for (column, cell) in row.iter().enumerate() {
            if self.has_colour {
                write!(out, "{cell}")?;
            } else {
                out.write_all(cell.text.as_bytes())?;
            }
            if column + 1 < N {
                let padding = self.widths[column].saturating_sub(cell.text.width()) + COLUMN_GAP;
                out.write_all(&b" ".repeat(padding))?;
            }
        }
        out.write_all(b"\n")
    }
}

/// Prints a table whose rows are all known.
pub fn table<const N: usize>(
    heading: [&'static str; N],
    rows: impl IntoIterator<Item = [Painted; N]>,
) -> io::Result<()> {
    let rows = Vec::from_iter(rows);
    let mut table = Table::new(heading);
    for row in &rows {
        for (column, cell) in row.iter().enumerate() {
            table.fit(column, &cell.text);
        }
    }
    let mut out = anstream::stdout().lock();
    table.write_heading(&mut out)?;
    for row in &rows {
        table.write_row(row, &mut out)?;
    }
    out.flush()
}

pub fn json(value: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?)
}
