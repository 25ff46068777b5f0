//! Reads the files of bind.
