//! A parser and a walker for each language.

pub mod bash;
pub mod inline;
