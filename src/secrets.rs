//! The one secret detector.
//!
//! It is a scanner and not a set of regular expressions, because compiling those would take longer than a hook may.

use std::borrow::Cow;
use std::ops::Range;

const MASK: &str = "***";

/// Issued tokens: how each starts, the least number of characters after that, and what it is.
const PREFIXES: [(&str, usize, &str); 34] = [
    ("AIza", 30, "Google API key"),
    ("AKIA", 16, "AWS access key"),
    ("ASIA", 16, "AWS access key"),
    ("AGE-SECRET-KEY-", 20, "age key"),
    ("SG.", 30, "SendGrid key"),
    ("cio", 32, "crates.io token"),
    ("dckr_pat_", 16, "Docker token"),
    ("dop_v1_", 30, "DigitalOcean token"),
    ("eyJ", 40, "JSON web token"),
    ("gho_", 20, "GitHub token"),
    ("ghp_", 20, "GitHub token"),
    ("ghr_", 20, "GitHub token"),
    ("ghs_", 20, "GitHub token"),
    ("ghu_", 20, "GitHub token"),
    ("github_pat_", 20, "GitHub token"),
    ("glpat-", 16, "GitLab token"),
    ("hf_", 30, "Hugging Face token"),
    ("hvs.", 20, "Vault token"),
    ("lin_api_", 20, "Linear key"),
    ("npm_", 30, "npm token"),
    ("pypi-", 30, "PyPI token"),
    ("rk_live_", 16, "Stripe key"),
    ("shpat_", 20, "Shopify token"),
    ("sk-", 20, "API key"),
    ("sk_live_", 16, "Stripe key"),
    ("sk_test_", 16, "Stripe key"),
    ("whsec_", 20, "webhook secret"),
    ("xapp-", 16, "Slack token"),
    ("xoxa-", 10, "Slack token"),
    ("xoxb-", 10, "Slack token"),
    ("xoxp-", 10, "Slack token"),
    ("xoxr-", 10, "Slack token"),
    ("xoxs-", 10, "Slack token"),
    ("ya29.", 20, "Google OAuth token"),
];

/// How the names of secret values end, in lower case.
const SECRET_NAMES: [&str; 15] = [
    "password",
    "passwd",
    "passphrase",
    "_pass",
    "-pass",
    "_pwd",
    "secret",
    "token",
    "apikey",
    "_key",
    "-key",
    "accesskey",
    "secretkey",
    "credentials",
    "cookie",
];

/// Programs that take a password after a short option.
const PASSWORD_OPTIONS: [(&str, &str); 9] = [
    ("curl", "-u"),
    ("curl", "--user"),
    ("login", "-p"),
    ("mariadb", "-p"),
    ("mongosh", "-p"),
    ("mysql", "-p"),
    ("mysqldump", "-p"),
    ("redis-cli", "-a"),
    ("sshpass", "-p"),
];

#[derive(Debug, PartialEq, Eq)]
pub struct Secret {
    pub span: Range<usize>,
    pub kind: &'static str,
    /// False when only its place suggests a secret, as in `password: required`.
    /// Masking such a value costs little; refusing a note over it would cost much.
    pub looks_real: bool,
}

/// The secrets in `text`, in order and without overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut program = "";
    let mut at = 0;
    while let Some(start) = text[at..].find(is_token_char).map(|offset| at + offset) {
        if text[at..start].contains(['\n', ';', '|', '&']) {
            program = "";
        }
        at = end_of(text, start, |c| !is_token_char(c));
        let word = &text[start..at];
        if PASSWORD_OPTIONS.iter().any(|(name, _)| *name == word) {
            program = word;
        }
        let secret = issued_token(word, start)
            .or_else(|| private_key(text, start))
            .or_else(|| url_password(text, at))
            .or_else(|| named_value(text, word, at))
            .or_else(|| option_value(text, program, start));
        if let Some(secret) = secret {
            at = at.max(secret.span.end);
            found.push(secret);
        }
    }
    found
}

/// `text` with every possible secret replaced.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for secret in find(text).into_iter().rev() {
        masked.to_mut().replace_range(secret.span, MASK);
    }
    masked
}

fn is_token_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

fn end_of(text: &str, start: usize, ends: impl Fn(char) -> bool) -> usize {
    text[start..]
        .find(ends)
        .map_or(text.len(), |length| start + length)
}

