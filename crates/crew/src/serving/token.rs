//! The token that clients on the network must bring.

use std::env;

use pitcrew_agent_core::secret::Secret;

use crate::error::Error;
use crate::runtime::home::Home;

const TOKEN_VARIABLE: &str = "PITCREW_TOKEN";
const TOKEN_BYTES: usize = 32;

/// The token that clients on the network must bring.
#[non_exhaustive]
pub struct Token {
    /// Its value.
    pub secret: Secret,
    /// Where a person finds it.
    pub source: String,
}

/// The token of the environment, or else the one in the user's config, which is made if need be.
pub(crate) fn get_or_make(home: &Home) -> Result<Token, Error> {
    if let Some(token) = env::var(TOKEN_VARIABLE).ok().filter(|it| !it.trim().is_empty()) {
        return Ok(Token { secret: Secret::new(token), source: format!("${TOKEN_VARIABLE}") });
    }
    let mut random = [0_u8; TOKEN_BYTES];
    getrandom::fill(&mut random).map_err(|_| Error::NoToken)?;
    let fresh = Secret::new(random.iter().map(|byte| format!("{byte:02x}")).collect::<String>());
    let secret = home.update(|config| {
        config.http_token.take_if(|token| token.expose().is_empty());
        config.http_token.get_or_insert(fresh).clone()
    })?;
    Ok(Token { secret, source: format!("`httpToken` in {}", home.config_file()?.display()) })
}
