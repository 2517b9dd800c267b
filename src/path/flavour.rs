//! The ways of spelling a path.
//!
//! The machine works with one spelling, Git Bash's: `C:\work` is `/c/work`, and `\\host\share` is
//! `//host/share`.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flavour {
    #[default]
    Posix,
    /// Windows spellings, except that a leading `/` starts a path such as `/c/work`.
    GitBash,
    Windows,
}

impl Flavour {
    /// `text` in the machine's spelling, which `cwd` already has. A relative path stays relative.
    pub fn read<'a>(self, text: &'a str, cwd: &str) -> Cow<'a, str> {
        if self == Self::Posix {
            return text.into();
        }
        let slashed = text.replace('\\', "/");
        if let Some(share) = slashed.strip_prefix("//?/UNC/") {
            return format!("//{share}").into();
        }
        let path = slashed.strip_prefix("//?/").unwrap_or(&slashed);
        if let [letter, b':', ..] = path.as_bytes()
            && letter.is_ascii_alphabetic()
        {
            let drive = format!("/{}", char::from(letter.to_ascii_lowercase()));
            let rest = &path[2..];
            if rest.starts_with('/') {
                return (drive + rest).into();
            }
            // `C:file` starts in the working directory if that is on the drive.
            let base = if root_of(cwd) == drive { cwd } else { &drive };
            return format!("{base}/{rest}").into();
        }
        let is_rooted = path.starts_with('/') && !path.starts_with("//");
        if is_rooted && (self == Self::Windows || text.starts_with('\\')) {
            return [root_of(cwd), path].concat().into();
        }
        path.to_owned().into()
    }
}

/// The drive or the share that `path` is on.
fn root_of(path: &str) -> &str {
    let slashes = if path.starts_with("//") { 3 } else { 1 };
    path.match_indices('/')
        .nth(slashes)
        .map_or(path, |(end, _)| &path[..end])
}

#[cfg(test)]
mod tests {
    use super::Flavour::{GitBash, Posix, Windows};

    #[test]
    fn each_spelling_is_read() {
        for (flavour, text, expected) in [
            (Posix, r"C:\a", r"C:\a"),
            (Windows, r"C:\a/b", "/c/a/b"),
            (Windows, "D:a", "/d/work/a"),
            (Windows, r"..\a", "../a"),
            (Windows, r"\a", "/d/a"),
            (Windows, "/c/a", "/d/c/a"),
            (Windows, r"\\?\C:\a", "/c/a"),
            (Windows, r"\\?\UNC\host\share\a", "//host/share/a"),
            (Windows, r"\\host\share\a", "//host/share/a"),
            (GitBash, "/c/a", "/c/a"),
            (GitBash, "C:/a", "/c/a"),
        ] {
            assert_eq!(flavour.read(text, "/d/work"), expected, "{text}");
        }
        assert_eq!(Windows.read(r"\a", "//host/share/b"), "//host/share/a");
    }
}
