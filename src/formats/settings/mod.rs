//! `shiftcheck.yaml`: the release, further inputs, facts about the site, and accepted findings.

mod discover;
mod schema;
mod site;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::platform::azure::AzureSettings;
use anyhow::{Result, anyhow, bail};
pub use discover::{FILE_NAME, SettingsFiles};
use globset::{Glob, GlobMatcher};
pub use schema::schema;
pub use site::Site;

use crate::cluster::release::Release;
use crate::diagnostic::{Severity, prose};
use crate::source::{Cursor, DecodeIssue, Field, File, Keys, Reader, Unreadable, paths, yaml};

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// The names of the files that this was merged from.
    pub files: Vec<String>,
    pub release: Option<Release>,
    pub inputs: Vec<PathBuf>,
    /// Each pattern with the folder that it is relative to.
    exclude: Vec<(PathBuf, GlobMatcher)>,
    pub site: Site,
    /// URLs for the Proxy object, which the network operator tries through the proxy.
    pub readiness_endpoints: Vec<String>,
    pub azure: AzureSettings,
    /// How old a snapshot may be.
    pub snapshot_days: Option<u16>,
    pub ignore: Vec<Field<Ignore>>,
    /// By rule.
    pub severities: std::collections::BTreeMap<String, Field<Severity>>,
}

#[derive(Debug, Clone)]
pub enum Ignore {
    Rule { rule: String, path: Option<String> },
    Gap { what: String },
}

impl Settings {
    /// Lays `file`, which is in `folder`, over this one: mappings merge, and lists replace.
    pub fn overlay(mut self, file: &Arc<File>, folder: &Path) -> Result<Self> {
        let stream = yaml::parse(file);
        match stream.fault {
            Some(Unreadable::Malformed(fault)) => bail!("{fault}"),
            Some(Unreadable::Limit(limit)) => bail!("{}: {limit}", file.name),
            None => self.files.push(file.name.clone()),
        }
        let mut documents = stream
            .documents
            .iter()
            .filter(|document| !document.is_null());
        let Some(document) = documents.next() else {
            return Ok(self);
        };
        if let Some(second) = documents.next() {
            bail!(
                "{}: a second YAML document starts here; merge it into the first",
                second.location(file)
            );
        }
        let reader = Reader::new(file, Keys::Exact);
        self.read(&reader.root(document), folder)?;
        reader
            .finish()
            .iter()
            .find_map(refusal)
            .map_or(Ok(self), |why| Err(anyhow!(why)))
    }

    fn read(&mut self, root: &Cursor, folder: &Path) -> Result<()> {
        let release = root
            .get("release")
            .parsed("a release such as 4.19", |text| text.parse().ok());
        self.release = release.map(|release| release.value).or(self.release);
        replace(&mut self.inputs, &root.get("inputs"), |item| {
            Some(
                item.parsed("a path", |path| Some(paths::absolute(&folder.join(path))))?
                    .value,
            )
        });
        replace(&mut self.exclude, &root.get("exclude"), |item| {
            let glob = item.parsed("a glob pattern", |text| {
                Glob::new(text.trim_end_matches('/')).ok()
            })?;
            Some((folder.to_owned(), glob.compile_matcher()))
        });
        replace(
            &mut self.readiness_endpoints,
            &root.get("readinessEndpoints"),
            |item| {
                Some(
                    item.parsed("an http or https URL", |text| {
                        crate::net::Endpoint::parse(text)
                            .filter(|_| text.contains("://"))
                            .map(|_| text.to_owned())
                    })?
                    .value,
                )
            },
        );
        self.site.read(&root.get("site"));
        self.azure.read(&root.get("azure"));
        let snapshot = root.get("snapshot");
        let days = snapshot
            .get("maxAgeDays")
            .parsed("a whole number of days", |text| text.parse().ok());
        self.snapshot_days = days.map(|days| days.value).or(self.snapshot_days);
        snapshot.close(&[]);
        for (rule, entry) in root.get("severity").entries() {
            let severity = entry.parsed("error, warning or note", |text| {
                Severity::ALL
                    .into_iter()
                    .find(|severity| severity.name() == text)
            });
            self.severities
                .extend(severity.map(|severity| (rule, severity)));
        }
        let ignore = root.get("ignore");
        if ignore.exists() {
            self.ignore = ignore
                .items()
                .iter()
                .map(Ignore::read)
                .collect::<Result<_>>()?;
        }
        root.close(&[]);
        Ok(())
    }

