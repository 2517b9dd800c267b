//! The ways of spelling a path.
//!
//! The machine works with one spelling, Git Bash's: `C:\work` is `/c/work`, and `\\host\share` is
//! `//host/share`.

use std::borrow::Cow;

use super::partial::{UNKNOWN_FOLDER, base_name};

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
    ///
    /// `/c/work` is read as `C:\work` in both Windows flavours, so that a resolved path can be
    /// read again. A native program would take it for `C:\c\work`, which nobody means.
    pub fn read<'a>(self, text: &'a str, cwd: &str) -> Cow<'a, str> {
        if self == Self::Posix {
            return text.into();
        }
        let slashed = self.slashed(text);
        let verbatim = slashed.strip_prefix("//?/");
        if self == Self::Windows && verbatim.is_none() && is_device(&slashed) {
            return "/dev/null".into();
        }
        let path = verbatim.or(slashed.strip_prefix("//./"));
        if let Some(share) = path.and_then(|path| path.strip_prefix("UNC/")) {
            return format!("//{share}").into();
        }
        let path = from_last_drive(&slashed);
        if let Some((drive, rest)) = split_drive(path) {
            if rest.starts_with('/') {
                return (drive + rest).into();
            }
            // `C:file` starts in the working directory if that is on the drive.
            let base = if root_of(cwd) == drive { cwd } else { &drive };
            return format!("{base}/{rest}").into();
        }
        if !path.starts_with('/') || path.starts_with("//") || path.starts_with(UNKNOWN_FOLDER) {
            return path.to_owned().into();
        }
        match drive_letter(path) {
            Some(letter) if text.starts_with('/') => {
                format!("/{}{}", letter.to_ascii_lowercase(), &path[2..]).into()
            }
            _ if self == Self::GitBash && text.starts_with('/') => path.to_owned().into(),
            _ => [root_of(cwd), path].concat().into(),
        }
    }

    /// What a Windows program that was started from WSL makes of `text`, as a Linux path.
    pub fn read_in_wsl(text: &str, cwd: &str) -> String {
        let slashed = Self::Windows.slashed(text);
        if is_device(&slashed) {
            return "/dev/null".into();
        }
        let path = from_last_drive(&slashed);
        if let Some((drive, rest)) = split_drive(path) {
            return format!("/mnt{drive}/{}", rest.trim_start_matches('/'));
        }
        let lowercase = path.to_ascii_lowercase();
        if lowercase.starts_with("//wsl$/") || lowercase.starts_with("//wsl.localhost/") {
            return path[root_of(path).len()..].to_owned();
        }
        match cwd.strip_prefix("/mnt").and_then(drive_letter) {
            Some(letter) if text.starts_with('\\') => format!("/mnt/{letter}{path}"),
            _ => path.to_owned(),
        }
    }

    /// `text` with `/` for each separator.
    pub fn slashed(self, text: &str) -> Cow<'_, str> {
        if self == Self::Posix {
            text.into()
        } else {
            text.replace('\\', "/").into()
        }
    }
}

/// `C:\work` for `/c/work`. A path that is on no drive or share stays as it is.
pub fn windows_spelling(path: &str) -> String {
    match drive_letter(path) {
        Some(letter) => {
            let rest = path.get(3..).unwrap_or("").replace('/', "\\");
            format!("{}:\\{rest}", letter.to_ascii_uppercase())
        }
        None if path.starts_with("//") => path.replace('/', "\\"),
        None => path.to_owned(),
    }
}

/// The drive of a path such as `/c/work`.
pub fn drive_letter(path: &str) -> Option<char> {
    match path.as_bytes() {
        [b'/', letter] | [b'/', letter, b'/', ..] if letter.is_ascii_alphabetic() => {
            Some(char::from(*letter))
        }
        _ => None,
    }
}

/// `/c` and `/work` for `C:/work`.
fn split_drive(path: &str) -> Option<(String, &str)> {
    match path.as_bytes() {
        [letter, b':', ..] if letter.is_ascii_alphabetic() => {
            let drive = format!("/{}", char::from(letter.to_ascii_lowercase()));
            Some((drive, &path[2..]))
        }
        _ => None,
    }
}

/// No folder is called `C:`, so a drive in the middle of a path starts it anew. That covers
/// `\\?\C:\`, and an absolute path that was joined to a folder.
fn from_last_drive(path: &str) -> &str {
    let is_drive =
        |name: &[u8]| matches!(name, [b'/', letter, b':', b'/'] if letter.is_ascii_alphabetic());
    let start = path.as_bytes().windows(4).rposition(is_drive);
    start.map_or(path, |slash| &path[slash + 1..])
}

/// Whether the last name is a reserved one. With an extension it is a file since Windows 11.
fn is_device(path: &str) -> bool {
    let name = base_name(path).trim_end_matches([':', '.', ' ']);
    matches!(
        name.to_ascii_lowercase().as_bytes(),
        b"nul"
            | b"con"
            | b"prn"
            | b"aux"
            | [b'c', b'o', b'm', b'1'..=b'9']
            | [b'l', b'p', b't', b'1'..=b'9']
    )
}

/// The drive or the share that `path` is on.
pub fn root_of(path: &str) -> &str {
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
            (Windows, "/c/a", "/c/a"),
            (Windows, r"\c\a", "/d/c/a"),
            (Windows, "/tmp/a", "/d/tmp/a"),
            (Windows, r"a\NUL", "/dev/null"),
            (Windows, r"\\?\C:\nul", "/c/nul"),
            (GitBash, "nul", "nul"),
            (GitBash, "/C/a", "/c/a"),
            (GitBash, "./C:/a", "/c/a"),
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

    #[test]
    fn wsl_has_the_drives_below_mnt() {
        for (text, expected) in [
            (r"C:\a\b", "/mnt/c/a/b"),
            (r"\a", "/mnt/d/a"),
            (r"\\wsl.localhost\Debian\home\a", "/home/a"),
            (r"..\a", "../a"),
        ] {
            assert_eq!(super::Flavour::read_in_wsl(text, "/mnt/d/work"), expected);
        }
    }
}
