//! Extraction and classification: value finders, the judge, readers and scoring.
