//! Trying an account out.

use serde_json::Value;

use crate::accounts::Account;
use crate::rest::Api;
use crate::{Error, Service};

impl Account {
    /// Whom the service takes it for, or `None` if that is nobody. It changes nothing there.
    pub async fn identity(self) -> Result<Option<String>, Error> {
        let (path, name) = match self.service {
            Service::Jira => ("rest/api/2/myself", "displayName"),
            Service::Confluence => ("rest/api/user/current", "displayName"),
            Service::GitHub => ("user", "login"),
            Service::Sonar => ("api/users/current", "login"),
        };
        let user: Value = Api::new(self)?.get(path, &[]).await?;
        Ok(user[name].as_str().filter(|_| user["type"] != "anonymous").map(str::to_owned))
    }
}
