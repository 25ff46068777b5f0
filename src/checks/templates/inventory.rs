//! Applies `--templates` to the results for an inventory.

use crate::checks::FindingsAndGaps;
use crate::cluster::ocp3::AnsibleInstall;

pub fn allow(_report: &mut FindingsAndGaps, _install: &AnsibleInstall) {}
