//! Reviews, results and the scorecard.

commands! {}
