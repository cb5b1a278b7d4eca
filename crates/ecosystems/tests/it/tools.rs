//! The folders and variables that tools use.

use std::path::Path;

use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::{paths, tools};

#[test]
fn a_folder_is_known_by_its_name() {
    for name in ["node_modules", ".venv", "vendor", "shop.egg-info", ".pnp.loader.mjs"] {
        assert!(tools::is_dependency_folder(name) && !tools::is_cache_folder(name), "{name}");
    }
    for name in ["__pycache__", "coverage", "target", ".pytest_cache", ".tox"] {
        assert!(tools::is_cache_folder(name) && !tools::is_dependency_folder(name), "{name}");
    }
    for name in ["src", "dist", "build", "vendors", "egg-info", ""] {
        assert!(!tools::is_cache_folder(name) && !tools::is_dependency_folder(name), "{name}");
    }
    assert!(tools::is_generated_folder("dist") && tools::is_generated_folder(".next"));
    assert!(!tools::is_generated_folder("src") && !tools::is_generated_folder(".github"));
}

#[cfg(unix)]
#[test]
fn each_python_project_is_imported_from_its_source_folder() {
    let line = |files: &[&str]| {
        let files: Vec<_> = files.iter().filter_map(RepoPath::new).collect();
        tools::own_source_first(Path::new("/my shop"), &files)
    };
    assert_eq!(line(&["package.json", "src/cart.js"]), "");
    assert_eq!(
        line(&["api/setup.py", "api/src/api/a.py", "web/setup.cfg", "web/src/__init__.py"]),
        "export PYTHONPATH='/my shop/api/src:/my shop/web/'\"${PYTHONPATH:+:$PYTHONPATH}\"\n"
    );
    assert!(line(&["src/cart.py"]).contains("='/my shop/src'"));
}

#[test]
fn a_run_gets_the_mirror_from_each_settings_file_and_no_login() {
    let address = "https://me:hunter2@mirror.example/all";
    for (path, text) in [
        (
            ".m2/settings.xml",
            "<settings><servers><server><password>hunter2</password></server></servers><properties><pw>hunter2</pw><a.url>URL</a.url></properties><mirrors><url>${a.url}</url></mirrors></settings>",
        ),
        (
            ".gradle/gradle.properties",
            "nexusPw=hunter2\nhookUrl=https://a/hunter2\nrepoUrl=https://me:a/hunter2@b\nmirrorUrl=URL\n",
        ),
        (".gradle/init.gradle", "repositories { maven { url 'URL' } }"),
        (
            ".nuget/NuGet/NuGet.Config",
            "<configuration><packageSources><add key='a' value='URL'/></packageSources><packageSourceCredentials><a><add key='Pw' value='hunter2'/></a></packageSourceCredentials></configuration>",
        ),
        (
            ".bundle/config",
            "---\nBUNDLE_GEMS__EXAMPLE: \"me:hunter2\"\nBUNDLE_MIRROR__ALL: \"URL\"\n",
        ),
        (
            ".composer/config.json",
            r#"{"config": {"github-oauth": {"a": "hunter2"}}, "repositories": [{"url": "URL", "options": {"a": "hunter2"}}]}"#,
        ),
        (".bunfig.toml", "[install]\nregistry = { url = 'URL', token = 'hunter2' }\n"),
    ] {
        let file = tools::all(|it| it.settings_files).find(|it| it.path == path).unwrap();
        let text = text.replace("URL", address);
        for text in [text.replace('\n', "\r\n"), text] {
            let kept = file.filter.unwrap()(&text).unwrap();
            assert!(
                kept.contains("https://mirror.example/all") && !kept.contains("hunter2"),
                "{kept}"
            );
        }
    }
    assert!(tools::is_login_variable("BUNDLE_GEMS__EXAMPLE__COM"));
    assert!(!tools::is_login_variable("BUNDLE_MIRROR__ALL"));
}

#[test]
fn a_stacks_habits_say_what_is_test_code() {
    for (path, is_test_code) in [
        ("app/src/main/java/shop/test/AbTest.java", false),
        ("app/src/integrationTest/kotlin/Carts.kt", true),
        ("tests/fixtures/src/main/java/Cart.java", true),
        ("Shop.UnitTests/Prices.cs", true),
        ("Shop/Prices.cs", false),
        ("src/Cart/Tests/Prices.php", true),
        ("src/cart_unittest.cc", true),
    ] {
        assert_eq!(paths::is_test_code(&RepoPath::new(path).unwrap()), is_test_code, "{path}");
    }
}
