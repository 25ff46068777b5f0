//! Finds the hosts files that a configuration names.

use std::collections::HashSet;

use super::{Folder, Line, Reader, is_template, not_supplied, unrendered};
use crate::formats::site::{NotLoaded, UndecidedLine};

impl Reader<'_, '_> {
    fn lack_hosts(&mut self, line: UndecidedLine) {
        self.remarks.undecided.push(line.clone());
        self.config.missing_hosts.push(line);
    }

    /// dnsmasq reads the system's file, and then the others from the last line to the first.
    pub(super) fn read_hosts(&mut self) -> Result<(), NotLoaded> {
        if !self.has_no_hosts {
            self.read_system_hosts()?;
        }
        let mut seen = HashSet::new();
        for line in std::mem::take(&mut self.hosts_lines).iter().rev() {
            if seen.insert(line.value.as_str()) {
                self.read_hosts_named_by(line)?;
            }
        }
        Ok(())
    }

    fn read_system_hosts(&mut self) -> Result<(), NotLoaded> {
        let file = self.includes.file("/etc/hosts")?;
        // An Ansible inventory usually has the same name.
        match file.filter(|file| !file.contains_any(&["\n[", "ansible_"]) && !is_template(file)) {
            Some(file) if self.is_first_reading(&file, 0) => self.config.add_hosts_file(&file),
            _ => self.config.lacks_system_hosts = true,
        }
        Ok(())
    }

    /// Each of these options takes a file or a folder.
    fn read_hosts_named_by(&mut self, line: &Line) -> Result<(), NotLoaded> {
        let files = match self.includes.file(&line.value)? {
            Some(file) => Some(vec![file]),
            None => Folder::of(line).files(self.includes)?,
        };
        let Some(files) = files else {
            self.lack_hosts(not_supplied(line));
            return Ok(());
        };
        let group = self.config.group_of(&line.place.file);
        for file in files {
            if is_template(&file) {
                self.lack_hosts(unrendered(line, &file));
            } else if !self.is_first_reading(&file, group) {
                continue;
            } else if line.option.name.starts_with("dhcp-") {
                self.config.add_dhcp_hosts_file(&file);
            } else {
                self.config.add_hosts_file(&file);
            }
        }
        Ok(())
    }
}
