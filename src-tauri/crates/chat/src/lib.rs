//! Chat providers behind Readback's own message type.
