//! Reads the files of dnsmasq.
