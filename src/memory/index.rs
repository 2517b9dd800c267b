//! `MEMORY.md`, the one file of an agent's memory that the client loads at start.

use pulldown_cmark::{Event, Parser, Tag};

pub(super) const INDEX: &str = "MEMORY.md";
pub const LINE_LIMIT: usize = 200;
/// The client calls it 25 KB, and counts UTF-16 units.
pub const SIZE_LIMIT: usize = 25_000;

/// The part of `index` that the client loads, and the number of the first line that it cuts off.
pub(super) fn loaded(index: &str) -> (&str, Option<usize>) {
    let body = index.trim();
    let first_line = 1 + index[..index.len() - index.trim_start().len()]
        .matches('\n')
        .count();
    let (mut bytes, mut units) = (0, 0);
    for (count, line) in body.split_inclusive('\n').enumerate() {
        units += line.encode_utf16().count();
        if count == LINE_LIMIT || units - usize::from(line.ends_with('\n')) > SIZE_LIMIT {
            return (&body[..bytes], Some(first_line + count));
        }
        bytes += line.len();
    }
    (body, None)
}

/// The line and the target of each link to a file.
pub(super) fn links(index: &str) -> Vec<(usize, String)> {
    let mut links = Vec::new();
    for (event, span) in Parser::new(index).into_offset_iter() {
        let Event::Start(Tag::Link { dest_url, .. }) = event else {
            continue;
        };
        let target = dest_url.split('#').next().unwrap_or_default();
        // Skip anchors, URLs and mail addresses.
        if target.is_empty() || target.contains([':', '@']) {
            continue;
        }
        let line = 1 + index[..span.start].matches('\n').count();
        links.push((line, target.replace("%20", " ")));
    }
    links
}

/// Whether the index names `topic` in any way, since an agent can follow a bare name as well as a
/// link.
pub(super) fn mentions(index: &str, topic: &str) -> bool {
    let is_in_a_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let names = [
        topic.to_owned(),
        topic.replace(' ', "%20"),
        format!("[[{}]]", topic.trim_end_matches(".md")),
    ];
    names.iter().any(|name| {
        index
            .match_indices(name)
            .any(|(at, _)| !index[..at].ends_with(is_in_a_name))
    })
}