fn issued_token(word: &str, start: usize) -> Option<Secret> {
    let word = word.trim_end_matches('.');
    let (prefix, _, kind) = PREFIXES.iter().find(|(prefix, least, _)| {
        word.len() >= prefix.len() + least && word.starts_with(prefix)
    })?;
    let body = &word[prefix.len()..];
    // `sk-learn-compatible-estimators` is prose.
    let is_prose = body
        .split(['-', '_', '.'])
        .all(|part| part.len() < 16 && !part.contains(char::is_numeric));
    (!is_prose).then(|| Secret {
        span: start..start + word.len(),
        kind,
        looks_real: !is_placeholder(body),
    })
}

fn private_key(text: &str, start: usize) -> Option<Secret> {
    let rest = text[start..].strip_prefix("-----BEGIN ")?;
    rest[..rest.floor_char_boundary(40)]
        .contains("PRIVATE KEY")
        .then(|| {
            let end = text[start..]
                .find("-----END")
                .map_or(text.len(), |offset| start + offset);
            Secret {
                span: start..end,
                kind: "private key",
                looks_real: true,
            }
        })
}

/// The password of `scheme://user:password@host`, where `at` is the end of the scheme.
fn url_password(text: &str, at: usize) -> Option<Secret> {
    let start = text[at..].starts_with("://").then_some(at + 3)?;
    let authority = &text[start..end_of(text, start, |c| {
        c.is_whitespace() || matches!(c, '/' | '"' | '\'')
    })];
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let start = start + user.len() + 1;
    let looks_real =
        password != user && !is_placeholder(password) && !matches!(password, "pass" | "password");
    Some(Secret {
        span: start..start + password.len(),
        kind: "password in a URL",
        looks_real,
    })
}

/// The value in `NAME=value`, `"name": "value"`, `--name value` or `Bearer value`.
fn named_value(text: &str, name: &str, name_end: usize) -> Option<Secret> {
    let ends_with = |ending: &&str| {
        name.len()
            .checked_sub(ending.len())
            .is_some_and(|at| name[at..].eq_ignore_ascii_case(ending))
    };
    let is_scheme = matches!(name, "Bearer" | "bearer" | "Basic");
    let is_header = name.eq_ignore_ascii_case("authorization");
    if !is_scheme && !is_header && !SECRET_NAMES.iter().any(ends_with) {
        return None;
    }
    let after = text[name_end..]
        .trim_start_matches(['"', '\'', '\\', '`', '*'])
        .trim_start_matches([' ', '\t']);
    let assigned = after
        .strip_prefix(['=', ':'])
        .or_else(|| after.strip_prefix("is "));
    let spaced = text[name_end..]
        .strip_prefix(' ')
        .filter(|value| !value.starts_with('-'));
    let is_setting = is_scheme
        || name.starts_with('-')
        || (name.contains('_') && !name.contains(char::is_uppercase));
    let mut value = assigned
        .or(spaced.filter(|_| is_setting))?
        .trim_start_matches([' ', '\t', '*']);
    if is_header {
        let credentials = value
            .split_once(' ')
            .filter(|(scheme, _)| scheme.chars().all(char::is_alphabetic));
        value = credentials.map_or(value, |(_, credentials)| credentials);
    }
    value_at(text, text.len() - value.len(), "password or key")
}

fn option_value(text: &str, program: &str, start: usize) -> Option<Secret> {
    let mut options = PASSWORD_OPTIONS.iter().filter(|(name, _)| *name == program);
    let (option, rest) =
        options.find_map(|(_, option)| Some((option, text[start..].strip_prefix(option)?)))?;
    if option.starts_with("--") && !rest.starts_with([' ', '=']) {
        return None;
    }
    value_at(
        text,
        text.len() - rest.trim_start_matches([' ', '=']).len(),
        "password",
    )
}

/// The quoted or bare value that begins at `start`, unless it only refers to a secret kept elsewhere.
fn value_at(text: &str, start: usize, kind: &'static str) -> Option<Secret> {
    let start = start + usize::from(text[start..].starts_with("\\\""));
    let span = match text[start..].chars().next()? {
        quote @ ('"' | '\'' | '`') => {
            start + 1..end_of(text, start + 1, |c| c == quote || c == '\n')
        }
        _ => start..end_of(text, start, |c| c.is_whitespace() || "\"'`;&|".contains(c)),
    };
    let value = &text[span.clone()];
    let is_reference = value.starts_with(['$', '<', '{']) || value == MASK;
    (!value.is_empty() && !is_reference).then(|| Secret {
        span,
        kind,
        looks_real: looks_generated(value),
    })
}

