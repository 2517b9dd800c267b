//! The YAML block at the top of a definition or a rule.

use anyhow::{Context, Result};
use yaml_rust2::{Yaml, YamlLoader};

/// The fields, and the text after them. `None` if `text` does not start with such a block.
pub(super) fn split(text: &str) -> Result<Option<(Yaml, &str)>> {
    let mut lines = text.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else {
        return Ok(None);
    };
    let length: usize = lines
        .take_while(|line| line.trim_end() != "---")
        .map(str::len)
        .sum();
    let (block, rest) = text[opening.len()..].split_at(length);
    let body = rest
        .strip_prefix("---")
        .context("its front matter has no closing `---`")?;
    // People write `description: Use when: ...`, which is not valid YAML. The client quotes such
    // values and tries again.
    let documents = YamlLoader::load_from_str(block).or_else(|error| {
        YamlLoader::load_from_str(&block.lines().map(with_value_quoted).collect::<String>())
            .map_err(|_| error)
    });
    let fields = documents
        .context("its front matter is not YAML")?
        .into_iter()
        .next();
    Ok(Some((fields.unwrap_or(Yaml::Null), body.trim())))
}

fn with_value_quoted(line: &str) -> String {
    let is_key = |key: &str| {
        key.chars()
            .all(|c| c.is_ascii_alphabetic() || "_-".contains(c))
    };
    match line.split_once(": ") {
        Some((key, value))
            if is_key(key)
                && YamlLoader::load_from_str(line).is_err()
                && !value.trim_end().ends_with(['[', '{']) =>
        {
            format!("{key}: '{}'\n", value.trim().replace('\'', "''"))
        }
        _ => format!("{}\n", line.replace('\t', "  ")),
    }
}

/// A list, or a string with commas or spaces between its items. `Bash(git log:*)` is one item.
pub(super) fn items(field: &Yaml) -> Vec<String> {
    let Some(text) = field.as_str() else {
        return field
            .as_vec()
            .into_iter()
            .flatten()
            .flat_map(items)
            .collect();
    };
    let mut depth = 0;
    let is_separator = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth <= 0 && (c == ',' || c.is_whitespace())
    };
    text.split(is_separator)
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}
