//! The .NET calls that write a file or build a path.
//!
//! Unlike a cmdlet, such a call counts from the folder in which PowerShell started, expands no
//! wildcard, and on Unix takes `\` for a part of a name.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::members::{first, split_extension};
use super::operators;
use super::value::{self, Item, Value, as_text, truth};
use super::walker::Walker;
use crate::effect::Access::{self, Into, MakeDir, Read, Remove, RemoveTree, Replace, Write};
use crate::machine::Entry;
use crate::path::partial::{UNKNOWN_TEXT, base_name, dir_name, is_known, join};

/// What a call does with its first and its second path.
type Accesses = [Option<Access>; 2];

impl Walker<'_> {
    /// `owner` is a short type name. A constructor is called `new`, and a property has no arguments.
    pub fn static_call(&mut self, owner: &str, name: &str, arguments: &[Value]) -> Value {
        if let Some(accesses) = accesses(owner, name, arguments) {
            self.touch_arguments(accesses, arguments);
            let path = self.dotnet_path(&as_text(first(arguments)));
            match (name, arguments.get(1)) {
                ("createdirectory", _) => return vec![Item::File(path.into())],
                ("createsymboliclink", Some(target)) => {
                    self.effects()
                        .remember(&path, Entry::LinkTo(&as_text(target)));
                }
                ("writealltext", Some(text)) => {
                    self.effects()
                        .remember(&path, Entry::Text(as_text(text).into()));
                }
                _ => {}
            }
            return value::unknown();
        }
        let text = as_text(first(arguments));
        let rest = arguments.get(1..).unwrap_or_default().concat();
        match (owner, name) {
            ("path", _) => self.path_call(name, &arguments.concat()),
            ("fileinfo" | "directoryinfo", "new") => {
                vec![Item::File(self.dotnet_path(&text).into())]
            }
            ("directory", "getparent") => {
                vec![Item::File(dir_name(&self.dotnet_path(&text)).into())]
            }
            ("directory", "getfiles" | "enumeratefiles" | "getdirectories") => {
                value::text(join(&self.dotnet_path(&text), UNKNOWN_TEXT))
            }
            (_, "getcurrentdirectory" | "currentdirectory") => value::text(self.dotnet_path(".")),
            ("directory", "setcurrentdirectory") => {
                let folder = self.dotnet_path(&text);
                self.start_dir = self.files().resolve(&folder).into();
                Value::new()
            }
            ("environment", "getenvironmentvariable") => self.environment_variable(&text),
            ("environment", "setenvironmentvariable") => {
                self.set_environment_variable(&text, rest.get(..1).unwrap_or_default());
                Value::new()
            }
            ("environment", "getfolderpath") if text.eq_ignore_ascii_case("UserProfile") => {
                self.home()
            }
            ("fileaccess" | "ziparchivemode", _) => value::text(name),
            ("list" | "arraylist", "new") => Value::new(),
            ("string", "format") => value::text(operators::format(&text, &rest)),
            ("string", "join") => operators::join(&rest, &text),
            ("string", "concat") => operators::join(&arguments.concat(), ""),
            ("regex", "escape") => value::text(regex_lite::escape(&text)),
            ("scriptblock", "create") => vec![Item::Code(self.compile(text.into(), true))],
            // Bytes are kept as their text, which serves for an `-EncodedCommand`.
            ("convert", "tobase64string") if is_known(&text) => {
                let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
                value::text(BASE64_STANDARD.encode(bytes))
            }
            ("process", "start") => {
                let words = as_text(&rest);
                let words = words.split_whitespace().map(str::to_owned);
                self.run_native(
                    &[text].into_iter().chain(words).collect::<Vec<_>>(),
                    None,
                    false,
                )
            }
            _ => value::unknown(),
        }
    }

    /// A method of an object of which nothing is known, such as an XML document or a web client.
    pub fn object_method(&mut self, name: &str, arguments: &[Value]) -> Value {
        match name {
            "save" | "saveas" | "writexml" => self.touch_arguments([Some(Write), None], arguments),
            "downloadfile" => self.touch_arguments([None, Some(Write)], arguments),
            "getbytes" => return first(arguments).to_vec(),
            "getunresolvedproviderpathfrompspath" => {
                return value::text(
                    self.full_path(&as_text(first(arguments)))
                        .unwrap_or_default(),
                );
            }
            _ => {}
        }
        value::unknown()
    }

    fn touch_arguments(&mut self, accesses: Accesses, arguments: &[Value]) {
        for (access, argument) in accesses.into_iter().zip(arguments) {
            if let Some(access) = access
                && !argument.is_empty()
            {
                let path = self.dotnet_path(&as_text(argument));
                match accesses {
                    // A move takes a junction along, and does not empty it.
                    [Some(RemoveTree), Some(_)] if access == RemoveTree => {
                        self.effects().take_away(&path)
                    }
                    _ => self.effects().access(access, &path),
                }
            }
        }
    }

    fn dotnet_path(&self, text: &str) -> String {
        self.cleaned(&self.start_dir, text)
    }

    fn path_call(&mut self, name: &str, arguments: &[Item]) -> Value {
        let mut texts: Vec<String> = arguments.iter().map(|it| it.text().to_string()).collect();
        if self.is_windows() {
            texts = texts.iter().map(|text| text.replace('\\', "/")).collect();
        }
        let path = texts.first().map_or("", String::as_str);
        let (stem, extension) = split_extension(base_name(path));
        value::text(match name {
            "combine" => {
                let is_absolute =
                    |text: &String| text.starts_with('/') || text.get(1..2) == Some(":");
                texts[texts.iter().rposition(is_absolute).unwrap_or(0)..].join("/")
            }
            "join" => texts.join("/"),
            "getfullpath" => self.dotnet_path(path),
            "getdirectoryname" => dir_name(path).to_owned(),
            "getfilename" => base_name(path).to_owned(),
            "getfilenamewithoutextension" => stem.to_owned(),
            "getextension" => extension.to_owned(),
            "changeextension" => join(dir_name(path), &[stem, UNKNOWN_TEXT].concat()),
            "gettemppath" => self.temporary_folder() + "/",
            "gettempfilename" => join(&self.temporary_folder(), UNKNOWN_TEXT),
            "directoryseparatorchar" | "altdirectoryseparatorchar" => "/".to_owned(),
            _ => UNKNOWN_TEXT.to_owned(),
        })
    }
}

