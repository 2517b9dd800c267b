//! The system that a command runs on, and the border between its paths and the machine's.

use std::borrow::Cow;
use std::env;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::flavour::{self, Flavour};
use crate::dirs;

pub const HOST_IS_WINDOWS: bool = MAIN_SEPARATOR == '\\';

#[derive(Clone, Debug)]
pub enum Platform {
    Unix,
    /// With the folders that Git Bash calls `~` and `/tmp`, in the machine's spelling.
    Windows {
        home: String,
        temp: String,
    },
}

impl Platform {
    /// The system that treefence itself runs on.
    pub fn host() -> Self {
        if !HOST_IS_WINDOWS {
            return Self::Unix;
        }
        let home = env::var_os("HOME").map(PathBuf::from).or_else(dirs::home);
        Self::Windows {
            home: from_native(&home.unwrap_or_default()).into_owned(),
            temp: from_native(&env::temp_dir()).trim_end_matches('/').into(),
        }
    }

    pub fn is_windows(&self) -> bool {
        matches!(self, Self::Windows { .. })
    }

    /// How bash spells paths here.
    pub fn bash_flavour(&self) -> Flavour {
        match self {
            Self::Unix => Flavour::Posix,
            Self::Windows { .. } => Flavour::GitBash,
        }
    }

    /// Whether `path`, in the machine's spelling, is on another computer. Even a look at it could
    /// send the user's credentials there.
    pub fn is_remote(&self, path: &str) -> bool {
        self.is_windows() && path.starts_with("//")
    }
}

/// A path in the machine's spelling, as the host's own programs spell it.
pub fn to_native(text: &str) -> PathBuf {
    if HOST_IS_WINDOWS {
        flavour::windows_spelling(text).into()
    } else {
        text.into()
    }
}

/// The reverse of [`to_native`].
pub fn from_native(path: &Path) -> Cow<'_, str> {
    let text = path.to_string_lossy();
    if HOST_IS_WINDOWS {
        Flavour::GitBash.read(&text, "").into_owned().into()
    } else {
        text
    }
}
