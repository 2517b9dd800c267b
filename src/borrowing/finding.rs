//! One thing that is borrowed, and its cure.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    Node,
    Python,
    Cargo,
    Go,
}

#[derive(Clone, Debug, Serialize)]
pub struct Borrowed {
    pub tool: Tool,
    /// One sentence on what is taken from where.
    pub problem: String,
    /// A shell command for the top of the worktree.
    pub cure: String,
    /// What each later command has to start with.
    pub prefix: Option<String>,
    /// False for dependencies that both checkouts declare alike.
    pub affects_results: bool,
}

impl Borrowed {
    /// The cure in words.
    pub fn advice(&self) -> String {
        let when = if self.affects_results {
            "Before you build or test"
        } else {
            "Before you change a dependency"
        };
        let mut advice = format!("{when}, run `{}` at the top of the worktree.", self.cure);
        if let Some(prefix) = &self.prefix {
            advice += &format!(" Then start each {} command with `{prefix}`.", self.tool);
        }
        if self.tool == Tool::Python {
            advice += " Run tools as `python -m NAME`, since a bare name may start the other environment's.";
        }
        advice
    }
}
