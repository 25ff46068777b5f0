//! Property tests that compare the engine with a brute-force model. The model tries each packet,
//! each order of tied rules and each doubtful match, in a world of four values on each axis.

use std::collections::BTreeSet;
use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::net::{Names, Ranges};
use crate::testing::check_property;

/// The number of services, of sources and of destinations.
const VALUES: u8 = 4;
const TIERS: u32 = 3;
const TAGS: [&str; 2] = ["a", "b"];
const HOSTS: [&str; 4] = ["", "x.io", "a.x.io", "ax.io"];
const PATTERNS: [&str; 4] = ["x.io", "*.x.io", "*x.io", "*"];

/// A set of small numbers, with one bit for each.
type BitSet = u8;

#[derive(Debug, Clone, Copy)]
struct ModelBox {
    services: BitSet,
    sources: BitSet,
    destinations: BitSet,
    /// A position in `PATTERNS`. One past their end stands for any host.
    host_pattern: usize,
    /// Positions in `TAGS`. An empty set stands for any machine.
    sender_tags: BitSet,
    target_tags: BitSet,
}

#[derive(Debug, Clone)]
struct ModelRule {
    place: Place,
    action: Action,
    must: Vec<ModelBox>,
    may: Vec<ModelBox>,
}

#[derive(Clone, Copy)]
struct ModelPacket {
    service: u8,
    source: u8,
    destination: u8,
    host: &'static str,
    /// The tags that the machine has.
    sender_tags: BitSet,
    target_tags: BitSet,
}

#[derive(Debug, Clone, Copy)]
struct ModelQuery {
    services: BitSet,
    sources: BitSet,
    destinations: BitSet,
    host: &'static str,
    /// The tags that the machine has.
    sender_tags: BitSet,
    target_tags: BitSet,
    each_source: bool,
}

fn contains(set: BitSet, member: u8) -> bool {
    (set >> member) & 1 == 1
}

fn members(set: BitSet) -> impl Iterator<Item = u8> {
    (0..VALUES).filter(move |&member| contains(set, member))
}

fn ranges<T: From<u8> + Ord + Clone + Default>(set: BitSet) -> Ranges<T> {
    Ranges::of(members(set).map(|member| (member.into(), Some((member + 1).into()))))
}

fn tag_names(tags: BitSet) -> Names {
    Names::exactly(members(tags).map(|tag| TAGS[usize::from(tag)]))
}

/// The tags that a rule names, as the engine takes them.
fn rule_tag_names(tags: BitSet) -> Names {
    if tags == 0 {
        Names::all()
    } else {
        tag_names(tags)
    }
}

fn tags_match(rule_tags: BitSet, machine_tags: BitSet) -> bool {
    rule_tags == 0 || rule_tags & machine_tags != 0
}

impl ModelBox {
    fn holds(&self, packet: &ModelPacket) -> bool {
        self.holds_host(packet.host)
            && contains(self.services, packet.service)
            && contains(self.sources, packet.source)
            && contains(self.destinations, packet.destination)
            && tags_match(self.sender_tags, packet.sender_tags)
            && tags_match(self.target_tags, packet.target_tags)
    }

    fn holds_host(&self, host: &str) -> bool {
        let Some(pattern) = PATTERNS.get(self.host_pattern) else {
            return true;
        };
        match pattern.strip_prefix('*') {
            Some(ending) => !host.is_empty() && host.ends_with(ending),
            None => host == *pattern,
        }
    }

    fn to_packets(self) -> Packets {
        let host = match PATTERNS.get(self.host_pattern) {
            Some(pattern) => Names::matching([pattern]),
            None => Names::all(),
        };
        Packets {
            services: ranges(self.services),
            source: ranges(self.sources),
            destination: ranges(self.destinations),
            host,
            sender: rule_tag_names(self.sender_tags),
            target: rule_tag_names(self.target_tags),
        }
    }
}

impl ModelRule {
    fn must_match(&self, packet: &ModelPacket) -> bool {
        self.must.iter().any(|clause| clause.holds(packet))
    }

    fn may_match(&self, packet: &ModelPacket) -> bool {
        self.must_match(packet) || self.may.iter().any(|clause| clause.holds(packet))
    }

    /// Whether this rule keeps `packet` from the rule `later`, which is listed after it.
    fn hides(&self, later: &Self, packet: &ModelPacket) -> bool {
        self.place.tier == later.place.tier
            && (self.place.rank < later.place.rank || self.place == later.place)
            && self.must_match(packet)
    }
}

impl ModelQuery {
    fn to_query(self) -> Query {
        Query {
            packets: Packets {
                services: ranges(self.services),
                source: ranges(self.sources),
                destination: ranges(self.destinations),
                host: Names::host(self.host),
                sender: tag_names(self.sender_tags).or(&Names::nameless()),
                target: tag_names(self.target_tags).or(&Names::nameless()),
            },
            each_source: self.each_source,
            each_destination: false,
        }
    }

