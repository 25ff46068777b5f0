//! Agreement with openshift-install, on each platform, release and install method.

mod editor_schema;
mod examples;
mod go_yaml;
mod method;
mod recorded_verdicts;
mod releases;
mod worked_cases;
