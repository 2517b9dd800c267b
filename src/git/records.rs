//! Paths and commits in git's `-z` form.

use std::borrow::Cow;
use std::path::Path;

use bstr::ByteSlice;

use crate::sys;

/// Makes git start each commit in the way that [`records_by_commit`] reads.
pub const COMMIT_MARK: &str = "--format=/%H";

/// The records of `-z` output.
pub fn records(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes
        .split(|byte| *byte == 0)
        .filter(|record| !record.is_empty())
}

/// Each commit of `-z` output under [`COMMIT_MARK`], with the records of its diff.
pub fn records_by_commit(bytes: &[u8]) -> Vec<(Cow<'_, str>, Vec<&[u8]>)> {
    let mut commits = Vec::new();
    for record in records(bytes) {
        // No path starts with a slash.
        if let Some(id) = record.strip_prefix(b"/") {
            commits.push((id.to_str_lossy(), Vec::new()));
        } else if let Some((_, diff)) = commits.last_mut() {
            // A newline stands between a commit and its diff.
            diff.push(if diff.is_empty() {
                &record[1..]
            } else {
                record
            });
        }
    }
    commits
}

/// `path` as git spells it in its files and its output.
pub fn spelling(path: &Path) -> Cow<'_, [u8]> {
    match sys::path::slashed(path) {
        Cow::Borrowed(path) => path.as_os_str().as_encoded_bytes().into(),
        Cow::Owned(path) => path.into_os_string().into_encoded_bytes().into(),
    }
}

/// The opposite of [`records`].
pub fn join_paths(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<u8> {
    paths
        .into_iter()
        .flat_map(|path| [&*spelling(path.as_ref()), b"\0"].concat())
        .collect()
}
