//! Throw-away homes and stand-in servers for the product and window tests.
