//! Reads the files of squid.
