//! Recognises what people leave in a file that is still to be filled in. It knows no file format,
//! and renders nothing.
//!
//! | To ask | Call |
//! |---|---|
//! | whether a value holds a variable such as `${NAME}` | [`holds_placeholder`] |
//! | whether it is nothing but such a variable | [`is_placeholder`] |
//! | whether a field with a strict grammar holds a name such as `BASE_DOMAIN` | [`holds_bare_name`] |
//! | whether such a field holds either | [`holds_placeholder_or_bare_name`] |
//! | whether a credential is withheld | [`withheld_password`], [`withheld_user`] |
//! | the same of a key, a certificate or a pull secret | [`is_withheld_key`] |
//! | for a text without its `{% if %}` and the like | [`Statements::find`] |
//! | for a placeholder that any parser accepts | [`write_substitute`] |

mod bare_name;
mod credential;
mod file_name;
mod placeholder;
mod rewrite;
mod statements;
mod tags;
mod unclosed;
mod withheld;

pub use bare_name::{fenced_name_length, holds_bare_name, is_masked_address};
pub use credential::{
    UrlCredentials, Withheld, is_certain_placeholder, is_user_key, withheld_password, withheld_user,
};
pub use file_name::{is_named_as_jinja, is_named_as_template, without_template_ending};
pub use placeholder::{
    holds_placeholder, is_placeholder, is_repeatable, is_unbraced_variable, opens_json_object,
    placeholders,
};
pub use rewrite::{blank, holds_substitute, with_one_line_expressions, write_substitute};
pub use statements::{Insertion, Statements};
pub use unclosed::unclosed_block;
pub use withheld::{is_marker, is_withheld_key};

/// For a field with a strict grammar, whose real values never look like a variable's name.
pub fn holds_placeholder_or_bare_name(text: &str) -> bool {
    holds_placeholder(text) || holds_bare_name(text)
}
