//! Sets the `Configured` condition of each HtpasswdUser. The requests are sent in the background,
//! so that they do not hold up the file.

use std::collections::HashMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::api::{DynamicObject, Patch, PatchParams};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::{Log, LogLevel, RETRY_DELAY};
use crate::formats::htpasswd::{KIND, ResolvedUsers};
use crate::formats::kubernetes::manifest::ObjectId;
use crate::live::kubernetes::{Kubernetes, with_timeout};

const HTTP_FORBIDDEN: u16 = 403;
/// A request that gets this status or a higher one may succeed later.
const HTTP_TOO_MANY_REQUESTS: u16 = 429;

pub struct StatusWriter {
    queue: mpsc::UnboundedSender<StatusPatch>,
    /// The status that was last reported for each user, by the user's uid.
    last_reported: HashMap<Option<String>, StatusSummary>,
}

/// A new status for one HtpasswdUser.
struct StatusPatch {
    user: ObjectId,
    status: Value,
}

/// The parts of a status that decide whether it has to be written again.
#[derive(PartialEq)]
struct StatusSummary {
    observed_generation: Option<i64>,
    message: String,
}

/// The content of a user's `Configured` condition.
struct ConfiguredCondition {
    /// `True` or `False`.
    status: &'static str,
    reason: &'static str,
    message: String,
}

impl StatusWriter {
    pub fn start(cluster: Kubernetes, log: Log) -> Self {
        let (queue, patches) = mpsc::unbounded_channel();
        tokio::spawn(send_patches(cluster, patches, log));
        Self {
            queue,
            last_reported: HashMap::new(),
        }
    }

    /// Queues a patch for each user whose status is out of date.
    pub fn report<'a>(
        &mut self,
        users: impl Iterator<Item = (&'a ObjectId, &'a DynamicObject)>,
        resolved: &ResolvedUsers,
    ) {
        let mut problems = HashMap::new();
        for problem in &resolved.problems {
            problems.insert(&problem.resource, problem);
        }

        // Starting afresh forgets the users that were deleted.
        let previously_reported = std::mem::take(&mut self.last_reported);
        for (id, user) in users {
            let condition = match problems.get(id) {
                Some(problem) if problem.leaves_user_out() => {
                    ConfiguredCondition::failure(problem.cause.clone())
                }
                Some(problem) => ConfiguredCondition::success(format!(
                    "in the htpasswd file, but {}",
                    problem.cause
                )),
                None => ConfiguredCondition::success("in the htpasswd file".to_owned()),
            };
            let summary = StatusSummary {
                observed_generation: user.metadata.generation,
                message: condition.message.clone(),
            };
            let is_up_to_date = match previously_reported.get(&user.metadata.uid) {
                Some(reported) => *reported == summary,
                None => StatusSummary::stored_in(user) == summary,
            };
            if !is_up_to_date {
                _ = self.queue.send(StatusPatch {
                    user: id.clone(),
                    status: condition.to_status_of(user),
                });
            }
            self.last_reported
                .insert(user.metadata.uid.clone(), summary);
        }
    }
}

impl StatusSummary {
    fn stored_in(user: &DynamicObject) -> Self {
        let status = &user.data["status"];
        let message = status["conditions"][0]["message"].as_str();
        Self {
            observed_generation: status["observedGeneration"].as_i64(),
            message: message.unwrap_or_default().to_owned(),
        }
    }
}

impl ConfiguredCondition {
    fn success(message: String) -> Self {
        Self {
            status: "True",
            reason: "Success",
            message,
        }
    }

    fn failure(message: String) -> Self {
        Self {
            status: "False",
            reason: "UpdateFailed",
            message,
        }
    }

    /// The whole `status` that `user` should have.
    fn to_status_of(&self, user: &DynamicObject) -> Value {
        let now = json!(Time(Timestamp::now()));
        let old_condition = &user.data["status"]["conditions"][0];
        let last_transition_time = if old_condition["status"] == self.status {
            &old_condition["lastTransitionTime"]
        } else {
            &now
        };
        json!({
            "observedGeneration": user.metadata.generation,
            "conditions": [{
                "type": "Configured",
                "status": self.status,
                "reason": self.reason,
                "message": self.message,
                "lastUpdateTime": now,
                "lastTransitionTime": last_transition_time,
            }],
        })
    }
}

async fn send_patches(
    cluster: Kubernetes,
    mut patches: mpsc::UnboundedReceiver<StatusPatch>,
    log: Log,
) {
    let mut has_logged_forbidden = false;
    while let Some(patch) = patches.recv().await {
        let result = send_patch(&cluster, patch).await;
        if result == Err(HTTP_FORBIDDEN) && !has_logged_forbidden {
            has_logged_forbidden = true;
            log(
                LogLevel::Info,
                "this account may not patch htpasswdusers/status, so no condition is set",
            );
        }
    }
}

/// Retries until the API server accepts the patch or refuses it for good. The error is the HTTP
/// status of the refusal.
async fn send_patch(cluster: &Kubernetes, patch: StatusPatch) -> Result<(), u16> {
    let StatusPatch { user, status } = patch;
    let api = cluster.api(KIND, Some(&user.namespace));
    let params = PatchParams::default();
    let body = Patch::Merge(json!({"status": status}));
    while let Err(error) = with_timeout(api.patch_status(&user.name, &params, &body)).await {
        if let Some(kube::Error::Api(refusal)) = error.downcast_ref()
            && refusal.code < HTTP_TOO_MANY_REQUESTS
        {
            return Err(refusal.code);
        }
        tokio::time::sleep(RETRY_DELAY).await;
    }
    Ok(())
}
