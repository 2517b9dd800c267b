//! Cmdlets that work on the pipeline, run code, or define something.

use super::Invocation;
use crate::lang::powershell::walk::calls::Scope;
use crate::lang::powershell::walk::operators::compare;
use crate::lang::powershell::walk::state::Definition;
use crate::lang::powershell::walk::value::{self, Given, Item, Value, joined, short_type};
use crate::lang::powershell::walk::walker::Walker;

impl Walker<'_> {
    pub(super) fn control_cmdlet(&mut self, name: &str, call: &Invocation) -> Option<Value> {
        let bound = &call.bound;
        Some(match name {
            "foreach-object" => self.for_each_object(call),
            "where-object" => self.where_object(call),
            "select-object" if bound.has("ExpandProperty") => self.property(
                call.objects(),
                &bound.text("ExpandProperty").to_ascii_lowercase(),
            ),
            "select-object" if takes_one_line(call) => self.any_item(call.objects()),
            // Which of the items go on is not worked out, so any of them may.
            "select-object" | "sort-object" => call.objects().to_vec(),
            "write-output" => [call.objects(), &bound.surplus.concat()].concat(),
            "write-host" => Value::new(),
            "invoke-expression" => {
                let text = call.given_or_piped("Command");
                self.run_text(&joined(text, "\n"))
            }
            "invoke-command" if bound.has("ComputerName") => value::unknown(),
            "invoke-command" => self.in_folder(call, |walker| {
                let arguments = bound.items("ArgumentList").iter();
                let given: Vec<_> = arguments
                    .map(|item| Given::Value(vec![item.clone()]))
                    .collect();
                match bound.items("ScriptBlock") {
                    [Item::Code(code)] => walker.call(code, &given, None, Scope::Own),
                    _ => walker.run_file(&bound.text("FilePath"), &given, Scope::Own),
                }
            }),
            "start-process" => self.in_folder(call, |walker| {
                // The arguments are joined, and the program splits them again.
                let line = bound
                    .text("ArgumentList")
                    .replace('\\', "\\\\")
                    .replace('\'', "\\'");
                let words =
                    shell_words::split(&line).unwrap_or_else(|_| bound.texts("ArgumentList"));
                let argv = [vec![bound.text("FilePath").replace('\\', "/")], words].concat();
                walker.run_native(&argv, None, false)
            }),
            "import-module" if bound.text("Name").to_ascii_lowercase().ends_with(".psm1") => {
                self.run_file(&bound.text("Name"), &[], Scope::Callers)
            }
            "new-object" => {
                let arguments = bound.items("ArgumentList").iter();
                let arguments: Vec<_> = arguments.map(|item| vec![item.clone()]).collect();
                match bound.get("Property") {
                    Some(properties) => properties.clone(),
                    None => {
                        self.static_call(&short_type(&bound.text("TypeName")), "new", &arguments)
                    }
                }
            }
            "set-variable" => {
                let value = call.given_or_piped("Value");
                self.set_variable(&bound.text("Name"), value.to_vec());
                Value::new()
            }
            "set-alias" => {
                let alias = Definition::Alias(bound.text("Value"));
                self.state
                    .commands
                    .insert_mut(bound.text("Name").to_lowercase(), alias);
                Value::new()
            }
            _ => return None,
        })
    }

    fn for_each_object(&mut self, call: &Invocation) -> Value {
        let bound = &call.bound;
        let mut output = Value::new();
        let stages = ["Begin", "Process", "Parallel", "End"].map(|name| (name, bound.items(name)));
        let surplus = bound.surplus.concat();
        for (name, items) in stages.into_iter().chain([("Process", &surplus[..])]) {
            for item in items {
                output.extend(match item {
                    Item::Code(code) if matches!(name, "Begin" | "End") => {
                        self.call(code, &[], None, Scope::Callers)
                    }
                    Item::Code(code) => {
                        self.for_each(call.objects(), |it, item| it.call_with(code, item))
                    }
                    member => match member.text().to_ascii_lowercase() {
                        name if name == "delete" => self.method(call.objects(), &name, &[]),
                        name => self.property(call.objects(), &name),
                    },
                });
            }
        }
        output
    }

    /// With a script block, or as `Where-Object Name -like 'a*'`.
    fn where_object(&mut self, call: &Invocation) -> Value {
        let bound = &call.bound;
        if let [Item::Code(test)] = bound.items("Property") {
            return self.filter(call.objects(), test);
        }
        let property = bound.text("Property").to_ascii_lowercase();
        let operator = bound.other_switches.first().map_or("", String::as_str);
        self.for_each(call.objects(), |walker, item| {
            let left = walker.property(std::slice::from_ref(item), &property);
            match compare(&left, operator, bound.items("Value")) {
                Some(false) => Value::new(),
                _ => vec![item.clone()],
            }
        })
    }

    /// Walks what runs in `-WorkingDirectory`, if that is given.
    fn in_folder(&mut self, call: &Invocation, walk: impl FnOnce(&mut Self) -> Value) -> Value {
        let Some(folder) = self.full_path(&call.bound.text("WorkingDirectory")) else {
            return walk(self);
        };
        let before = self.state.env.clone();
        let physical = self.files().resolve(&folder);
        self.state.env.move_to(&physical, &physical);
        let output = walk(self);
        self.state.env = before;
        output
    }
}

fn takes_one_line(call: &Invocation) -> bool {
    let takes_one = call.bound.text("First") == "1" || call.bound.text("Last") == "1";
    takes_one && call.objects().len() <= 16 && matches!(call.objects(), [Item::Text(_), ..])
}
