//! `~/` in settings and tool calls. A shell expands its own, from its own `HOME`.

use std::path::{Path, PathBuf};

use crate::dirs;

/// `path` with a leading `~/` replaced by the home folder. `None` if that is needed and unknown.
pub fn expand_home(path: impl AsRef<Path>) -> Option<PathBuf> {
    let path = path.as_ref();
    match path.to_str().and_then(|text| text.strip_prefix("~/")) {
        Some(rest) => Some(dirs::home()?.join(rest)),
        None => Some(path.to_owned()),
    }
}
