//! The Results, Review and Scorecard screens.
