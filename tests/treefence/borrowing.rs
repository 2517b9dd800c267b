//! Worktrees that would test the main checkout's code, with the real tools.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::client::{self, agent, bash, call};
use crate::support::{Answer, Sandbox, TREEFENCE, write};

const COMMIT: &str = "git add . && git commit -qm project";

/// What an agent is told at its start.
fn told(sandbox: &Sandbox, worktree: &Path) -> String {
    let reply = sandbox.hook("SessionStart", worktree, json!({"source": "startup"}));
    let reply: Value = serde_json::from_str(&reply.ok()).unwrap_or_default();
    let context = reply["hookSpecificOutput"]["additionalContext"].as_str();
    context.unwrap_or("").to_owned()
}

fn cure(sandbox: &Sandbox, worktree: &Path) -> Option<String> {
    let text = told(sandbox, worktree);
    let (before, _) = text.split_once("` at the top of the worktree")?;
    Some(before.rsplit('`').next()?.to_owned())
}

/// `probe` prints whose code it ran: main's before the cure, and the worktree's after it.
#[track_caller]
fn assert_cured(sandbox: &Sandbox, worktree: &Path, setup: &str, probe: &str) {
    assert_eq!(sandbox.sh(worktree, &format!("{setup}\n{probe}")), "main");
    let cure = cure(sandbox, worktree).unwrap();
    assert_eq!(sandbox.bash(worktree, &cure), Answer::Pass, "{cure}");
    let script = format!("{setup}\n{{ {cure}; }} >&2\n{probe}");
    assert_eq!(sandbox.sh(worktree, &script), "own");
    assert_eq!(self::cure(sandbox, worktree), None);
}

