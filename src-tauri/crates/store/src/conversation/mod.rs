//! Messages, and the sessions that hold them.
