//! The endings by which a file's name says that it is a template.

const JINJA_ENDINGS: [&str; 3] = [".j2", ".jinja", ".jinja2"];
const OTHER_ENDINGS: [&str; 6] = [".tpl", ".tftpl", ".tmpl", ".template", ".erb", ".in"];

/// The name that a template has once it is rendered.
pub fn without_template_ending(name: &str) -> &str {
    let mut endings = JINJA_ENDINGS.iter().chain(&OTHER_ENDINGS);
    endings
        .find_map(|ending| name.strip_suffix(ending))
        .unwrap_or(name)
}

pub fn is_named_as_template(name: &str) -> bool {
    without_template_ending(name) != name
}

pub fn is_named_as_jinja(name: &str) -> bool {
    JINJA_ENDINGS.iter().any(|ending| name.ends_with(ending))
}
