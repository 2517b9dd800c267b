//! Merging a worktree's memory into the main checkout, as uncommitted changes.

use std::mem;
use std::path::Path;

use anyhow::Result;

use super::main_writes;
use super::plan::{Change, MergePlan, has_memory};
use super::removals::Removal;
use super::report::{Remark, Report};
use super::snapshot::Snapshot;
use super::store::Store;
use crate::checkout::Checkout;

/// Merges the worktree's notes into the main checkout. A second call changes nothing. A note that
/// cannot be read or written stays behind, and the others are still merged.
pub fn merge_into_main(worktree: &Checkout) -> Result<Report> {
    if !has_memory(worktree)? {
        return Ok(Report::default());
    }
    let store = Store::of(worktree)?;
    let (mut snapshot, left_behind) = collect(&store, worktree)?;
    let report = mem::take(&mut snapshot.unreported);
    if !report.merged.is_empty() || !report.conflicts.is_empty() {
        snapshot.save(worktree)?;
    }
    Ok(Report {
        left_behind,
        ..report
    })
}

/// Returns the notes that stay behind. The rest of the report is in the snapshot's `unreported`.
pub(super) fn collect(store: &Store, worktree: &Checkout) -> Result<(Snapshot, Vec<Remark>)> {
    let Some(plan) = MergePlan::plan(worktree)? else {
        return Ok(Default::default());
    };
    let (mut snapshot, mut left_behind) = (plan.snapshot, plan.report.left_behind);
    for change in &plan.changes {
        let path = &change.merged.path;
        match apply(store, worktree.project(), change, &mut snapshot.unreported) {
            Ok(()) => snapshot.record(path, change.in_worktree.as_ref(), false),
            Err(error) => left_behind.push(Remark::new(path, format!("failed: {error:#}"))),
        }
    }
    if !plan.changes.is_empty() {
        snapshot.save(worktree)?;
    }
    Ok((snapshot, left_behind))
}

fn apply(store: &Store, main: &Path, change: &Change, report: &mut Report) -> Result<()> {
    let Change {
        in_main, merged, ..
    } = change;
    let removal = Removal::between(&merged.path, in_main.as_ref(), merged.note.as_ref());
    if let Some(removal) = &removal {
        removal.keep(store)?;
    }
    main_writes::write(store, main, merged, merged.note != *in_main, report)?;
    report.removed.extend(removal.as_ref().map(Removal::remark));
    Ok(())
}
