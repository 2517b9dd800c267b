//! Small searches in text that the detectors share.

/// Where the first character at or after `start` that `ends` is, or the end of `text`.
pub fn end_of(text: &str, start: usize, ends: impl Fn(char) -> bool) -> usize {
    text[start..]
        .find(ends)
        .map_or(text.len(), |length| start + length)
}

/// Whether `word` is one of the blank-separated words of `list`, in any case.
pub fn is_among(word: &str, list: &str) -> bool {
    let mut listed = list.as_bytes().split(|byte| *byte == b' ');
    listed.any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}
