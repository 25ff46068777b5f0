use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_9};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;

pub const CHECK: Check = Check {
    id: "version-format",
    summary: "A release, image tag or package version has the wrong form",
    explanation: "\
| Variable | Form |
|---|---|
| `openshift_release` | two or three numbers, with or without a `v`: `\"3.11\"` |
| `openshift_pkg_version` | starts with a dash: `-3.11.104` |
| `openshift_image_tag` | `latest`, or `v3.11.104`. Origin may leave out the `v`, and on 3.9 needs all three numbers |",
    run: Run::Machine(run),
};

fn run(machine: Machine) -> Vec<Finding> {
    let unless = |name: &str, is_sound: &dyn Fn(&str) -> bool, example: String| {
        let value = machine.text(name).filter(|value| !is_sound(value))?;
        Some(
            Finding::rejected(
                &value.at,
                format!("{} is not a valid `{name}`", quote(&value)),
                format!("write it like `{example}`"),
            )
            .about(crate::source::Shown::new(&value)),
        )
    };
    let release = machine.release();
    [
        unless(
            "openshift_release",
            &|text| matches!(numbers(without_v(text)), 2..=3),
            format!("\"{release}\""),
        ),
        unless(
            "openshift_pkg_version",
            &|text| text.starts_with('-'),
            format!("-{release}.0"),
        ),
        unless(
            "openshift_image_tag",
            &|text| text == "latest" || is_tag(machine, text),
            format!("v{release}.0"),
        ),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn is_tag(machine: Machine, tag: &str) -> bool {
    let (version, suffix) = without_v(tag)
        .split_once('-')
        .map_or((without_v(tag), None), |(version, suffix)| {
            (version, Some(suffix))
        });
    if machine.is_enterprise() {
        tag.starts_with('v')
            && numbers(version) >= 2
            && suffix.is_none_or(|suffix| numbers(suffix) > 0)
    } else if machine.release() == V3_9 {
        numbers(version) == 3
            && suffix
                .unwrap_or_default()
                .chars()
                .all(|c| c.is_alphanumeric() || "_-.".contains(c))
    } else {
        version.split_once('.').is_some_and(|(major, rest)| {
            numbers(major) == 1 && rest.starts_with(|c: char| c.is_ascii_digit())
        })
    }
}

fn without_v(text: &str) -> &str {
    text.strip_prefix('v').unwrap_or(text)
}

/// How many numbers `text` has between its dots, or 0 if it has anything else.
fn numbers(text: &str) -> usize {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    if text.split('.').all(is_number) {
        text.split('.').count()
    } else {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn holds_each_to_its_form() {
        CHECK
            .on_inventory("openshift_release=v3.11\nopenshift_pkg_version=-3.11.104\nopenshift_image_tag=3.11")
            .passes();
        CHECK
            .on_inventory("openshift_release=3")
            .rejects("openshift_release", "\"3.11\"");
        CHECK
            .on_inventory("openshift_pkg_version=3.11.104")
            .rejects("openshift_pkg_version", "-3.11.0");
        CHECK
            .on_inventory("openshift_image_tag=v3.9")
            .at("3.9")
            .rejects("openshift_image_tag", "v3.9.0");
        CHECK
            .on_inventory(
                "openshift_image_tag=3.11.1\nopenshift_deployment_type=openshift-enterprise",
            )
            .rejects("openshift_image_tag", "v3.11.0");
    }
}
