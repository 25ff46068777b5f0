//! Makes a client from a kubeconfig. The library's own errors may quote a credential, so those are reworded.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use kube::client::AuthError;
use kube::config::{AuthInfo, KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use secrecy::ExposeSecret;

use crate::source::paths;

pub async fn client(path: &Path) -> Result<Client> {
    std::fs::File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let file = Kubeconfig::read_from(path)
        .map_err(|_| anyhow!("{} is not a kubeconfig", path.display()))?;
    let connect = async {
        let mut config =
            Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await?;
        trim_tokens(&mut config.auth_info)?;
        Client::try_from(config).map_err(without_credentials)
    };
    connect
        .await
        .with_context(|| format!("cannot use {}", path.display()))
}

/// A token from a `|` block or a file usually ends in a line break, on which the library panics or fails.
fn trim_tokens(user: &mut AuthInfo) -> Result<()> {
    if let Some(token) = &user.token {
        user.token = Some(trimmed(token.expose_secret())?.into());
    } else if let Some(path) = &user.token_file {
        let file = paths::open(&paths::absolute(Path::new(path)))?;
        // A file that needs no trimming is left to the library, which reads it again as the token rotates.
        if file.text.trim() != file.text {
            user.token = Some(trimmed(&file.text)?.into());
        }
    }
    let settings = user
        .auth_provider
        .iter_mut()
        .flat_map(|provider| &mut provider.config);
    for (_, token) in settings.filter(|(key, _)| key.ends_with("-token")) {
        *token = trimmed(token)?;
    }
    Ok(())
}

fn trimmed(token: &str) -> Result<String> {
    if token.trim().contains(char::is_control) {
        bail!("its token holds a line break or another control character; write it on one line");
    }
    Ok(token.trim().to_owned())
}

/// The library's error, unless it quotes the proxy's URL or what a credential plugin printed.
pub fn without_credentials(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::ProxyProtocolUnsupported { .. }
        | kube::Error::ProxyProtocolDisabled { .. } => {
            anyhow!(
                "the proxy in `proxy-url` or HTTPS_PROXY must be an `http://` or `https://` URL"
            )
        }
        kube::Error::Auth(cause) => of_plugin(&cause).unwrap_or_else(|| cause.into()),
        // A plugin that is run again for a fresh token fails inside a request.
        kube::Error::Service(cause) => cause
            .downcast_ref()
            .and_then(of_plugin)
            .unwrap_or_else(|| kube::Error::Service(cause).into()),
        other => other.into(),
    }
}

fn of_plugin(error: &AuthError) -> Option<anyhow::Error> {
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
