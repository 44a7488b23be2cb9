//! Reviews, and the queue of fields that wait for one.
