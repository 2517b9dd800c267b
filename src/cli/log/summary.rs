//! `treefence log --summary`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::filter::Matcher;
use super::table::names;
use crate::cli::output::{self, BAD, PLAIN, paint};
use crate::log::Outcome;
use crate::log::reader::Reader;

const CAUSES_SHOWN: usize = 3;

#[derive(Default, Serialize)]
struct Tally {
    worktree: Option<String>,
    agent_id: Option<String>,
    agent_type: Option<String>,
    calls: u64,
    refusals: u64,
    causes: BTreeMap<String, u64>,
    #[serde(skip)]
    names: [String; 2],
}

pub fn print(reader: &mut Reader, bytes: u64, matcher: &Matcher, as_json: bool) -> io::Result<()> {
    let mut tallies: BTreeMap<String, Tally> = BTreeMap::new();
    reader.scan(bytes, &mut |line| {
        let record = &line.record;
        if record.tool.is_none() || record.outcome == Outcome::Changed || !matcher.matches(record) {
            return Ok(());
        }
        let [worktree, id, kind] =
            [&record.worktree, &record.agent_id, &record.agent_type].map(Option::as_deref);
        let tally = tallies
            .entry(
                [worktree, id, kind]
                    .map(Option::unwrap_or_default)
                    .join("\0"),
            )
            .or_insert_with(|| {
                let [worktree, agent_id, agent_type] =
                    [worktree, id, kind].map(|text| text.map(str::to_owned));
                let [place, agent, _] = names(record).map(String::from);
                Tally {
                    worktree,
                    agent_id,
                    agent_type,
                    names: [place, agent],
                    ..Tally::default()
                }
            });
        // A call that was warned of is logged again when it ends.
        tally.calls += u64::from(record.outcome != Outcome::Warned);
        if record.outcome.is_refusal() {
            tally.refusals += 1;
            *tally
                .causes
                .entry(record.cause.as_deref().unwrap_or("other").to_owned())
                .or_default() += 1;
        }
        Ok(())
    })?;
    if as_json {
        return tallies
            .values()
            .try_for_each(|tally| writeln!(io::stdout(), "{}", serde_json::to_string(tally)?));
    }
    output::table(
        ["WORKTREE", "AGENT", "CALLS", "REFUSALS", "COMMONEST CAUSES"],
        tallies.values().map(row),
    )
}

fn row(tally: &Tally) -> [String; 5] {
    let mut causes: Vec<_> = tally.causes.iter().collect();
    causes.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    let causes: Vec<_> = causes
        .iter()
        .take(CAUSES_SHOWN)
        .map(|(cause, count)| format!("{cause} ({count})"))
        .collect();
    let [worktree, agent] = tally.names.each_ref().map(|name| paint(PLAIN, name));
    let refusals = paint(
        if tally.refusals > 0 { BAD } else { PLAIN },
        tally.refusals.to_string(),
    );
    [
        worktree,
        agent,
        tally.calls.to_string(),
        refusals,
        paint(PLAIN, causes.join(", ")),
    ]
}
