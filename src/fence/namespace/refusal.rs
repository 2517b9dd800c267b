//! Explaining a write that the namespace stopped.

use crate::checkout::paths;
use crate::fence::calls::Refusal;
use crate::guard::Situation;
use crate::protocol::Call;
use crate::text;

/// The namespace names no path, so its refusals are known only by the error that a program prints.
pub fn refusal_in(situation: &Situation, call: &Call, error: &str) -> Option<Refusal> {
    let worktree = situation.home()?;
    let line = error.lines().find(|line| {
        let line = line.to_lowercase();
        ["read-only file system", "erofs", "cross-device link"]
            .iter()
            .any(|phrase| line.contains(phrase))
    })?;
    let mut words = line
        .split([' ', '\'', '"'])
        .map(|word| word.trim_end_matches([':', ',']));
    let path = words
        .find(|word| word.contains('/'))
        .map(|path| paths::resolve(&situation.cwd().join(path)));
    let path = path
        .as_deref()
        .unwrap_or(worktree.project())
        .to_string_lossy()
        .into_owned();
    let message = format!(
        "treefence: The fence stopped this command's Go or Bun code at {}. Other checkouts are \
         read-only for it, and it cannot rename or hard-link across the edge of your worktree {}. \
         Make it write inside that, or copy.",
        text::inert(&path),
        worktree.root.display()
    );
    Some(Refusal {
        call_id: call.id.clone(),
        path,
        message,
        is_optional: false,
    })
}
