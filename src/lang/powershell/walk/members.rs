//! The properties and methods of strings, files, tables and script blocks.

use super::calls::Scope;
use super::operators::LONGEST_SEARCHED;
use super::value::{self, Given, Item, Value, as_number, as_text, entry};
use super::walker::Walker;
use crate::effect::Access;
use crate::machine::FileKind;
use crate::path::partial::{UNKNOWN_TEXT, base_name, dir_name, is_known, known_start};

impl Walker<'_> {
    /// On a list, a property gives that of each item.
    pub fn property(&mut self, value: &[Item], name: &str) -> Value {
        let mut output = Value::new();
        for item in value {
            output.extend(match item {
                Item::Table(table) => table_property(table, name),
                Item::File(path) => self.file_property(path, name),
                Item::Type(owner) => self.static_call(owner, name, &[]),
                Item::Text(text) if name == "length" && value.len() == 1 && is_known(text) => {
                    vec![Item::Number(text.len() as i64)]
                }
                _ => value::unknown(),
            });
        }
        if matches!(name, "count" | "length") && value.len() != 1 {
            return value::unknown();
        }
        output
    }

    fn file_property(&mut self, path: &str, name: &str) -> Value {
        let file_name = match base_name(path) {
            known if is_known(known) => known,
            _ => UNKNOWN_TEXT,
        };
        let (stem, extension) = split_extension(file_name);
        match name {
            "fullname" | "path" | "pspath" | "providerpath" => value::text(path),
            "name" | "pschildname" | "filename" => value::text(file_name),
            "basename" => value::text(stem),
            "extension" => value::text(extension),
            "directoryname" | "psparentpath" => value::text(dir_name(path)),
            "directory" | "parent" => vec![Item::File(dir_name(path).into())],
            "psiscontainer" => value::from_truth(match self.files().kind(path, true) {
                FileKind::Unknown => None,
                kind => Some(kind == FileKind::Dir),
            }),
            "target" | "linktarget" => self
                .files()
                .link_target(path)
                .map_or(Value::new(), value::text),
            "resolvedtarget" => value::text(self.spelled(&self.files().resolve(path))),
            _ => value::unknown(),
        }
    }

    pub fn method(&mut self, value: &[Item], name: &str, arguments: &[Value]) -> Value {
        if let ("foreach" | "where", [Item::Code(code)]) = (name, first(arguments)) {
            if name == "where" {
                return self.filter(value, code);
            }
            return self.for_each(value, |walker, item| walker.call_with(code, item));
        }
        self.for_each(value, |walker, item| match item {
            Item::Type(owner) => walker.static_call(owner, name, arguments),
            Item::File(path) => walker.file_method(path, name, arguments),
            Item::Table(table) if name == "getenumerator" => table.iter().map(pair).collect(),
            Item::Code(code) if name.starts_with("invoke") => {
                let given: Vec<_> = arguments.iter().cloned().map(Given::Value).collect();
                walker.call(code, &given, None, Scope::Own)
            }
            _ => match string_method(&item.text(), name, arguments) {
                Some(result) => result,
                None => walker.object_method(name, arguments),
            },
        })
    }

    /// A file's methods do what `[IO.File]` does, with the file as the first argument.
    fn file_method(&mut self, path: &str, name: &str, arguments: &[Value]) -> Value {
        let name = match name {
            "tostring" => return value::text(path),
            "copyto" => "copy",
            "moveto" => "move",
            "createsubdirectory" => "createdirectory",
            other => other,
        };
        self.static_call("file", name, &[&[value::text(path)], arguments].concat())
    }

    pub fn change_files(&mut self, objects: &[Item]) {
        for object in objects {
            if let Item::File(path) = object {
                self.effects().access(Access::Write, path);
            }
        }
    }
}

pub fn first(arguments: &[Value]) -> &[Item] {
    arguments.first().map_or(&[], Vec::as_slice)
}

/// The extension has its dot. That of an unknown name is unknown.
pub fn split_extension(name: &str) -> (&str, &str) {
    match name.rfind('.') {
        Some(dot) => name.split_at(dot),
        None if is_known(name) => (name, ""),
        None => (name, UNKNOWN_TEXT),
    }
}

fn table_property(table: &[(String, Value)], name: &str) -> Value {
    match (entry(table, name), name) {
        (Some(value), _) => value.clone(),
        (None, "keys") => table
            .iter()
            .flat_map(|(key, _)| value::text(key.as_str()))
            .collect(),
        (None, "values") => table.iter().flat_map(|(_, value)| value.clone()).collect(),
        (None, _) => value::unknown(),
    }
}

fn pair((key, value): &(String, Value)) -> Item {
    let key = value::text(key.as_str());
    let entries = [
        ("key", key.clone()),
        ("name", key),
        ("value", value.clone()),
    ];
    Item::Table(Vec::from(entries.map(|(name, value)| (name.to_owned(), value))).into())
}

fn string_method(text: &str, name: &str, arguments: &[Value]) -> Option<Value> {
    let argument = |position: usize| arguments.get(position).map(|value| as_text(value));
    let trimmed: Vec<char> = match arguments {
        [] => vec![' ', '\t', '\r', '\n'],
        _ => value::joined(&arguments.concat(), "").chars().collect(),
    };
    let is_searchable =
        |sought: &String| is_known(sought) && !sought.is_empty() && text.len() <= LONGEST_SEARCHED;
    Some(match name {
        "tostring" if arguments.is_empty() => value::text(text),
        "trim" => value::text(text.trim_matches(&trimmed[..])),
        "trimend" => value::text(text.trim_end_matches(&trimmed[..])),
        "trimstart" => value::text(text.trim_start_matches(&trimmed[..])),
        "tolower" | "tolowerinvariant" => value::text(text.to_lowercase()),
        "toupper" | "toupperinvariant" => value::text(text.to_uppercase()),
        "replace" => {
            let replacement = argument(1).filter(|text| text.len() <= LONGEST_SEARCHED)?;
            value::text(text.replace(&argument(0).filter(is_searchable)?, &replacement))
        }
        "split" => text
            .split(&argument(0).filter(is_searchable)?)
            .flat_map(value::text)
            .collect(),
        "substring" => {
            let start = usize::try_from(as_number(first(arguments))?).ok()?;
            let rest = text.get(start..)?;
            match arguments.get(1) {
                Some(length) => value::text(rest.get(..usize::try_from(as_number(length)?).ok()?)?),
                None if start <= known_start(text).len() => value::text(rest),
                None => return None,
            }
        }
        _ => return None,
    })
}
