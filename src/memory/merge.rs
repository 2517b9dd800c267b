//! A three-way merge for notes. Unlike git's it always gives a readable note: where both sides
//! wrote, both stay.

use diffy::{DiffOptions, Line};

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Merged {
    pub text: String,
    /// Whether both sides changed one line, each in its own way.
    pub has_conflict: bool,
}

/// What becomes of the lines that `theirs` lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Deletions {
    Apply,
    Ignore,
}

/// What one side did to the base.
struct Edits {
    /// For each line of the base.
    deleted: Vec<bool>,
    /// For the gap before each line, and for the end. A replacement follows the lines that it
    /// replaces.
    inserted: Vec<Vec<String>>,
}

/// The result keeps the line ends and the byte order mark of `ours`.
pub(super) fn merge(base: &str, ours: &str, theirs: &str, deletions: Deletions) -> Merged {
    let base = normalised(base);
    let our_edits = Edits::between(&base, &normalised(ours));
    let mut their_edits = Edits::between(&base, &normalised(theirs));
    let our_lines: Vec<_> = ours.trim_start_matches(BYTE_ORDER_MARK).lines().collect();
    let base: Vec<_> = base.lines().collect();
    if deletions == Deletions::Ignore {
        their_edits.keep_only_additions(&base);
    }
    let mut lines = Vec::new();
    let mut has_conflict = false;
    for gap in 0..=base.len() {
        let (we_add, they_add) = (&our_edits.inserted[gap], &their_edits.inserted[gap]);
        lines.extend(we_add.iter().map(String::as_str));
        // An entry that we have anywhere is not added again, unless they only moved it.
        let is_repeat =
            |line: &&str| is_entry(line) && our_lines.contains(line) && !base.contains(line);
        let added = not_in_ours(we_add, they_add, base.is_empty()).iter();
        lines.extend(added.map(String::as_str).filter(|line| !is_repeat(line)));
        match (our_edits.deleted.get(gap), their_edits.deleted.get(gap)) {
            (Some(false), Some(false)) => lines.push(base[gap]),
            (Some(true), Some(true)) => {
                has_conflict |= our_edits.replacement(gap) != their_edits.replacement(gap)
            }
            _ => {}
        }
    }
    if lines == our_lines {
        return Merged {
            text: ours.to_owned(),
            has_conflict,
        };
    }
    let line_end = if ours.contains("\r\n") { "\r\n" } else { "\n" };
    let mut text = String::new();
    if ours.starts_with(BYTE_ORDER_MARK) {
        text.push(BYTE_ORDER_MARK);
    }
    for line in lines {
        text.push_str(line);
        text.push_str(line_end);
    }
    Merged { text, has_conflict }
}

/// The part of `theirs` that `ours` lacks, when both sides inserted at one place.
fn not_in_ours<'a>(ours: &[String], theirs: &'a [String], is_new_note: bool) -> &'a [String] {
    if theirs.is_empty() || ours.windows(theirs.len()).any(|run| run == theirs) {
        return &[];
    }
    let shared = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
    // If both sides created the note, keep their shared heading once. Elsewhere, equal first lines
    // (a blank line, a code fence) may belong to different entries.
    let is_substantial = ours[..shared]
        .iter()
        .any(|line| line.contains(char::is_alphanumeric) && !line.starts_with("```"));
    if is_new_note || shared == ours.len() || is_substantial {
        &theirs[shared..]
    } else {
        theirs
    }
}

/// A top-level list item with a link, which is what an index is made of.
fn is_entry(line: &str) -> bool {
    (line.starts_with("- ") || line.starts_with("* ")) && line.contains("](")
}

fn normalised(text: &str) -> String {
    text.trim_start_matches(BYTE_ORDER_MARK)
        .lines()
        .flat_map(|line| [line, "\n"])
        .collect()
}

impl Edits {
    fn between(base: &str, side: &str) -> Self {
        let length = base.lines().count();
        let mut edits = Self {
            deleted: vec![false; length],
            inserted: vec![Vec::new(); length + 1],
        };
        // With this much context, one hunk spells out the whole note.
        let patch = DiffOptions::new()
            .set_context_len(length + side.len())
            .create_patch(base, side);
        let mut at = 0;
        for line in patch.hunks().iter().flat_map(|hunk| hunk.lines()) {
            match line {
                Line::Insert(text) => {
                    edits.inserted[at].push(text.trim_end_matches('\n').to_owned())
                }
                Line::Delete(_) | Line::Context(_) => {
                    edits.deleted[at] = matches!(line, Line::Delete(_));
                    at += 1;
                }
            }
        }
        edits
    }

