//! What the JSON reports share: the version, the schema generator and the common fields.
//!
//! A doc comment on a type that derives `JsonSchema` becomes part of the published schema, and so
//! does the type's name. Notes for the reader of the code are therefore plain comments.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;

use crate::diagnostic::Gap;
use crate::flows::stage;
use crate::platform::PLATFORMS;

/// The version of every JSON document. Fields are added under it, and never renamed or removed.
const VERSION: u32 = 1;

#[derive(Serialize, JsonSchema)]
#[schemars(title = "A report of shiftcheck")]
struct Versioned<T> {
    #[schemars(extend("const" = VERSION))]
    version: u32,
    #[serde(flatten)]
    body: T,
}

/// Writes the fields of `body` after the version.
pub fn render(body: impl Serialize) -> anyhow::Result<String> {
    let document = Versioned {
        version: VERSION,
        body,
    };
    Ok(serde_json::to_string_pretty(&document)? + "\n")
}

/// The schema of the document whose body is a `T`.
pub fn schema_of<T: JsonSchema>() -> serde_json::Value {
    let generator = SchemaSettings::draft07().for_serialize().into_generator();
    generator.into_root_schema_for::<Versioned<T>>().to_value()
}

// One thing that was not checked.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Gap")]
pub struct GapRow<'a> {
    cluster: Option<&'a str>,
    what: &'a str,
    /// The file that was not read or not used, if the gap is about one.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    why: &'a str,
}

impl<'a> GapRow<'a> {
    pub fn new(cluster: Option<&'a str>, gap: &'a Gap) -> Self {
        Self {
            cluster,
            what: gap.kind.id,
            file: gap.file.as_deref(),
            why: &gap.why,
        }
    }
}

/// A stage as JSON reports name it. The schema lists the stages of every platform.
#[derive(Clone, Copy, Serialize)]
pub struct StageId(pub &'static str);

impl JsonSchema for StageId {
    fn schema_name() -> Cow<'static, str> {
        "Stage".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let platform_stages = PLATFORMS.iter().flat_map(|platform| platform.stages());
        let mut ids = vec![stage::PROXY.id];
        ids.extend(stage::OF_SITE.map(|stage| stage.id));
        ids.extend(platform_stages.map(|stage| stage.id));
        schemars::json_schema!({"type": "string", "enum": ids})
    }
}
