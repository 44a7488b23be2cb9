//! From a page's glyphs to lines.
//!
//! The library's own output joins figures that are drawn out of order or on a turned page: 7 and 5 become 75.

use pdf_extract::{MediaBox, OutputDev, OutputError, Transform};

use readback_types::BETWEEN_CELLS;

// Distances, as a share of the type's size.
const WORD_GAP: f64 = 0.12;
const WIDEST_LETTER_SPACING: f64 = 0.3;
const CELL_GAP: f64 = 0.8;
const RAISED: f64 = 0.2;
const OTHER_LINE: f64 = 0.5;
const PARAGRAPH_GAP: f64 = 1.9;

const LONGEST_FIGURE: usize = 30;
/// A page with more, such as a map, is left in the order of drawing.
const MOST_RUNS_TO_PAIR: usize = 5000;

/// Where text stands, measured along and across its own direction.
#[derive(Clone, Copy)]
struct Place {
    /// In whole degrees.
    angle: f64,
    start: f64,
    end: f64,
    baseline: f64,
    size: f64,
}

/// Words that stand together on one line.
struct Run {
    text: String,
    place: Place,
    is_form_value: bool,
}

#[derive(Default)]
pub struct Page {
    runs: Vec<Run>,
}

impl Place {
    fn shares_line(&self, other: &Self) -> bool {
        self.angle == other.angle && (self.baseline - other.baseline).abs() <= OTHER_LINE * self.size.max(other.size)
    }
}

impl Page {
    /// What was typed into a form's box: left, bottom, right and top.
    pub fn add_form_value(&mut self, text: String, [left, bottom, right, top]: [f64; 4]) {
        let size = (top - bottom).abs();
        let place = Place { angle: 0.0, start: left, end: right, baseline: bottom.min(top) + 0.3 * size, size };
        self.runs.push(Run { text, place, is_form_value: true });
    }

    /// In the order of drawing, which keeps columns of prose apart. But a value follows the label at its left,
    /// since forms and invoices often draw all their labels first.
    pub fn into_text(mut self) -> String {
        self.runs.retain(|run| !run.text.trim().is_empty());
        let labels = Vec::from_iter(self.runs.iter().map(|run| self.label_of(run)));
        let mut values = vec![Vec::new(); self.runs.len()];
        labels
            .iter()
            .enumerate()
            .filter_map(|(at, label)| Some((at, (*label)?)))
            .for_each(|(at, label)| values[label].push(at));

        let mut waiting = Vec::from_iter((0..self.runs.len()).rev().filter(|&at| labels[at].is_none()));
        let (mut text, mut last) = (String::new(), None::<Place>);
        while let Some(at) = waiting.pop() {
            let Run { text: words, place, .. } = &self.runs[at];
            text += match last {
                None => "",
                Some(last) if last.shares_line(place) && place.start > last.start => BETWEEN_CELLS,
                Some(last) if (last.baseline - place.baseline).abs() > PARAGRAPH_GAP * place.size => "\n\n",
                Some(_) => "\n",
            };
            text += words.trim();
            last = Some(*place);
            waiting.extend(values[at].iter().rev());
        }
        text
    }

    /// The nearest run at the left of `run`, if the two look like a label and its value.
    fn label_of(&self, run: &Run) -> Option<usize> {
        if self.runs.len() > MOST_RUNS_TO_PAIR {
            return None;
        }
        let is_left =
            |(_, other): &(usize, &Run)| other.place.start < run.place.start && other.place.shares_line(&run.place);
        let nearest = self.runs.iter().enumerate().filter(is_left);
        let (at, label) = nearest.max_by(|(_, a), (_, b)| a.place.start.total_cmp(&b.place.start))?;
        let count = |test: fn(&char) -> bool| run.text.chars().filter(test).count();
        let is_figure = run.text.len() <= LONGEST_FIGURE && count(char::is_ascii_digit) >= count(|c| c.is_alphabetic());
        (run.is_form_value || is_figure || label.text.trim_end().ends_with(':')).then_some(at)
    }

    fn add_glyph(&mut self, glyph: &str, place: Place, letter_spacing: f64) {
        let glyph = spelled_out(glyph);
        let continues = |run: &&mut Run| {
            let gap = (place.start - run.place.end) / place.size;
            // An accent is drawn back over its letter.
            let is_forward = gap > -CELL_GAP && place.start >= run.place.start - WORD_GAP * place.size;
            run.place.shares_line(&place) && is_forward && gap < CELL_GAP
        };
        let Some(run) = self.runs.last_mut().filter(continues) else {
            return self.runs.push(Run { text: glyph.into(), place, is_form_value: false });
        };
        let spacing = letter_spacing.clamp(0.0, WIDEST_LETTER_SPACING * place.size);
        let is_new_word = place.start - run.place.end - spacing > WORD_GAP * place.size;
        // A footnote's mark, or cents in small type.
        let is_raised_digit = (place.baseline - run.place.baseline).abs() > RAISED * place.size
            && run.text.ends_with(|c: char| c.is_ascii_digit())
            && glyph.starts_with(|c: char| c.is_ascii_digit());
        if (is_new_word || is_raised_digit) && !run.text.ends_with(' ') && glyph != " " {
            run.text.push(' ');
        }
        run.text.push_str(glyph);
        run.place = Place { start: run.place.start, ..place };
    }
}

fn spelled_out(glyph: &str) -> &str {
    match glyph {
        "\0" => "",
        "ﬀ" => "ff",
        "ﬁ" => "fi",
        "ﬂ" => "fl",
        "ﬃ" => "ffi",
        "ﬄ" => "ffl",
        other => other,
    }
}

impl OutputDev for Page {
    fn output_character(
        &mut self,
        matrix: &Transform,
        width: f64,
        spacing: f64,
        font_size: f64,
        glyph: &str,
    ) -> Result<(), OutputError> {
        let (right, up) = (matrix.m11 * font_size, matrix.m12 * font_size);
        let (angle, em) = (up.atan2(right), right.hypot(up));
        let (sin, cos) = angle.sin_cos();
        let (start, baseline) = (matrix.m31 * cos + matrix.m32 * sin, matrix.m32 * cos - matrix.m31 * sin);
        let size = (matrix.m21.hypot(matrix.m22) * font_size.abs()).max(f64::EPSILON);
        let place = Place { angle: angle.to_degrees().round(), start, end: start + width * em, baseline, size };
        self.add_glyph(glyph, place, spacing * matrix.m11.hypot(matrix.m12));
        Ok(())
    }

    fn begin_page(&mut self, _: u32, _: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_placing_of_glyphs_loses_or_repeats_one() {
        let measures = [0.0, 1.0, 9.0, 10.0, 12.0, 40.0, -10.0, 1e300, f64::INFINITY, f64::NAN];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let (mut page, mut drawn) = (Page::default(), Vec::new());
            for _ in 0..30 {
                let [a, b, c, d, x, y, width, size] = [(); 8].map(|()| random.choice(measures).unwrap());
                let upright = random.bool();
                let matrix = if upright {
                    Transform::row_major(1.0, 0.0, 0.0, 1.0, x, y)
                } else {
                    Transform::row_major(a, b, c, d, x, y)
                };
                let glyph = random.choice(["1", "2", "é", "a", ":", " "]).unwrap();
                page.output_character(&matrix, width, a, size, glyph).unwrap();
                drawn.extend(glyph.trim().chars());
            }
            let mut read = Vec::from_iter(page.into_text().chars().filter(|c| !c.is_whitespace()));
            read.sort_unstable();
            drawn.sort_unstable();
            assert_eq!(read, drawn);
        }
    }
}
