//! Inputs for the gaps of the site's own servers.

use super::Example;
use crate::rig::{Rig, testdata};
use crate::site::working_site;

pub fn example(id: &str) -> Option<Example> {
    let rig = match id {
        "server-without-cluster" => {
            Rig::new().file("haproxy.cfg", testdata("site/fixed/haproxy.cfg"))
        }
        "undecided-line" => {
            working_site().edit("named.conf", "\"corp.example.zone\"", "\"elsewhere.zone\"")
        }
        _ => return None,
    };
    Some(Example::check(rig))
}
