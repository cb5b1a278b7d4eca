//! Asks a service whose token it has been given.

use serde_json::Value;

use crate::Error;
use crate::accounts::Account;
use crate::rest::Api;

impl Account {
    /// The name of the account's user, or `None` if the service takes the user for anonymous. It changes nothing there.
    pub async fn identity(self) -> Result<Option<String>, Error> {
        let (path, name) = self.service.row().identity;
        let user: Value = Api::new(self)?.get(path, &[]).await?;
        Ok(user[name].as_str().filter(|_| user["type"] != "anonymous").map(str::to_owned))
    }
}
