//! A path, and what is done to it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::access::Access;
use crate::path::{PartialPath, Tail};

#[derive(Clone, Debug)]
pub struct Target {
    pub access: Access,
    pub path: PartialPath,
    /// Where the path would be if there were no links, if that is somewhere else.
    pub through_link: Option<PathBuf>,
    /// What is written, if the command spells it out.
    pub text: Option<Rc<str>>,
}

impl Target {
    pub fn new(access: Access, path: PartialPath) -> Self {
        Self {
            access,
            path,
            through_link: None,
            text: None,
        }
    }

    /// For a real path, which is already resolved.
    pub fn exact(access: Access, path: &Path) -> Self {
        Self::new(access, PartialPath::exact(path))
    }

    pub fn is_known(&self) -> bool {
        self.path.tail() == Tail::Exact
    }

    /// See [`PartialPath::known_part`].
    pub fn known_part(&self) -> &Path {
        self.path.known_part()
    }

    /// Whether anything below [`Self::known_part`] may be touched.
    pub fn reaches_below(&self) -> bool {
        match self.path.tail() {
            Tail::Exact => self.access.is_recursive(),
            Tail::UnknownName => false,
            Tail::AnyDescendant => true,
        }
    }
}
