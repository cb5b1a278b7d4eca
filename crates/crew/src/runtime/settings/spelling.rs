//! Accepts other spellings of a setting, such as `Policy` for `policy` or `rules_files` for `rulesFiles`.

use serde_json::Value;

/// Gives every key in `value` the spelling that `schema` has for it.
pub(super) fn respell(value: &mut Value, schema: &Value) {
    match value {
        Value::Object(fields) => {
            for key in Vec::from_iter(fields.keys().cloned()) {
                let own = spelling(&key.replace(['_', '-'], ""), schema);
                if let Some(own) = own.filter(|own| !fields.contains_key(*own))
                    && let Some(inner) = fields.remove(&key)
                {
                    fields.insert(own.to_owned(), inner);
                }
            }
            // The keys of `env` and `trackers` are the user's own names, such as `TIMEOUT`.
            for (_, inner) in
                fields.iter_mut().filter(|(key, _)| !["env", "trackers"].contains(&key.as_str()))
            {
                respell(inner, schema);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|inner| respell(inner, schema)),
        _ => {}
    }
}

fn spelling<'a>(key: &str, schema: &'a Value) -> Option<&'a str> {
    let mut names = schema["properties"].as_object().into_iter().flat_map(|it| it.keys());
    let mut parts = schema
        .as_object()
        .into_iter()
        .flat_map(|it| it.values())
        .chain(schema.as_array().into_iter().flatten());
    names
        .find(|name| name.eq_ignore_ascii_case(key))
        .map(String::as_str)
        .or_else(|| parts.find_map(|part| spelling(key, part)))
}
