//! One secret that was found in a text.

use std::ops::Range;

#[derive(Debug, PartialEq, Eq)]
pub struct Secret {
    pub span: Range<usize>,
    pub kind: SecretKind,
    /// False when only its place suggests a secret, as in `password: argon2id`.
    pub looks_real: bool,
}

/// Displays as the words that a message uses for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum SecretKind {
    /// A token with a known prefix, and its description, such as "GitHub token".
    #[strum(to_string = "{0}")]
    IssuedToken(&'static str),
    #[strum(to_string = "private key")]
    PrivateKey,
    #[strum(to_string = "password in a URL")]
    PasswordInUrl,
    /// Known only from the name or option before it.
    #[strum(to_string = "password or key")]
    PasswordOrKey,
}

impl Secret {
    /// The same secret in a text that has `by` more bytes in front.
    pub(super) fn moved(mut self, by: usize) -> Self {
        self.span = self.span.start + by..self.span.end + by;
        self
    }
}
