//! The manual's examples, so that tests run their very text.

use std::fs;

use crate::tests_path;

/// The first code block in this language after `heading`, in a page of `docs/`.
pub fn example(page: &str, heading: &str, language: &str) -> String {
    let text = fs::read_to_string(tests_path("../docs").join(page)).unwrap();
    let (_, section) = text.split_once(&format!("# {heading}\n")).expect("the page has the heading");
    let (_, block) = section.split_once(&format!("```{language}\n")).expect("the section has an example");
    block.split_once("```").unwrap().0.into()
}
