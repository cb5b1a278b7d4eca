//! Models misspell arguments. One that is ignored, such as `projectPath`, does the wrong thing quietly.

use pitcrew_crew::Roster;
use rmcp::model::{CallToolRequestParams, Tool};
use serde_json::{Map, Value};

use super::agents;

/// Gives each argument the tool's own spelling and form, or says which one it does not take.
/// A call of an agent's own tool becomes one of `run_agent`.
pub(crate) fn conform(request: &mut CallToolRequestParams, roster: &Roster) -> Result<(), String> {
    if let Some(agent) = roster.get(&request.name) {
        conform_to(&agents::tool_of(agent), request)?;
        request
            .arguments
            .get_or_insert_default()
            .insert("agent".to_owned(), agent.name.as_str().into());
        request.name = agents::RUN_AGENT.into();
        return Ok(());
    }
    let Some(tool) = super::ROUTER.get(&request.name).cloned().map(|it| super::plain(it, &[]))
    else {
        // Matrix Builder's clients expect an error of the tool's, and others one of the protocol's.
        return if super::wants_json(request) {
            Err(format!("there is no tool {:?}.", request.name))
        } else {
            Ok(())
        };
    };
    conform_to(&tool, request)
}

fn conform_to(tool: &Tool, request: &mut CallToolRequestParams) -> Result<(), String> {
    let known =
        tool.input_schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    let fold = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let mut arguments = Map::new();
    for (given, value) in
        request.arguments.take().into_iter().flatten().filter(|(_, it)| !it.is_null())
    {
        let Some((name, schema)) = known.iter().find(|(name, _)| fold(name) == fold(&given)) else {
            let names = known.keys().cloned().collect::<Vec<_>>().join(", ");
            return Err(format!("`{}` has no argument {given:?}. It takes: {names}.", tool.name));
        };
        let value = match (schema["type"].as_str().unwrap_or_default(), value) {
            ("array", Value::Array(items))
                if schema["items"]["type"] == "string" && !items.iter().all(Value::is_string) =>
            {
                return Err(format!("`{name}` must be a list of strings."));
            }
            ("array", text @ Value::String(_)) => Value::Array(vec![text]),
            ("string", Value::Number(number)) => number.to_string().into(),
            ("string", value @ Value::String(_))
            | ("array", value @ Value::Array(_))
            | ("boolean", value @ Value::Bool(_))
            | ("integer", value @ Value::Number(_))
            | ("object", value @ Value::Object(_)) => value,
            (wanted, _) => return Err(format!("`{name}` must be of the type {wanted}.")),
        };
        arguments.insert(name.clone(), value);
    }
    request.arguments = Some(arguments);
    Ok(())
}
