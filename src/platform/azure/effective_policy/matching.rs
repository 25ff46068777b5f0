//! The packets that one firewall rule matches.

use super::missing_feature;
use crate::firewall::Packets;
use crate::net::Names;
use crate::platform::azure::AzureResources;
use crate::platform::azure::exports::policy::FirewallFeatures;
use crate::platform::azure::exports::rule_spec::RuleSpec;
use crate::platform::azure::rule_traffic::{
    MatchedPackets, RuleEnd, RuleTraffic, packets_to_hosts,
};
use crate::source::Doubts;

/// `doubts` comes in with those of the rule's group and collection. The rule's own are added.
pub fn packets_of(
    rule: &RuleSpec,
    resources: &AzureResources,
    features: FirewallFeatures,
    doubts: &mut Doubts,
) -> MatchedPackets {
    for missing in missing_feature::find(rule, features) {
        doubts.add(missing.to_string());
    }
    if has_addresses_in_application_rule(rule) {
        let doubt = "the effect of `destinationAddresses` in an application rule is not confirmed";
        doubts.add(doubt);
    }
    // The doubts so far are about the whole rule. The later ones only widen what it may match.
    let is_sure_to_apply = doubts.is_empty();
    doubts.add_all(&rule.doubts);

    let mut packets = MatchedPackets::default();
    if rule.rule_type.is_none() {
        packets.may.push(Packets::all());
        return packets;
    }
    let traffic = RuleTraffic {
        sources: MatchedPackets::of_addresses(resources, &rule.sources, RuleEnd::Source, doubts),
        destinations: destinations(rule, resources, doubts),
        services: &rule.services,
    };
    if is_sure_to_apply {
        packets.must = traffic.certain_packets();
    }
    if !doubts.is_empty() {
        packets.may = traffic.possible_packets();
    }
    packets
}

fn has_addresses_in_application_rule(rule: &RuleSpec) -> bool {
    rule.is_application_rule() && !rule.destinations.is_unset()
}

fn destinations(
    rule: &RuleSpec,
    resources: &AzureResources,
    doubts: &mut Doubts,
) -> MatchedPackets {
    let mut matched = if rule.is_network_rule() {
        MatchedPackets::of_addresses(resources, &rule.destinations, RuleEnd::Destination, doubts)
    } else {
        MatchedPackets::default()
    };
    let has_hosts = rule.valid_hosts().next().is_some();
    if has_hosts {
        let hosts = Names::matching(rule.valid_hosts());
        matched.must.push(packets_to_hosts(hosts));
    }

    // The doubts for these cases have been logged already.
    let has_only_addresses = has_addresses_in_application_rule(rule) && !has_hosts;
    if rule.hosts.may_have_more || rule.urls.may_have_more || has_only_addresses {
        matched.may.push(packets_to_any_host());
    }
    if rule.has_fqdn_tags {
        matched.may.push(packets_to_any_host());
        let doubt = "Microsoft decides which hosts an FQDN tag includes";
        doubts.add(doubt);
    }
    if rule.has_web_categories {
        matched.may.push(packets_to_any_host());
        let doubt = "Microsoft decides which web category a host is in";
        doubts.add(doubt);
    }
    if !rule.urls.known.is_empty() {
        let urls = rule.urls.known.iter();
        let hosts = Names::matching(urls.filter_map(|url| url.split('/').next()));
        matched.may.push(packets_to_hosts(hosts));
        let doubt = "it depends on the URL's path";
        doubts.add(doubt);
    }
    // A network rule resolves its hosts, so it can match a connection that is made by address.
    if rule.is_network_rule() && (rule.hosts.may_have_more || has_hosts) {
        matched.may.push(packets_to_hosts(Names::nameless()));
        let doubt = "it matches the addresses that its host names resolve to";
        doubts.add(doubt);
    }
    matched
}

fn packets_to_any_host() -> Packets {
    packets_to_hosts(Names::matching(["*"]))
}
