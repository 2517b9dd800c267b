//! Paths as the kernel sees them.

use std::path::{Component, Path, PathBuf};

use crate::sys::file::FileId;
use crate::sys::path::{is_remote, link_target, may_have_short_name, respell};

/// Linux gives up on a path after this many links.
pub const LINK_LIMIT: u32 = 40;

#[derive(Debug)]
pub struct LinkLoop;

/// Where `path` leads, also if its end does not exist yet. A path with a link loop leads nowhere
/// and stays as it is.
pub fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_path_buf());
    resolve_from(Path::new("/"), &absolute)
}

/// Like [`resolve`], from the resolved folder `base`.
pub fn resolve_from(base: &Path, path: &Path) -> PathBuf {
    walk(base, path, true, &mut link_target)
        .map(respell)
        .unwrap_or_else(|LinkLoop| base.join(path))
}

/// Follows `path` from the resolved folder `base`, one name at a time, so that `link/..` comes out
/// right.
///
/// `link_at` says where a link points, which lets a caller add links that do not exist yet.
pub fn walk(
    base: &Path,
    path: &Path,
    follow_last: bool,
    link_at: &mut dyn FnMut(&Path) -> Option<PathBuf>,
) -> Result<PathBuf, LinkLoop> {
    let mut here = base.to_path_buf();
    let mut links_left = LINK_LIMIT;
    advance(&mut here, path, follow_last, link_at, &mut links_left)?;
    Ok(here)
}

fn advance(
    here: &mut PathBuf,
    path: &Path,
    follow_last: bool,
    link_at: &mut dyn FnMut(&Path) -> Option<PathBuf>,
    links_left: &mut u32,
) -> Result<(), LinkLoop> {
    let mut components = path.components().peekable();
    while let Some(component) = components.next() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = here.pop(),
            Component::RootDir | Component::Prefix(_) => here.push(component),
            Component::Normal(name) => {
                here.push(name);
                if (follow_last || components.peek().is_some())
                    && let Some(target) = link_at(here)
                {
                    *links_left = links_left.checked_sub(1).ok_or(LinkLoop)?;
                    here.pop();
                    advance(here, &target, true, link_at, links_left)?;
                }
            }
        }
    }
    Ok(())
}

/// Whether two resolved paths name one place. Where the file system ignores case or Unicode form,
/// spellings may differ.
pub fn same(a: &Path, b: &Path) -> bool {
    let (a_bytes, b_bytes) = (
        a.as_os_str().as_encoded_bytes(),
        b.as_os_str().as_encoded_bytes(),
    );
    if a_bytes == b_bytes {
        return true;
    }
    let differs_in_case_only = a_bytes.eq_ignore_ascii_case(b_bytes);
    if is_remote(a) || is_remote(b) {
        return differs_in_case_only;
    }
    let has_other_spellings = |path, bytes: &[u8]| !bytes.is_ascii() || may_have_short_name(path);
    let may_be_one =
        differs_in_case_only || has_other_spellings(a, a_bytes) || has_other_spellings(b, b_bytes);
    may_be_one && is_same_file(a, b)
}

/// Whether two paths are names of one file. A final link is not followed.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((FileId::of(a), FileId::of(b)), (Ok(a), Ok(b)) if a == b)
}

/// The part of `path` below `root`, if it is `root` or lies in it. Both must be resolved.
pub fn below<'a>(path: &'a Path, root: &Path) -> Option<&'a Path> {
    let depth = path
        .components()
        .count()
        .checked_sub(root.components().count())?;
    let top = path.ancestors().nth(depth)?;
    if same(top, root) {
        path.strip_prefix(top).ok()
    } else {
        None
    }
}
