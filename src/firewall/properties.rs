//! The engine against an evaluator that tries each packet, each order of tied rules and each doubtful match.

use std::collections::BTreeSet;
use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::net::{Names, Ranges};
use crate::testing::check_property;

const SIZE: u8 = 4;
const TAGS: [&str; 2] = ["a", "b"];
const HOSTS: [&str; 4] = ["", "x.io", "a.x.io", "ax.io"];
const PATTERNS: [&str; 4] = ["x.io", "*.x.io", "*x.io", "*"];

/// A box, as one bit for each member of each axis. `host` picks a pattern, and is any host past their end.
#[derive(Debug, Clone, Copy)]
struct Masks {
    numbers: [u8; 3],
    host: usize,
    /// 0 is any machine.
    tags: [u8; 2],
}

#[derive(Debug, Clone)]
struct Model {
    place: Place,
    action: Action,
    must: Vec<Masks>,
    may: Vec<Masks>,
}

#[derive(Clone, Copy)]
struct Packet {
    numbers: [u8; 3],
    host: &'static str,
    tags: [u8; 2],
}

fn members(mask: u8) -> impl Iterator<Item = u8> + Clone {
    (0..SIZE).filter(move |bit| mask >> bit & 1 == 1)
}

fn ranges<T: From<u8> + Ord + Clone + Default>(mask: u8) -> Ranges<T> {
    Ranges::of(members(mask).map(|bit| (bit.into(), Some((bit + 1).into()))))
}

fn tags(mask: u8) -> Names {
    Names::exactly(members(mask).map(|bit| TAGS[usize::from(bit)]))
}

impl Masks {
    fn holds(&self, packet: &Packet) -> bool {
        let host = PATTERNS
            .get(self.host)
            .is_none_or(|pattern| match pattern.strip_prefix('*') {
                Some(ending) => !packet.host.is_empty() && packet.host.ends_with(ending),
                None => packet.host == *pattern,
            });
        host && (0..3).all(|i| self.numbers[i] >> packet.numbers[i] & 1 == 1)
            && (0..2).all(|i| self.tags[i] == 0 || self.tags[i] & packet.tags[i] != 0)
    }

    fn packets(&self) -> Packets {
        let [services, source, destination] = self.numbers;
        let [sender, target] = self
            .tags
            .map(|mask| if mask == 0 { Names::all() } else { tags(mask) });
        let host = PATTERNS
            .get(self.host)
            .map_or_else(Names::all, |pattern| Names::matching([pattern]));
        Packets {
            services: ranges(services),
            source: ranges(source),
            destination: ranges(destination),
            host,
            sender,
            target,
        }
    }
}

fn masks() -> impl Strategy<Value = Masks> {
    let mask = || prop_oneof![Just(15u8), 1u8..16];
    let tag = || prop_oneof![4 => Just(0u8), 1 => 1u8..4];
    ([mask(), mask(), mask()], 0usize..12, [tag(), tag()]).prop_map(|(numbers, host, tags)| Masks {
        numbers,
        host,
        tags,
    })
}

fn models(most: usize) -> impl Strategy<Value = Vec<Model>> {
    use Action::*;
    use prop::collection::vec;
    let action = prop::sample::select(vec![Allow, Allow, Allow, Deny, Deny, Deny, Next, Opaque]);
    let may = prop_oneof![4 => Just(Vec::new()), 1 => vec(masks(), 1..2)];
    let model = (
        (0u32..3, 0u64..6, 0usize..2),
        action,
        vec(masks(), 0..3),
        may,
    )
        .prop_map(|((tier, rank, block), action, must, may)| Model {
            place: Place { tier, rank, block },
            action,
            must,
            may,
        });
    vec(model, 0..most).prop_map(|mut models| {
        models.sort_by_key(|model| model.place);
        models
    })
}

fn firewall(models: &[Model]) -> Firewall {
    let rule = |(i, model): (usize, &Model)| {
        let [must, may] =
            [&model.must, &model.may].map(|list| list.iter().map(Masks::packets).collect());
        Arc::new(Rule {
            may,
            ..Rule::new(i.to_string(), model.action, model.place, must)
        })
    };
    Firewall::new(models.iter().enumerate().map(rule), Verdict::Deny)
}

/// Every rule that could act on `packet`, with `None` for the default.
fn actors(models: &[Model], packet: &Packet) -> BTreeSet<Option<usize>> {
    let mut actors = BTreeSet::new();
    for tier in 0..3 {
        let sure = |model: &Model| {
            model.place.tier == tier && model.must.iter().any(|masks| masks.holds(packet))
        };
        let mut passes = !models.iter().any(sure);
        for (i, model) in models
            .iter()
            .enumerate()
            .filter(|(_, model)| model.place.tier == tier)
        {
            let is_hidden = models[..i].iter().any(|other| {
                sure(other) && (other.place.rank < model.place.rank || other.place == model.place)
            });
            if !is_hidden
                && model
                    .must
                    .iter()
                    .chain(&model.may)
                    .any(|masks| masks.holds(packet))
            {
                actors.insert(Some(i));
                passes |= model.action == Action::Next;
            }
        }
        if !passes {
            return actors;
        }
    }
    actors.insert(None);
    actors
}

