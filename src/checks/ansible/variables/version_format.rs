use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_9};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::{Field, Shown};

pub const CHECK: Check = Check {
    id: "version-format",
    summary: "A release, image tag or package version has the wrong form",
    explanation: "\
| Variable | Form |
|---|---|
| `openshift_release` | two or three numbers, with or without a `v`: `\"3.11\"` |
| `openshift_pkg_version` | starts with a dash: `-3.11.104` |
| `openshift_image_tag` | `latest`, or `v3.11.104`. Origin may leave out the `v`, and on 3.9 needs all three numbers |",
    run: Run::Ocp3Host(run),
};

const RELEASE: &str = "openshift_release";
const PACKAGE_VERSION: &str = "openshift_pkg_version";
const IMAGE_TAG: &str = "openshift_image_tag";

fn run(machine: Machine) -> Vec<Finding> {
    let named = machine.install.release_choice.named();
    let release = named.unwrap_or(machine.release());
    let mut findings = Vec::new();
    if let Some(value) = machine.text(RELEASE)
        && !is_release(&value)
    {
        findings.push(invalid(RELEASE, &value, &format!("\"{release}\"")));
    }
    if let Some(value) = machine.text(PACKAGE_VERSION)
        && !value.starts_with('-')
    {
        findings.push(invalid(PACKAGE_VERSION, &value, &format!("-{release}.0")));
    }
    if let Some(value) = machine.text(IMAGE_TAG)
        && !is_image_tag(machine, &value)
    {
        // Each release has patterns of its own.
        findings.push(invalid(IMAGE_TAG, &value, &format!("v{release}.0")).since(V3_9));
    }
    findings
}

fn invalid(name: &str, value: &Field<String>, example: &str) -> Finding {
    let message = format!("{} is not a valid `{name}`", quote(value));
    let help = format!("write it like `{example}`");
    Finding::rejected(&value.at, message, help).about(Shown::new(value))
}

fn is_release(text: &str) -> bool {
    matches!(count_numbers(without_v(text)), 2..=3)
}

/// The installer has one pattern for enterprise, one for Origin 3.9 and one for later Origin.
fn is_image_tag(machine: Machine, tag: &str) -> bool {
    let is_type_unknown = machine.deployment_type().is_none() && !machine.lacks_deployment_type();
    if tag == "latest" || (is_type_unknown && is_later_origin_tag(tag)) {
        return true;
    }
    if machine.is_enterprise() {
        is_enterprise_tag(tag)
    } else if machine.release() == V3_9 {
        is_origin_3_9_tag(tag)
    } else {
        is_later_origin_tag(tag)
    }
}

/// A tag such as `v3.11` or `v3.11.104-1.2`.
fn is_enterprise_tag(tag: &str) -> bool {
    let Some(tag) = tag.strip_prefix('v') else {
        return false;
    };
    match tag.split_once('-') {
        Some((version, build)) => count_numbers(version) >= 2 && count_numbers(build) > 0,
        None => count_numbers(tag) >= 2,
    }
}

/// A tag such as `3.9.0` or `v3.9.0-alpha.1`.
fn is_origin_3_9_tag(tag: &str) -> bool {
    let tag = without_v(tag);
    let (version, suffix) = tag.split_once('-').unwrap_or((tag, ""));
    let is_allowed = |character: char| character.is_alphanumeric() || "_-.".contains(character);
    count_numbers(version) == 3 && suffix.chars().all(is_allowed)
}

/// A tag that starts like `3.11` or `v3.11`. Anything may follow.
fn is_later_origin_tag(tag: &str) -> bool {
    let Some((major, rest)) = without_v(tag).split_once('.') else {
        return false;
    };
    is_number(major) && rest.starts_with(|character: char| character.is_ascii_digit())
}

fn without_v(text: &str) -> &str {
    text.strip_prefix('v').unwrap_or(text)
}

/// How many numbers `text` has between its dots, or 0 if it has anything else.
fn count_numbers(text: &str) -> usize {
    if text.split('.').all(is_number) {
        text.split('.').count()
    } else {
        0
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn checks_the_form_of_the_release_package_version_and_image_tag() {
        CHECK
            .on_inventory(
                "openshift_release=v3.11\n\
                 openshift_pkg_version=-3.11.104\n\
                 openshift_image_tag=3.11",
            )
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
