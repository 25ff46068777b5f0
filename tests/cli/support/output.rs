//! Everything that a command says, for the tests of what it must never say.

use crate::rig::Rig;

pub const CHECK_FORMATS: [&str; 7] = [
    "text", "json", "sarif", "junit", "github", "markdown", "html",
];

/// What `command` prints on both streams. It must not crash.
#[track_caller]
pub fn output_of(rig: &Rig, command: &str) -> String {
    let run = rig.run(command);
    assert!(!run.has_crashed(), "`{command}` crashed: {}", run.stderr);
    run.output()
}

/// What `check` prints with these flags, and then its report in each format and its baseline.
#[track_caller]
pub fn check_in_every_format(rig: &Rig, flags: &str) -> String {
    // The reports are hidden files, which no later command takes for inputs.
    let mut command = format!("check {flags}");
    for format in CHECK_FORMATS {
        command += &format!(" --report {format}=.{format}");
    }

    let mut output = output_of(rig, &command);
    for format in CHECK_FORMATS {
        // A run that refuses its input writes no report.
        let report = format!(".{format}");
        if rig.exists(&report) {
            output += &rig.read(&report);
        }
    }

    output += &output_of(rig, &format!("check {flags} --write-baseline .baseline"));
    if rig.exists(".baseline") {
        output += &rig.read(".baseline");
    }
    output
}
