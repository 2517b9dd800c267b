//! Secrets that their own form gives away: issued tokens, private keys and credentials in URLs.

use super::names::Strength;
use super::scan::end_of;
use super::secret::{Secret, SecretKind};
use super::values;
use crate::path::partial::is_unknown_char;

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

/// What comes before the secret part of a URL that is itself a credential.
const SECRET_PATHS: [&str; 4] = [
    "hooks.slack.com/",
    "/webhooks/",
    "/webhook/",
    "api.telegram.org/bot",
];

/// `word` starts at `start`.
pub fn issued_token(word: &str, start: usize) -> Option<Secret> {
    let word = word.trim_end_matches('.');
    let (prefix, _, description) = PREFIXES.iter().find(|(prefix, least, _)| {
        word.len() >= prefix.len() + least && word.starts_with(prefix)
    })?;
    let body = &word[prefix.len()..];
    // `sk-learn-compatible-estimators` is prose.
    let is_prose = |part: &str| part.len() < 16 && part.matches(char::is_numeric).count() < 6;
    if body.split(['-', '_', '.']).all(is_prose) && !values::is_generated(body) {
        return None;
    }
    Some(Secret {
        span: start..start + word.len(),
        kind: SecretKind::IssuedToken(description),
        looks_real: !values::is_placeholder(body),
    })
}

pub fn private_key(text: &str, start: usize) -> Option<Secret> {
    let rest = text[start..].strip_prefix("-----BEGIN ")?;
    if !rest[..rest.floor_char_boundary(40)].contains("PRIVATE KEY") {
        return None;
    }
    let length = rest.find("-----END").unwrap_or(rest.len());
    let mut lines = rest[..length].split_whitespace();
    Some(Secret {
        span: start..text.len() - rest.len() + length,
        kind: SecretKind::PrivateKey,
        // A note may name the first line alone.
        looks_real: lines.any(|line| line.len() >= 20 || line.starts_with("MII")),
    })
}

/// The credential in the URL whose scheme ends at `at`.
pub fn in_url(text: &str, at: usize) -> Option<Secret> {
    const LONGEST_URL: usize = 2000;
    let rest = text[at..].strip_prefix("://")?;
    let rest = &rest[..rest.floor_char_boundary(LONGEST_URL)];
    let rest = rest.split_once("://").map_or(rest, |(own, _)| own);
    let url = &rest[..end_of(rest, 0, |c| c.is_whitespace() || "\"'`".contains(c))];
    let (offset, value, strength) = user_info(url).or_else(|| secret_path(url))?;
    let start = at + "://".len() + offset;
    let mut secret = values::judge(value, strength)?.at(start..start + value.len());
    secret.kind = SecretKind::PasswordInUrl;
    Some(secret)
}

fn user_info(url: &str) -> Option<(usize, &str, Strength)> {
    let host_end = url.find('/').unwrap_or(url.len());
    // People leave a `/` in a password unescaped, but `host:3000/@me` has a port.
    let end = url[..host_end].rfind('@').or_else(|| {
        let (_, port) = url[..host_end].rsplit_once(':')?;
        let is_port = port
            .chars()
            .all(|c| c.is_ascii_digit() || is_unknown_char(c));
        if is_port { None } else { url.find('@') }
    })?;
    Some(match url[..end].split_once(':') {
        Some((user, _)) if user.len() >= 20 && values::is_generated(user) => {
            (0, &url[..end], Strength::Key)
        }
        Some((user, password)) => (user.len() + 1, password, Strength::Password),
        None => (0, &url[..end], Strength::Weak),
    })
}

fn secret_path(url: &str) -> Option<(usize, &str, Strength)> {
    let (start, mark) = SECRET_PATHS
        .iter()
        .find_map(|mark| Some((url.find(mark)?, mark)))?;
    let start = start + mark.len();
    let is_known_service = mark.contains('.') || url.starts_with("discord");
    let strength = if is_known_service {
        Strength::Key
    } else {
        Strength::Hint
    };
    Some((start, &url[start..], strength))
}
