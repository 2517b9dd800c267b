//! Just enough lexing to tell names from strings and comments.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Python,
    JavaScript,
    Perl,
    Ruby,
    Awk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A name or a number, with its `$` if it has one.
    Name(&'a str),
    Text {
        text: &'a str,
        interpolates: bool,
    },
    /// Punctuation. The end of a line outside brackets is a `;`.
    Mark(u8),
}

pub fn tokens(program: &str, syntax: Syntax) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut open_brackets = Vec::new();
    let mut rest = program;
    while let Some(first) = rest.bytes().next() {
        let is_name_byte =
            |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
        let expects_value = !matches!(
            tokens.last(),
            Some(Token::Name(_) | Token::Text { .. } | Token::Mark(b')' | b']'))
        );
        let starts_comment = if syntax == Syntax::JavaScript {
            rest.starts_with("//")
        } else {
            first == b'#'
        };
        let length = match first {
            _ if starts_comment => rest.find('\n').unwrap_or(rest.len()),
            b'/' if rest.starts_with("/*") && syntax == Syntax::JavaScript => {
                rest.find("*/").map_or(rest.len(), |end| end + 2)
            }
            b'/' if expects_value && syntax != Syntax::Python => {
                tokens.push(Token::Name("regex"));
                quoted(rest, "/").1
            }
            b'\'' | b'"' | b'`' => {
                let is_triple = syntax == Syntax::Python
                    && (rest.starts_with("'''") || rest.starts_with("\"\"\""));
                let (text, length) = quoted(rest, &rest[..if is_triple { 3 } else { 1 }]);
                let prefix =
                    tokens.pop_if(|last| syntax == Syntax::Python && is_string_prefix(last));
                let interpolates = match syntax {
                    Syntax::Python => {
                        matches!(prefix, Some(Token::Name(prefix)) if prefix.contains('f'))
                    }
                    Syntax::JavaScript => first == b'`',
                    _ => first != b'\'',
                };
                tokens.push(Token::Text { text, interpolates });
                length
            }
            b's' | b'y' | b'm'
                if syntax == Syntax::Perl && rest[1..].starts_with(['/', '#', '|', '!']) =>
            {
                tokens.push(Token::Name("regex"));
                let (delimiter, pattern_end) = (&rest[1..2], quoted(&rest[1..], &rest[1..2]).1);
                let replacement = rest
                    .get(pattern_end..)
                    .filter(|after| first != b'm' && after.starts_with(delimiter));
                pattern_end + replacement.map_or(1, |after| quoted(after, delimiter).1)
            }
            _ if is_name_byte(&first) => {
                let length = rest.bytes().take_while(is_name_byte).count();
                tokens.push(Token::Name(&rest[..length]));
                length
            }
            _ => {
                match first {
                    b'(' | b'[' | b'{' => open_brackets.push(first),
                    b')' | b']' | b'}' => _ = open_brackets.pop(),
                    _ => {}
                }
                if first == b'\n' && !matches!(open_brackets.last(), Some(b'(' | b'[')) {
                    tokens.push(Token::Mark(b';'));
                } else if !first.is_ascii_whitespace() {
                    tokens.push(Token::Mark(first));
                }
                1
            }
        };
        rest = &rest[length..];
    }
    tokens
}

fn is_string_prefix(token: &Token) -> bool {
    matches!(
        token,
        Token::Name("f" | "r" | "b" | "u" | "rb" | "br" | "rf" | "fr")
    )
}

/// The text between the `quote` that starts `text` and the next one, and the length of it all.
fn quoted<'a>(text: &'a str, quote: &str) -> (&'a str, usize) {
    let bytes = text.as_bytes();
    let mut at = quote.len();
    while at < bytes.len() {
        if bytes[at..].starts_with(quote.as_bytes()) {
            return (&text[quote.len()..at], at + quote.len());
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    (&text[quote.len()..], text.len())
}
