use crate::checks::{Check, Run};
use crate::cluster::mirror_files::MirrorFiles;
use crate::diagnostic::Finding;
use crate::formats::mirror::Channel;

pub const CHECK: Check = Check {
    id: "mirror-range-reversed",
    summary: "A channel's `minVersion` is above its `maxVersion`",
    explanation: "\
oc-mirror does not compare the two versions of a channel in an ImageSetConfiguration. It copies the releases that are
at least `minVersion` and at most `maxVersion`, and there are none. With `shortestPath`, it looks for an update path
from the first to the second, and there is none either.

This is a warning, as an earlier run may have put the release into the mirror.",
    run: Run::MirrorFiles(run),
};

fn run(files: &MirrorFiles) -> Vec<Finding> {
    let channels = files.image_set_configs.iter().flat_map(|set| &set.channels);
    channels.filter_map(of_channel).collect()
}

fn of_channel(channel: &Channel) -> Option<Finding> {
    if !channel.has_reversed_range() {
        return None;
    }
    let min = channel.min_version.as_ref()?;
    let max = channel.max_version.as_ref()?;
    let message = format!(
        "`minVersion` {min} is above `maxVersion` {max}, so the range holds no release for \
         oc-mirror to copy"
    );
    let help = "swap the two, or write the installer's version in both";
    Some(Finding::warning(&min.at, message, help).related(&max.at, "the end of the range"))
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::image_set_config;
    use super::CHECK;

    #[test]
    fn the_versions_are_compared_as_numbers() {
        let from_to = |min: &str, max: &str| {
            let channel = format!("name: stable-4.19, minVersion: {min}, maxVersion: {max}");
            let text = image_set_config(&format!("channels: [{{{channel}}}]"));
            CHECK.on("").with_file("set.yaml", &text)
        };
        from_to("4.19.9", "4.19.10").passes();
        from_to("4.19.9", "4.19.9").passes();
        from_to("'${FIRST}'", "4.19.9").passes();
        from_to("4.19.10", "4.19.9").warns("mirror.platform.channels[0].minVersion", "no release");
    }
}
