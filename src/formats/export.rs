//! Files that describe a cloud. Each is parsed here once, and every platform reads its own part.

use std::any::Any;
use std::sync::Arc;

use super::install_config::PlatformKind;
use super::snapshot::Snapshot;
use super::{Document, Input, MeantAs, Origin};
use crate::platform::{self, PLATFORMS};
use crate::source::json::{self, Json};
use crate::source::{File, Unreadable};

const MAX_RULES: usize = 100_000;

/// What one file says about one cloud. Only that cloud's folder knows the type of its content.
#[derive(Clone)]
pub struct Export {
    pub file: String,
    pub platform: PlatformKind,
    /// How many firewall rules it holds, if it is a list of rules.
    pub rule_count: Option<usize>,
    /// `fix` wrote it, so its rules are not deployed.
    pub is_proposal: bool,
    pub snapshot: Option<Arc<Snapshot>>,
    /// It describes a network, and so is worth checking even if no cluster uses it.
    pub describes_network: bool,
    /// It may not name its network, and then belongs with the exports in its folder that do.
    pub goes_with_its_folder: bool,
    content: Arc<dyn Any + Send + Sync>,
}

/// A parsed JSON file that may be an export.
pub struct JsonSource<'a> {
    pub file: &'a Arc<File>,
    /// The file's JSON documents, or the resources inside a snapshot.
    pub documents: &'a [Json<'a>],
    /// If the user asked for this very file, even an empty list counts.
    pub origin: Origin,
    pub snapshot: Option<Arc<Snapshot>>,
}

impl Export {
    pub fn new(file: &File, platform: PlatformKind, content: impl Any + Send + Sync) -> Self {
        Self {
            file: file.name.clone(),
            platform,
            rule_count: None,
            is_proposal: false,
            snapshot: None,
            describes_network: true,
            goes_with_its_folder: false,
            content: Arc::new(content),
        }
    }

    /// The content, if it is of the type `T`.
    pub fn content<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        Arc::clone(&self.content).downcast().ok()
    }

    fn within_limit(self) -> Result<Self, Unreadable> {
        if self.rule_count.is_some_and(|count| count > MAX_RULES) {
            let limit = format!("it holds more than the limit of {MAX_RULES} rules");
            return Err(Unreadable::Limit(limit));
        }
        Ok(self)
    }
}

/// The content of each of `exports` that is of the type `T`.
pub fn contents<T: Any + Send + Sync>(exports: &[Export]) -> Vec<Arc<T>> {
    exports.iter().filter_map(Export::content).collect()
}

/// Reads a cloud CLI's output, a template, Terraform's output, a snapshot or a proposal.
pub fn read_json(input: &Input) -> Vec<Document> {
    if !input.may_be_yaml_or_json() {
        return Vec::new();
    }
    match exports_in(input) {
        Ok(exports) => exports.into_iter().map(into_document).collect(),
        Err(fault) => vec![Document::Unreadable(MeantAs::Export, fault)],
    }
}

/// Reads the Kubernetes objects that matter to one platform only.
pub fn read_objects(input: &Input) -> Vec<Document> {
    if !input.may_be_yaml_or_json() {
        return Vec::new();
    }
    PLATFORMS
        .iter()
        .flat_map(|platform| platform.read_objects(input))
        .collect()
}

/// An export with too many rules becomes an unreadable document.
pub fn into_document(export: Export) -> Document {
    match export.within_limit() {
        Ok(export) => Document::Export(export),
        Err(fault) => Document::Unreadable(MeantAs::Export, fault),
    }
}

fn exports_in(input: &Input) -> Result<Vec<Export>, Unreadable> {
    let file = without_template_comments(&input.file);
    let starts_as_json = file.text.trim_start().starts_with(['{', '[']);
    if !starts_as_json && !is_meant_as_export(&file) {
        return Ok(Vec::new());
    }
    let is_requested_json = input.is_requested() && file.name.ends_with(".json");
    let documents = match json::parse(&file) {
        Ok(documents) => documents,
        Err(fault) if is_requested_json || is_meant_as_export(&file) => return Err(fault),
        Err(_) => return Ok(Vec::new()),
    };
    if let [document] = documents.as_slice()
        && let Some(snapshot) = Snapshot::read(&file, document)?
    {
        return Ok(vec![read_snapshot(&file, document, snapshot)?]);
    }

    let source = JsonSource {
        file: &file,
        documents: &documents,
        origin: input.origin,
        snapshot: None,
    };
    // Terraform can manage several clouds at once. Any other export comes from one.
    let may_hold_several_clouds = documents.iter().any(super::terraform::is_output);
    let mut exports = Vec::new();
    // GCP, which is listed first, takes any empty list that the user names, so it is asked last.
    for platform in PLATFORMS.iter().rev() {
        exports.extend(platform.read_export(&source)?);
        if !exports.is_empty() && !may_hold_several_clouds {
            break;
        }
    }
    Ok(exports)
}

fn read_snapshot(
    file: &Arc<File>,
    document: &Json,
    snapshot: Snapshot,
) -> Result<Export, Unreadable> {
    let snapshot = Arc::new(snapshot);
    let source = JsonSource {
        file,
        documents: document.get("resources").items(),
        origin: Origin::Found,
        snapshot: Some(Arc::clone(&snapshot)),
    };
    let export = match platform::of_kind(snapshot.cloud.platform()) {
        Some(platform) => platform.read_export(&source)?,
        None => None,
    };
    export.ok_or_else(|| snapshot.without_resources())
}

/// Whether a file that may not parse was meant as an export.
fn is_meant_as_export(file: &File) -> bool {
    Snapshot::looks_like(file)
        || PLATFORMS
            .iter()
            .any(|platform| platform.looks_like_export(file))
}

/// An ARM template may hold comments, which no other JSON may.
fn without_template_comments(file: &Arc<File>) -> Arc<File> {
    // The schema's name starts with a capital in `subscriptionDeploymentTemplate.json`.
    if file.text.contains("eploymentTemplate.json")
        && let Some(stripped) = file.without_comments()
    {
        return stripped;
    }
    Arc::clone(file)
}
