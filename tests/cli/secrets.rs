//! A secret is planted in each kind of input that can hold one, and no damage brings it into any output.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::rig::{Rig, assert_has, testdata, user, working};

/// It looks like a plain word, so that only its place in the file can give it away.
const SECRET: &str = "zqzqzqzq";
const URL: &str = "http://me:zqzqzqzq@proxy.corp.example:3128";
const CHECK_FORMATS: [&str; 7] = [
    "text", "json", "sarif", "junit", "github", "markdown", "html",
];

const ON_CLUSTERS: &[&str] = &[
    "flows",
    "flows --format json",
    "flows --format csv",
    "flows --format markdown",
    "no-proxy --url https://quay.io",
    "no-proxy --format json",
    "trace --from compute --to quay.io --protocol https",
    "trace --from compute --to quay.io --protocol https --format json",
    "fix --as gcloud",
    "fix --as az",
    "fix --as terraform",
    "fix --as json",
    "fix --as markdown",
    "fix --as squid",
    "compile",
    "manifests --dir out --dry-run",
    "manifests --dir out --dry-run --format json",
];
const ON_LOGINS: &[&str] = &[
    "htpasswd generate --cost 4 --file .out",
    "htpasswd verify",
    "htpasswd verify --format json",
];

/// One input with secrets in it.
struct Planted {
    name: &'static str,
    /// The start of the file, which is never damaged, so that the file is still recognised.
    start: String,
    rest: String,
    /// Files and folders of `testdata` that lie beside it, each with its name there.
    beside: &'static [(&'static str, &'static str)],
    /// What reads it, besides `check`.
    commands: Vec<&'static str>,
}

