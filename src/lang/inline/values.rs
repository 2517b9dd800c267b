//! What expressions stand for.

use crate::path::partial::UNKNOWN_TEXT;

/// The texts that an expression may be: one, or a list's elements. Empty if nothing is known.
pub type Values = Vec<String>;

const MOST_VALUES: usize = 64;
const LONGEST_VALUE: usize = 4096;

pub struct Call<'a> {
    /// The name before the last dot, as `os` in `os.remove`.
    pub owner: &'a str,
    pub name: &'a str,
    /// What stands before the last dot, if that is a path.
    pub receiver: Values,
    pub args: Vec<Values>,
    pub named: Vec<(&'a str, Values)>,
}

impl Call<'_> {
    /// An argument, whether it is given by position or by name.
    pub fn given(&self, position: usize, name: &str) -> Option<&[String]> {
        let by_name = self.named.iter().find(|(given, _)| *given == name);
        let values = self
            .args
            .get(position)
            .or(by_name.map(|(_, values)| values));
        values.map(Vec::as_slice)
    }

    /// Like [`Self::given`], with no values for a missing argument.
    pub fn arg(&self, position: usize, name: &str) -> &[String] {
        self.given(position, name).unwrap_or_default()
    }
}

/// Every pairing. An unknown right side becomes unknown text, and an unknown left side leaves nothing to go by.
pub fn combine(
    left: &[String],
    right: &[impl AsRef<str>],
    glue: impl Fn(&str, &str) -> String,
) -> Values {
    let right: Vec<&str> = if right.is_empty() {
        vec![UNKNOWN_TEXT]
    } else {
        right.iter().map(AsRef::as_ref).collect()
    };
    let pairs = left
        .iter()
        .flat_map(|left| right.iter().map(move |right| (left, right)));
    pairs
        .take(MOST_VALUES)
        .filter(|(left, right)| left.len() + right.len() <= LONGEST_VALUE)
        .map(|(left, right)| glue(left, right))
        .collect()
}
