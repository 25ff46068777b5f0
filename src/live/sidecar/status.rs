//! Sets each user's `Configured` condition, without holding up the file.

use std::collections::HashMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::api::{DynamicObject, Patch, PatchParams};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::{Level, Log, RETRY};
use crate::formats::htpasswd::{KIND, ResolvedUsers};
use crate::formats::kubernetes::manifest::ObjectId;
use crate::live::kubernetes::{Kubernetes, in_time};

/// The generation that a condition is about, and its message.
type Said = (Option<i64>, String);

pub struct Writer {
    queue: mpsc::UnboundedSender<(ObjectId, Value)>,
    /// What was last sent for each user, by its uid.
    sent: std::cell::RefCell<HashMap<Option<String>, Said>>,
}

impl Writer {
    pub fn start(cluster: Kubernetes, log: Log) -> Self {
        let (queue, mut waiting) = mpsc::unbounded_channel::<(ObjectId, Value)>();
        tokio::spawn(async move {
            let mut has_said = false;
            while let Some((id, status)) = waiting.recv().await {
                let (api, patch) = (
                    cluster.api(KIND, Some(&id.namespace)),
                    Patch::Merge(json!({"status": status})),
                );
                while let Err(error) =
                    in_time(api.patch_status(&id.name, &PatchParams::default(), &patch)).await
                {
                    match error.downcast_ref() {
                        Some(kube::Error::Api(refusal)) if refusal.code < 429 => {
                            if refusal.code == 403 && !std::mem::replace(&mut has_said, true) {
                                log(
                                    Level::Info,
                                    "this account may not patch htpasswdusers/status, so no condition is set",
                                );
                            }
                            break;
                        }
                        _ => tokio::time::sleep(RETRY).await,
                    }
                }
            }
        });
        Self {
            queue,
            sent: Default::default(),
        }
    }

    pub fn report<'a>(
        &self,
        users: impl Iterator<Item = (&'a ObjectId, &'a DynamicObject)>,
        resolved: &ResolvedUsers,
    ) {
        let problems = HashMap::<_, _>::from_iter(
            resolved
                .problems
                .iter()
                .map(|problem| (&problem.resource, problem)),
        );
        let earlier = self.sent.take();
        for (id, found) in users {
            let (status, reason, message) = match problems.get(id) {
                Some(problem) if problem.leaves_out() => {
                    ("False", "UpdateFailed", problem.cause.clone())
                }
                Some(problem) => (
                    "True",
                    "Success",
                    format!("in the htpasswd file, but {}", problem.cause),
                ),
                None => ("True", "Success", "in the htpasswd file".to_owned()),
            };
            let (old, generation) = (
                &found.data["status"]["conditions"][0],
                found.metadata.generation,
            );
            let stored = (
                found.data["status"]["observedGeneration"].as_i64(),
                old["message"].as_str().unwrap_or_default().to_owned(),
            );
            let wanted = (generation, message);
            if *earlier.get(&found.metadata.uid).unwrap_or(&stored) != wanted {
                let now = json!(Time(Timestamp::now()));
                let since = if old["status"] == status {
                    &old["lastTransitionTime"]
                } else {
                    &now
                };
                let condition = json!({"type": "Configured", "status": status, "reason": reason, "message": wanted.1, "lastUpdateTime": now, "lastTransitionTime": since});
                _ = self.queue.send((
                    id.clone(),
                    json!({"observedGeneration": generation, "conditions": [condition]}),
                ));
            }
            self.sent
                .borrow_mut()
                .insert(found.metadata.uid.clone(), wanted);
        }
    }
}