    /// The worst verdict among the things that must pass.
    fn expected_verdict(&self, rules: &[ModelRule]) -> Option<Verdict> {
        let mut verdicts = Vec::new();
        for service in members(self.services) {
            if self.each_source {
                for source in members(self.sources) {
                    verdicts.push(self.verdict_for_unknown_address(rules, service, 1 << source));
                }
            } else {
                verdicts.push(self.verdict_for_unknown_address(rules, service, self.sources));
            }
        }
        verdicts.into_iter().max()
    }

    /// The verdict for one service, from any one of `sources` to any one of the destinations.
    fn verdict_for_unknown_address(
        &self,
        rules: &[ModelRule],
        service: u8,
        sources: BitSet,
    ) -> Verdict {
        let mut verdicts = Vec::new();
        for source in members(sources) {
            for destination in members(self.destinations) {
                let packet = ModelPacket {
                    service,
                    source,
                    destination,
                    host: self.host,
                    sender_tags: self.sender_tags,
                    target_tags: self.target_tags,
                };
                verdicts.push(packet_verdict(rules, &packet));
            }
        }
        common_verdict(&verdicts)
    }
}

/// Half of these sets hold every value, as the fields of real rules often do.
fn any_rule_values() -> impl Strategy<Value = BitSet> {
    prop_oneof![Just(15u8), 1u8..16]
}

fn any_rule_tags() -> impl Strategy<Value = BitSet> {
    prop_oneof![4 => Just(0u8), 1 => 1u8..4]
}

prop_compose! {
    fn any_box()(
        services in any_rule_values(),
        sources in any_rule_values(),
        destinations in any_rule_values(),
        host_pattern in 0usize..12,
        sender_tags in any_rule_tags(),
        target_tags in any_rule_tags(),
    ) -> ModelBox {
        ModelBox { services, sources, destinations, host_pattern, sender_tags, target_tags }
    }
}

fn any_action() -> impl Strategy<Value = Action> {
    use Action::*;
    prop::sample::select(vec![Allow, Allow, Allow, Deny, Deny, Deny, Next, Opaque])
}

prop_compose! {
    fn any_rule()(
        tier in 0..TIERS,
        rank in 0u64..6,
        block in 0usize..2,
        action in any_action(),
        must in vec(any_box(), 0..3),
        may in prop_oneof![4 => Just(Vec::new()), 1 => vec(any_box(), 1..2)],
    ) -> ModelRule {
        ModelRule { place: Place { tier, rank, block }, action, must, may }
    }
}

prop_compose! {
    /// Fewer than `limit` rules, in the order in which they are tried.
    fn any_rules(limit: usize)(mut rules in vec(any_rule(), 0..limit)) -> Vec<ModelRule> {
        rules.sort_by_key(|rule| rule.place);
        rules
    }
}

prop_compose! {
    fn any_query()(
        services in 1u8..16,
        sources in 1u8..16,
        destinations in 1u8..16,
        host_number in 0..HOSTS.len(),
        sender_tags in 0u8..4,
        target_tags in 0u8..4,
        each_source in any::<bool>(),
    ) -> ModelQuery {
        let host = HOSTS[host_number];
        ModelQuery { services, sources, destinations, host, sender_tags, target_tags, each_source }
    }
}

/// A firewall that denies by default. Each rule is named after its number.
fn firewall_of(model_rules: &[ModelRule]) -> Firewall {
    let mut rules = Vec::new();
    for (number, model) in model_rules.iter().enumerate() {
        let must = model
            .must
            .iter()
            .map(|clause| clause.to_packets())
            .collect();
        let mut rule = Rule::new(number.to_string(), model.action, model.place, must);
        rule.may = model.may.iter().map(|clause| clause.to_packets()).collect();
        rules.push(Arc::new(rule));
    }
    Firewall::new(rules, Verdict::Deny)
}

/// The number of every rule that could act on `packet`. `None` stands for the default.
fn reached_rules(rules: &[ModelRule], packet: &ModelPacket) -> BTreeSet<Option<usize>> {
    let mut reached = BTreeSet::new();
    for tier in 0..TIERS {
        let mut may_leave_tier = !rules
            .iter()
            .any(|rule| rule.place.tier == tier && rule.must_match(packet));
        for (number, rule) in rules.iter().enumerate() {
            if rule.place.tier != tier || !rule.may_match(packet) {
                continue;
            }
            let earlier_rules = &rules[..number];
            if earlier_rules.iter().any(|other| other.hides(rule, packet)) {
                continue;
            }
            reached.insert(Some(number));
            if rule.action == Action::Next {
                may_leave_tier = true;
            }
        }
        if !may_leave_tier {
            return reached;
        }
    }
    reached.insert(None);
    reached
}

