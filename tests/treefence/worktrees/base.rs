//! The remote that a new worktree starts from.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn the_default_branch_is_fetched_from_the_remote_that_it_follows() {
    for has_origin in [true, false] {
        let sandbox = Sandbox::new();
        if has_origin {
            sandbox.add_origin();
        }
        sandbox.sh(
            &sandbox.main,
            "git clone -q . ../upstream && git remote add upstream ../upstream
             git fetch -q upstream && git branch -qu upstream/main && rm .git/FETCH_HEAD",
        );
        let newest = sandbox.commit(&sandbox.home.join("upstream"), "newest");
        assert_eq!(sandbox.head(&sandbox.create("x")), newest);
        assert_eq!(sandbox.hook("Stop", &sandbox.main, json!({})).ok(), "");
    }
}

#[test]
fn each_worktree_with_a_stale_base_is_reported() {
    let sandbox = Sandbox::new();
    std::fs::remove_dir_all(sandbox.add_origin()).unwrap();
    sandbox.sh(&sandbox.main, "rm -f .git/FETCH_HEAD");
    for name in ["first", "second"] {
        sandbox.create(name);
        let news = sandbox.hook("Stop", &sandbox.main, json!({})).ok();
        assert!(
            news.contains(&format!("{name} may be out of date")),
            "{news}"
        );
    }
}
