//! Providers and endpoints.
