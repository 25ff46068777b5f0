//! The ways in which a call to a cloud's API fails.

use std::fmt;

use anyhow::anyhow;

/// Why a call failed. Each variant holds the message for the operator.
#[derive(Debug, Clone)]
pub enum ApiError {
    /// The account lacks a permission.
    Denied(String),
    NotFound(String),
    Other(String),
}

impl ApiError {
    /// Whether the API refused the call, and so will give the same answer next time.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Denied(_) | Self::NotFound(_))
    }

    /// Says what could not be read and, if access was denied, which permission it takes.
    pub fn explain(&self, description: &str, permission: &str) -> anyhow::Error {
        match self {
            Self::Denied(_) => {
                anyhow!(
                    "cannot read {description}, which needs the permission {permission}: {self}"
                )
            }
            Self::NotFound(_) | Self::Other(_) => anyhow!("cannot read {description}: {self}"),
        }
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Denied(message) | Self::NotFound(message) | Self::Other(message) => {
                f.write_str(message)
            }
        }
    }
}

impl std::error::Error for ApiError {}
