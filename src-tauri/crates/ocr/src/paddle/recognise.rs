//! Reads lines of text. For each narrow column of a line, the graph gives the chance of each character, or of none.

use std::collections::HashMap;
use std::num::NonZero;
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::Arc;
use std::{fs, thread};

use image::RgbImage;
use readback_types::Result;
use rten::{Model, RunOptions, ThreadPool};
use rten_tensor::prelude::*;

use super::{failed, ink, load_graph, run, unusable, weights};
use crate::frame::Frame;

const HEIGHT: u32 = 48;
const WIDTHS: [f32; 2] = [16.0, 4800.0];
const MOST_THREADS: usize = 4;
/// In columns, from one character of a word to the next.
const WIDEST_STEP: f32 = 6.0;
const BLANK: usize = 0;
/// The graph is shy of spaces, and would join a date to its time. This chance is enough for one.
const SPACE: f32 = 0.1;

pub struct Recogniser {
    graph: Model,
    /// By class: the blank, the dictionary, and a space.
    characters: Vec<String>,
    /// Pairs of classes: an ASCII character and its full-width form, and a capital and its small letter.
    widths: Vec<[usize; 2]>,
    cases: Vec<[usize; 2]>,
}

pub struct Line {
    pub frame: Frame,
    pub words: Vec<LineWord>,
}

pub struct LineWord {
    pub text: String,
    /// As shares of the line's width.
    pub left: f32,
    pub right: f32,
    /// That of its weakest character, or less if one may be missing.
    pub score: f32,
}

/// A run of columns with the same best class.
struct Letter {
    class: usize,
    columns: Range<usize>,
}

impl Line {
    /// About how many characters were surely read.
    pub fn evidence(&self) -> f32 {
        self.words.iter().map(|word| word.score * word.text.chars().count() as f32).sum()
    }

    pub fn score(&self) -> f32 {
        self.evidence() / self.words.iter().map(|word| word.text.chars().count()).sum::<usize>().max(1) as f32
    }
}

impl Recogniser {
    /// The dictionary is in the graph's metadata, or in the `inference.yml` beside it.
    pub fn load(path: &Path) -> Result<Self> {
        let graph = load_graph(path)?;
        let dictionary = match graph.metadata().get("character") {
            Some(entries) => entries.lines().map(String::from).collect(),
            None => weights::dictionary(&fs::read_to_string(path.with_file_name("inference.yml")).unwrap_or_default()),
        };
        if dictionary.is_empty() {
            return Err(unusable(path, "it has no dictionary, and no inference.yml with one lies beside it"));
        }
        let characters = [vec![String::new()], dictionary, vec![" ".into()]].concat();
        let classes: HashMap<u32, usize> = characters
            .iter()
            .zip(0..)
            .filter_map(|(text, class)| Some((text.parse::<char>().ok()?.into(), class)))
            .collect();
        let pairs = |firsts: RangeInclusive<char>, second: char| {
            let pair = |(first, second): (char, u32)| Some([*classes.get(&first.into())?, *classes.get(&second)?]);
            firsts.zip(u32::from(second)..).filter_map(pair).collect()
        };
        Ok(Self { graph, widths: pairs('!'..='~', '！'), cases: pairs('A'..='Z', 'a'), characters })
    }

