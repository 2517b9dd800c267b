//! One line of the log. `docs/log.md` describes the format.

use std::borrow::Cow;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::checkout::Checkout;
use crate::protocol::Caller;

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::AsRefStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Ok,
    Failed,
    Denied,
    Asked,
    Warned,
    /// The command failed on the fence.
    Fenced,
    /// Files of the main checkout changed while the command ran.
    Changed,
    Created,
    Removed,
}

/// Texts are borrowed from the line where they can be, which keeps reading a long log fast.
#[derive(Debug, Serialize, Deserialize)]
pub struct Record<'a> {
    pub v: u32,
    pub time: Timestamp,
    pub outcome: Outcome,
    #[serde(borrow, default)]
    pub session: Option<Text<'a>>,
    #[serde(borrow, default)]
    pub agent_id: Option<Text<'a>>,
    #[serde(borrow, default)]
    pub agent_type: Option<Text<'a>>,
    #[serde(borrow, default)]
    pub worktree: Option<Text<'a>>,
    #[serde(borrow, default)]
    pub branch: Option<Text<'a>>,
    #[serde(borrow, default)]
    pub main: Option<Text<'a>>,
    #[serde(borrow, default)]
    pub repository: Option<Text<'a>>,
    #[serde(borrow, default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<Text<'a>>,
    #[serde(borrow, default, skip_serializing_if = "Option::is_none")]
    pub command: Option<Text<'a>>,
    #[serde(borrow, default, skip_serializing_if = "Option::is_none")]
    pub path: Option<Text<'a>>,
    #[serde(borrow, default)]
    pub writes: Vec<Text<'a>>,
    #[serde(borrow, default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Text<'a>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
}

/// serde borrows a `Cow` only where it is a field of its own, not inside an `Option` or a `Vec`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl<'a> Record<'a> {
    /// A record of now, about `checkout`. `caller` is `None` for what a person does at the command
    /// line.
    pub fn new(
        outcome: Outcome,
        caller: Option<&'a Caller>,
        checkout: Option<&'a Checkout>,
    ) -> Self {
        let now = Timestamp::now();
        Self {
            v: FORMAT_VERSION,
            time: Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now),
            outcome,
            session: caller.map(|caller| caller.session.as_str().into()),
            agent_id: caller
                .and_then(|caller| caller.agent_id.as_deref())
                .map(Text::from),
            agent_type: caller
                .and_then(|caller| caller.agent_type.as_deref())
                .map(Text::from),
            worktree: checkout.map(|checkout| checkout.root.as_path().into()),
            branch: checkout.and_then(Checkout::branch).map(Text::from),
            main: checkout
                .and_then(|checkout| checkout.main.as_deref())
                .map(Text::from),
            repository: checkout.map(|checkout| checkout.repository().into()),
            tool: None,
            command: None,
            path: None,
            writes: Vec::new(),
            cause: None,
            duration_ms: None,
        }
    }
}

impl Outcome {
    /// Whether the guard or the fence objected to the call.
    pub fn is_refusal(self) -> bool {
        matches!(
            self,
            Self::Denied | Self::Asked | Self::Warned | Self::Fenced
        )
    }
}

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self(text.into())
    }
}

impl From<String> for Text<'_> {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl<'a> From<&'a Path> for Text<'a> {
    fn from(path: &'a Path) -> Self {
        Self(path.to_string_lossy())
    }
}
