//! Asks a service whose token it has been given.

use futures::future::BoxFuture;
use serde_json::Value;

use crate::Error;
use crate::accounts::Account;
use crate::rest::Api;

/// How a service tells the name of a token's user.
pub(crate) enum Identity {
    /// The path to ask, and the field of its answer that has the name.
    At(&'static str, &'static str),
    /// A function that asks for it.
    Asked(fn(Api) -> BoxFuture<'static, Result<Option<String>, Error>>),
}

impl Account {
    /// The name of the account's user, or `None` if the service takes the user for anonymous. It changes nothing there.
    pub async fn identity(self) -> Result<Option<String>, Error> {
        let row = self.service.row();
        let api = Api::new(self)?;
        match row.identity {
            Identity::At(path, name) => {
                let user: Value = api.get(path, &[]).await?;
                Ok(user[name].as_str().filter(|_| user["type"] != "anonymous").map(str::to_owned))
            }
            Identity::Asked(ask) => ask(api).await,
        }
    }
}
