//! Gets an access token and the subscription for Azure, from a service principal's file.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::file::CredentialsFile;
use super::{TokenService, env_var, find_in_home, request_token};
use crate::live::snapshot::Access;
use crate::source::Secret;

const USE_AZ_HELP: &str =
    "run `export AZURE_ACCESS_TOKEN=$(az account get-access-token --query accessToken -o tsv)`";

/// `login_url` is the cloud's token service, and `api_url` is the API that the token is for.
pub async fn token(access: &Access, login_url: &str, api_url: &str) -> Result<Secret> {
    if let Some(token) = env_var("AZURE_ACCESS_TOKEN") {
        return Ok(Secret::new(token));
    }
    let path = find_credentials_file()
        .with_context(|| format!("no credentials for Azure were found; {USE_AZ_HELP}"))?;
    let file = CredentialsFile::read(&path)?;
    let client_secret = client_secret(&file)?;

    let service = TokenService {
        default_origin: login_url,
        path: &format!("{}/oauth2/v2.0/token", file.require("tenantId")?),
        url_in_file: None,
    };
    let url = service.url(access)?;
    let scope = format!("{api_url}/.default");
    let form = [
        ("grant_type", "client_credentials"),
        ("client_id", file.require("clientId")?),
        ("client_secret", client_secret),
        ("scope", &scope),
    ];
    request_token(access, url, &form).await
}

pub fn subscription() -> Result<String> {
    let path =
        find_credentials_file().context("the subscription is not known; pass --subscription")?;
    let file = CredentialsFile::read(&path)?;
    Ok(file.require("subscriptionId")?.to_owned())
}

fn find_credentials_file() -> Option<PathBuf> {
    match env_var("AZURE_AUTH_LOCATION") {
        Some(path) => Some(PathBuf::from(path)),
        None => find_in_home(".azure/osServicePrincipal.json"),
    }
}

fn client_secret(file: &CredentialsFile) -> Result<&str> {
    if let Some(secret) = file.get("clientSecret") {
        return Ok(secret);
    }
    let method = if file.get("clientCertificate").is_some() {
        "a certificate"
    } else {
        "a managed identity"
    };
    bail!(
        "{} uses {method}, which is not supported; {USE_AZ_HELP}",
        file.name
    )
}