    /// A line is too small a job to share between threads, so each thread takes whole ones.
    pub fn read(&self, picture: &RgbImage, frames: &[Frame]) -> Result<Vec<Line>> {
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS).min(frames.len());
        let share = |first: usize| {
            let options = RunOptions::default().with_thread_pool(Some(Arc::new(ThreadPool::with_num_threads(1))));
            let frames = frames.iter().skip(first).step_by(threads);
            Vec::from_iter(frames.map(|&frame| self.read_line(picture, frame, options.clone())))
        };
        let mut shares = thread::scope(|scope| {
            let running = Vec::from_iter((0..threads).map(|first| scope.spawn(move || share(first))));
            let stopped = |_| vec![Err(failed("the recogniser stopped"))];
            Vec::from_iter(running.into_iter().map(|share| share.join().unwrap_or_else(stopped).into_iter()))
        });
        (0..frames.len()).filter_map(|at| shares[at % threads].next()).collect()
    }

    fn read_line(&self, picture: &RgbImage, frame: Frame, options: RunOptions) -> Result<Line> {
        let width = (frame.width / frame.height * HEIGHT as f32).clamp(WIDTHS[0], WIDTHS[1]) as u32;
        let strip = frame.cut(picture, width.next_multiple_of(8), HEIGHT);
        let chances = run::<3>(&self.graph, &strip, [[0.5; 3]; 2], Some(options))?;
        if chances.size(2) != self.characters.len() {
            return Err(failed("the dictionary does not fit the recogniser"));
        }
        Ok(Line { frame, words: ink::account_for(&strip, self.words(&mut chances.into_data())) })
    }

    fn words(&self, chances: &mut [f32]) -> Vec<LineWord> {
        let count = self.characters.len();
        for column in chances.chunks_exact_mut(count) {
            self.widths.iter().for_each(|&[narrow, wide]| column[narrow] += std::mem::take(&mut column[wide]));
        }
        let letters = letters(chances.chunks_exact(count));
        // A letter is read even if its case is not sure.
        for column in chances.chunks_exact_mut(count) {
            for &[capital, small] in &self.cases {
                [column[capital], column[small]] = [column[capital] + column[small]; 2];
            }
        }
        let columns = &Vec::from_iter(chances.chunks_exact(count));
        let is_space = |letter: &Letter| self.characters[letter.class].trim().is_empty();
        let middle = |letter: &Letter| (letter.columns.start + letter.columns.end) as f32 / 2.0;
        let words = Vec::from_iter(letters.split(is_space).filter(|word| !word.is_empty()));
        let steps = Vec::from_iter(
            words.iter().flat_map(|word| word.windows(2)).map(|pair| middle(&pair[1]) - middle(&pair[0])),
        );
        let pitch = if steps.is_empty() {
            3.0
        } else {
            steps.iter().map(|step| step.min(WIDEST_STEP)).sum::<f32>() / steps.len() as f32
        };
        // The graph may leave out the space in a wide gap.
        let words = words
            .into_iter()
            .flat_map(|word| word.chunk_by(|a, b| middle(b) - middle(a) < (2.5 * pitch).max(WIDEST_STEP)));
        let share = |column: f32| (column / columns.len() as f32).clamp(0.0, 1.0);
        let describe = |word: &[Letter]| LineWord {
            text: word.iter().map(|letter| self.characters[letter.class].as_str()).collect(),
            left: share(middle(&word[0]) - pitch / 2.0),
            right: share(middle(&word[word.len() - 1]) + pitch / 2.0),
            score: score(word, columns),
        };
        words.map(describe).collect()
    }
}

fn letters<'a>(columns: impl Iterator<Item = &'a [f32]>) -> Vec<Letter> {
    let mut letters: Vec<Letter> = Vec::new();
    for (at, chances) in columns.enumerate() {
        // Most columns have a class with over half of the chance, and it comes early in the dictionary.
        let best = || (0..chances.len()).max_by(|&a, &b| chances[a].total_cmp(&chances[b])).unwrap_or(BLANK);
        let class = chances.iter().position(|&chance| chance > 0.5).unwrap_or_else(best);
        let space = chances.len() - 1;
        let class = if class == BLANK && chances[space] > SPACE { space } else { class };
        match letters.last_mut() {
            Some(last) if last.class == class && last.columns.end == at => last.columns.end += 1,
            _ if class == BLANK => {}
            _ => letters.push(Letter { class, columns: at..at + 1 }),
        }
    }
    letters
}

/// The least of: each letter's chance of being there, and each column's chance of holding nothing else.
fn score(word: &[Letter], columns: &[&[f32]]) -> f32 {
    let reach = |letter: &Letter| letter.columns.start.saturating_sub(1)..(letter.columns.end + 1).min(columns.len());
    let present = |letter: &Letter| reach(letter).map(|at| columns[at][letter.class]).sum::<f32>();
    let nothing_else = |at: usize| {
        let mut near =
            Vec::from_iter(word.iter().filter(|letter| reach(letter).contains(&at)).map(|letter| letter.class));
        near.extend([BLANK, columns[at].len() - 1]);
        near.sort_unstable();
        near.dedup();
        near.into_iter().map(|class| columns[at][class]).sum::<f32>()
    };
    let span = reach(&word[0]).start..reach(&word[word.len() - 1]).end;
    word.iter().map(present).chain(span.map(nothing_else)).fold(1.0, f32::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The classes are the blank, 1, 7, a point and a space.
    fn score_of(columns: &[[f32; 5]]) -> f32 {
        let columns = Vec::from_iter(columns.iter().map(|column| &column[..]));
        score(&letters(columns.iter().copied()), &columns)
    }

    #[test]
    fn a_word_is_doubted_for_a_rival_or_a_lost_point_but_not_for_where_a_letter_falls() {
        let (blank, one) = ([1.0, 0.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0, 0.0]);
        assert_eq!(score_of(&[one, blank, [0.0, 0.25, 0.75, 0.0, 0.0]]), 0.75);
        assert_eq!(score_of(&[one, blank, [0.625, 0.0, 0.0, 0.375, 0.0], blank, one]), 0.625);
        assert_eq!(score_of(&[one, blank, [0.375, 0.0, 0.625, 0.0, 0.0], [0.625, 0.0, 0.375, 0.0, 0.0]]), 1.0);
    }
}
