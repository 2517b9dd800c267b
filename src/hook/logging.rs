//! Making a call fit for the log: no file contents, no secrets, and a bounded size.

use std::borrow::Cow;
use std::path::Path;

use crate::analysis::Analysis;
use crate::effect::Span;
use crate::guard::Situation;
use crate::log::{self, Outcome, Record, Text};
use crate::path::partial;
use crate::protocol::{Call, Tool};
use crate::{secrets, text};

const LONGEST_TEXT: usize = 1000;
const MOST_PATHS: usize = 50;

pub fn log_call(
    situation: &Situation,
    call: &Call,
    analysis: &Analysis,
    outcome: Outcome,
    finish: impl FnOnce(&mut Record),
) {
    if !situation.settings().log() {
        return;
    }
    let mut record = Record::new(
        outcome,
        Some(situation.caller),
        situation.checkout.as_ref().or(situation.home()),
    );
    record.tool = Some(call.tool_name.as_str().into());
    match &call.tool {
        Tool::Shell { command, .. } => {
            record.command = Some(cleaned(
                &without_bodies(command, &analysis.heredoc_bodies),
                secrets::mask,
            ))
        }
        Tool::Write {
            written, removed, ..
        } => {
            record.path = paths(written.iter().chain(removed).map(AsRef::as_ref))
                .into_iter()
                .next()
        }
        Tool::Read { path }
        | Tool::Grep {
            path: Some(path), ..
        } => record.path = paths([path.as_path()]).pop(),
        _ => {}
    }
    record.writes = paths(analysis.writes().map(|target| target.path.as_path()));
    finish(&mut record);
    log::append(situation.settings(), &record);
}

/// The first of `paths`, each once.
pub fn paths<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Vec<Text<'static>> {
    let mut kept: Vec<&Path> = Vec::new();
    for path in paths {
        if kept.len() == MOST_PATHS {
            break;
        } else if !kept.contains(&path) {
            kept.push(path);
        }
    }
    kept.into_iter()
        .map(|path| cleaned(&partial::show(&path.to_string_lossy()), secrets::mask_text))
        .collect()
}

/// Masks before it cuts, since a secret that is cut short is no longer recognized.
fn cleaned(text: &str, mask: fn(&str) -> Cow<str>) -> Text<'static> {
    text::cut(&mask(&text::cut(text, 4 * LONGEST_TEXT)), LONGEST_TEXT)
        .into_owned()
        .into()
}

fn without_bodies(command: &str, bodies: &[Span]) -> String {
    let mut kept = String::new();
    let mut from = 0;
    for body in bodies {
        kept.extend([
            &text::cut(
                command.get(from..body.start).unwrap_or(""),
                4 * LONGEST_TEXT,
            ),
            "…\n",
        ]);
        from = body.end;
    }
    kept.push_str(&text::cut(&command[from..], 4 * LONGEST_TEXT));
    // A heredoc inside a string, or after a syntax error, has a body that the parser did not mark.
    let openers = kept.matches("<<").count() - kept.matches("<<<").count();
    if openers > bodies.len()
        && let Some(opener) = kept.find("<<")
        && let Some(length) = kept[opener..].find('\n')
    {
        kept.replace_range(opener + length.., "\n…");
    }
    kept
}
