//! Packages whose `prepare` script sets up git hooks, which all checkouts share.

use crate::case::Case;

/// Each hook writes the folder in which it ran to `hook-ran`.
struct HookManager {
    package: &'static str,
    prepare: &'static str,
    config: (&'static str, &'static str),
}

const HUSKY: HookManager = HookManager {
    package: "husky",
    prepare: "husky",
    config: (".husky/pre-commit", "pwd > hook-ran\n"),
};
const LEFTHOOK: HookManager = HookManager {
    package: "lefthook",
    prepare: "lefthook install",
    config: (
        "lefthook.yml",
        "pre-commit: {commands: {mark: {run: pwd > hook-ran}}}\n",
    ),
};
const SIMPLE_GIT_HOOKS: HookManager = HookManager {
    package: "simple-git-hooks",
    prepare: "simple-git-hooks",
    config: (
        ".simple-git-hooks.json",
        r#"{"pre-commit": "pwd > hook-ran"}"#,
    ),
};

const COMMIT: &str = "echo more >> README.md && git commit -qam more";
const SAVE_HOOKS_PATH: &str = "git config --default unset core.hooksPath > ~/hooks-path";
const SAME_HOOKS_PATH: &str = "git config --default unset core.hooksPath | diff ~/hooks-path -";

impl HookManager {
    fn set_up(&self, then: &str) -> String {
        let Self {
            package, prepare, ..
        } = self;
        format!(
            "npm_config_ignore_scripts=true add_packages {package}
             npm pkg set scripts.prepare='{prepare}'
             {then}
             {SAVE_HOOKS_PATH}"
        )
    }

    /// The person has installed the package in main, and its hooks run in both checkouts.
    fn check_when_main_uses_it(&self) {
        Case {
            files: &[("package.json", "{}"), self.config],
            set_up: &self.set_up("npm ci"),
            agent: &["npm ci", COMMIT],
            person: &[SAME_HOOKS_PATH, COMMIT],
            outputs: &["hook-ran"],
            ..Case::default()
        }
        .check();
    }

    /// Main has a handwritten hook, which the install would replace or switch off.
    fn check_when_main_has_its_own_hook(&self) {
        let own_hook = "printf '#!/bin/sh\\ntouch ~/own-hook-ran\\n' > .git/hooks/pre-commit
                        chmod +x .git/hooks/pre-commit";
        Case {
            files: &[("package.json", "{}"), self.config],
            set_up: &self.set_up(own_hook),
            agent: &["npm ci"],
            protected: &[SAME_HOOKS_PATH, COMMIT, "ls ~/own-hook-ran"],
            ..Case::default()
        }
        .check();
    }
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn husky_as_in_main() {
    HUSKY.check_when_main_uses_it();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn husky_leaves_mains_own_hook() {
    HUSKY.check_when_main_has_its_own_hook();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn lefthook_as_in_main() {
    LEFTHOOK.check_when_main_uses_it();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn lefthook_leaves_mains_own_hook() {
    LEFTHOOK.check_when_main_has_its_own_hook();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn simple_git_hooks_as_in_main() {
    SIMPLE_GIT_HOOKS.check_when_main_uses_it();
}

#[test]
#[ignore = "needs root, the client and the toolchains"]
fn simple_git_hooks_leaves_mains_own_hook() {
    SIMPLE_GIT_HOOKS.check_when_main_has_its_own_hook();
}
