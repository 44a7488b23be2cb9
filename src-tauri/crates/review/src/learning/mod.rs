//! What was learned from reviews: which documents a lesson holds for, and what it changes in fields that were read before.

mod layouts;
mod library;
mod listing;
mod reconsider;

pub use self::layouts::Layouts;
pub use self::library::{LayoutLessons, Library, NewLabel};
pub use self::listing::{ListedLesson, StoredLesson, list};
pub use self::reconsider::{LessonChange, reconsidered};