    /// A line that was moved stays where it was, so that it is not doubled.
    fn keep_only_additions(&mut self, base: &[&str]) {
        for (line, is_deleted) in base.iter().zip(&mut self.deleted) {
            if !std::mem::take(is_deleted) || !line.contains(char::is_alphanumeric) {
                continue;
            }
            for inserted in &mut self.inserted {
                if let Some(at) = inserted.iter().position(|added| added == line) {
                    inserted.remove(at);
                    break;
                }
            }
        }
    }

    /// What stands in place of the deleted line `at`.
    fn replacement(&self, at: usize) -> &[String] {
        let deleted_run = self.deleted[at..].iter().take_while(|deleted| **deleted);
        &self.inserted[at + deleted_run.count()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_changes_are_kept() {
        for (base, ours, theirs, text, has_conflict) in [
            ("a\n", "a\nb\n", "a\nc\n", "a\nb\nc\n", false),
            ("a\nb\n", "a\nb\nc\n", "a\n", "a\nc\n", false),
            ("a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n", false),
            (
                "a\nb\n",
                "a\nours\n",
                "a\ntheirs\n",
                "a\nours\ntheirs\n",
                true,
            ),
            ("a\nb\n", "a\n", "a\nB\n", "a\nB\n", true),
            ("a\nb\n", "a\nB\n", "a\nB\n", "a\nB\n", false),
            (
                "",
                "# m\n\n- x\n",
                "# m\n\n- y\n",
                "# m\n\n- x\n- y\n",
                false,
            ),
            (
                "a\n",
                "a\n\n## x\n```\n1\n```\n",
                "a\n\n## y\n```\n2\n```\n",
                "a\n\n## x\n```\n1\n```\n\n## y\n```\n2\n```\n",
                false,
            ),
            ("a\n", "a\nb\nc\nd\n", "a\nc\n", "a\nb\nc\nd\n", false),
            (
                "a\n",
                "- [x](x.md)\na\n",
                "a\n- [x](x.md)\n",
                "- [x](x.md)\na\n",
                false,
            ),
            (
                "a",
                "\u{feff}a\r\nb",
                "a\nc",
                "\u{feff}a\r\nb\r\nc\r\n",
                false,
            ),
        ] {
            assert_eq!(
                merge(base, ours, theirs, Deletions::Apply),
                Merged {
                    text: text.into(),
                    has_conflict
                },
                "{ours:?} + {theirs:?}"
            );
        }
    }

    #[test]
    fn every_new_line_arrives_and_no_deleted_line_returns() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let base: Vec<_> = (0..random.usize(..8))
                .map(|number| format!("base {number}\n"))
                .collect();
            let [ours, theirs] = ["ours", "theirs"].map(|side| {
                let mut lines: Vec<_> = base
                    .iter()
                    .filter(|_| random.u8(..4) > 0)
                    .cloned()
                    .collect();
                for number in 0..random.usize(..4) {
                    lines.insert(random.usize(..=lines.len()), format!("{side} {number}\n"));
                }
                lines
            });
            let survives = |line: &&String| {
                !base.contains(line) || ours.contains(line) && theirs.contains(line)
            };
            let expected: std::collections::BTreeSet<_> = ours
                .iter()
                .chain(&theirs)
                .filter(survives)
                .map(|line| line.trim_end())
                .collect();
            let merge =
                |deletions| merge(&base.concat(), &ours.concat(), &theirs.concat(), deletions).text;
            let added_to = merge(Deletions::Ignore);
            assert!(ours.iter().all(|line| added_to.contains(line)));
            assert!(expected.iter().all(|line| added_to.contains(line)));
            let merged = merge(Deletions::Apply);
            let mut lines: Vec<_> = merged.lines().collect();
            lines.sort_unstable();
            assert_eq!(lines, Vec::from_iter(expected), "{ours:?} + {theirs:?}");
        }
    }
}
