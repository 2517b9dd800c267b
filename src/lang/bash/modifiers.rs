//! zsh's modifiers, such as the `:h` of `${file:h}`.

use std::rc::Rc;

use super::expand::text_of;
use super::scope::Scope;
use super::syntax::Modifier;
use crate::path::partial::{UNKNOWN_TEXT, base_name, dir_name, is_known, join};

pub fn apply(modifier: &Modifier, text: &str, scope: &mut dyn Scope) -> Rc<str> {
    let extension = text
        .rfind(['.', '/'])
        .filter(|at| text[*at..].starts_with('.'));
    // Unknown text at the end may hold a dot of its own.
    let ends_unknown = !is_known(extension.map_or(base_name(text), |dot| &text[dot..]));
    match modifier {
        Modifier::Head(0) | Modifier::Tail(_) | Modifier::Extension if text == UNKNOWN_TEXT => {
            text.into()
        }
        Modifier::Head(0) => dir_name(text).into(),
        Modifier::Head(count) => match text.match_indices('/').nth(count - 1) {
            Some((slash, _)) => text[..slash.max(1)].into(),
            None => text.into(),
        },
        Modifier::Tail(count) => {
            let text = text.trim_end_matches('/');
            match text.rmatch_indices('/').nth(count.saturating_sub(1)) {
                Some((slash, _)) => text[slash + 1..].into(),
                None => text.into(),
            }
        }
        Modifier::Root if ends_unknown => text.into(),
        Modifier::Root => text[..extension.unwrap_or(text.len())].into(),
        Modifier::Extension if ends_unknown => UNKNOWN_TEXT.into(),
        Modifier::Extension => extension.map_or("", |dot| &text[dot + 1..]).into(),
        Modifier::Absolute | Modifier::Resolved if text.is_empty() => text.into(),
        Modifier::Absolute => absolute(text, scope).into(),
        Modifier::Resolved => {
            let absolute = absolute(text, scope);
            scope.resolve(&absolute).into()
        }
        Modifier::Lower => text.to_lowercase().into(),
        Modifier::Upper => text.to_uppercase().into(),
        Modifier::Quote => shell_words::quote(text).into(),
        Modifier::Unquote => match shell_words::split(text) {
            Ok(words) => words.join(" ").into(),
            Err(_) => text.into(),
        },
        Modifier::Substitute { sought, with, all } => {
            let (sought, with) = (text_of(sought, scope), text_of(with, scope));
            if !is_known(&sought) || !scope.spend(text.len() * with.len()) {
                return UNKNOWN_TEXT.into();
            }
            text.replacen(&*sought, &with, if *all { usize::MAX } else { 1 })
                .into()
        }
    }
}

/// `..` is taken away by the text, before any link is followed.
fn absolute(path: &str, scope: &mut dyn Scope) -> String {
    let path = join(&scope.resolve("."), path);
    if !is_known(&path) {
        return path;
    }
    path_clean::clean(&path).to_string_lossy().into_owned()
}
