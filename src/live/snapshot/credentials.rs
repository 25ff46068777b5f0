//! Tokens, from a variable or from the files that openshift-install reads. There is no other source.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::*;
use reqwest::Url;
use serde_json::{Value, json};
use tokio_rustls::rustls::pki_types::{PrivateKeyDer, pem::PemObject};
use tokio_rustls::rustls::{SignatureScheme, crypto::aws_lc_rs::sign};

use super::Access;
use super::api::{self, Api};
use crate::diagnostic::prose::quote;
use crate::source::{Secret, paths};

const ASK_GCLOUD: &str =
    "run `export CLOUDSDK_AUTH_ACCESS_TOKEN=$(gcloud auth print-access-token)`";
const ASK_AZ: &str =
    "run `export AZURE_ACCESS_TOKEN=$(az account get-access-token --query accessToken -o tsv)`";
const GOOGLE_VARIABLES: [&str; 4] = [
    "GOOGLE_APPLICATION_CREDENTIALS",
    "GOOGLE_CREDENTIALS",
    "GOOGLE_CLOUD_KEYFILE_JSON",
    "GCLOUD_KEYFILE_JSON",
];
const GOOGLE_FILES: [&str; 2] = [
    ".gcp/osServiceAccount.json",
    ".config/gcloud/application_default_credentials.json",
];

/// The texts of a credentials file, by their keys in lower case, as Go matches them.
struct Keys {
    file: String,
    values: HashMap<String, Secret>,
}

impl Keys {
    fn read(path: PathBuf) -> Result<Self> {
        let file = paths::open(&paths::absolute(&path))?;
        let fields: HashMap<String, Value> = serde_json::from_str(&file.text)
            .map_err(|_| anyhow!("{} is not a JSON object", file.name))?;
        let text = |(key, value): (&String, &Value)| {
            Some((
                key.to_lowercase(),
                Secret::new(value.as_str().filter(|text| !text.is_empty())?),
            ))
        };
        Ok(Self {
            file: file.name.clone(),
            values: fields.iter().filter_map(text).collect(),
        })
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.values.get(&key.to_lowercase()).map(Secret::expose)
    }

    fn need(&self, key: &str) -> Result<&str> {
        self.get(key)
            .with_context(|| format!("{} has no `{key}`", self.file))
    }
}

pub async fn for_gcp(access: &Access) -> Result<Secret> {
    if let Some(token) = variable("CLOUDSDK_AUTH_ACCESS_TOKEN") {
        return Ok(Secret::new(token));
    }
    let named = GOOGLE_VARIABLES
        .into_iter()
        .find_map(|name| Some((name, variable(name)?)));
    let path = match named {
        // An error about a path would print the key.
        Some((name, value)) if !std::path::Path::new(&value).is_file() => {
            bail!("{name} must be the path of a key file, and names no file")
        }
        Some((_, path)) => path.into(),
        None => GOOGLE_FILES
            .into_iter()
            .find_map(at_home)
            .with_context(|| format!("no credentials for GCP were found; {ASK_GCLOUD}"))?,
    };
    let keys = Keys::read(path)?;
    let url = token_url(
        access,
        "token",
        keys.get("token_uri"),
        "https://oauth2.googleapis.com",
    )?;
    match keys.need("type")? {
        "service_account" => {
            let grant = "urn:ietf:params:oauth:grant-type:jwt-bearer";
            exchange(
                access,
                url.clone(),
                &[
                    ("grant_type", grant),
                    ("assertion", &assertion(&keys, &url)?),
                ],
            )
            .await
        }
        "authorized_user" => {
            let [id, secret, token] = ["client_id", "client_secret", "refresh_token"]
                .map(|key| keys.need(key).map(|value| (key, value)));
            exchange(
                access,
                url,
                &[("grant_type", "refresh_token"), id?, secret?, token?],
            )
            .await
        }
        other => bail!(
            "{} is of type {}, which is not supported; {ASK_GCLOUD}",
            keys.file,
            quote(other)
        ),
    }
}