impl Planted {
    fn new(
        name: &'static str,
        start: impl Into<String>,
        rest: impl Into<String>,
        commands: &[&'static str],
    ) -> Self {
        Self {
            name,
            start: start.into(),
            rest: rest.into(),
            beside: &[],
            commands: commands.to_vec(),
        }
    }

    fn rig(&self, rest: &str) -> Rig {
        let mut rig = Rig::new();
        for (name, source) in self.beside {
            rig = rig.folder(name, source);
        }
        rig.file(self.name, format!("{}{rest}", self.start))
    }
}

fn without_pull_secret(config: &str) -> String {
    config
        .lines()
        .filter(|line| !line.starts_with("pullSecret"))
        .map(|line| format!("{line}\n"))
        .collect()
}

fn config_secrets() -> String {
    format!(
        "proxy:\n  noProxy: .corp.example\n  httpProxy: {URL}\n  httpsProxy: {URL}\n\
         pullSecret: '{{\"auths\":{{\"quay.io\":{{\"auth\":\"{SECRET}\"}}}}}}'\n"
    )
}

fn hive_secret(name: &str, config: &str) -> String {
    let block = String::from_iter(config.lines().map(|line| format!("    {line}\n")));
    format!(
        "apiVersion: v1\nkind: Secret\nmetadata:\n  name: {name}\nstringData:\n  install-config.yaml: |\n{block}"
    )
}

fn install_configs() -> Vec<Planted> {
    let of_cloud = |cloud: &str| {
        without_pull_secret(&testdata(&format!("{cloud}/broken/install-config.yaml")))
    };
    let vsphere = format!(
        "platform:\n  vsphere:\n    vcenters:\n    - server: vc.corp.example\n      password: {SECRET}\n      user: me\n"
    );
    let hive = hive_secret(
        "prod",
        &(without_pull_secret(&working("aws")) + &config_secrets()),
    );
    let start = "apiVersion: v1\nbaseDomain: corp.example\nmetadata: {name: prod}\n";
    vec![
        Planted {
            beside: &[(".", "gcp/broken")],
            ..Planted::new(
                "install-config.yaml",
                of_cloud("gcp"),
                config_secrets(),
                ON_CLUSTERS,
            )
        },
        Planted {
            beside: &[(".", "azure/broken"), (".", "azure/egress-rules")],
            ..Planted::new(
                "install-config.yaml",
                of_cloud("azure"),
                config_secrets(),
                ON_CLUSTERS,
            )
        },
        Planted::new(
            "install-config.yaml",
            start,
            vsphere + &config_secrets(),
            ON_CLUSTERS,
        ),
        Planted::new("secret.yaml", "", hive, ON_CLUSTERS),
    ]
}

fn inventories() -> Vec<Planted> {
    let commands = [ON_CLUSTERS, &["inventory hosts"]].concat();
    let ini = format!(
        "openshift_http_proxy={URL}\nopenshift_no_proxy=.corp.example\noreg_auth_password={SECRET}\n\
         openshift_master_htpasswd_users={{'admin': '{SECRET}'}}\n\
         openshift_master_identity_providers=[{{'name': 'ldap', 'kind': 'LDAPPasswordIdentityProvider', 'bindPassword': '{SECRET}'}}]\n\
         [nodes]\nnode9.corp.example openshift_node_group_name=node-config-compute ansible_ssh_pass={SECRET} openshift_ip=10.0.0.9\n"
    );
    let variables = format!(
        "openshift_https_proxy: {URL}\nopenshift_release: '3.11'\nansible_become_pass: {SECRET}\n\
         openshift_master_identity_providers:\n- name: github\n  clientSecret: {SECRET}\n  kind: GitHubIdentityProvider\n"
    );
    // The reference itself stays whole, as nothing else says that `login` is a secret.
    let reference = testdata("working/hosts") + "oreg_auth_password={{ login }}\nlogin=";
    vec![
        Planted::new("hosts", testdata("working/hosts"), ini, &commands),
        Planted::new(
            "hosts",
            reference,
            format!("{SECRET} # the registry's\n"),
            &commands,
        ),
        Planted {
            beside: &[(".", "inventory/fixed")],
            ..Planted::new("group_vars/OSEv3.yml", "", variables, &commands)
        },
    ]
}

fn other_inputs() -> Vec<Planted> {
    let secret = format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: s, namespace: openshift-config}}\nstringData:\n  htpasswd: admin:{SECRET}\n"
    );
    let terraform = format!(
        r#"{{"format_version": "1.0", "values": {{"root_module": {{"resources": [{{"mode": "managed", "type": "google_sql_user", "values": {{"password": "{SECRET}"}}}}]}}}}}}"#
    );
    let broker =
        testdata("inventory/broken/asb.yaml").replace("http://proxy.corp.example:3128", URL);
    vec![
        Planted::new(
            "users.yaml",
            "",
            user("admin", &format!("value: {SECRET}")),
            ON_LOGINS,
        ),
        Planted::new(
            "users.htpasswd",
            "",
            format!("admin:{SECRET}\nother:$2b$04${SECRET}\n"),
            ON_LOGINS,
        ),
        Planted {
            beside: &[("install", "day1/install")],
            ..Planted::new(
                "install/openshift/secret.yaml",
                "",
                secret,
                &["manifests --dir install --dry-run"],
            )
        },
        Planted {
            beside: &[(".", "inventory/fixed")],
            ..Planted::new("asb.yaml", "", broker, &["no-proxy"])
        },
        Planted::new("firewall.json", "", terraform, &[]),
    ]
}