/// The verdict if all agree, and otherwise `Unknown`.
fn common_verdict(verdicts: &[Verdict]) -> Verdict {
    let first = verdicts[0];
    if verdicts.iter().all(|&verdict| verdict == first) {
        first
    } else {
        Verdict::Unknown
    }
}

fn packet_verdict(rules: &[ModelRule], packet: &ModelPacket) -> Verdict {
    let mut verdicts = Vec::new();
    for reached in reached_rules(rules, packet) {
        let action = reached.map_or(Action::Deny, |number| rules[number].action);
        if action != Action::Next {
            verdicts.push(action.verdict());
        }
    }
    common_verdict(&verdicts)
}

/// Every packet of the model's world, also to a host that no pattern but `*` matches.
fn all_packets() -> Vec<ModelPacket> {
    let mut packets = Vec::new();
    // Each of the five numeric fields has four values, and takes two bits of the counter.
    for counter in 0..1u16 << 10 {
        let field = |position: u16| ((counter >> (2 * position)) & 0b11) as u8;
        for host in HOSTS.into_iter().chain(["other"]) {
            packets.push(ModelPacket {
                service: field(0),
                source: field(1),
                destination: field(2),
                host,
                sender_tags: field(3),
                target_tags: field(4),
            });
        }
    }
    packets
}

/// The numbers of the rules that match some packet, and that no packet reaches.
fn expected_dead_rules(rules: &[ModelRule]) -> BTreeSet<usize> {
    let mut reached = BTreeSet::new();
    for packet in all_packets() {
        reached.extend(reached_rules(rules, &packet));
    }
    let mut dead = BTreeSet::new();
    for (number, rule) in rules.iter().enumerate() {
        let matches_something = !rule.must.is_empty() || !rule.may.is_empty();
        if matches_something && !reached.contains(&Some(number)) {
            dead.insert(number);
        }
    }
    dead
}

#[test]
fn verdicts_agree_with_trying_each_packet() {
    check_property(1500, (any_rules(30), any_query()), |(rules, query)| {
        let decision = firewall_of(&rules).decide(&query.to_query());
        assert_eq!(Some(decision.whole.verdict), query.expected_verdict(&rules));
    });
}

#[test]
fn dead_rules_are_those_that_no_packet_reaches() {
    let inputs = (any_rules(14), any::<bool>());
    check_property(150, inputs, |(mut rules, without_tier_exits)| {
        if without_tier_exits {
            rules.retain(|rule| rule.action != Action::Next);
        }
        let expected = expected_dead_rules(&rules);
        let firewall = firewall_of(&rules);
        let dead_rules = firewall.dead_rules().dead.iter();
        let found: BTreeSet<usize> = dead_rules
            .map(|dead| dead.rule.name.parse().unwrap())
            .collect();
        if without_tier_exits {
            assert_eq!(found, expected);
        } else {
            // An exit that names tags is taken to apply to every machine, which can only keep a
            // rule alive.
            assert!(found.is_subset(&expected), "{found:?} against {expected:?}");
        }
    });
}

fn from_sources(sources: std::ops::Range<u64>) -> Packets {
    Packets {
        source: Ranges::of([(sources.start.into(), Some(sources.end.into()))]),
        ..Packets::all()
    }
}

fn rule_at_rank(rank: u64, action: Action, packets: Packets) -> Arc<Rule> {
    let place = Place {
        rank,
        ..Place::default()
    };
    Arc::new(Rule::new("r", action, place, vec![packets]))
}

fn verdict_for(firewall: &Firewall, packets: Packets) -> Verdict {
    let query = Query {
        packets,
        each_source: false,
        each_destination: false,
    };
    firewall.decide(&query).whole.verdict
}

#[test]
fn many_small_rules_hide_a_large_one() {
    let mut rules: Vec<_> = (0..3000)
        .map(|i| rule_at_rank(i, Action::Deny, from_sources(i..i + 1)))
        .collect();
    rules.push(rule_at_rank(3000, Action::Allow, from_sources(0..3000)));
    rules.push(rule_at_rank(3001, Action::Allow, from_sources(0..3001)));
    let firewall = Firewall::new(rules, Verdict::Deny);

    let dead = &firewall.dead_rules().dead;
    assert_eq!(dead.len(), 1);
    assert_eq!(dead[0].hidden_by.len(), 3000);
    assert_eq!(verdict_for(&firewall, from_sources(0..3000)), Verdict::Deny);
    assert_eq!(
        verdict_for(&firewall, from_sources(0..3001)),
        Verdict::Unknown
    );
}
