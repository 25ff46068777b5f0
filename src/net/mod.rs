//! Addresses, ports, host names and URLs, read as Go reads them.

mod addresses;
mod family;
mod host;
mod names;
mod proxy_url;
mod ranges;
mod service;
mod url;

pub use addresses::{Addresses, nth_address, overlap, parse_cidr, parse_range, shortest};
pub use family::IpFamily;
pub use host::{Endpoint, Host, dns_name_fault, is_within};
pub use names::{Names, Reversed};
pub use proxy_url::ProxyUrl;
pub use ranges::Ranges;
pub use service::{Application, Ports, Protocol, Services};
pub use url::{Url, UrlFault};
