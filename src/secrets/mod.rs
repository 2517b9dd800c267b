//! The one secret detector, for the log, refusals and memory.
//!
//! A secret shows by its form (`forms`), or by a name before it (`names`) together with the look of
//! the value (`values`). `prose` finds such pairs in any text, such as a note, JSON or SQL.
//! `command` takes a command's words from the shell parser, applies the rules on options and
//! pipes, and reads each word again as prose and as a nested command.
//!
//! Masking a harmless value costs little and refusing a note costs much, so every find says whether
//! it looks real. There are no regular expressions: compiling them takes longer than a hook may.

mod command;
mod forms;
mod names;
mod prose;
mod scan;
mod secret;
#[cfg(test)]
mod tests;
mod values;

use std::borrow::Cow;
use std::ops::Range;

pub use secret::{Secret, SecretKind};

const MASK: &str = "***";
/// Lines of a note that are longer are data, and are not read as commands.
const LONGEST_COMMAND_LINE: usize = 4000;

/// The secrets in a note or another file, in order and without overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let mut found = prose::find(text);
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if line.len() <= LONGEST_COMMAND_LINE && line.contains(" -") {
            found.extend(
                command::in_note(line)
                    .into_iter()
                    .map(|secret| secret.moved(start)),
            );
        }
        start += line.len();
    }
    merged(found)
}

/// `command`, which need not be valid, with every possible secret replaced.
pub fn mask(command: &str) -> Cow<'_, str> {
    replaced(command, command::find(command), |_| MASK.into())
}

/// Like [`mask`], for a path or other text that no shell reads.
pub fn mask_text(text: &str) -> Cow<'_, str> {
    replaced(text, prose::find(text), |_| MASK.into())
}

/// Like [`mask`], with a `*` for each byte, so that offsets into `command` stay right.
pub fn mask_in_place(command: &str) -> Cow<'_, str> {
    replaced(command, command::find(command), |length| "*".repeat(length))
}

/// The masked `part` of `command`. What stands around a part can show that it holds a secret.
pub fn mask_part(command: &str, part: Range<usize>) -> String {
    let piece = command.get(part.clone()).unwrap_or("");
    let piece = &piece[..piece.floor_char_boundary(LONGEST_COMMAND_LINE)];
    let mut found = command::find(piece);
    if command.len() <= LONGEST_COMMAND_LINE {
        for mut secret in command::find(command) {
            let inside = |at: usize| at.saturating_sub(part.start).min(piece.len());
            secret.span = inside(secret.span.start)..inside(secret.span.end);
            found.push(secret);
        }
    }
    replaced(piece, found, |_| MASK.into()).into_owned()
}

fn replaced(text: &str, found: Vec<Secret>, mask: fn(usize) -> String) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for Secret { span, .. } in merged(found).into_iter().rev() {
        masked
            .to_mut()
            .replace_range(span.clone(), &mask(span.len()));
    }
    masked
}

fn merged(mut found: Vec<Secret>) -> Vec<Secret> {
    found.retain(|secret| !secret.span.is_empty());
    found.sort_by_key(|secret| secret.span.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
            kept.looks_real |= next.looks_real;
            if kept.kind == SecretKind::PasswordOrKey {
                kept.kind = next.kind;
            }
        }
        overlaps
    });
    found
}