/// One typo of the kind that people and templates make. The index chooses where.
#[derive(Debug, Clone)]
enum Damage {
    Punctuation(Index, &'static str),
    WhiteSpace(Index, &'static str),
    /// A letter of a key is lost, doubled, replaced or swapped with the next.
    KeyName(Index, usize),
    /// A placeholder takes the place of a value.
    Placeholder(Index, &'static str),
}

/// Where each word of `text` stands, and whether it is a key. The secrets and their URL are left out.
fn words(text: &str) -> Vec<(std::ops::Range<usize>, bool)> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let words = text
        .split(|c| !is_in_word(c))
        .filter(|word| word.len() > 1 && *word != SECRET);
    let located = words.map(|word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let end = start + word.len();
        (
            start..end,
            text[end..]
                .trim_start_matches(['"', '\''])
                .starts_with([':', '=']),
        )
    });
    located.collect()
}

fn choose<T: Clone>(index: Index, choices: impl IntoIterator<Item = T>) -> Option<T> {
    let choices = Vec::from_iter(choices);
    choices.get(index.index(choices.len().max(1))).cloned()
}

impl Damage {
    /// `None` if `text` has no place for it.
    fn applied_to(&self, text: &str) -> Option<String> {
        // A URL that loses its `@` or its `:` no longer says which part is the password.
        let mut text = text.replace(URL, "\u{1}");
        let places_of = |characters: &[char]| {
            Vec::from_iter(text.match_indices(characters).map(|(at, _)| at..at + 1))
        };
        let (place, piece) = match *self {
            Self::Punctuation(index, piece) => (
                choose(index, places_of(&['\n', ' ', '"', '\'', '{', '}', ',']))?,
                piece.to_owned(),
            ),
            Self::WhiteSpace(index, space) => {
                (choose(index, places_of(&['\n', ' ']))?, space.to_owned())
            }
            Self::KeyName(index, typo) => {
                let keys = words(&text).into_iter().filter(|(_, is_key)| *is_key);
                let at = choose(index, keys.flat_map(|(key, _)| key.start..key.end - 1))?;
                let (letter, next) = text[at..at + 2].split_at(1);
                let typos = [
                    next.to_owned(),
                    format!("{letter}{letter}{next}"),
                    format!("x{next}"),
                    format!("{next}{letter}"),
                ];
                (at..at + 2, typos[typo].clone())
            }
            Self::Placeholder(index, placeholder) => {
                let values = words(&text).into_iter().filter(|(_, is_key)| !is_key);
                (choose(index, values)?.0, placeholder.to_owned())
            }
        };
        text.replace_range(place, &piece);
        Some(text.replace('\u{1}', URL))
    }
}

/// Up to three typos, with at most one in a key: a name that is changed further no longer marks a secret.
fn damages() -> impl Strategy<Value = Vec<Damage>> {
    let pieces = vec![
        "", "\n", "\t", " ", "'", "\"", "[", "{", "#", ": ", "é", "\0",
    ];
    let spaces = vec![
        "\u{a0}", "\u{2003}", "\u{3000}", "\u{200b}", "\t", "  ", " ", "\r", "\n", "\n    ", "",
    ];
    let placeholders = vec![
        "{{ .Values.name }}",
        "{{ .Values.name }}-x",
        "'{{ name }}'",
        "${NAME}",
        "[${NAME}]",
        "<name>",
    ];
    let anywhere = prop_oneof![
        (any::<Index>(), select(pieces))
            .prop_map(|(index, piece)| Damage::Punctuation(index, piece)),
        (any::<Index>(), select(spaces))
            .prop_map(|(index, space)| Damage::WhiteSpace(index, space)),
        (any::<Index>(), select(placeholders))
            .prop_map(|(index, text)| Damage::Placeholder(index, text)),
    ];
    let in_key = (any::<Index>(), 0..4usize).prop_map(|(index, typo)| Damage::KeyName(index, typo));
    (
        prop::option::of(in_key),
        prop::collection::vec(anywhere, 0..3),
    )
        .prop_map(|(in_key, others)| in_key.into_iter().chain(others).collect())
}

/// What `command` prints, and the reports that it writes.
fn output_of(rig: &Rig, command: &str) -> String {
    let run = rig.run(command);
    assert!(run.code <= 2, "`{command}` crashed: {}", run.stderr);
    let reports = CHECK_FORMATS
        .iter()
        .filter_map(|format| std::fs::read_to_string(rig.path(&format!(".{format}"))).ok());
    run.stdout + &run.stderr + &String::from_iter(reports)
}

fn check_in_every_format(flags: &str) -> String {
    format!(
        "check {flags} {}",
        CHECK_FORMATS
            .map(|format| format!("--report {format}=.{format}"))
            .join(" ")
    )
}

/// The whole input meets every command. Each damaged one meets `check` in every format, and a few of the others.
/// `DAMAGE_CASES` asks for a longer run.
fn assert_never_shown(inputs: Vec<Planted>) {
    let cases = std::env::var("DAMAGE_CASES").map_or(20, |cases| cases.parse().unwrap());
    for input in inputs {
        let whole = input.rig(&input.rest);
        for command in input
            .commands
            .iter()
            .copied()
            .chain([check_in_every_format("").as_str()])
        {
            assert!(
                !output_of(&whole, command).contains("zqzq"),
                "`{command}` shows the secret of {}",
                input.name
            );
        }

        let config = Config {
            cases,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..Config::default()
        };
        let choices = (damages(), select(vec!["", "--templates"]), any::<Index>());
        let result = TestRunner::new(config).run(&choices, |(damages, flags, command)| {
            let text = damages.iter().fold(input.rest.clone(), |text, damage| {
                damage.applied_to(&text).unwrap_or(text)
            });
            let rig = input.rig(&text);
            // The last command is the one that prints the most of the input.
            let others = [choose(command, &input.commands), input.commands.last()];
            for command in others
                .into_iter()
                .flatten()
                .copied()
                .chain([check_in_every_format(flags).as_str()])
            {
                prop_assert!(
                    !output_of(&rig, command).contains("zqzq"),
                    "`{command}` shows the secret in {text:?}"
                );
            }
            Ok(())
        });
        result.unwrap_or_else(|failure| panic!("{}: {failure}", input.name));
    }
}

#[test]
fn no_damage_brings_a_secret_out_of_an_install_config() {
    assert_never_shown(install_configs());
}

#[test]
fn no_damage_brings_a_secret_out_of_an_inventory() {
    assert_never_shown(inventories());
}

#[test]
fn no_damage_brings_a_secret_out_of_a_supporting_file() {
    assert_never_shown(other_inputs());
}

#[test]
fn a_helm_template_of_hives_secret_is_named_by_its_placeholder() {
    let config = without_pull_secret(&working("aws"))
        .replace("name: prod", "name: {{ .Values.name }}")
        + &config_secrets();
    let rig = Rig::new().file(
        "secret.yaml",
        hive_secret("{{ .Values.name }}-install-config", &config),
    );
    assert_eq!(
        rig.json("check --templates")["clusters"][0]["name"],
        "{{ .Values.name }}"
    );
    assert!(!output_of(&rig, &check_in_every_format("--templates")).contains(SECRET));
}

#[test]
fn a_password_after_a_no_break_space_is_masked_whatever_its_name() {
    let line = format!(
        "[nodes]\nnode9.corp.example openshift_node_group_name=node-config-compute\u{a0}login={SECRET}\n"
    );
    let rig = Rig::new().file("hosts", testdata("working/hosts") + &line);
    for command in ["check", "inventory hosts"] {
        let output = output_of(&rig, command);
        assert_has(&output, &["login=***"]);
        assert!(!output.contains(SECRET), "{output}");
    }
}

#[test]
fn a_value_that_is_made_from_a_password_is_not_checked() {
    for password in [
        "oreg_auth_password",
        "oreg_auth_password={{ login }}\nlogin",
    ] {
        let name = password.lines().last().unwrap();
        let lines = format!("{password}={SECRET}\nopenshift_no_proxy={{{{ {name} }}}}\n");
        let rig = Rig::new().file("hosts", testdata("working/hosts") + &lines);
        assert_eq!(rig.faults(""), [""; 0]);
        assert_has(
            &output_of(&rig, "check"),
            &["`openshift_no_proxy` is not known", "is a password"],
        );
        assert!(!output_of(&rig, "no-proxy").contains(SECRET));
    }
}

#[test]
fn a_name_that_only_sounds_secret_changes_no_verdict() {
    let lines =
        "openshift_no_proxy=.corp.example,{{ token_server }}\ntoken_server=vault.other.example\n";
    let rig = Rig::new().file("hosts", testdata("working/hosts") + lines);
    assert_eq!(rig.faults(""), [""; 0]);
    assert_has(&output_of(&rig, "no-proxy"), &["vault.other.example"]);

    let gates =
        "featureSet: CustomNoUpgrade\nfeatureGates: [ServiceAccountTokenNodeBinding=true]\n";
    assert_eq!(Rig::of(working("none") + gates).faults(""), [""; 0]);
}

#[test]
fn a_password_with_a_comma_or_braces_in_it_is_not_taken_apart() {
    let proxy = format!("proxy: {{httpProxy: http://me:ab,{SECRET}@proxy:3128}}\n");
    let config = Rig::of(format!(
        "apiVersion: v1\nbaseDomain: corp.example\nmetadata: {{name: prod}}\n{proxy}"
    ));
    let inventory = Rig::new().file(
        "hosts",
        testdata("working/hosts") + &format!("oreg_auth_password=ab{{{{{SECRET}}}}}\n"),
    );
    for rig in [config, inventory] {
        let output = output_of(&rig, "check");
        assert_has(&output, &["`***`"]);
        assert!(!output.contains(SECRET), "{output}");
    }
}

#[test]
fn a_huge_name_is_cut_in_every_format() {
    let rig =
        Rig::of(working("none").replace("name: prod", &format!("name: {}", "n".repeat(100_000))));
    assert!(!output_of(&rig, &check_in_every_format("")).contains(&"n".repeat(1000)));
}

/// These commands stop before they open a socket, or find nothing at port 1 of the loopback address.
#[cfg(feature = "live")]
mod live {
    use super::*;

