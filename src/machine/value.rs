//! The value of a variable.

use std::rc::Rc;

use crate::path::partial::UNKNOWN_TEXT;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Value {
    #[default]
    Unset,
    Text(Rc<str>),
    /// Keys and elements, for both kinds of array.
    Array(Rc<Vec<(String, Rc<str>)>>),
}

impl Value {
    pub fn unknown() -> Self {
        Self::Text(UNKNOWN_TEXT.into())
    }

    pub fn list<T: Into<Rc<str>>>(elements: impl IntoIterator<Item = T>) -> Self {
        Self::Array(Rc::new(
            elements
                .into_iter()
                .enumerate()
                .map(|(key, text)| (key.to_string(), text.into()))
                .collect(),
        ))
    }

    /// What `$name` gives.
    pub fn text(&self) -> Option<Rc<str>> {
        match self {
            Self::Unset => None,
            Self::Text(text) => Some(Rc::clone(text)),
            Self::Array(entries) => entries.first().map(|(_, text)| Rc::clone(text)),
        }
    }

    pub fn entries(&self) -> Rc<Vec<(String, Rc<str>)>> {
        match self {
            Self::Array(entries) => Rc::clone(entries),
            Self::Text(text) => Rc::new(vec![("0".to_owned(), Rc::clone(text))]),
            Self::Unset => Rc::default(),
        }
    }

    pub fn elements(&self) -> Vec<Rc<str>> {
        self.entries()
            .iter()
            .map(|(_, text)| Rc::clone(text))
            .collect()
    }
}
