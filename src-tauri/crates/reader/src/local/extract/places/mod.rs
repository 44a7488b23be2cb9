//! The places that reviews point out. `study` describes them in the reviewed document, and `seek` finds them in another.

mod extent;
mod seek;
mod study;
mod surroundings;

pub use self::extent::is_code;
pub use self::seek::{Seeker, Sighting};
pub use self::study::{Reviewed, study};
pub use self::surroundings::{beside, letterhead};
