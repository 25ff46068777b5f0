//! `check --fix` and `check --diff`.