    const GENERATE: &str = "htpasswd generate --cluster --kubeconfig kubeconfig";

    fn with_kubeconfig(cluster: &str, user: &str) -> Rig {
        let kubeconfig = format!(
            "apiVersion: v1\nkind: Config\ncurrent-context: c\ncontexts: [{{name: c, context: {{cluster: c, user: u}}}}]\n\
             clusters: [{{name: c, cluster: {{server: 'http://127.0.0.1:1', {cluster}}}}}]\nusers: [{{name: u, user: {{{user}}}}}]\n"
        );
        Rig::new().file("kubeconfig", kubeconfig)
    }

    #[track_caller]
    fn assert_refused(rig: &Rig, command: &str, cause: &str) {
        let run = rig.run(command);
        assert_eq!(run.code, 2, "{}", run.stderr);
        assert_has(&run.stderr, &[cause]);
        assert!(!run.stderr.contains(SECRET), "{}", run.stderr);
    }

    #[test]
    fn a_kubeconfigs_proxy_password_is_not_printed() {
        for scheme in ["socks5", "ftp"] {
            let rig = with_kubeconfig(
                &format!("proxy-url: '{scheme}://me:{SECRET}@127.0.0.1:1'"),
                "token: t",
            );
            assert_refused(&rig, GENERATE, "must be an `http://`");
            assert_refused(
                &rig,
                "htpasswd watch --kubeconfig kubeconfig",
                "must be an `http://`",
            );
        }
        let rig = with_kubeconfig("", "token: t")
            .variable("HTTPS_PROXY", "socks5://me:zqzqzqzq@127.0.0.1:1");
        assert!(!output_of(&rig, GENERATE).contains(SECRET));
    }

