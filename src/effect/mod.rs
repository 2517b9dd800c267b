//! What a call would do.

mod access;
mod git;
mod report;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use access::Access;
pub use git::{GitChange, StashChange, TreeAfter};
pub use report::{Report, Rewrite, Search};

/// Byte offsets into a command or script.
pub type Span = Range<usize>;

#[derive(Clone, Debug)]
pub struct Effect {
    pub action: Action,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Action {
    Touch(Target),
    /// A program starts, with the first of its arguments.
    Start(Vec<String>),
    Report(Report),
    /// A word of text that could not be parsed leads to this path.
    Mention {
        path: PathBuf,
        problem: Rc<str>,
    },
}

#[derive(Clone, Debug)]
pub struct Target {
    pub access: Access,
    /// Resolved as far as it is known. See [`crate::path::partial`].
    pub path: PathBuf,
    /// The path stands for anything below its known part, as one that `find` prints does.
    pub is_anything_below: bool,
    /// Where the path would be if there were no links, if that is somewhere else.
    pub through_link: Option<PathBuf>,
    /// What is written, if the command spells it out.
    pub text: Option<Rc<str>>,
}

/// The text that causes an effect.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// In the call's own command.
    pub span: Span,
    /// In the script or string that `span` runs.
    pub inner: Option<(Rc<str>, Span)>,
    /// Whether it lies on a branch that may not be taken.
    pub is_conditional: bool,
}

impl Effect {
    pub fn is_open_ended(&self) -> bool {
        match &self.action {
            Action::Touch(target) => {
                target.access.writes() && !target.is_known() && !target.is_anything_below
            }
            Action::Report(report) => matches!(report, Report::UnseenCode),
            Action::Mention { .. } => true,
            Action::Start(_) => false,
        }
    }
}

impl Target {
    pub fn is_known(&self) -> bool {
        is_known(&self.path)
    }

    /// The path up to the first name that is not fully known.
    pub fn known_part(&self) -> &Path {
        self.path
            .ancestors()
            .find(|path| is_known(path))
            .unwrap_or(&self.path)
    }

    /// Whether anything below [`Self::known_part`] may be touched.
    pub fn reaches_below(&self) -> bool {
        self.is_anything_below || (self.access.is_recursive() && self.is_known())
    }
}

fn is_known(path: &Path) -> bool {
    !path.as_os_str().as_encoded_bytes().contains(&0)
}