/// `login` is the cloud's token service, and `audience` its API.
pub async fn for_azure(access: &Access, login: &str, audience: &str) -> Result<Secret> {
    if let Some(token) = variable("AZURE_ACCESS_TOKEN") {
        return Ok(Secret::new(token));
    }
    let keys = azure_keys()
        .with_context(|| format!("no credentials for Azure were found; {ASK_AZ}"))??;
    let secret = match (keys.get("clientCertificate"), keys.get("clientSecret")) {
        (_, Some(secret)) => secret,
        (Some(_), None) => bail!(
            "{} uses a certificate, which is not supported; {ASK_AZ}",
            keys.file
        ),
        (None, None) => bail!(
            "{} uses a managed identity, which is not supported; {ASK_AZ}",
            keys.file
        ),
    };
    let url = token_url(
        access,
        &format!("{}/oauth2/v2.0/token", keys.need("tenantId")?),
        None,
        login,
    )?;
    let (id, scope) = (keys.need("clientId")?, format!("{audience}/.default"));
    exchange(
        access,
        url,
        &[
            ("grant_type", "client_credentials"),
            ("client_id", id),
            ("client_secret", secret),
            ("scope", &scope),
        ],
    )
    .await
}

pub fn azure_subscription() -> Result<String> {
    let keys = azure_keys().context("the subscription is not known; pass --subscription")??;
    keys.need("subscriptionId").map(str::to_owned)
}

fn azure_keys() -> Option<Result<Keys>> {
    variable("AZURE_AUTH_LOCATION")
        .map(PathBuf::from)
        .or_else(|| at_home(".azure/osServicePrincipal.json"))
        .map(Keys::read)
}

fn token_url(access: &Access, path: &str, stated: Option<&str>, usual: &str) -> Result<Url> {
    // A stand-in for the API on this machine is not to be given a real token.
    let stand_in = access
        .endpoint
        .as_ref()
        .filter(|url| url.scheme() == "http");
    let text = match (&access.token_endpoint, stated) {
        (Some(service), _) => service.join(path)?.into(),
        (None, Some(stated)) if stand_in.is_none() || stated.starts_with("http:") => {
            stated.to_owned()
        }
        _ => stand_in.map_or_else(
            || format!("{usual}/{path}"),
            |url| format!("{}/{path}", url.origin().ascii_serialization()),
        ),
    };
    api::address(&text).map_err(|why| anyhow!("the token service cannot be used: {why}"))
}

async fn exchange(access: &Access, url: Url, form: &[(&str, &str)]) -> Result<Secret> {
    let failed = format!(
        "cannot get a token from {}",
        url.origin().ascii_serialization()
    );
    let reply = Api::new(url, None, access.timeout)?
        .post(form)
        .await
        .and_then(|body| api::parse::<Value>(&body));
    reply.context(failed.clone())?["access_token"]
        .as_str()
        .map(Secret::new)
        .context(failed)
}

/// A JWT that asks for read-only access, signed with the service account's key.
fn assertion(keys: &Keys, audience: &Url) -> Result<String> {
    let now = jiff::Timestamp::now().as_second();
    let claims = json!({
        "iss": keys.need("client_email")?, "aud": audience.as_str(), "iat": now, "exp": now + 3600,
        "scope": "https://www.googleapis.com/auth/compute.readonly",
    });
    let text = [json!({"alg": "RS256", "typ": "JWT"}), claims]
        .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()))
        .join(".");
    let key = PrivateKeyDer::from_pem_slice(keys.need("private_key")?.as_bytes()).ok();
    let signer = key.and_then(|key| {
        sign::any_supported_type(&key)
            .ok()?
            .choose_scheme(&[SignatureScheme::RSA_PKCS1_SHA256])
    });
    let signature = signer
        .with_context(|| format!("`private_key` in {} is not an RSA key", keys.file))?
        .sign(text.as_bytes())?;
    Ok(format!(
        "{text}.{}",
        BASE64_URL_SAFE_NO_PAD.encode(signature)
    ))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

fn at_home(path: &str) -> Option<PathBuf> {
    variable("HOME")
        .map(|home| PathBuf::from(home).join(path))
        .filter(|path| path.exists())
}
