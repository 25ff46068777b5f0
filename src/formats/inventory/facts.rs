//! Host facts, from the saved output of `ansible -m setup`.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use serde::Deserialize;

use crate::source::{File, Location, Unreadable};

#[derive(Debug, Clone, Default)]
pub struct Facts {
    /// What the host calls itself, the best source first.
    pub names: Vec<String>,
    pub address: Option<IpAddr>,
}

#[derive(Debug)]
pub struct SavedFacts {
    pub file: String,
    /// By inventory name.
    pub hosts: BTreeMap<String, Facts>,
}

#[derive(Deserialize)]
struct Reply {
    ansible_facts: Gathered,
}

#[derive(Deserialize)]
struct Gathered {
    ansible_fqdn: Option<String>,
    ansible_nodename: Option<String>,
    ansible_default_ipv4: Option<Interface>,
}

#[derive(Deserialize)]
struct Interface {
    address: Option<IpAddr>,
}

const SUCCESS: &str = " | SUCCESS => ";

impl SavedFacts {
    pub fn looks_like(file: &File) -> bool {
        file.text.contains("\"ansible_facts\"")
            && (file.text.trim_start().starts_with('{') || file.text.contains(SUCCESS))
    }

    /// What Ansible prints for many hosts, or a file of `--tree`, which is named after its host.
    pub fn read(file: &Arc<File>) -> Result<Self, Unreadable> {
        let printed = file.text.match_indices(SUCCESS).map(|(at, _)| {
            (
                file.text[..at].rsplit(['\n', '\r']).next(),
                at + SUCCESS.len(),
            )
        });
        let filed = file
            .text
            .trim_start()
            .starts_with('{')
            .then(|| (file.name.trim_end_matches(".json").rsplit('/').next(), 0));
        let host = |(name, start): (Option<&str>, usize)| {
            let Reply {
                ansible_facts: facts,
            } = Reply::deserialize(&mut serde_json::Deserializer::from_str(&file.text[start..]))
                .map_err(|_| {
                    Unreadable::malformed(
                        Location::new(file, start..start),
                        "these facts are cut short, or are not JSON",
                        "save the output of `ansible all -m setup` again",
                    )
                })?;
            let names = facts
                .ansible_fqdn
                .into_iter()
                .chain(facts.ansible_nodename)
                .collect();
            Ok((
                name.unwrap_or_default().to_owned(),
                Facts {
                    names,
                    address: facts
                        .ansible_default_ipv4
                        .and_then(|interface| interface.address),
                },
            ))
        };
        Ok(Self {
            file: file.name.clone(),
            hosts: printed.chain(filed).map(host).collect::<Result<_, _>>()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_and_filed_facts_read_alike() {
        let reply = r#"{"ansible_facts": {"ansible_fqdn": "m1.corp.example", "ansible_default_ipv4": {"address": "10.0.0.4"}}}"#;
        let printed = format!("m1{SUCCESS}{reply}\nm2 | UNREACHABLE! => {{}}\n");
        for file in [File::of("setup.txt", &printed), File::of("facts/m1", reply)] {
            let hosts = SavedFacts::read(&file).unwrap().hosts;
            assert_eq!(
                (
                    hosts.len(),
                    hosts["m1"].names[0].as_str(),
                    hosts["m1"].address
                ),
                (1, "m1.corp.example", "10.0.0.4".parse().ok())
            );
        }
        assert!(SavedFacts::read(&File::of("m1", &reply[..40])).is_err());
    }
}
