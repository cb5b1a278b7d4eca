use pitcrew_agent_core::secret::redact;

#[test]
fn credentials_are_redacted() {
    let tail = "Zx81Qw7Lm2Np4Rs6Tu9Vb3Cd5Ef0Gh";
    let cases = [
        (format!("use ghp_{tail} here"), "use [redacted] here"),
        (format!("sk-ant-{tail}"), "[redacted]"),
        (format!("AKIA{}", "ABCDEFGH12345678"), "[redacted]"),
        (format!("eyJ{tail}.{tail}.{tail}"), "[redacted]"),
        (format!("-----BEGIN RSA {} KEY-----\n{tail}", "PRIVATE"), "[redacted]"),
        ("https://bot:p@ss@example.com/r.git".into(), "https://bot:[redacted]@example.com/r.git"),
        (format!("https://{tail}@example.com"), "https://[redacted]@example.com"),
        (format!("Authorization: Bearer {tail}"), "Authorization: Bearer [redacted]"),
        ("DB_PASSWORD=correcthorse".into(), "DB_PASSWORD=[redacted]"),
        (format!(r#"{{"apiKey": "{tail}"}}"#), r#"{"apiKey": "[redacted]"}"#),
        (format!("login --token {tail}"), "login --token [redacted]"),
    ];
    for (text, expected) in cases {
        assert_eq!(redact(&text), expected);
    }
}

#[test]
fn ordinary_code_and_prose_are_kept() {
    for text in [
        "token: string",
        "export type AccessToken=Text|Param",
        "let token = request.header",
        "the token is rejected with 401",
        "API_TOKEN=$API_TOKEN",
        "Basic authentication is off",
        "ssh://git@example.com/r.git and http://localhost:8080/a@b",
        "the task-runner-configuration-file",
    ] {
        assert_eq!(redact(text), text);
    }
}
