//! Accounts for the agent-configs that no cluster has taken.

use super::AgentFile;
use crate::cluster::method::Method;
use crate::formats::MeantAs;
use crate::formats::unusable::Unusable;
use crate::project::SkippedFile;
use crate::project::binding::SupportingDocument;
use crate::project::loader::Loader;
use crate::source::Unreadable;

impl Loader<'_> {
    /// Call it once every cluster has had its own.
    pub(in crate::project) fn list_unpaired_agent_configs(&mut self) {
        let all = std::mem::take(&mut self.agent_configs);
        for (folder, in_folder) in &all.folders {
            let other_method = all.other_methods.get(folder).copied();
            for copies in in_folder.values() {
                self.list_unpaired_among(copies, other_method);
            }
        }
    }

    fn list_unpaired_among(&mut self, copies: &[AgentFile], other_method: Option<Method>) {
        let paired = copies.iter().find(|file| file.is_paired);
        for file in copies.iter().filter(|file| !file.is_paired) {
            match paired {
                Some(original) => self.project.skipped.push(SkippedFile {
                    name: file.candidate.name(),
                    why: format!("it is another form of {}", original.candidate.name()),
                }),
                None => self.list_unpaired(file, other_method),
            }
        }
    }

    /// `other_method` is that of the install-config in its folder, if it is not agent-based.
    fn list_unpaired(&mut self, file: &AgentFile, other_method: Option<Method>) {
        let candidate = &file.candidate;
        if other_method.is_none()
            && let Ok(config) = &file.content
        {
            self.add_hosts_of_agent_config(candidate, config);
        }
        let unusable = match (other_method, &file.content) {
            (Some(method), _) => Unusable::new(
                format!(
                    "is an agent-config, and the install-config beside it has the method {method}"
                ),
                "an agent-based install has the method `agent`, and a file named agent-config.yaml; \
                 pass `--method agent` to have this one checked",
            ),
            (None, Ok(_)) => Unusable::new(
                "is an agent-config for which no install-config was read, so only its NMState \
                 can be checked",
                "keep the two in one folder under matching names, or name both on the command line",
            ),
            (None, Err(fault)) => {
                let folder = candidate.cluster_folder();
                let unreadable = Unreadable::Malformed(fault.clone());
                let meant_as = MeantAs::AgentConfig;
                let added = self.add_malformed_file(&fault.at.file, folder, unreadable, meant_as);
                self.project.failures.extend(added.err());
                return;
            }
        };
        self.add_supporting(candidate, SupportingDocument::Unusable(unusable));
    }
}
