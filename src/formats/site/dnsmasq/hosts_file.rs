//! Reads a hosts file. dnsmasq skips a line that it cannot read.

use std::sync::Arc;

use super::{Config, HostLine, OptionLine, canonical};
use crate::source::{ByteOrderMark, File};

/// What stands for the option of a hosts file's line.
pub const OPTION: &str = "hosts";

impl Config {
    pub(super) fn add_hosts_file(&mut self, file: &Arc<File>) {
        for (place, text) in lines_of(file, OPTION) {
            let mut words = text.split_ascii_whitespace();
            let Some(address) = words.next().and_then(|word| word.parse().ok()) else {
                continue;
            };
            let mut names = Vec::new();
            for name in words.map(canonical) {
                if self.expand_hosts.is_some()
                    && !name.contains('.')
                    && let Some(domain) = self.domain_at(Some(address))
                {
                    names.push(format!("{name}.{domain}"));
                }
                names.push(name);
            }
            self.hosts.push(HostLine {
                names,
                addresses: vec![address],
                dropped: Vec::new(),
                place,
            });
        }
    }

    /// Each line of such a file is the value of a `dhcp-host`.
    pub(super) fn add_dhcp_hosts_file(&mut self, file: &Arc<File>) {
        for (place, text) in lines_of(file, "dhcp-hostsfile") {
            self.add_lease(text, &place);
        }
    }
}

/// The lines that are not empty, without their comments.
fn lines_of<'a>(file: &'a Arc<File>, option: &'static str) -> Vec<(OptionLine, &'a str)> {
    let mut lines = Vec::new();
    let mut line_start = 0;
    for whole in file.text.split_inclusive('\n') {
        let is_garbled = match file.mark {
            Some(ByteOrderMark::Utf16) => true,
            Some(ByteOrderMark::Utf8) => line_start == 0,
            None => false,
        };
        let text = whole.split('#').next().unwrap_or_default().trim_ascii_end();
        if !text.is_empty() && !is_garbled {
            let place = OptionLine {
                file: Arc::clone(file),
                span: line_start..line_start + text.len(),
                option,
            };
            lines.push((place, text));
        }
        line_start += whole.len();
    }
    lines
}
