//! Loads the site's servers, each from its main file and the files that it includes.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::anyhow;

use super::binding::{SupportingDocument, SupportingFile};
use super::loader::Loader;
use super::{Candidate, SkippedFile};
use crate::formats::site::{Includes, NotLoaded, SiteFile, SiteFileKind, SuppliedFiles};
use crate::site::Server;
use crate::source::{File, paths};

/// A site file that waits until all files are known.
pub struct PendingSiteFile {
    pub candidate: Candidate,
    pub site_file: SiteFile,
}

/// A server, with the names of all the files from which it was loaded.
pub struct ServerWithFiles {
    pub server: Server,
    pub files: Vec<String>,
}

/// The outcome of loading one main file.
pub struct LoadedServer {
    main_file: Candidate,
    /// The absolute paths of the files that were read with it.
    other_files: Vec<PathBuf>,
    result: Result<Server, NotLoaded>,
}

/// Turns the site files into supporting documents, and takes back whatever was said about the
/// files that they include, such as that a list of domains is of no known format.
pub fn load_servers(loader: &mut Loader) {
    let mut pending = std::mem::take(&mut loader.site_files);
    if pending.is_empty() {
        return;
    }
    let variants = leave_out_variants(&mut pending);
    loader.project.skipped.extend(variants);
    let mut supplied = supplied_files(loader);
    let servers = load_each_main_file(pending, &mut supplied);

    let included = servers.iter().flat_map(|server| &server.other_files);
    forget(loader, &included.cloned().collect());
    for server in servers {
        let main_file = server.main_file.clone();
        match server.into_supporting_file() {
            Ok(file) => loader.supporting_files.push(file),
            Err(limit) => {
                let failure = anyhow!("cannot read {}: {limit}", main_file.name());
                loader.project.failures.push(failure);
            }
        }
    }
}

/// Packages leave `squid.conf.default` and `haproxy.cfg.rpmnew` beside the file that is in use. One
/// that is included after all, as `named.conf.local` is, is still read.
fn leave_out_variants(pending: &mut Vec<PendingSiteFile>) -> Vec<SkippedFile> {
    let with_usual_name = pending
        .iter()
        .filter(|each| each.site_file.has_usual_name());
    let in_use: HashSet<_> = with_usual_name
        .map(|each| each.candidate.path.clone())
        .collect();
    let mut skipped = Vec::new();
    pending.retain(|each| {
        let original = each.candidate.path.with_extension("");
        let is_variant = !each.candidate.origin.is_requested() && in_use.contains(&original);
        if is_variant {
            skipped.push(SkippedFile {
                name: each.candidate.name(),
                why: format!("the program reads {} in its place", paths::name(&original)),
            });
        }
        !is_variant
    });
    skipped
}

/// An inventory is never an include, even if it is broken and dnsmasq names a `hosts` file.
fn supplied_files(loader: &Loader) -> SuppliedFiles {
    let mut supplied = SuppliedFiles::default();
    for path in &loader.supplied_paths {
        if !loader.inventory_paths.contains(path) {
            supplied.add(path);
        }
    }
    supplied
}

/// A main file is one that no other includes. That shows only as they are loaded, so the likeliest
/// come first, and a large zone is read just once.
pub fn load_each_main_file(
    mut pending: Vec<PendingSiteFile>,
    supplied: &mut SuppliedFiles,
) -> Vec<LoadedServer> {
    pending.sort_by_key(|each| (each.site_file.kind, !each.site_file.has_usual_name()));
    let mut by_home = BTreeMap::<_, Vec<_>>::new();
    for each in &pending {
        supplied.remember(&each.candidate.path, &each.site_file.file);
        if each.is_read_with_neighbours() {
            by_home.entry(each.home()).or_default().push(each);
        }
    }

    let mut servers = Vec::new();
    let mut included = HashSet::new();
    for each in &pending {
        if included.contains(&each.candidate.path) {
            continue;
        }
        let mut companions = by_home.get(&each.home()).cloned().unwrap_or_default();
        companions.retain(|other| {
            let path = &other.candidate.path;
            *path != each.candidate.path && !included.contains(path)
        });
        let server = load(each, &companions, supplied);
        included.extend(server.other_files.iter().cloned());
        servers.push(server);
    }
    servers.retain(|server| !included.contains(&server.main_file.path));
    servers
}

fn load(
    main: &PendingSiteFile,
    companions: &[&PendingSiteFile],
    supplied: &mut SuppliedFiles,
) -> LoadedServer {
    let mut includes = Includes::new(supplied, &main.candidate.path);
    let further_files: Vec<Arc<File>> = companions
        .iter()
        .map(|each| Arc::clone(&each.site_file.file))
        .collect();
    let SiteFile { kind, file } = &main.site_file;
    let result = Server::load(*kind, file, &further_files, &mut includes);

    let mut other_files = includes.into_used_paths();
    other_files.extend(companions.iter().map(|each| each.candidate.path.clone()));
    other_files.retain(|path| *path != main.candidate.path);
    other_files.sort();
    other_files.dedup();
    LoadedServer {
        main_file: main.candidate.clone(),
        other_files,
        result,
    }
}

impl PendingSiteFile {
    /// Its kind and its folder. A folder such as `conf.d` counts as the one above it.
    fn home(&self) -> (SiteFileKind, &Path) {
        let mut folder = paths::folder(&self.candidate.path);
        if self.is_drop_in() {
            folder = paths::folder(folder);
        }
        (self.site_file.kind, folder)
    }

    fn is_drop_in(&self) -> bool {
        let folder = paths::folder(&self.candidate.path);
        folder.extension().is_some_and(|ending| ending == "d")
    }

    /// dnsmasq and HAProxy are given further files on their command lines, which no file shows.
    /// Two HAProxy files side by side are rather two balancers, or two versions of one.
    fn is_read_with_neighbours(&self) -> bool {
        match self.site_file.kind {
            SiteFileKind::Dnsmasq => true,
            SiteFileKind::Haproxy => self.is_drop_in(),
            SiteFileKind::Squid | SiteFileKind::NamedConf | SiteFileKind::Zone => false,
        }
    }
}

impl LoadedServer {
    /// The error is the limit that the files pass.
    pub fn into_supporting_file(self) -> Result<SupportingFile, String> {
        let document = match self.result {
            Ok(server) => {
                let mut files = vec![self.main_file.name()];
                files.extend(self.other_files.iter().map(|path| paths::name(path)));
                SupportingDocument::Server(ServerWithFiles { server, files })
            }
            Err(NotLoaded::Unusable(unusable)) => SupportingDocument::Unusable(unusable),
            Err(NotLoaded::Limit(limit)) => return Err(limit),
        };
        Ok(SupportingFile {
            path: self.main_file.path,
            origin: self.main_file.origin,
            document,
        })
    }
}

fn forget(loader: &mut Loader, included: &HashSet<PathBuf>) {
    let names: HashSet<_> = included.iter().map(|path| paths::name(path)).collect();
    let is_other = |file: &SkippedFile| !names.contains(&file.name);
    loader.project.skipped.retain(is_other);
    loader
        .project
        .malformed
        .retain(|file| !names.contains(&file.fault.at.file.name));
    loader
        .supporting_files
        .retain(|file| !included.contains(&file.path));
    loader
        .failed_files
        .retain(|(path, _)| !included.contains(path));
    loader.project.input_files.extend(included.iter().cloned());
}
