//! Reads the files of haproxy.
