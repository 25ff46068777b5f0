//! Turns the catalogue of flows into JSON, which the binary reads in a tenth of the time.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

const CATALOGUE: &str = "src/flows/catalogue.yaml";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={CATALOGUE}");
    let entries: serde_json::Value = serde_saphyr::from_str(&fs::read_to_string(CATALOGUE)?)?;
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("catalogue.json"), entries.to_string())?;
    Ok(())
}
