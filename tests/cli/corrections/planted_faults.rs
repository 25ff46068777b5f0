//! Faults are planted in the working examples, and `--fix` must give back the very same bytes.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::rig::{CONFIG, NONE, Rig, working_config};

const CASES: u32 = 60;
const PLATFORMS: [&str; 6] = ["aws", "azure", "baremetal", "gcp", "none", "vsphere"];

/// It gives the examples more that can go wrong, and more that must be kept.
const MORE_SETTINGS: &str = "\
# Привет, 世界 😀
fips: false   # \"true\" at the other site

publish: \"External\"
proxy:
  httpProxy: 'http://me:p%40ss@proxy.corp.example:3128'
  httpsProxy: http://proxy.corp.example:3128 # the same
  noProxy: .corp.example,172.22.0.0/24,10.9.0.0/16";

/// A fault replaces the first text by the second, wherever that is still there.
const FAULTS: [(&str, &str); 12] = [
    ("  machineNetwork:\n  - cidr: ", "  machineCIDR: "),
    ("fips: false", "fips: \"false\""),
    ("replicas: 3", "replicas: '3'"),
    ("\"External\"", "\"external\""),
    ("'http://me", "'me"),
    (" http://proxy", " proxy"),
    (".example,172", ".example, 172"),
    ("/24,10", "/24 ,10"),
    ("  httpsProxy", "\thttpsProxy"),
    ("  name: master", "\tname: master"),
    ("noProxy", "no_proxy"),
    ("baseDomain: corp", "baseDomain: Corp"),
];

/// Each can have two of its letters swapped, and is still near to no other key.
const KEYS: [&str; 6] = [
    "baseDomain",
    "controlPlane",
    "networking",
    "publish",
    "pullSecret",
    "replicas",
];

#[derive(Debug, Clone, Copy)]
enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16LittleEndian,
    Utf16BigEndian,
}

#[derive(Debug)]
struct Case {
    platform: &'static str,
    faults: Vec<(&'static str, &'static str)>,
    misspelt_key: &'static str,
    swapped_letter: Index,
    line_end: &'static str,
    encoding: Encoding,
}

fn any_case() -> impl Strategy<Value = Case> {
    use Encoding::{Utf8, Utf8WithMark, Utf16BigEndian, Utf16LittleEndian};

    let choices = (
        select(&PLATFORMS),
        subsequence(&FAULTS, 0..=6),
        select(&KEYS),
        any::<Index>(),
        select(&["\n", "\r\n"]),
        select(&[Utf8, Utf8WithMark, Utf16LittleEndian, Utf16BigEndian]),
    );
    choices.prop_map(
        |(platform, faults, misspelt_key, swapped_letter, line_end, encoding)| Case {
            platform,
            faults,
            misspelt_key,
            swapped_letter,
            line_end,
            encoding,
        },
    )
}

impl Case {
    fn plant_faults(&self, working: &str) -> String {
        let mut text = working.to_owned();
        for (right, wrong) in &self.faults {
            // Only a line that starts with two spaces can have one tab in their place.
            text = match wrong.starts_with('\t') {
                true => text.replace(&format!("\n{right}"), &format!("\n{wrong}")),
                false => text.replace(right, wrong),
            };
        }
        let mut letters: Vec<char> = self.misspelt_key.chars().collect();
        let first = self.swapped_letter.index(letters.len() - 1);
        letters.swap(first, first + 1);
        let misspelt = String::from_iter(letters);
        text.replace(&format!("{}:", self.misspelt_key), &format!("{misspelt}:"))
    }

    fn save(&self, text: &str) -> Vec<u8> {
        let text = text.replace('\n', self.line_end);
        let marked = format!("\u{feff}{text}");
        match self.encoding {
            Encoding::Utf8 => text.into_bytes(),
            Encoding::Utf8WithMark => marked.into_bytes(),
            Encoding::Utf16LittleEndian => {
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Encoding::Utf16BigEndian => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

fn assert_restored(case: &Case) {
    let working = working_config(case.platform) + MORE_SETTINGS;
    let rig = Rig::with_config(case.save(&case.plant_faults(&working)));

    for _ in 0..2 {
        let run = rig.run("check --fix");
        run.assert_code(0);
        let is_restored = fs::read(rig.path(CONFIG)).unwrap() == case.save(&working);
        assert!(is_restored, "{}", run.output());
    }
    assert_eq!(rig.faults(""), NONE);
}

#[test]
fn fix_restores_every_byte_of_a_working_example() {
    let config = Config {
        cases: CASES,
        rng_seed: RngSeed::Fixed(20),
        failure_persistence: None,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&any_case(), |case| {
        assert_restored(&case);
        Ok(())
    });
    result.unwrap();
}
