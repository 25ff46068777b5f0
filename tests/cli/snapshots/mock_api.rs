//! An HTTP server that stands in for a cloud's API.

use serde_json::{Value, json};
use wiremock::matchers::{body_string_contains, header, method, path_regex, query_param};
use wiremock::{Mock, MockBuilder, MockServer, Request, ResponseTemplate};

/// The only access token that the server accepts.
pub const TOKEN: &str = "example-token";

/// Each `path_end` below is a regular expression for the end of a request's path. If two replies
/// fit a request, the one that was set up first is sent, unless the other is an override.
pub struct MockApi {
    server: MockServer,
}

impl MockApi {
    pub async fn start() -> Self {
        let server = MockServer::start().await;
        Self { server }
    }

    pub fn url(&self) -> String {
        self.server.uri()
    }

    pub async fn requests(&self) -> Vec<Request> {
        self.server.received_requests().await.unwrap()
    }

    pub async fn serve(&self, path_end: &str, body: Value) {
        let mock = authorized_get(path_end).respond_with(reply(&body));
        mock.mount(&self.server).await;
    }

    /// As `serve`, for the requests whose query has this `parameter` and `value`.
    pub async fn serve_page(&self, path_end: &str, parameter: &str, value: &str, body: Value) {
        let mock = authorized_get(path_end)
            .and(query_param(parameter, value))
            .respond_with(reply(&body));
        mock.mount(&self.server).await;
    }

    /// Sends `response` in place of the usual reply, that many times.
    pub async fn override_times(&self, path_end: &str, response: ResponseTemplate, times: u64) {
        let mock = authorized_get(path_end)
            .respond_with(response)
            .up_to_n_times(times)
            .with_priority(1);
        mock.mount(&self.server).await;
    }

    pub async fn override_once(&self, path_end: &str, response: ResponseTemplate) {
        self.override_times(path_end, response, 1).await;
    }

    pub async fn override_always(&self, path_end: &str, response: ResponseTemplate) {
        self.override_times(path_end, response, u64::MAX).await;
    }

    /// Gives `TOKEN` to a POST to `path` whose form holds `credential`.
    pub async fn grant_token(&self, path: &str, credential: &str) {
        let mock = Mock::given(method("POST"))
            .and(path_regex(format!("^{path}$")))
            .and(body_string_contains(credential))
            .respond_with(reply(&json!({"access_token": TOKEN})));
        mock.mount(&self.server).await;
    }
}

fn authorized_get(path_end: &str) -> MockBuilder {
    Mock::given(method("GET"))
        .and(header("authorization", format!("Bearer {TOKEN}")))
        .and(path_regex(format!("{path_end}$")))
}

/// A successful response.
pub fn reply(body: &Value) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(body)
}

/// An error that may be retried at once. Its message holds the token, which must not be printed.
pub fn error_reply(status: u16, reason: &str) -> ResponseTemplate {
    let body = json!({
        "error": {"message": format!("no, {TOKEN}"), "errors": [{"reason": reason}]},
    });
    ResponseTemplate::new(status)
        .insert_header("retry-after", "0")
        .set_body_json(body)
}
