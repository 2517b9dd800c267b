//! `treefence agents`.

use serde_json::{Value, json};

use crate::support::fixture::{column, example};
use crate::support::{Sandbox, TREEFENCE, run, write};

fn with_examples() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in [
        "agents/bulk-editor.md",
        "agents/lean-worker.md",
        "agents/reviewer.md",
    ] {
        write(sandbox.main.join(".claude").join(name), example(name));
    }
    sandbox
}

fn profiles(sandbox: &Sandbox) -> Value {
    sandbox
        .treefence(&sandbox.main, &["agents", "--json"])
        .json()
}

#[test]
fn tools_isolation_and_memory_are_shown() {
    let sandbox = with_examples();
    sandbox.claude_settings(json!({"worktree": {"baseRef": "head"}}));
    write(
        sandbox.claude_config().join("agents/reviewer.md"),
        "---\nname: reviewer\ndescription: Shadowed\n---\n",
    );
    let agents = &profiles(&sandbox)["agents"];
    assert_eq!(
        column(agents, "name"),
        ["bulk-editor", "lean-worker", "reviewer"]
    );
    assert_eq!(
        [
            &agents[0]["isolation"],
            &agents[0]["base_ref"],
            &agents[0]["memory"]["scope"]
        ],
        ["worktree", "head", "local"]
    );
    assert_eq!(
        agents[2]["tools"],
        json!(["Read", "Grep", "Glob", "Write", "Edit"])
    );
    assert_eq!(
        agents[2]["memory"]["folder"],
        json!(sandbox.main.join(".claude/agent-memory/reviewer"))
    );
    let text = sandbox.treefence(&sandbox.main, &["agents"]).ok();
    assert!(
        text.contains("(memory adds Write, Edit)") && text.contains("worktree, base ref head"),
        "{text}"
    );
}

#[test]
fn what_an_agent_loads_is_counted_and_a_heavy_inheritance_is_flagged() {
    let sandbox = with_examples();
    sandbox.claude_settings(json!({"claudeMdExcludes": ["**/excluded.md"]}));
    write(sandbox.claude_config().join("CLAUDE.md"), "user");
    for (file, text) in [
        (
            "CLAUDE.md",
            "Read @docs/big_guide.md but not `@README.md` or a@README.md\n\n```\n@README.md\n```\n",
        ),
        (
            "docs/big_guide.md",
            &("word ".repeat(8000) + "@../CLAUDE.md"),
        ),
        ("CLAUDE.local.md", "<!-- unseen -->\nlocal"),
        ("AGENTS.md", "unused beside CLAUDE.md"),
        (".claude/rules/always.md", "always"),
        (".claude/rules/excluded.md", "excluded"),
        (
            ".claude/rules/sometimes.md",
            "---\npaths:\n  - src/**\n---\nsometimes",
        ),
        (
            ".claude/agent-memory/reviewer/MEMORY.md",
            &"- entry\n".repeat(300),
        ),
    ] {
        write(sandbox.main.join(file), text);
    }
    let agents = &profiles(&sandbox)["agents"];
    let (lean, reviewer) = (&agents[1], &agents[2]);
    let kinds = [
        "prompt",
        "instructions",
        "instructions",
        "import",
        "rule",
        "instructions",
        "memory",
    ];
    assert_eq!(column(&reviewer["loads"], "kind"), kinds);
    assert_eq!(
        [3, 5, 6].map(|at| reviewer["loads"][at]["bytes"].as_u64().unwrap()),
        [40_013, 5, 1600]
    );
    assert!((10_400..11_000).contains(&reviewer["tokens"].as_u64().unwrap()));
    assert!(
        reviewer["warnings"][0]
            .as_str()
            .unwrap()
            .contains("omitClaudeMd: true")
    );
    assert_eq!(
        (column(&lean["loads"], "kind"), &lean["warnings"]),
        (vec!["prompt"], &json!([]))
    );
}

#[test]
fn memory_that_is_switched_off_is_flagged_and_adds_no_tools() {
    let sandbox = with_examples();
    let variable = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
    for (settings, value, cause) in [
        (json!({"autoMemoryEnabled": false}), "", "autoMemoryEnabled"),
        (json!({"env": {variable: "1"}}), "", variable),
        (json!({}), "1", variable),
    ] {
        sandbox.claude_settings(settings);
        let mut command = sandbox.command(TREEFENCE, &sandbox.main);
        let reviewer =
            &run(command.args(["agents", "--json"]).env(variable, value), "").json()["agents"][2];
        assert_eq!(
            reviewer["warnings"],
            json!([format!("its memory is switched off by {cause}")])
        );
        assert_eq!(reviewer["tools_from_memory"], json!([]));
    }
}

#[test]
fn a_file_that_defines_no_agent_is_named_with_the_cause() {
    let sandbox = Sandbox::new();
    let cases = [
        ("\n---\nname: a\ndescription: x\n---\n", "first line"),
        ("---\nname: b\n---\n", "no `description`"),
        ("---\nname: c\ndescription: x\n", "no closing"),
        (
            "---\nname: d\ndescription: x\nstray line\ntools: Read\n---\n",
            "not YAML",
        ),
    ];
    for (number, (text, _)) in cases.iter().enumerate() {
        write(
            sandbox.main.join(format!(".claude/agents/{number}.md")),
            text,
        );
    }
    write(
        sandbox.main.join(".claude/agents/README.md"),
        "# Our agents\n",
    );
    let profiles = profiles(&sandbox);
    let reasons = column(&profiles["unusable"], "reason");
    assert!(
        reasons.len() == cases.len()
            && reasons
                .iter()
                .zip(cases)
                .all(|(reason, (_, cause))| reason.contains(cause)),
        "{reasons:?}"
    );
}

#[test]
fn an_enabled_plugins_agents_carry_its_name() {
    let sandbox = Sandbox::new();
    let register = json!({"plugins": {"kit@market": [{"installPath": sandbox.tmp}]}});
    write(
        sandbox
            .claude_config()
            .join("plugins/installed_plugins.json"),
        register.to_string(),
    );
    write(
        sandbox.tmp.join("agents/code/reviewer.md"),
        example("agents/reviewer.md"),
    );
    assert_eq!(profiles(&sandbox)["agents"], json!([]));
    sandbox.claude_settings(json!({"enabledPlugins": {"kit@market": true}}));
    assert_eq!(
        column(&profiles(&sandbox)["agents"], "name"),
        ["kit:code:reviewer"]
    );
}