/// An installed npm workspace.
fn node_project() -> Sandbox {
    let sandbox = Sandbox::new();
    let file = |path: &str, text: &str| write(sandbox.main.join(path), text);
    file("package.json", r#"{"workspaces": ["packages/*"]}"#);
    file(
        "packages/lib/package.json",
        r#"{"name": "@demo/lib", "version": "1.0.0"}"#,
    );
    file("packages/lib/index.js", "console.log('main')");
    file(
        ".npmrc",
        "offline=true\naudit=false\nupdate-notifier=false\n",
    );
    sandbox.sh(&sandbox.main, COMMIT);
    let link = "mkdir -p node_modules/@demo && ln -s ../../packages/lib node_modules/@demo/lib";
    sandbox.sh(&sandbox.main, link);
    sandbox
}

#[test]
#[ignore = "needs node and npm"]
fn node_runs_mains_package_until_the_cure() {
    let sandbox = node_project();
    let (climbing, linked) = (sandbox.worktree("climbing"), sandbox.worktree("linked"));
    sandbox.sh(&linked, "ln -s ../../../node_modules .");
    let probe = "node -e 'require(\"@demo/lib\")'";
    for worktree in [climbing, linked] {
        write(worktree.join("packages/lib/index.js"), "console.log('own')");
        assert_cured(&sandbox, &worktree, "", probe);
    }
    assert_eq!(sandbox.sh(&sandbox.main, probe), "main");
}

#[test]
fn the_cure_names_the_projects_package_manager() {
    let sandbox = node_project();
    for (manager, lock) in [
        ("pnpm", "pnpm-lock.yaml"),
        ("yarn", "yarn.lock"),
        ("bun", "bun.lock"),
    ] {
        let worktree = sandbox.worktree(manager);
        write(worktree.join(lock), "");
        // A tool's cache is no install.
        write(worktree.join("node_modules/.vite/results.json"), "");
        assert_eq!(
            cure(&sandbox, &worktree),
            Some(format!("{manager} install"))
        );
    }
}

#[test]
fn dependencies_matter_once_the_manifests_differ() {
    let sandbox = Sandbox::new();
    write(
        sandbox.main.join("package.json"),
        r#"{"dependencies": {"a": "1"}}"#,
    );
    sandbox.sh(&sandbox.main, COMMIT);
    let worktree = sandbox.worktree("feat");
    assert_eq!(cure(&sandbox, &worktree), None);
    write(sandbox.main.join("node_modules/a/index.js"), "");
    assert!(told(&sandbox, &worktree).contains("Before you change a dependency"));
    write(
        worktree.join("package.json"),
        r#"{"dependencies": {"a": "2"}}"#,
    );
    assert!(told(&sandbox, &worktree).contains("Before you build or test"));
    write(worktree.join("package.json"), "[broken");
    assert_eq!(cure(&sandbox, &worktree), None);
    assert_eq!(cure(&sandbox, &sandbox.main), None);
}

/// A build backend that needs no download.
const BACKEND: &str = r#"
import os, zipfile
def build_editable(folder, config_settings=None, metadata_directory=None):
    name = "demo-1-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("demo.pth", os.path.abspath("src"))
        wheel.writestr("demo-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: demo\nVersion: 1\n")
        wheel.writestr("demo-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("demo-1.dist-info/RECORD", "")
    return name
"#;

fn python_project() -> Sandbox {
    let sandbox = Sandbox::new();
    let manifest =
        "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n";
    write(sandbox.main.join("pyproject.toml"), manifest);
    write(sandbox.main.join("backend.py"), BACKEND);
    write(sandbox.main.join("src/app.py"), "print('main')");
    sandbox.sh(&sandbox.main, COMMIT);
    sandbox
}

#[test]
#[ignore = "needs python3 with venv"]
fn python_runs_mains_module_until_the_cure() {
    let sandbox = python_project();
    let offline = "export PIP_NO_INDEX=1 PIP_DISABLE_PIP_VERSION_CHECK=1";
    let install = "/usr/bin/python3 -m venv .venv && .venv/bin/pip install -e .";
    sandbox.sh(&sandbox.main, &format!("{offline}\n{install}"));
    let worktree = sandbox.worktree("feat");
    write(worktree.join("src/app.py"), "print('own')");
    let setup = format!("{offline}\n. ../../../.venv/bin/activate");
    assert_cured(&sandbox, &worktree, &setup, "python -c 'import app'");
}

#[test]
fn each_form_of_editable_install_is_found_in_the_active_environment() {
    let mut sandbox = python_project();
    let worktree = sandbox.worktree("feat");
    let environment = sandbox.tmp.join("env");
    write(environment.join("pyvenv.cfg"), "");
    sandbox.sh(
        &environment,
        "mkdir bin && touch bin/python3 && chmod +x bin/python3",
    );
    sandbox.path = format!("{}/bin:{}", environment.display(), sandbox.path.display()).into();
    write(worktree.join("uv.lock"), "");
    for (name, text) in [
        ("demo.pth", "# note\nTOP/src\n"),
        ("demo.egg-link", "TOP/src\n../"),
        (
            "__editable___demo_1_finder.py",
            "MAPPING: dict[str, str] = {'app': 'TOP/src/app'}\n",
        ),
    ] {
        let file = environment.join("lib/python3.12/site-packages").join(name);
        let uv = Some("uv sync --all-packages");
        for (top, expected) in [(&sandbox.main, uv), (&sandbox.tmp, None), (&worktree, None)] {
            write(&file, text.replace("TOP", top.to_str().unwrap()));
            assert_eq!(cure(&sandbox, &worktree).as_deref(), expected, "{name}");
        }
    }
}

#[test]
fn a_workspace_that_only_main_has_is_copied() {
    for (workspace, member) in [("Cargo.toml", "app/Cargo.toml"), ("go.work", "app/go.mod")] {
        let sandbox = Sandbox::new();
        write(sandbox.main.join(member), "");
        sandbox.sh(&sandbox.main, COMMIT);
        let worktree = sandbox.worktree("feat");
        assert_eq!(cure(&sandbox, &worktree), None);
        write(sandbox.main.join(workspace), "[workspace]");
        sandbox.sh(&worktree, &cure(&sandbox, &worktree).unwrap());
        assert_eq!(cure(&sandbox, &worktree), None);
    }
}

#[test]
fn doctor_and_list_show_it() {
    let sandbox = node_project();
    sandbox.worktree("feat");
    assert_eq!(
        sandbox.list()["worktrees"][0]["borrowed"][0]["cure"],
        "npm install"
    );
    let list = sandbox.treefence(&sandbox.main, &["list"]).ok();
    assert!(
        list.contains("borrows another checkout's Node code"),
        "{list}"
    );
    let report = sandbox
        .treefence(&sandbox.main, &["doctor", "--json"])
        .json();
    let mut findings = report["findings"].as_array().unwrap().iter();
    let finding = findings.find(|finding| finding["check"] == "borrowed");
    assert!(
        finding.unwrap()["fix"]
            .as_str()
            .unwrap()
            .contains("`npm install`")
    );
}

#[test]
#[ignore = "needs the Claude Code client"]
fn the_model_reads_it_once_before_its_first_command() {
    let sandbox = node_project();
    sandbox.treefence(&sandbox.home, &["install"]).ok();
    let times = |context: &str| context.matches("run `npm install`").count();
    let mut session = client::command(&sandbox);
    let started = client::play(session.args(["--worktree", "x"]), vec![("main", vec![])]);
    assert_eq!(times(&started.context["main"]), 1);
    let steps = vec![
        agent("worker", json!({"isolation": "worktree"})),
        call("EnterWorktree", json!({"name": "y"})),
        bash("true"),
    ];
    let scripts = vec![("main", steps), ("worker", vec![])];
    let later = client::play(&mut client::command(&sandbox), scripts);
    assert_eq!(times(&later.context["worker"]), 1);
    assert_eq!(times(&later.context["main"]), 1);
}

#[test]
fn a_cargo_file_that_cargo_would_not_use_is_not_borrowed() {
    for (mains, own) in [("[package]", "[package]"), ("[workspace]", "[workspace]")] {
        let sandbox = Sandbox::new();
        let worktree = sandbox.worktree("feat");
        write(sandbox.main.join("Cargo.toml"), mains);
        write(worktree.join("rust/Cargo.toml"), own);
        assert_eq!(cure(&sandbox, &worktree), None);
    }
}

/// The finding that `list` gives when `variables` are set.
fn finding_with(sandbox: &Sandbox, variables: &str) -> Value {
    let list = sandbox.sh(
        &sandbox.main,
        &format!("{variables} {TREEFENCE} list --json"),
    );
    serde_json::from_str::<Value>(&list).unwrap()["worktrees"][0]["borrowed"][0].clone()
}

#[test]
fn go_follows_gowork_and_keeps_modules_outside_the_repository() {
    let sandbox = Sandbox::new();
    write(sandbox.worktree("feat").join("app/go.mod"), "");
    write(sandbox.main.join("go.work"), "use (\n./app\n../shared\n)\n");
    let cure = finding_with(&sandbox, "GOWORK=auto")["cure"].to_string();
    let outside = format!("-dropuse ../shared -use {}/shared", sandbox.home.display());
    assert!(cure.contains(&outside), "{cure}");
    let prefix = finding_with(&sandbox, "GOWORK=$PWD/go.work")["prefix"].to_string();
    assert!(prefix.contains("feat/go.work"), "{prefix}");
    assert_eq!(finding_with(&sandbox, "GOWORK=off"), Value::Null);
}

#[test]
fn a_package_that_pnpm_hoisted_or_that_was_copied_is_the_projects_own_code() {
    let hoisted = "mkdir -p node_modules/.pnpm/node_modules; ln -s ~/repo/lib node_modules/.pnpm/node_modules";
    for (version, install) in [
        ("workspace:*", hoisted),
        ("file:lib", "mkdir node_modules; cp -r lib node_modules"),
    ] {
        let sandbox = Sandbox::new();
        write(
            sandbox.main.join("package.json"),
            json!({"dependencies": {"lib": version}}).to_string(),
        );
        write(sandbox.main.join("lib/index.js"), "");
        sandbox.sh(&sandbox.main, &format!("{COMMIT}; {install}"));
        let said = told(&sandbox, &sandbox.worktree("feat"));
        assert!(
            said.contains("Before you build or test"),
            "{version}: {said}"
        );
    }
}

#[test]
fn the_cure_first_removes_links_into_main_and_copies_yarns_lock() {
    let sandbox = node_project();
    let worktree = sandbox.worktree("feat");
    sandbox.sh(
        &worktree,
        "mkdir node_modules; ln -s ~/repo/node_modules/* node_modules; touch ~/repo/yarn.lock",
    );
    // It is no member of the workspace.
    sandbox.sh(
        &worktree,
        "mkdir docs; echo {} > docs/package.json; touch docs/package-lock.json",
    );
    let lock = sandbox.main.join("yarn.lock");
    let expected = format!(
        "rm -r ./node_modules && cp {} ./yarn.lock && yarn install",
        lock.display()
    );
    assert_eq!(sandbox.bash(&worktree, &expected), Answer::Pass);
    assert_eq!(cure(&sandbox, &worktree), Some(expected));
    assert!(!told(&sandbox, &worktree).contains("./docs"));
}

/// A project whose `.venv` has an editable install and pytest, and its worktree.
fn with_mains_environment() -> (Sandbox, PathBuf) {
    let sandbox = python_project();
    sandbox.sh(
        &sandbox.main,
        "packages=.venv/lib/python3.12/site-packages
         mkdir -p .venv/bin $packages/pytest-8.dist-info $packages/pytest_cov-5.dist-info
         touch .venv/pyvenv.cfg; echo VIRTUAL_ENV=$PWD/.venv > .venv/bin/activate
         echo $PWD/src > $packages/demo.pth",
    );
    let worktree = sandbox.worktree("feat");
    (sandbox, worktree)
}

#[test]
fn the_python_cure_brings_pytest_and_passes_the_guard_while_mains_environment_is_active() {
    let (mut sandbox, worktree) = with_mains_environment();
    let programs = sandbox.main.join(".venv/bin");
    sandbox.path = format!("{}:{}", programs.display(), sandbox.path.display()).into();
    let cure = cure(&sandbox, &worktree).unwrap();
    assert!(cure.ends_with("pip install pytest pytest_cov"), "{cure}");
    assert_eq!(sandbox.bash(&worktree, &cure), Answer::Pass);
    sandbox
        .bash(&worktree, "python -m pip install -e .")
        .denied();
    let prefix = finding_with(&sandbox, "")["prefix"].clone();
    assert_eq!(
        prefix,
        format!(". {}/.venv/bin/activate &&", worktree.display())
    );
}

#[test]
fn an_empty_copied_or_shared_environment_is_no_cure() {
    let (sandbox, worktree) = with_mains_environment();
    let cure = |variables| {
        finding_with(&sandbox, variables)["cure"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let shared = cure("UV_PROJECT_ENVIRONMENT=$PWD/.venv");
    let choice = format!("export UV_PROJECT_ENVIRONMENT={}/.venv", worktree.display());
    assert!(shared.starts_with(&choice), "{shared}");
    write(worktree.join(".venv/pyvenv.cfg"), "");
    assert!(cure("VIRTUAL_ENV=$PWD/.venv").contains("install -e ."));
    sandbox.sh(
        &worktree,
        "cp -r ~/repo/.venv .; echo $PWD/src > .venv/lib/*/*/demo.pth",
    );
    assert!(cure("").starts_with("rm -r ./.venv"));
}