    #[test]
    fn what_a_credential_plugin_prints_is_not_quoted() {
        for script in [
            format!("echo {SECRET}; exit 1"),
            format!("echo status: {SECRET}"),
        ] {
            let plugin = format!(
                "exec: {{apiVersion: client.authentication.k8s.io/v1, command: /bin/sh, args: [-c, '{script}']}}"
            );
            assert_refused(&with_kubeconfig("", &plugin), GENERATE, "credential plugin");
        }
    }

    #[test]
    fn a_token_is_trimmed_or_refused() {
        for user in [
            format!(r#"token: "{SECRET}\n""#),
            "tokenFile: token".to_owned(),
        ] {
            let rig = with_kubeconfig("", &user).file("token", format!("{SECRET}\n"));
            assert_refused(&rig, GENERATE, "Connection refused");
        }
        assert_refused(
            &with_kubeconfig("", &format!(r#"token: "{SECRET}\n{SECRET}""#)),
            GENERATE,
            "one line",
        );
    }

    #[test]
    fn probe_and_snapshot_print_no_secret() {
        let secrets = config_secrets().replace("proxy.corp.example:3128", "127.0.0.1:1");
        let config = without_pull_secret(&testdata("gcp/broken/install-config.yaml")) + &secrets;
        let rig = Rig::of(config).variable("CLOUDSDK_AUTH_ACCESS_TOKEN", "zqzqzqzq\nzqzqzqzq");
        for command in [
            "probe",
            "probe --format json",
            "snapshot --endpoint http://127.0.0.1:1 --timeout 1",
        ] {
            let output = output_of(&rig, command);
            assert!(
                !output.is_empty() && !output.contains(SECRET),
                "{command}: {output}"
            );
        }
    }
}
