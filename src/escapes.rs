//! The backslash escapes of `$'...'`, `printf` and `echo -e`.

/// `text` with its escapes decoded. `\0` becomes a newline: it separates names, and NUL itself
/// marks unknown text.
pub fn decode(text: &str) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        rest = decode_one(escape, &mut bytes);
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Decodes the escape at the start of `text`, which follows a backslash, and returns what is left.
fn decode_one<'a>(text: &'a str, bytes: &mut Vec<u8>) -> &'a str {
    let number = |digits: &'a str, radix: u32, most: usize| {
        let length = digits
            .chars()
            .take(most)
            .take_while(|c| c.is_digit(radix))
            .count();
        Some((
            u32::from_str_radix(&digits[..length], radix).ok()?,
            &digits[length..],
        ))
    };
    let simple = |byte: u8| Some((u32::from(byte), &text[1..]));
    let first = text.bytes().next();
    let decoded = match first {
        Some(b'n') => simple(b'\n'),
        Some(b't') => simple(b'\t'),
        Some(b'r') => simple(b'\r'),
        Some(b'a') => simple(0x07),
        Some(b'b') => simple(0x08),
        Some(b'v') => simple(0x0b),
        Some(b'f') => simple(0x0c),
        Some(b'e' | b'E') => simple(0x1b),
        Some(byte @ (b'\\' | b'\'' | b'"')) => simple(byte),
        Some(b'0'..=b'7') => number(text, 8, 3),
        Some(b'x') => number(&text[1..], 16, 2),
        Some(b'u') => number(&text[1..], 16, 4),
        Some(b'U') => number(&text[1..], 16, 8),
        _ => None,
    };
    let (code, rest) = decoded.unwrap_or((u32::from(b'\\'), text));
    match code {
        0 => bytes.push(b'\n'),
        _ if matches!(first, Some(b'u' | b'U')) => {
            bytes.extend(
                char::from_u32(code)
                    .unwrap_or(char::REPLACEMENT_CHARACTER)
                    .encode_utf8(&mut [0; 4])
                    .bytes(),
            );
        }
        _ => bytes.push(code as u8),
    }
    rest
}
