//! Finding a program's rows. The tables are searched as text: building an index would cost more
//! than one search.

use memchr::memmem;

use super::options::{self, Style};
use super::row::Row;
use super::unknown;
use crate::machine::Process;
use crate::settings::Settings;

const BUILT_IN: &str = concat!(
    include_str!("tables/files.txt"),
    include_str!("tables/launchers.txt"),
    include_str!("tables/builders.txt"),
    include_str!("tables/services.txt"),
    include_str!("tables/formatters.txt"),
    include_str!("tables/readers.txt"),
);

/// The built-in rows, after those from the settings.
#[derive(Default)]
pub struct Table<'a> {
    taught: Vec<Row<'a>>,
}

impl<'a> Table<'a> {
    /// With the user's own rules, whose terms `load_settings` has checked.
    pub fn of(settings: &'a Settings) -> Self {
        let rows = settings.programs.iter();
        Self::with(rows.filter_map(|row| Row::split(&row.text)).collect())
    }

    pub fn with(taught: Vec<Row<'a>>) -> Self {
        Self { taught }
    }

    /// Whether the settings describe the program as a whole.
    pub(super) fn is_taught(&self, program: &str) -> bool {
        self.taught
            .iter()
            .any(|row| row.is_for(program) && row.depth() == 0)
    }

    /// Applies the row with the longest fitting subcommand. Returns false if the program has no
    /// row.
    pub(super) fn describe(&self, process: &mut Process, program: &str, words: &[String]) -> bool {
        let rows: Vec<Row> = self
            .taught
            .iter()
            .copied()
            .filter(|row| row.is_for(program))
            .chain(built_in(program))
            .collect();
        let Some(first) = rows.first() else {
            return false;
        };
        let base = rows.iter().find(|row| row.depth() == 0);
        let base_terms = base.map_or("", |row| row.terms);
        let mut row = base;
        if rows.len() > 1 || base.is_none() {
            // cargo's `+nightly` stands before the subcommand.
            let words =
                &words[usize::from(words.first().is_some_and(|word| word.starts_with('+')))..];
            let style = Style {
                own_operands: usize::MAX,
                ..first.style(base.unwrap_or(first))
            };
            let operands = options::scan_with(words, &[base_terms], style).operands;
            row = rows
                .iter()
                .rev()
                .filter(|row| row.fits(&operands))
                .max_by_key(|row| row.depth());
        }
        match row {
            _ if unknown::only_asks_about_itself(program, words) => {}
            Some(row) => {
                let words = &*row.own_words(words);
                let mut args = options::scan_with(
                    words,
                    &[row.terms, base_terms],
                    row.style(base.unwrap_or(row)),
                );
                if row.depth() > 0
                    && args
                        .operands
                        .first()
                        .is_some_and(|word| word.starts_with('+'))
                {
                    args.operands.remove(0);
                }
                if args.operands.len() >= row.depth() {
                    row.apply(process, &args, words)
                } else {
                    unknown::run_here(process, words)
                }
            }
            None => unknown::run_here(process, words),
        }
        true
    }
}

/// Applies the built-in rows alone, for a function that leaves part of a program to them.
pub(super) fn describe(process: &mut Process, program: &str, words: &[String]) -> bool {
    Table::default().describe(process, program, words)
}

fn built_in(program: &str) -> impl Iterator<Item = Row<'_>> {
    let bytes = BUILT_IN.as_bytes();
    memmem::find_iter(bytes, program).filter_map(move |at| {
        let starts_name = at == 0 || matches!(bytes[at - 1], b'\n' | b'|');
        if !starts_name || !matches!(bytes.get(at + program.len()), Some(b'|' | b':' | b' ')) {
            return None;
        }
        let line = &BUILT_IN[memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1)..];
        // A row goes on over indented lines.
        let end = memchr::memchr_iter(b'\n', line.as_bytes())
            .find(|end| !line[end + 1..].starts_with(' '))?;
        Row::split(&line[..end]).filter(|row| row.is_for(program))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_row_is_well_formed_and_stands_once() {
        let joined = BUILT_IN.replace("\n ", " ");
        let mut seen = std::collections::HashSet::new();
        for line in joined
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            assert_eq!(Row::parse(line).err(), None, "{line}");
            let head = line.split(':').next().unwrap();
            let (programs, subcommands) = head.split_once(' ').unwrap_or((head, ""));
            for program in programs.split('|') {
                assert!(
                    seen.insert((program, subcommands)),
                    "{program} {subcommands} has two rows"
                );
                assert!(
                    !subcommands.is_empty() || super::super::model(program).is_none(),
                    "{program} has a function too"
                );
            }
        }
    }
}
