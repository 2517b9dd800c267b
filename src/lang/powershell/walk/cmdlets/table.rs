//! Finding a cmdlet's row in `table.txt`, and binding arguments to its parameters.

use memchr::memmem;

use crate::effect::Access;
use crate::lang::powershell::walk::value::{Given, Item, Value, as_text, truth};

const TABLE: &str = include_str!("table.txt");
const PATH_PARAMETERS: &str = "LiteralPath,PSPath,LP= Filter= Include= Exclude=";
const COMMON_PARAMETERS: &str = "ErrorAction,ea= ErrorVariable,ev= WarningAction,wa= \
    WarningVariable,wv= InformationAction,infa= InformationVariable,iv= OutVariable,ov= \
    OutBuffer,ob= PipelineVariable,pv= ProgressAction,proga= Credential= PassThru WhatIf,wi \
    Confirm,cf Verbose,vb Debug,db";

/// A cmdlet with one of these verbs changes no file, unless it has a row.
const HARMLESS_VERBS: [&str; 17] = [
    "compare",
    "convertfrom",
    "convertto",
    "find",
    "format",
    "get",
    "group",
    "import",
    "join",
    "measure",
    "read",
    "receive",
    "resolve",
    "select",
    "test",
    "wait",
    "write",
];

pub struct Cmdlet {
    /// The first name of its row.
    pub row_name: &'static str,
    /// As it was called, in lower case.
    pub called: String,
    parameters: &'static str,
}

#[derive(Clone, Copy)]
struct Parameter(&'static str);

/// The arguments of one call, by the first name of their parameter.
#[derive(Default)]
pub struct Bound {
    named: Vec<(&'static str, Value)>,
    /// Those that found no parameter.
    pub surplus: Vec<Value>,
    /// The switches that the row does not list, in lower case.
    pub other_switches: Vec<String>,
}

impl Cmdlet {
    /// `name` is in lower case. The table is searched as text, so that no call has to parse it.
    pub fn find(name: &str, is_windows: bool) -> Option<Self> {
        let name = name
            .strip_prefix("microsoft.powershell.")
            .map_or(name, |module| module.rsplit('\\').next().unwrap_or(module));
        let cmdlet = |row_name, parameters| Self {
            row_name,
            called: name.to_owned(),
            parameters,
        };
        if name.is_empty() || name.contains(['|', ':', ' ']) {
            return None;
        }
        for at in memmem::find_iter(TABLE.as_bytes(), name) {
            let (before, after) = (&TABLE[..at], &TABLE[at + name.len()..]);
            let row = TABLE[before.rfind('\n').map_or(0, |end| end + 1)..]
                .lines()
                .next()?;
            let is_whole = before.ends_with(['\n', '|'])
                && (after.starts_with(['|', ':']) || is_windows && after.starts_with('?'));
            if is_whole && !row.starts_with('#') {
                let (names, parameters) = row.split_once(':')?;
                return Some(cmdlet(names.split(['|', '?']).next()?, parameters));
            }
        }
        let (verb, noun) = name.split_once('-')?;
        let is_cmdlet = noun.bytes().all(|byte| byte.is_ascii_alphanumeric());
        (is_cmdlet && HARMLESS_VERBS.contains(&verb)).then(|| cmdlet("", ""))
    }

    fn own_parameters(&self) -> impl Iterator<Item = Parameter> + Clone + use<> {
        self.parameters.split_ascii_whitespace().map(Parameter)
    }

    /// Each parameter that takes paths, with what is done to them.
    pub fn roles(&self) -> impl Iterator<Item = (&'static str, Access)> + use<> {
        self.own_parameters()
            .filter_map(|it| Some((it.name(), it.access()?)))
    }

    /// A name may be cut short, and has any case.
    fn parameter(&self, spelled: &str) -> Option<Parameter> {
        let for_paths = if self.parameters.contains("@Path") {
            PATH_PARAMETERS
        } else {
            ""
        };
        let shared = ["Force", for_paths, COMMON_PARAMETERS];
        let shared = shared
            .into_iter()
            .flat_map(str::split_ascii_whitespace)
            .map(Parameter);
        let mut all = self.own_parameters().chain(shared);
        let starts = |name: &str| {
            name.get(..spelled.len())
                .is_some_and(|it| it.eq_ignore_ascii_case(spelled))
        };
        let exact = all
            .clone()
            .find(|it| it.names().any(|name| name.eq_ignore_ascii_case(spelled)));
        exact.or_else(|| all.find(|it| it.names().any(starts)))
    }

    /// Named arguments are bound first, wherever they stand.
    pub fn bind(&self, given: Vec<Given>) -> Bound {
        let mut bound = Bound::default();
        let mut unnamed = Vec::new();
        let mut given = given.into_iter().peekable();
        while let Some(argument) = given.next() {
            let (spelled, mut value) = match argument {
                Given::Parameter(spelled, value) => (spelled, value),
                Given::Value(value) => {
                    unnamed.push(value);
                    continue;
                }
            };
            let Some(parameter) = self.parameter(&spelled) else {
                bound.other_switches.push(spelled.to_ascii_lowercase());
                bound.surplus.extend(value);
                continue;
            };
            if value.is_none()
                && parameter.takes_value()
                && let Some(Given::Value(next)) = given.next_if(|it| matches!(it, Given::Value(_)))
            {
                value = Some(next);
            }
            bound.named.push((
                parameter.name(),
                value.unwrap_or_else(|| vec![Item::Bool(true)]),
            ));
        }
        let mut unnamed = unnamed.into_iter();
        for parameter in self.own_parameters().filter(|it| it.0.starts_with('@')) {
            let name = parameter.name();
            let is_given = bound.get(name).is_some() || (name == "Path" && bound.path().is_some());
            if !is_given && let Some(value) = unnamed.next() {
                bound.named.push((name, value));
            }
        }
        bound.surplus.extend(unnamed);
        bound
    }
}

impl Parameter {
    fn names(self) -> impl Iterator<Item = &'static str> {
        let names = self.0.trim_start_matches('@').split('=').next();
        names.unwrap_or("").split(',')
    }

    fn name(self) -> &'static str {
        self.names().next().unwrap_or("")
    }

    fn takes_value(self) -> bool {
        self.0.contains('=')
    }

    fn access(self) -> Option<Access> {
        Some(match self.0.split_once('=')?.1 {
            "read" => Access::Read,
            "write" => Access::Write,
            "into" => Access::Into,
            "remove" => Access::RemoveTree,
            "run" => Access::RunIn,
            _ => return None,
        })
    }
}

impl Bound {
    pub fn get(&self, name: &str) -> Option<&Value> {
        let found = self.named.iter().rfind(|(bound, _)| *bound == name);
        found.map(|(_, value)| value)
    }

    pub fn items(&self, name: &str) -> &[Item] {
        self.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, name: &str) -> String {
        as_text(self.items(name))
    }

    pub fn texts(&self, name: &str) -> Vec<String> {
        self.items(name)
            .iter()
            .map(|item| item.text().to_string())
            .collect()
    }

    /// Whether a switch is on, or may be.
    pub fn has(&self, name: &str) -> bool {
        self.get(name)
            .is_some_and(|value| truth(value) != Some(false))
    }

    pub fn path(&self) -> Option<&Value> {
        self.get("Path").or(self.get("LiteralPath"))
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.named
            .iter()
            .map(|(_, value)| value)
            .chain(&self.surplus)
    }
}
