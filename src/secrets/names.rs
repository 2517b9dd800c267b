//! What a name such as `DB_PASSWORD`, `--api-key` or `clientSecret` says about its value.

use super::scan::is_among;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// `session`, `sort_key`: a generated value is masked, but is as likely an id.
    Hint,
    /// `key`, `login`: a generated value is a secret.
    Weak,
    /// `token`, `api_key`: any value is masked.
    Key,
    /// Any value is masked, and one that a person might choose is a secret too.
    Password,
}

/// Last parts that leave the meaning of a name as it is.
const QUALIFIERS: &str = "prod production dev staging stage test local base value hex old new \
                          confirm confirmation admin root live ci plain raw b";
/// Parts before `key` that show that it is not a credential.
const ORDINARY_KEYS: &str = "sort primary foreign partition cache public pub idempotency hash \
                             range row object s unique map lookup index routing group dedup hot \
                             host translation storage project issue query shard lock config";
/// Words before `key` that show that it is a credential.
const SECRET_KEYS: &str = "api access secret private signing encryption master license deploy";

/// `before` is the word before `name`, which matters in `API key`.
pub fn strength(name: &str, before: &str) -> Option<Strength> {
    // In `db.password` the end is the name, and `token.rs` is a file.
    let name = name.trim_end_matches('.');
    let (owner, name) = name.rsplit_once('.').unwrap_or(("", name));
    let mut strongest = None;
    let mut previous = "";
    for part in parts(name) {
        let strength = if part.eq_ignore_ascii_case("key") {
            Some(of_key(
                previous,
                if owner.is_empty() { before } else { owner },
            ))
        } else {
            of_part(part)
        };
        if strength.is_some() {
            if is_among(previous, "no ask skip with") {
                return Some(Strength::Hint);
            }
            strongest = strongest.max(strength);
        } else if strongest.is_some() && !is_among(part, QUALIFIERS) {
            // `token_file` and `password_length` describe a secret, but do not hold one.
            strongest = Some(Strength::Hint);
        }
        previous = part;
    }
    strongest
}

fn of_key(previous_part: &str, previous_word: &str) -> Strength {
    match (previous_part, previous_word) {
        ("", word) if is_among(word, SECRET_KEYS) => Strength::Key,
        ("", word) if is_among(word, ORDINARY_KEYS) => Strength::Hint,
        ("", _) => Strength::Weak,
        (part, _) if is_among(part, ORDINARY_KEYS) => Strength::Hint,
        _ => Strength::Key,
    }
}

fn of_part(part: &str) -> Option<Strength> {
    let mut buffer = [0; 32];
    let lower = buffer.get_mut(..part.len())?;
    lower.copy_from_slice(part.as_bytes());
    lower.make_ascii_lowercase();
    let ends_in = |endings: &[&str]| endings.iter().any(|end| lower.ends_with(end.as_bytes()));
    Some(match &*lower {
        b"pass" | b"pw" | b"pwd" | b"passcode" | b"passin" | b"passout" | b"storepass"
        | b"keypass" | b"requirepass" | b"masterauth" | b"sshpass" | b"dbpass" | b"psk" => {
            Strength::Password
        }
        b"authorization" | b"bearer" | b"cookie" | b"credentials" => Strength::Key,
        b"auth" | b"login" | b"creds" | b"credential" | b"pat" | b"passwords" => Strength::Weak,
        b"session" | b"sessionid" | b"sid" | b"sig" | b"signature" | b"salt" | b"license"
        | b"jwt" | b"otp" | b"basic" | b"secrets" | b"tokens" | b"keys" | b"dsn" | b"hmac" => {
            Strength::Hint
        }
        _ if ends_in(&["password", "passwd", "passphrase"]) => Strength::Password,
        _ if ends_in(&[
            "secret",
            "token",
            "apikey",
            "accesskey",
            "secretkey",
            "privatekey",
            "authkey",
        ]) =>
        {
            Strength::Key
        }
        _ => return None,
    })
}

/// The runs of letters in `text`, with `camelCase` and `HTTPServer` split in two.
pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.bytes().position(|byte| byte.is_ascii_alphabetic())?..];
        let capitals = rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let small = rest[capitals..]
            .bytes()
            .take_while(u8::is_ascii_lowercase)
            .count();
        let length = if capitals > 1 && small > 0 {
            capitals - 1
        } else {
            capitals + small
        };
        let (part, after) = rest.split_at(length);
        rest = after;
        Some(part)
    })
}
