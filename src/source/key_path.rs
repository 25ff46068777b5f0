//! The path of a value inside a document, such as `compute[0].name`.

/// Returns `compute` and `name` for `compute[0].name`.
pub fn keys(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    let segments = path.split('.');
    segments.map(|segment| segment.split('[').next().unwrap_or_default())
}

/// Returns `apiVIPs` for `platform.vsphere.apiVIPs[1]`.
pub fn last_key(path: &str) -> &str {
    keys(path).next_back().unwrap_or_default()
}
