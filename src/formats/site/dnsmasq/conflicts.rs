//! Finds the lines that dnsmasq refuses because of another line.

use std::collections::HashMap;
use std::hash::Hash;

use super::{Alias, Config, OptionLine};
use crate::diagnostic::prose::quote;
use crate::formats::site::Refusal;

/// The first line that has each key, among the files that are surely read together.
struct FirstLines<'a, K> {
    config: &'a Config,
    by_key: HashMap<(usize, K), &'a OptionLine>,
}

/// `single_options` are the lines whose option may be given only once.
pub fn find(config: &Config, single_options: &[OptionLine]) -> Vec<Refusal> {
    let mut refusals = repeated_options(config, single_options);
    refusals.extend(repeated_aliases(config));
    refusals.extend(alias_loops(config));
    refusals.extend(repeated_lease_addresses(config));
    refusals.extend(zone_without_server(config));
    refusals
}

/// `dnsmasq --test` lets this pass.
fn zone_without_server(config: &Config) -> Option<Refusal> {
    let zone = config.auth_zones.first()?;
    if config.has_auth_server || !config.missing_options.is_empty() {
        return None;
    }
    Some(Refusal::new(
        &zone.place.option_location(),
        "`auth-zone` needs an `auth-server` line",
        "add `auth-server=NAME`, or write `local=/DOMAIN/` in place of this line",
    ))
}

fn repeated_options(config: &Config, places: &[OptionLine]) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    let mut seen = FirstLines::new(config);
    for place in places {
        if let Some(help) = seen.help_if_repeated(place.option, place) {
            let cause = format!("`{}` is given twice", place.option);
            refusals.push(Refusal::new(&place.option_location(), cause, help));
        }
    }
    refusals
}

fn repeated_aliases(config: &Config) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    let mut seen = FirstLines::new(config);
    for Alias { name, place, .. } in &config.aliases {
        if let Some(help) = seen.help_if_repeated(name, place) {
            let cause = format!("{} has two `cname` entries", quote(name));
            refusals.push(Refusal::new(&place.location(name), cause, help));
        }
    }
    refusals
}

fn alias_loops(config: &Config) -> Vec<Refusal> {
    let mut by_name = HashMap::new();
    for alias in &config.aliases {
        let group = config.group_of(&alias.place.file);
        by_name.entry((group, &alias.name)).or_insert(alias);
    }

    // Each alias is passed once. A walk that meets its own track has found a loop.
    let mut refusals = Vec::new();
    let mut passed_by = HashMap::new();
    for (walk, start) in config.aliases.iter().enumerate() {
        let group = config.group_of(&start.place.file);
        let mut key = (group, &start.name);
        while let Some(alias) = by_name.get(&key) {
            match passed_by.get(&key) {
                Some(&earlier) if earlier == walk => {
                    refusals.push(loop_refusal(alias));
                    break;
                }
                Some(_) => break,
                None => passed_by.insert(key, walk),
            };
            key = (group, &alias.target);
        }
    }
    refusals
}

fn loop_refusal(alias: &Alias) -> Refusal {
    let name = quote(&alias.name);
    let cause = format!("the `cname` of {name} leads back to itself");
    let help = "point it at a name that has a `host-record`";
    Refusal::new(&alias.place.location(&alias.name), cause, help)
}

/// In a `dhcp-hostsfile` the same fault is only logged.
fn repeated_lease_addresses(config: &Config) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    let mut seen = FirstLines::new(config);
    for lease in &config.leases {
        let Some(address) = lease.addresses.iter().rfind(|each| each.is_ipv4()) else {
            continue;
        };
        if lease.place.option == "dhcp-host"
            && let Some(help) = seen.help_if_repeated(address, &lease.place)
        {
            let cause = format!("two `dhcp-host` lines have the address {address}");
            refusals.push(Refusal::new(&lease.place.option_location(), cause, help));
        }
    }
    refusals
}

impl<'a, K: Hash + Eq> FirstLines<'a, K> {
    fn new(config: &'a Config) -> Self {
        Self {
            config,
            by_key: HashMap::new(),
        }
    }

    fn help_if_repeated(&mut self, key: K, place: &'a OptionLine) -> Option<String> {
        let key = (self.config.group_of(&place.file), key);
        let Some(first) = self.by_key.get(&key) else {
            self.by_key.insert(key, place);
            return None;
        };
        let other = first.option_location().file_and_line();
        let mut files = [&first.file, &place.file].into_iter();
        match files.find(|file| self.config.backups.contains_key(&file.name)) {
            Some(backup) => Some(format!(
                "the other is at {other}; move {} out of its folder, as `conf-dir` reads backups too",
                backup.name
            )),
            None => Some(format!("change or remove this line, or the one at {other}")),
        }
    }
}
