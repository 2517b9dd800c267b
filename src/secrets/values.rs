//! What a value looks like: generated, chosen by a person, or a stand-in for one kept elsewhere.

use std::ops::Range;

use super::names::{Strength, parts};
use super::scan::is_among;
use super::secret::{Secret, SecretKind};
use crate::path::partial::{is_known, is_unknown_char};

/// Technical terms that are written with a number, as in `sha256`.
const NUMBERED_TERMS: &str = "aes argon auth base blake chacha cl crc curve ec ecdsa ed erc es \
                              float fips gcm hkdf hmac hs http id int ipv iso jwt latin md nistp \
                              oauth pbkdf pkcs poly prime ps python rfc ripemd rs rsa salsa secp \
                              sha sqlite ssl tls uint utf uuid uuidv varchar xchacha";
/// Values that switch something on or off.
const SWITCHES: &str = "true false null none nil yes no on off 0 1 undefined";
/// Words that examples and descriptions put where a password goes.
const STAND_INS: &str = "pass password passwd secret token admin root user test guest postgres \
                         mysql redis string text required optional hidden empty unset invalid \
                         wrong missing";

/// A value that is to be masked.
pub struct Suspect {
    pub looks_real: bool,
}

impl Suspect {
    pub fn at(self, span: Range<usize>) -> Secret {
        Secret {
            span,
            kind: SecretKind::PasswordOrKey,
            looks_real: self.looks_real,
        }
    }
}

/// What to make of `value`, given to a name of this `strength`. `None` if it may stay readable.
pub fn judge(value: &str, strength: Strength) -> Option<Suspect> {
    if is_path(value)
        || !value.contains(|c: char| !is_unknown_char(c) && c != '*' && c != ':' && c != ' ')
    {
        return None;
    }
    let is_generated = is_generated(value);
    if !is_generated
        && (strength < Strength::Key || is_reference(value) || is_among(value, SWITCHES))
    {
        return None;
    }
    let looks_real = match strength {
        Strength::Hint => false,
        Strength::Weak => !is_hex(value) && value.len() >= 12,
        Strength::Key => {
            is_generated
                || (value.len() >= 10 && !value.contains(['-', '_']) && looks_human_chosen(value))
        }
        Strength::Password => is_generated || looks_human_chosen(value),
    };
    Some(Suspect {
        looks_real: looks_real && !is_placeholder(value) && is_known(value) && !value.contains(' '),
    })
}

/// Whether `value` changes between letters, capitals and digits often, and is mostly not words.
pub fn is_generated(value: &str) -> bool {
    let count = |wanted: fn(&u8) -> bool| value.bytes().filter(wanted).count();
    let (letters, digits) = (count(u8::is_ascii_alphabetic), count(u8::is_ascii_digit));
    if letters + digits < 8 || letters < 2 {
        return false;
    }
    if is_hex(value) && digits > 0 && value.len() >= 16 {
        return true;
    }
    let (mut changes, mut in_words, mut longest) = (0, 0, 0);
    for piece in value.split(|c: char| !c.is_ascii_alphanumeric()) {
        let numbers = piece.split(|c: char| !c.is_ascii_digit());
        let numbers = numbers.filter(|number| !number.is_empty()).count();
        changes += (parts(piece).count() + numbers).saturating_sub(1);
        longest = longest.max(piece.len());
        let mut terms = 0;
        for part in parts(piece) {
            if part.len() >= 3 && is_among(part, NUMBERED_TERMS) {
                terms += 1;
                in_words += 2 * part.len();
            } else if is_pronounceable(part) {
                in_words += part.len();
            }
        }
        // No name has this many numbers in it.
        if numbers >= terms + 3 && piece.len() >= 12 {
            return true;
        }
    }
    let is_varied = changes >= 3 && (longest >= 8 || changes >= 6);
    let is_noise = changes * 2 >= (letters + digits).max(10) && digits > 0;
    (is_varied || longest >= 16) && (is_noise || in_words * 5 < letters * 3)
}

fn is_pronounceable(part: &str) -> bool {
    let mut consonants = part.split(|c| "aeiouyAEIOUY".contains(c));
    let has_vowel = consonants.clone().count() > 1;
    let rare = part.matches(['j', 'k', 'q', 'w', 'x', 'z']).count();
    let is_typical = rare <= 1 + part.len() / 12;
    part.len() >= 3 && has_vowel && is_typical && consonants.all(|run| run.len() <= 3)
}

/// Hashes, commits and UUIDs are written like this, and so are many keys.
pub fn is_hex(value: &str) -> bool {
    value
        .bytes()
        .all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// Whether `value` is like `hunter2`, `P@ssword`, a PIN or a phrase of four words.
fn looks_human_chosen(value: &str) -> bool {
    let is_constant = value.contains('_') && !value.contains(char::is_lowercase);
    let is_code = value.contains(['(', '[', '<', '/', ':', '=']) || value.contains('.');
    if value.len() < 6 || is_constant || is_code {
        return false;
    }
    let is_phrase = value.split('-').filter(|word| word.len() >= 4).count() >= 4;
    let has_symbol =
        value[value.ceil_char_boundary(1)..].contains(['!', '@', '#', '$', '%', '^', '&', '*']);
    let has_numbered_word = value
        .split_inclusive(|c: char| c.is_ascii_digit())
        .any(|piece| {
            let Some(before) = piece.strip_suffix(|c: char| c.is_ascii_digit()) else {
                return false;
            };
            let word = parts(before).last().unwrap_or("");
            word.len() >= 3 && before.ends_with(word) && !is_among(word, NUMBERED_TERMS)
        });
    // `s3cret` and `l3tm31n`, unlike `k8s-managed` and `argon2id`.
    let has_inner_digit = value
        .trim_matches(char::is_numeric)
        .contains(char::is_numeric)
        && value.chars().all(char::is_alphanumeric)
        && !parts(value).any(|part| is_among(part, NUMBERED_TERMS));
    is_phrase
        || has_symbol
        || has_numbered_word
        || has_inner_digit
        || value.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `value` would be a password if the text leaves no doubt that it is one.
pub fn is_plain_password(value: &str) -> bool {
    value.len() >= 6
        && value.bytes().all(|byte| byte.is_ascii_lowercase())
        && !is_among(value, STAND_INS)
        && !is_among(value, "bcrypt scrypt hashed encrypted")
        && !is_placeholder(value)
}

pub fn is_placeholder(value: &str) -> bool {
    let marks = [
        "xxxx",
        "your",
        "placeholder",
        "redacted",
        "changeme",
        "example",
        "dummy",
        "...",
        "…",
        "***",
    ];
    let lower = value.to_ascii_lowercase();
    marks.iter().any(|mark| lower.contains(mark))
}

/// `$NAME`, `<name>` or `{{ name }}`.
fn is_reference(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name
                .bytes()
                .all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    });
    is_variable || value.starts_with(['<', '{'])
}

/// A key in base64 may have slashes too, but it has no dot and few words.
pub fn is_path(value: &str) -> bool {
    let is_rooted = ["~/", "./", "../"]
        .iter()
        .any(|start| value.starts_with(start));
    let first = value.split('/').nth(1).unwrap_or("");
    let is_absolute =
        value.starts_with('/') && !first.contains(char::is_numeric) && first.len() < 12;
    is_rooted || (is_absolute && (!first.contains(char::is_uppercase) || first == "Users"))
}