/// The verdict if all agree, and otherwise `Unknown`.
fn agreed(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    verdicts
        .reduce(|a, b| if a == b { a } else { Verdict::Unknown })
        .unwrap()
}

fn verdict(models: &[Model], packet: &Packet) -> Verdict {
    let actions = actors(models, packet)
        .into_iter()
        .map(|i| i.map_or(Action::Deny, |i| models[i].action));
    agreed(
        actions
            .filter(|action| *action != Action::Next)
            .map(Action::verdict),
    )
}

#[test]
fn verdicts_agree_with_each_packet() {
    let query = (
        [1u8..16, 1u8..16, 1u8..16],
        0..HOSTS.len(),
        [0u8..4, 0u8..4],
        any::<bool>(),
    );
    check_property(
        1500,
        (models(30), query),
        |(models, (numbers, host, carried, each_source))| {
            let (host, [services, source, destination]) = (HOSTS[host], numbers);
            // One verdict for each needed member, over all that is not known.
            let sources = if each_source {
                members(source).map(|bit| 1 << bit).collect()
            } else {
                vec![source]
            };
            let needed = members(services)
                .flat_map(|service| sources.iter().map(move |&source| (service, source)));
            let expected = needed.map(|(service, source)| {
                let pairs = members(source)
                    .flat_map(|from| members(destination).map(move |to| [service, from, to]));
                agreed(pairs.map(|numbers| {
                    verdict(
                        &models,
                        &Packet {
                            numbers,
                            host,
                            tags: carried,
                        },
                    )
                }))
            });
            let [sender, target] = carried.map(|mask| tags(mask).or(&Names::nameless()));
            let packets = Packets {
                host: Names::host(host),
                sender,
                target,
                ..Masks {
                    numbers,
                    host: 0,
                    tags: [0, 0],
                }
                .packets()
            };
            let decision = firewall(&models).decide(&Query {
                packets,
                each_source,
                each_destination: false,
            });
            assert_eq!(Some(decision.whole.verdict), expected.max());
        },
    );
}

#[test]
fn dead_rules_are_those_that_no_packet_reaches() {
    check_property(
        150,
        (models(14), any::<bool>()),
        |(mut models, without_exits)| {
            models.retain(|model| !without_exits || model.action != Action::Next);
            let mut reached = BTreeSet::new();
            for n in 0..64 * 16u16 {
                let [a, b, c, sender, target] = [0, 2, 4, 6, 8].map(|shift| (n >> shift & 3) as u8);
                for host in HOSTS.into_iter().chain(["other"]) {
                    reached.extend(actors(
                        &models,
                        &Packet {
                            numbers: [a, b, c],
                            host,
                            tags: [sender, target],
                        },
                    ));
                }
            }
            let firewall = firewall(&models);
            let found: BTreeSet<usize> = firewall
                .dead_rules()
                .dead
                .iter()
                .map(|dead| dead.rule.name.parse().unwrap())
                .collect();
            let matches_something =
                |&i: &usize| !models[i].must.is_empty() || !models[i].may.is_empty();
            let dead: BTreeSet<_> = (0..models.len())
                .filter(matches_something)
                .filter(|&i| !reached.contains(&Some(i)))
                .collect();
            // An exit that names tags is taken to apply to every machine, which can only keep a rule alive.
            assert!(
                if without_exits {
                    found == dead
                } else {
                    found.is_subset(&dead)
                },
                "{found:?} against {dead:?}"
            );
        },
    );
}

#[test]
fn many_small_rules_hide_a_large_one() {
    let from = |first: u128, end| {
        vec![Packets {
            source: Ranges::of([(first, Some(end))]),
            ..Packets::all()
        }]
    };
    let rule = |rank, action, must| {
        Arc::new(Rule::new(
            "r",
            action,
            Place {
                rank,
                ..Place::default()
            },
            must,
        ))
    };
    let small = (0..3000u64).map(|i| rule(i, Action::Deny, from(i.into(), u128::from(i) + 1)));
    let large = [
        rule(3000, Action::Allow, from(0, 3000)),
        rule(3001, Action::Allow, from(0, 3001)),
    ];
    let firewall = Firewall::new(small.chain(large), Verdict::Deny);
    assert_eq!(
        Vec::from_iter(
            firewall
                .dead_rules()
                .dead
                .iter()
                .map(|dead| dead.hidden_by.len())
        ),
        [3000]
    );
    let verdict = |end| {
        firewall
            .decide(&Query {
                packets: from(0, end).remove(0),
                each_source: false,
                each_destination: false,
            })
            .whole
            .verdict
    };
    assert_eq!(
        [verdict(3000), verdict(3001)],
        [Verdict::Deny, Verdict::Unknown]
    );
}
