//! `treefence log --summary`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::filter::Matcher;
use super::rows::names;
use crate::cli::output::{self, BAD, PLAIN, Painted, paint};
use crate::log::reader::Reader;
use crate::log::{Outcome, Record};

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

impl Tally {
    /// An empty tally for the record's worktree and agent.
    fn new(record: &Record) -> Self {
        let [worktree, agent, _] = names(record).map(String::from);
        Self {
            worktree: record.worktree.as_deref().map(str::to_owned),
            agent_id: record.agent_id.as_deref().map(str::to_owned),
            agent_type: record.agent_type.as_deref().map(str::to_owned),
            names: [worktree, agent],
            ..Self::default()
        }
    }
}

pub fn print(reader: &mut Reader, bytes: u64, matcher: &Matcher, as_json: bool) -> io::Result<()> {
    let mut tallies: BTreeMap<String, Tally> = BTreeMap::new();
    reader.scan(bytes, &mut |line| {
        let record = &line.record;
        if record.tool.is_none() || record.outcome == Outcome::Changed || !matcher.matches(record) {
            return Ok(());
        }
        let key = [&record.worktree, &record.agent_id, &record.agent_type]
            .map(|field| field.as_deref().unwrap_or_default())
            .join("\0");
        let tally = tallies.entry(key).or_insert_with(|| Tally::new(record));
        // A call that was warned of is logged again when it ends.
        tally.calls += u64::from(record.outcome != Outcome::Warned);
        if record.outcome.is_refusal() {
            tally.refusals += 1;
            let cause = record.cause.as_deref().unwrap_or("other");
            *tally.causes.entry(cause.to_owned()).or_default() += 1;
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

fn row(tally: &Tally) -> [Painted; 5] {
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
        paint(PLAIN, tally.calls.to_string()),
        refusals,
        paint(PLAIN, causes.join(", ")),
    ]
}
