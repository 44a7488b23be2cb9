//! Scoring readers on a labelled set.

commands! {}
