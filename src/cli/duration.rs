//! Parses the values of `--timeout` and `--wait`.

use std::time::Duration;

const SECONDS_IN_A_DAY: f64 = 86_400.0;

/// Takes a number such as `5`, `0.5` or `5s`.
pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    if let Ok(seconds) = text.trim_end_matches('s').parse::<f64>()
        && seconds <= SECONDS_IN_A_DAY
        && let Ok(duration) = Duration::try_from_secs_f64(seconds)
    {
        return Ok(duration);
    }
    Err("expected a number of seconds, up to a day")
}