fn looks_generated(value: &str) -> bool {
    let value = value.trim_end_matches(['.', ',', ')']);
    let is_code_or_path = value.contains(['(', '[', ' '])
        || value.starts_with(['/', '~', '.'])
        || value.contains("://");
    let is_constant = value.contains('_') && !value.contains(char::is_lowercase);
    let is_mixed = value.contains(char::is_numeric) && value.contains(char::is_alphabetic);
    value.len() >= 7 && is_mixed && !is_code_or_path && !is_constant && !is_placeholder(value)
}

fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    value.starts_with(['$', '<', '{', '*'])
        || ["xxxx", "your", "placeholder", "redacted", "changeme", "..."]
            .iter()
            .any(|mark| lower.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_refused(text: &str) -> bool {
        find(text).iter().any(|secret| secret.looks_real)
    }

    #[test]
    fn secrets_in_commands_are_masked() {
        let token = format!("ghp_{}", "a1B2".repeat(9));
        for (command, masked) in [
            (
                &*format!("git clone https://{token}@host/r"),
                "git clone https://***@host/r",
            ),
            (
                "API_KEY=abc DB_PASSWORD='two words' make",
                "API_KEY=*** DB_PASSWORD='***' make",
            ),
            (
                "curl -H 'Authorization: Bearer abc.def' x",
                "curl -H 'Authorization: Bearer ***' x",
            ),
            (
                "curl -H \"X-Api-Key: abc\" -u me:pw x",
                "curl -H \"X-Api-Key: ***\" -u *** x",
            ),
            (
                r#"curl -d '{"password": "hunter"}' x"#,
                r#"curl -d '{"password": "***"}' x"#,
            ),
            (
                "psql postgres://app:s3cret@db/app",
                "psql postgres://app:***@db/app",
            ),
            (
                "mysql -uroot -phunter db; mkdir -p x",
                "mysql -uroot -p*** db; mkdir -p x",
            ),
            (
                "tool --password hunter --token=abc go",
                "tool --password *** --token=*** go",
            ),
            (
                "aws configure set aws_secret_access_key abc",
                "aws configure set aws_secret_access_key ***",
            ),
            (
                "wget 'http://h/?access_token=abc&x=1'",
                "wget 'http://h/?access_token=***&x=1'",
            ),
            (
                "echo '-----BEGIN RSA PRIVATE KEY-----\nMII\n-----END'",
                "echo '***-----END'",
            ),
        ] {
            assert_eq!(mask(command), masked);
        }
    }

    #[test]
    fn ordinary_commands_are_left_alone() {
        for command in [
            "git commit -m 'fix token parsing'",
            "TOKEN=$GH_TOKEN gh pr list",
            "ssh git@host:22",
            "ls -p",
        ] {
            assert_eq!(mask(command), command);
        }
    }

    #[test]
    fn notes_are_refused_only_for_real_secrets() {
        for note in [
            "db password: Tr0ub4dor&3",
            "STRIPE_KEY=a8f3b2c9d1e4",
            "the admin password is hunter2",
        ] {
            assert!(is_refused(note), "{note}");
        }
        for note in [
            "password: required, at least 12 characters",
            "Set API_KEY=your-key-here in .env",
            "The token is read from process.env.TOKEN",
            "Use sk-learn-compatible-estimators",
            "primary_key: id; postgres://user:password@localhost/db",
            "Bearer tokens expire after 3600s",
        ] {
            assert!(!is_refused(note), "{note}");
        }
    }

    #[test]
    fn any_text_can_be_masked_and_stays_masked() {
        let pieces = [
            "token",
            "=",
            ":",
            " ",
            "'",
            "\"",
            "\\",
            "設",
            "://",
            "@",
            "curl",
            "-u",
            "-----BEGIN ",
            "\n",
            "a1",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..5000 {
            let text: String = (0..random.usize(..12))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let spans: Vec<_> = find(&text).into_iter().map(|secret| secret.span).collect();
            assert!(
                spans.windows(2).all(|pair| pair[0].end <= pair[1].start),
                "{text:?}"
            );
            assert_eq!(mask(&text).matches(MASK).count(), spans.len(), "{text:?}");
        }
    }
}
