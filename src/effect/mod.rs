//! What a call would do, in terms that no longer depend on its language.
//!
//! The machine records one [`Effect`] for each path that is touched, each program that starts and
//! each thing that a program reports. Its [`Origin`] is the text to quote in a refusal. Effects
//! only describe; the guard decides whether they are allowed.

mod access;
mod git;
mod implied;
mod report;
mod target;

use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

pub use access::Access;
pub use git::{GitChange, StashChange, TreeAfter};
pub use implied::Implied;
pub use report::{Report, Rewrite, Search};
pub use target::Target;

use crate::path::Tail;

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

/// The text that causes an effect.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// In the call's own command.
    pub span: Span,
    /// In the script or string that `span` runs.
    pub inner: Option<(Rc<str>, Span)>,
    /// The working directory, in the machine's spelling.
    pub folder: Option<Rc<str>>,
    /// Whether it lies on a branch that may not be taken.
    pub is_conditional: bool,
    /// How many tests, and branches that hang on one, the call has passed on its way here.
    pub decisions: u32,
    /// The number of effects before this one.
    pub position: usize,
    /// To the right of `||`, the position at which the commands to its left began.
    pub fallback_for: Option<usize>,
}

impl Effect {
    /// Whether more may be written than the effect says.
    pub fn is_open_ended(&self) -> bool {
        match &self.action {
            Action::Touch(target) => {
                target.access.writes() && target.path.tail() == Tail::UnknownName
            }
            Action::Report(report) => matches!(report, Report::UnseenCode),
            Action::Mention { .. } => true,
            Action::Start(_) => false,
        }
    }
}
