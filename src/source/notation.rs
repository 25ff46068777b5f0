//! The syntax around a key or a value, which an edit has to respect.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    /// YAML that is laid out by indentation.
    YamlBlock,
    /// YAML or JSON between brackets or braces, where a comma ends a value.
    YamlFlow,
    /// The lines below a `|` or a `>`.
    YamlBlockScalar,
    /// The value of a variable in an INI inventory.
    Ini,
    /// Text that is never edited: an alias, whatever an anchor shares with other places, a value
    /// with a tag, an encoded document, or a file of another format.
    Uneditable,
}
