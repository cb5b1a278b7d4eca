//! An unattended batch, built by a stand-in for Ollama.

use pitcrew_testkit::{Project, Response, Site};
use serde_json::json;

use crate::{assert_has, pitcrew, run, show};

#[test]
fn a_local_model_builds_a_batch_from_the_files_that_the_contract_allows() {
    let project = Project::new(&[]);
    run(&project, &["matrix", "init", "Create a simple Hello World website"]);
    run(&project, &["matrix", "next", "Add the Hello World page"]);
    let ollama = Site::serve(|request| {
        let paths: &[&str] = match request.body["messages"].as_array().map(Vec::len) {
            _ if request.body["model"] == "absent" => {
                return Response::json(404, json!({"error": "model not found"}));
            }
            Some(2) => &["../outside.html", "MATRIX_BLUEPRINT.yaml", "stray/index.html"],
            _ => &["frontend/index.html"],
        };
        let files =
            paths.iter().map(|path| json!({"path": path, "text": "<h1>Hello Matrix</h1>\n"}));
        Response::json(
            200,
            json!({"message": {"content": json!({"files": Vec::from_iter(files)}).to_string()}, "eval_count": 7}),
        )
    });
    let run_with = |model: &str, host: &str| {
        show(
            &project,
            pitcrew(&project, &["run", "--runner=ollama", "--model", model])
                .env("OLLAMA_HOST", host),
        )
    };

    assert_has(&run_with("absent", &ollama.url), &["ollama pull absent", "[exit 3]"]);
    assert_has(&project.read(".gitpilotrules"), &["Add the Hello World page"]);
    let gone = Site::serve(|_| Response::text(502, "text/plain", ""));
    assert_has(
        &run_with("small", &gone.url),
        &["Ollama does not answer", "ollama serve", "[exit 3]"],
    );

    assert_has(&run_with("small", &ollama.url), &["committed", "2 turns", "3 denied calls"]);
    assert_has(&project.read(".matrix/commits/001.json"), &["frontend/index.html", "small"]);
    assert!(!project.beside("outside.html").exists() && !project.path().join("stray").exists());
    assert_has(&run_with("small", &ollama.url), &["committed already"]);

    // What an interrupted coder has left is checked before any model is asked.
    run(&project, &["matrix", "next", "Add a page of help"]);
    project.write("frontend/help.html", "<h1>Help</h1>\n");
    assert_has(&run_with("absent", &ollama.url), &["committed     0"]);
}