    /// Whether a pattern matches the absolute `path`, a folder above it, or the name of either.
    pub fn excludes(&self, path: &Path) -> bool {
        self.exclude.iter().any(|(folder, glob)| {
            let relative = path.strip_prefix(folder).unwrap_or(path);
            relative.ancestors().any(|part| glob.is_match(part))
                || relative.iter().any(|name| glob.is_match(name))
        })
    }
}

impl Ignore {
    fn read(entry: &Cursor) -> Result<Field<Self>> {
        let [rule, path, what, reason] = ["rule", "path", "what", "reason"]
            .map(|key| Some(entry.get(key).text().value).filter(|text| !text.trim().is_empty()));
        entry.close(&[]);
        match (rule, path, what, reason) {
            (.., None) => bail!("{}: an `ignore` entry needs a `reason`", entry.at),
            (Some(rule), path, None, _) => Ok(entry.field(Self::Rule { rule, path })),
            (None, None, Some(what), _) => Ok(entry.field(Self::Gap { what })),
            _ => bail!(
                "{}: an `ignore` entry names either a `rule`, with an optional `path`, or a `what`",
                entry.at
            ),
        }
    }
}

fn replace<T>(list: &mut Vec<T>, cursor: &Cursor, read: impl Fn(&Cursor) -> Option<T>) {
    if cursor.exists() {
        *list = cursor.items().iter().filter_map(read).collect();
    }
}

fn refusal(issue: &DecodeIssue) -> Option<String> {
    Some(match issue {
        DecodeIssue::WrongType {
            at,
            expected,
            found,
            ..
        } if at.path.is_empty() => {
            format!("{at}: expected {expected}, not {found}")
        }
        DecodeIssue::WrongType {
            at,
            expected,
            found,
            ..
        } => {
            format!("{at}: `{}` must be {expected}, not {found}", at.path)
        }
        DecodeIssue::Unparsed {
            at,
            expected,
            written,
        } => format!("{at}: {} is not {expected}", prose::quote(written)),
        DecodeIssue::DuplicateKey { at, .. } => format!("{at}: `{}` is set twice", at.path),
        DecodeIssue::UnknownKey {
            at, key, beside, ..
        } => match prose::nearest(key, beside.iter().copied()) {
            Some(meant) => format!("{at}: unknown key `{key}`; did you mean `{meant}`?"),
            None => format!(
                "{at}: unknown key `{key}`; the keys here are {}",
                prose::and(beside)
            ),
        },
        DecodeIssue::ShadowedKey { .. } | DecodeIssue::Coerced { .. } => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(layers: &[&str]) -> Result<Settings> {
        layers.iter().try_fold(Settings::default(), |config, text| {
            config.overlay(&File::of("s.yaml", text), Path::new("/r"))
        })
    }

    #[test]
    fn reads_a_release_from_its_text() {
        assert_eq!(
            read(&["release: 4.20"]).unwrap().release,
            Some(Release(4, 20))
        );
    }

    #[test]
    fn merges_mappings_and_replaces_lists() {
        let far = "release: 4.18\nsite: {networks: {a: 10.1.0.0/16, b: 10.2.0.0/16}, clients: [10.3.0.0/16]}";
        let config = read(&[
            far,
            "site: {networks: {b: 10.4.0.0/16}, clients: [10.5.0.1]}",
        ])
        .unwrap();
        assert_eq!(config.release, Some(Release(4, 18)));
        assert_eq!(
            prose::and(config.site.networks.values()),
            "10.1.0.0/16 and 10.4.0.0/16"
        );
        assert_eq!(prose::and(&config.site.clients), "10.5.0.1/32");
    }

    #[test]
    fn refuses_mistakes_with_their_place() {
        for (text, why) in [
            (
                "site:\n  netwroks: {}",
                "s.yaml:2:3: unknown key `netwroks`; did you mean `networks`?",
            ),
            (
                "site: {clients: [office]}",
                "s.yaml:1:18: `office` is not an address or a CIDR",
            ),
            (
                "ignore: [{rule: x}]",
                "s.yaml:1:11: an `ignore` entry needs a `reason`",
            ),
        ] {
            assert_eq!(read(&[text]).unwrap_err().to_string(), why);
        }
    }

    #[test]
    fn excludes_by_name_or_folder() {
        let config = read(&["exclude: ['*.bak.yaml', old/]"]).unwrap();
        let excluded = ["/r/a/x.bak.yaml", "/r/a/old/x.yaml", "/r/a/x.yaml"]
            .map(|path| config.excludes(Path::new(path)));
        assert_eq!(excluded, [true, true, false]);
    }
}
