use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::count;
use crate::formats::settings::Settings;
use crate::formats::snapshot::Snapshot;

pub const CHECK: Check = Check {
    id: "stale-snapshot",
    summary: "A snapshot is too old to trust",
    explanation: "\
A snapshot shows the cloud as it was. Verdicts based on it miss any rule that was changed since.

The limit is 7 days, unless `snapshot.maxAgeDays` in shiftcheck.yaml sets another.",
    run: Run::Snapshot(run),
};

const DEFAULT_MAX_AGE_DAYS: u16 = 7;
const SECONDS_PER_DAY: i64 = 86_400;

fn run(snapshot: &Snapshot, settings: &Settings, now: i64) -> Option<Finding> {
    let max_days = settings.snapshot_days.unwrap_or(DEFAULT_MAX_AGE_DAYS);
    if snapshot.age(now) <= i64::from(max_days) * SECONDS_PER_DAY {
        return None;
    }
    let age = snapshot.age_in_words(now);
    let limit = count(max_days.into(), "day");
    let message = format!("this snapshot was taken {age} ago, and the limit is {limit}");
    let help = "run `shiftcheck snapshot` again, or raise `snapshot.maxAgeDays` in shiftcheck.yaml";
    Some(Finding::warning(&snapshot.at, message, help))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::snapshot::SnapshotCloud;
    use crate::source::{File, Location};

    #[test]
    fn the_limit_is_a_week_or_the_setting() {
        let at = Location::new(&File::of("snapshot.json", "{}"), 0..1);
        let snapshot = Snapshot {
            at,
            cloud: SnapshotCloud::Gcp,
            taken: jiff::Timestamp::UNIX_EPOCH,
            missing: Vec::new(),
        };
        let mut settings = Settings::default();
        assert!(run(&snapshot, &settings, 7 * 86_400).is_none());
        assert!(
            run(&snapshot, &settings, 8 * 86_400)
                .unwrap()
                .message
                .contains("8 days ago")
        );
        settings.snapshot_days = Some(30);
        assert!(run(&snapshot, &settings, 8 * 86_400).is_none());
    }
}
