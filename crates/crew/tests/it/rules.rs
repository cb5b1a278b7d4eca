use pitcrew_crew::RulesQuery;

use crate::{open, shop, work};

#[tokio::test]
async fn the_first_choice_of_files_wins() {
    let project =
        shop(&[("AGENTS.md", "Known."), ("a.md", "Saved."), ("b.md", "Team."), ("c.md", "Asked.")]);
    let shown = async |files: &[&str], save| {
        let mut query = RulesQuery::default();
        (query.rules_files, query.save) = (files.iter().map(|&name| name.into()).collect(), save);
        let text = open(&project).show_rules(query).await.unwrap().to_string();
        ["Known.", "Saved.", "Team.", "Asked."]
            .into_iter()
            .filter(|it| text.contains(it))
            .collect::<String>()
    };
    assert_eq!(shown(&[], false).await, "Known.");
    shown(&["a.md"], true).await;
    assert_eq!(shown(&[], false).await, "Saved.");
    project.write(".mcp-agent.json", r#"{"rulesFiles": ["b.md"]}"#);
    assert_eq!(shown(&[], false).await, "Team.");
    assert_eq!(shown(&["c.md"], false).await, "Asked.");
}

#[tokio::test]
async fn a_wrong_name_leaves_no_sandbox() {
    let project = shop(&[]);
    let error =
        work(&project, |request| request.rules_files = vec!["gone.md".into()]).await.unwrap_err();
    assert!(error.to_string().contains("gone.md"), "{error}");
    assert!(!project.beside("sandbox-SHOP-1").exists());
}
