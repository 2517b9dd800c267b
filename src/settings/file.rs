//! Reading one `treefence.toml`, so that a mistake voids nothing but itself.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::worktrees::Worktrees;
use crate::{dirs, files};

/// Past this many, the rest of the file is not tried.
const MOST_MISTAKES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    Deny,
    Ask,
    Warn,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Values {
    pub mode: Option<Mode>,
    pub allow: Vec<String>,
    pub protect: Vec<String>,
    pub private: Vec<String>,
    programs: Vec<Spanned<String>>,
    pub unfenced: Vec<String>,
    pub fence: Option<bool>,
    pub log: Option<bool>,
    pub worktrees: Worktrees,
}

#[derive(Default)]
pub struct File {
    pub values: Values,
    pub programs: Vec<Located>,
    pub mistakes: Vec<Located>,
    /// A mistake that may have voided a part of `[worktrees]`.
    pub worktrees_mistake: Option<Located>,
}

/// Text that belongs to one line of a settings file.
#[derive(Clone, Debug)]
pub struct Located {
    pub file: PathBuf,
    pub line: usize,
    pub text: String,
}

impl File {
    /// If the file cannot be read or is not TOML, the last version that was stays in force.
    pub fn read(path: &Path) -> Self {
        let mut mistake = match files::optional(files::read_text(path)) {
            Ok(None) => return Self::default(),
            Ok(Some(text)) => match Self::parse(path, &text) {
                Ok(file) => {
                    keep_last_good(path, &text);
                    return file;
                }
                Err(mistake) => mistake,
            },
            Err(error) => Located::at(path, "", 0, error.to_string()),
        };
        let mut file = Self::default();
        match last_good(path).map(|text| Self::parse(path, &text)) {
            Some(Ok(earlier)) => {
                file = earlier;
                mistake.text += "; the last good version of the file stays in force";
            }
            _ => file.worktrees_mistake = Some(mistake.clone()),
        }
        file.mistakes = vec![mistake];
        file
    }

    fn parse(path: &Path, text: &str) -> Result<Self, Located> {
        let locate = |error: &toml::de::Error| {
            let start = error.span().map_or(0, |span| span.start);
            Located::at(path, text, start, error.message().to_owned())
        };
        let mut table = DeTable::parse(text).map_err(|error| locate(&error))?;
        let mut file = Self::default();
        file.values = loop {
            let error = match Values::deserialize(table.clone().into_deserializer()) {
                Ok(values) => break values,
                Err(error) => error,
            };
            let mistake = locate(&error);
            let key = error.span().and_then(|span| void(table.get_mut(), &span));
            let (Some(key), true) = (key, file.mistakes.len() < MOST_MISTAKES) else {
                return Err(mistake);
            };
            if key.starts_with("worktree") {
                file.worktrees_mistake = Some(mistake.clone());
            }
            file.mistakes.push(mistake);
        };
        for row in file.values.programs.drain(..) {
            let start = row.span().start;
            file.programs
                .push(Located::at(path, text, start, row.into_inner()));
        }
        Ok(file)
    }
}

/// Removes the innermost key or list item at `span`. Returns the key in `table` that held it.
fn void(table: &mut DeTable, span: &Range<usize>) -> Option<String> {
    let is_at = |place: Range<usize>| place.contains(&span.start);
    for (key, value) in table.iter_mut() {
        let has_voided = match value.get_mut() {
            DeValue::Table(inner) => void(inner, span).is_some(),
            DeValue::Array(items) if items.iter().any(|item| is_at(item.span())) => {
                *items = items
                    .iter()
                    .filter(|item| !is_at(item.span()))
                    .cloned()
                    .collect();
                true
            }
            _ => false,
        };
        if has_voided {
            return Some(key.get_ref().to_string());
        }
    }
    let (key, _) = table
        .iter()
        .find(|(key, value)| is_at(key.span()) || is_at(value.span()))?;
    let key = key.clone();
    table.remove(&key);
    Some(key.into_inner().into_owned())
}

fn last_good_file(path: &Path) -> Option<PathBuf> {
    let name = files::name_for(path.as_os_str().as_encoded_bytes());
    Some(dirs::state()?.join("settings").join(name))
}

fn last_good(path: &Path) -> Option<String> {
    files::read_text(&last_good_file(path)?).ok()
}

fn keep_last_good(path: &Path, text: &str) {
    if last_good(path).as_deref() != Some(text)
        && let Some(copy) = last_good_file(path)
        && let Err(error) = files::create_private_dir(copy.parent().unwrap_or(&copy))
            .and_then(|()| files::replace(&copy, text.as_bytes()))
    {
        tracing::warn!(%error, "cannot keep a copy of the settings");
    }
}

impl Located {
    fn at(file: &Path, source: &str, offset: usize, text: String) -> Self {
        let before = source.bytes().take(offset);
        Self {
            file: file.to_path_buf(),
            line: 1 + before.filter(|byte| *byte == b'\n').count(),
            text,
        }
    }
}

impl fmt::Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { file, line, text } = self;
        write!(f, "{}, line {line}: {text}", file.display())
    }
}