fn accesses(owner: &str, name: &str, arguments: &[Value]) -> Option<Accesses> {
    let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    // A file's access follows its mode. An archive has only the mode.
    let access = arguments.get(if owner == "zipfile" { 1 } else { 2 });
    let only_reads = access.is_some_and(|access| as_text(access).eq_ignore_ascii_case("read"));
    Some(match (owner, name) {
        ("file" | "directory", _) => match name {
            "setcurrentdirectory" => return None,
            "createdirectory" => [Some(MakeDir), None],
            "createsymboliclink" => [Some(Replace), None],
            "delete" if arguments.get(1).is_some_and(|it| truth(it) != Some(false)) => {
                [Some(RemoveTree), None]
            }
            "delete" => [Some(Remove), None],
            "copy" => [Some(Read), Some(Write)],
            "move" | "replace" => [Some(RemoveTree), Some(Replace)],
            "open" if !only_reads => [Some(Write), None],
            _ if starts(&["write", "append", "create", "set", "openwrite"]) => [Some(Write), None],
            _ if starts(&["read", "open"]) => [Some(Read), None],
            _ => return None,
        },
        ("streamreader", "new") => [Some(Read), None],
        ("filestream", "new") | ("zipfile", "open") if only_reads => [Some(Read), None],
        // A writer over a stream gets an unknown path, which leads nowhere else.
        ("streamwriter" | "filestream" | "xmltextwriter", "new")
        | ("xmlwriter", "create")
        | ("zipfile", "open") => [Some(Write), None],
        ("zipfile", "createfromdirectory") => [Some(Read), Some(Write)],
        ("zipfile", "extracttodirectory") => [Some(Read), Some(Into)],
        _ => return None,
    })
}
