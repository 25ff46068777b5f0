//! Makes Microsoft's client send its requests through [`CloudApi`], so that the same limits and
//! retries apply to them.

use std::sync::Arc;
use std::time::SystemTime;

use azure_core::auth::{AccessToken, TokenCredential};
use azure_core::error::{Error, ErrorKind};
use azure_core::headers::Headers;
use azure_core::{
    HttpClient, Method, Request, Response, RetryOptions, StatusCode, TransportOptions,
};
use azure_mgmt_network::package_2024_03::Client;

use crate::live::snapshot::api::CloudApi;
use crate::live::snapshot::error::ApiError;

pub fn network_client(api: CloudApi) -> azure_core::Result<Client> {
    let endpoint = api.endpoint.clone();
    let transport = TransportOptions::new(Arc::new(ReadOnlyTransport { api }));
    Client::builder(Arc::new(EmptyCredential))
        .endpoint(endpoint)
        .retry(RetryOptions::none())
        .transport(transport)
        .build()
}

/// Recovers the transport's error from the layers in which Microsoft's client wraps it. Any other
/// error means that the client could not use the reply.
pub fn to_api_error(error: Error) -> ApiError {
    let mut next_cause: Option<&dyn std::error::Error> = Some(&error);
    while let Some(cause) = next_cause {
        if let Some(api_error) = cause.downcast_ref::<ApiError>() {
            return api_error.clone();
        }
        if let Some(wrapper) = cause.downcast_ref::<Error>()
            && let Some(api_error) = wrapper.downcast_ref::<ApiError>()
        {
            return api_error.clone();
        }
        next_cause = cause.source();
    }
    ApiError::Other(format!("the reply is not what the API sends: {error}"))
}

/// The transport adds the real token, so that it never reaches a library whose `Debug` prints it.
#[derive(Debug)]
struct EmptyCredential;

#[async_trait::async_trait]
impl TokenCredential for EmptyCredential {
    async fn get_token(&self, _scopes: &[&str]) -> azure_core::Result<AccessToken> {
        Ok(AccessToken::new("", SystemTime::now().into()))
    }

    async fn clear_cache(&self) -> azure_core::Result<()> {
        Ok(())
    }
}

#[derive(Debug)]
struct ReadOnlyTransport {
    api: CloudApi,
}

#[async_trait::async_trait]
impl HttpClient for ReadOnlyTransport {
    async fn execute_request(&self, request: &Request) -> azure_core::Result<Response> {
        if *request.method() != Method::Get {
            return Err(Error::message(ErrorKind::Other, "only reading is allowed"));
        }
        let result = self.api.get(request.url()).await;
        let body = result.map_err(|error| Error::new(ErrorKind::Other, error))?;
        let chunks = Box::pin(futures::stream::iter([Ok(body.into())]));
        Ok(Response::new(StatusCode::Ok, Headers::default(), chunks))
    }
}
