//! runaways
