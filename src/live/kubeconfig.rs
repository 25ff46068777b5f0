//! Makes a Kubernetes client from a kubeconfig.
//!
//! The errors of the `kube` library may quote a credential, so they are reworded here.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use kube::client::AuthError;
use kube::config::{AuthInfo, KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use secrecy::ExposeSecret;

use crate::source::paths;

pub async fn client(path: &Path) -> Result<Client> {
    // The library's error is dropped below, so this finds out why a file cannot be opened.
    std::fs::File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let kubeconfig = Kubeconfig::read_from(path)
        .map_err(|_| anyhow!("{} is not a kubeconfig", path.display()))?;
    client_for_current_context(kubeconfig)
        .await
        .with_context(|| format!("cannot use {}", path.display()))
}

async fn client_for_current_context(kubeconfig: Kubeconfig) -> Result<Client> {
    let options = KubeConfigOptions::default();
    let mut config = Config::from_custom_kubeconfig(kubeconfig, &options).await?;
    trim_tokens(&mut config.auth_info)?;
    Client::try_from(config).map_err(without_credentials)
}

/// A token from a `|` block or a file usually ends in a line break, on which the library panics or
/// fails.
fn trim_tokens(user: &mut AuthInfo) -> Result<()> {
    if let Some(token) = &user.token {
        user.token = Some(trim_token(token.expose_secret())?.into());
    } else if let Some(path) = &user.token_file {
        let file = paths::open(&paths::absolute(Path::new(path)))?;
        // A file that needs no trimming is left to the library, which reads it again as the token
        // rotates.
        if file.text.trim() != file.text {
            user.token = Some(trim_token(&file.text)?.into());
        }
    }

    if let Some(provider) = &mut user.auth_provider {
        for (key, value) in &mut provider.config {
            if key.ends_with("-token") {
                *value = trim_token(value)?;
            }
        }
    }
    Ok(())
}

fn trim_token(token: &str) -> Result<String> {
    let token = token.trim();
    if token.contains(char::is_control) {
        bail!("its token holds a line break or another control character; write it on one line");
    }
    Ok(token.to_owned())
}

/// Rewords the errors that quote the proxy's URL or the output of a credential plugin.
pub fn without_credentials(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::ProxyProtocolUnsupported { .. }
        | kube::Error::ProxyProtocolDisabled { .. } => {
            anyhow!(
                "the proxy in `proxy-url` or HTTPS_PROXY must be an `http://` or `https://` URL"
            )
        }
        kube::Error::Auth(cause) => reword_plugin_error(&cause).unwrap_or_else(|| cause.into()),
        // A plugin that is run again for a fresh token fails inside a request.
        kube::Error::Service(cause) => match cause.downcast_ref().and_then(reword_plugin_error) {
            Some(reworded) => reworded,
            None => kube::Error::Service(cause).into(),
        },
        other => other.into(),
    }
}

/// Returns `None` if the error does not come from a credential plugin.
fn reword_plugin_error(error: &AuthError) -> Option<anyhow::Error> {
    match error {
        AuthError::AuthExecRun { out, .. } => {
            Some(anyhow!("the credential plugin failed with {}", out.status))
        }
        AuthError::AuthExecParse(_) | AuthError::AuthExec(_) | AuthError::ParseTokenKey(_) => {
            Some(anyhow!("the credential plugin gave no usable token"))
        }
        _ => None,
    }
}
