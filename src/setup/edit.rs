//! Adding and removing treefence's hooks while every other byte of the file stays.

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use serde::Deserialize;
use serde_json::Value;

use super::hooks::{self, Handler, Plan, Registered};

/// `text`, whose value is `settings`, with exactly the hooks of `plan`.
pub fn install(text: &str, settings: &Value, plan: &Plan) -> Result<String> {
    let handler = Handler {
        command: plan.program.clone(),
        args: Some(vec!["hook".into()]),
    };
    let present = hooks::registered(settings);
    let root = parse(&with_hooks_key(text, settings))?;
    let events = root
        .object_value_or_set()
        .object_value_or_create("hooks")
        .context("`hooks` is not an object")?;
    for (event, matchers) in plan.entries() {
        let installed: Vec<_> = present
            .iter()
            .filter(|hook| hook.event == event && hook.handler.is_treefence())
            .collect();
        // A timeout that the person has set stays.
        let timeout = installed
            .iter()
            .find_map(|hook| hook.timeout)
            .or(hooks::timeout_for(event));
        let wanted = matchers.iter().cloned().map(|matcher| Registered {
            event: event.into(),
            matcher,
            handler: handler.clone(),
            timeout,
        });
        if installed.into_iter().cloned().eq(wanted) {
            continue;
        }
        let groups = events
            .array_value_or_create(event)
            .with_context(|| format!("`hooks.{event}` is not a list"))?;
        groups.elements().into_iter().for_each(remove_from_group);
        for matcher in matchers {
            let mut group = Vec::new();
            if let Some(matcher) = matcher {
                group.push(("matcher".to_owned(), matcher.into()));
            }
            let mut fields = vec![
                ("type".to_owned(), "command".into()),
                ("command".to_owned(), plan.program.as_str().into()),
                ("args".to_owned(), json!(["hook"])),
            ];
            if let Some(seconds) = timeout {
                fields.push((
                    "timeout".to_owned(),
                    CstInputValue::Number(seconds.to_string()),
                ));
            }
            let handlers = CstInputValue::Array(vec![CstInputValue::Object(fields)]);
            group.push(("hooks".to_owned(), handlers));
            groups.append(CstInputValue::Object(group));
        }
    }
    Ok(root.to_string())
}

/// `text` without treefence's hooks, and without the lists that held nothing else.
pub fn uninstall(text: &str, settings: &Value) -> Result<String> {
    let root = parse(text)?;
    let ours: Vec<_> = hooks::registered(settings)
        .into_iter()
        .filter(|hook| hook.handler.is_treefence())
        .collect();
    if ours.is_empty() {
        return Ok(text.to_owned());
    }
    let Some(top) = root.object_value() else {
        return Ok(text.to_owned());
    };
    let events = top
        .object_value("hooks")
        .context("`hooks` is not an object")?;
    for hook in &ours {
        let Some(groups) = events.array_value(&hook.event) else {
            continue;
        };
        groups.elements().into_iter().for_each(remove_from_group);
        if groups.elements().is_empty() {
            remove_property(&events, &hook.event);
        }
    }
    if events.properties().is_empty() {
        remove_property(&top, "hooks");
    }
    Ok(root.to_string())
}

/// The library spreads an object over several lines when it adds a key, which `uninstall` could not
/// undo. So settings on one line get the key here.
fn with_hooks_key(text: &str, settings: &Value) -> String {
    let lacks_key = settings
        .as_object()
        .is_some_and(|keys| !keys.is_empty() && !keys.contains_key("hooks"));
    let mut text = text.to_owned();
    if lacks_key
        && !text.trim().contains('\n')
        && let Some(inside) = text.trim_end().strip_suffix('}')
    {
        text.insert_str(inside.trim_end().len(), r#","hooks":{}"#);
    }
    text
}

fn parse(text: &str) -> Result<CstRootNode> {
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    Ok(CstRootNode::parse(text, &ParseOptions::default())?)
}

fn remove_from_group(group: CstNode) {
    let is_ours = |node: &CstNode| {
        node.to_serde_value()
            .and_then(|value| Handler::deserialize(value).ok())
            .is_some_and(|hook| hook.is_treefence())
    };
    let Some(handlers) = group
        .as_object()
        .and_then(|group| group.array_value("hooks"))
    else {
        return;
    };
    let (ours, others): (Vec<_>, Vec<_>) = handlers.elements().into_iter().partition(is_ours);
    if others.is_empty() && !ours.is_empty() {
        group.remove();
    } else {
        ours.into_iter().for_each(CstNode::remove);
    }
}

fn remove_property(object: &CstObject, name: &str) {
    if let Some(property) = object.get(name) {
        property.remove();
    }
}
