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

mod placeholder;
mod statements;
mod tags;
mod withheld;

pub use placeholder::{holds_placeholder, is_placeholder, placeholders, url_password};
pub use statements::{Insertion, Statements};
pub use withheld::{Withheld, is_withheld_key, withheld};
