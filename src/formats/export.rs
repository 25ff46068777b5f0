//! Files that describe a cloud. Each is parsed here once, and every platform reads its own part.

use std::any::Any;
use std::sync::Arc;

use super::install_config::PlatformKind;
use super::snapshot::Snapshot;
use super::unusable::Unusable;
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
    /// The file is just `[]`, so only its name suggests the platform.
    pub is_empty_list: bool,
    /// Set if it was made from source code, and not exported from the cloud.
    pub made_by: Option<Tool>,
    content: Arc<dyn Any + Send + Sync>,
}

/// A way to describe a network in source code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Terraform,
    /// Bicep compiles to this.
    ArmTemplate,
}

/// A parsed file that may be an export. YAML is turned into the same tree as JSON.
pub struct JsonSource<'a> {
    pub file: &'a Arc<File>,
    /// The file's JSON documents, or the resources inside a snapshot.
    pub documents: &'a [Json<'a>],
    /// If the user asked for this very file, even an empty list counts.
    pub origin: Origin,
    pub snapshot: Option<Arc<Snapshot>>,
}

impl JsonSource<'_> {
    /// Whether the file has the form of a `list` command's output, and not of a single resource.
    pub fn is_list(&self) -> bool {
        match self.documents {
            [only] => matches!(only, Json::List(_)) || only.has("items") || only.has("value"),
            _ => true,
        }
    }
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
            is_empty_list: false,
            made_by: None,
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

/// Reads the YAML that gcloud prints by default, and az with `-o yaml`.
pub fn read_yaml(input: &Input) -> Vec<Document> {
    if !input.may_be_yaml_or_json() || !looks_like_yaml_export(&input.file) {
        return Vec::new();
    }
    let stream = input.yaml();
    if let Some(fault) = &stream.fault {
        return vec![Document::Unreadable(MeantAs::Export, fault.clone())];
    }
    let nodes = stream.documents.iter().filter(|node| !node.is_null());
    let documents: Vec<_> = nodes.map(|node| node.as_export(&input.file)).collect();
    match read_documents(&input.file, &documents, input.origin) {
        Ok(exports) => exports.into_iter().map(into_document).collect(),
        // Sound YAML may merely resemble an export, as a list of Ansible's variables can.
        Err(Unreadable::Malformed(fault)) if !input.is_requested() => {
            vec![Document::Unusable(Unusable::of_fault(&fault))]
        }
        Err(fault) => vec![Document::Unreadable(MeantAs::Export, fault)],
    }
}

/// Whether the text of a file, which is not parsed for this, seems to be an export.
pub fn looks_like(file: &File) -> bool {
    let has_marker = || {
        let mut platforms = PLATFORMS.iter();
        platforms.any(|platform| platform.looks_like_json_export(file))
    };
    let is_json_export = starts_as_json(file) && (Snapshot::looks_like(file) || has_marker());
    is_json_export || looks_like_yaml_export(file)
}

/// The platforms of which a broken file may be an export. That is all, if its text does not say.
pub fn possible_platforms(file: &File) -> Vec<PlatformKind> {
    let mut platforms = PLATFORMS.to_vec();
    platforms.retain(|platform| {
        platform.looks_like_json_export(file) || platform.looks_like_yaml_export(file)
    });
    if platforms.is_empty() {
        platforms = PLATFORMS.to_vec();
    }
    platforms.iter().map(|platform| platform.kind()).collect()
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
    if !starts_as_json(&file) && (looks_like_yaml_export(&file) || !is_meant_as_export(&file)) {
        return Ok(Vec::new());
    }
    let is_requested_json = input.is_requested() && file.name.ends_with(".json");
    let documents = match json::parse(&file) {
        Ok(documents) => documents,
        Err(fault) if is_requested_json || is_meant_as_export(&file) => return Err(fault),
        Err(_) => return Ok(Vec::new()),
    };
    read_documents(&file, &documents, input.origin)
}

fn read_documents(
    file: &Arc<File>,
    documents: &[Json],
    origin: Origin,
) -> Result<Vec<Export>, Unreadable> {
    if let [document] = documents
        && let Some(snapshot) = Snapshot::read(file, document)?
    {
        return Ok(vec![read_snapshot(file, document, snapshot)?]);
    }

    let source = JsonSource {
        file,
        documents,
        origin,
        snapshot: None,
    };
    let is_empty_list = documents == [Json::List(Vec::new())];
    let made_by = tool_of(file, documents);
    let mut exports = Vec::new();
    // GCP, which is listed first, takes any empty list that the user names, so it is asked last.
    for platform in PLATFORMS.iter().rev() {
        if let Some(export) = platform.read_export(&source)? {
            exports.push(Export {
                is_empty_list,
                made_by,
                ..export
            });
            // Terraform can manage several clouds at once. Any other export comes from one.
            if made_by != Some(Tool::Terraform) {
                break;
            }
        }
    }
    Ok(exports)
}

fn tool_of(file: &File, documents: &[Json]) -> Option<Tool> {
    if documents.iter().any(super::terraform::is_output) {
        Some(Tool::Terraform)
    } else if is_arm_template(file) {
        Some(Tool::ArmTemplate)
    } else {
        None
    }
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

/// Whether a file that may not parse was meant as an export in JSON.
fn is_meant_as_export(file: &File) -> bool {
    let name = file.base_name();
    let is_named_as_json = name.ends_with(".json");
    if !is_named_as_json && !starts_as_json(file) {
        return false;
    }
    let mut platforms = PLATFORMS.iter();
    (is_named_as_json && name.contains("firewall"))
        || Snapshot::looks_like(file)
        || platforms.any(|platform| platform.looks_like_json_export(file))
}

fn looks_like_yaml_export(file: &File) -> bool {
    let mut platforms = PLATFORMS.iter();
    !starts_as_json(file) && platforms.any(|platform| platform.looks_like_yaml_export(file))
}

/// The lines of a YAML file without their indentation, and without the dash that starts an item.
pub fn yaml_lines(file: &File) -> impl Iterator<Item = &str> {
    let lines = file.text.split(['\n', '\r']);
    lines.map(|line| line.trim_start_matches([' ', '-']))
}

fn starts_as_json(file: &File) -> bool {
    file.text.trim_start().starts_with(['{', '['])
}

/// The schema's name starts with a capital in `subscriptionDeploymentTemplate.json`.
fn is_arm_template(file: &File) -> bool {
    file.text.contains("eploymentTemplate.json")
}

/// An ARM template may hold comments, which no other JSON may.
fn without_template_comments(file: &Arc<File>) -> Arc<File> {
    if is_arm_template(file)
        && let Some(stripped) = file.without_comments()
    {
        return stripped;
    }
    Arc::clone(file)
}
