//! Recognises what people leave in a file that is still to be filled in. It knows no file format,
//! and renders nothing.
//!
//! | To ask | Call |
//! |---|---|
//! | whether a value holds a variable such as `${NAME}` | [`holds_placeholder`] |
//! | whether a password is nothing but such a variable | [`is_placeholder`] |
//! | whether a password is left out or replaced by a marker | [`withheld`] |
//! | the same of a key, a certificate or a pull secret | [`is_withheld_key`] |
//! | for a text without its `{% if %}` and the like | [`Statements::find`] |
//! | for a placeholder that any parser accepts | [`write_substitute`] |

mod file_name;
mod placeholder;
mod rewrite;
mod statements;
mod tags;
mod withheld;

pub use file_name::{is_named_as_jinja, is_named_as_template, without_template_ending};
pub use placeholder::{
    holds_placeholder, is_placeholder, is_unbraced_variable, opens_json_object, placeholders,
    url_password,
};
pub use rewrite::{blank, holds_substitute, with_one_line_expressions, write_substitute};
pub use statements::{Insertion, Statements};
pub use withheld::{Withheld, is_withheld_key, withheld};
