//! A softmax regression over each field's contenders and "absent", held near the first guesses and to their signs.

use readback_reader::local::extract::{Clue, Search};
use readback_reader::score::is_equivalent;

use crate::sets::Row;

const STEPS: usize = 80;
/// How strongly a weight is drawn to its first guess.
const PULL: f64 = 4.0;
/// Taken off the odds in each case. A wrong value costs more than a doubt, and the models are surest where they were fitted.
const CAUTION: [f64; 4] = [0.0, 0.0, 0.15, 0.35];

/// One labelled field.
pub struct Choice {
    case: usize,
    weight: f64,
    /// Each contender's clues by index, and whether it is right. If none is, "absent" is.
    options: Vec<(Vec<(usize, f64)>, bool)>,
}

impl Choice {
    pub fn all_of(row: &Row) -> impl Iterator<Item = Self> {
        let choice = |search: &Search| {
            let right = row.right_values(&search.intent.key).filter(|_| !search.intent.is_list)?;
            let options = search.contenders.iter().map(|contender| {
                let clues = contender.clues.iter().map(|(clue, strength)| (clue as usize, strength)).collect();
                (clues, right.iter().any(|right| is_equivalent(right.get("amount").unwrap_or(right), &contender.value)))
            });
            let options: Vec<_> = options.collect();
            // A number that the finders misread says nothing of how to choose.
            let is_misread = search.intent.is_strict() && !right.is_empty() && !options.iter().any(|option| option.1);
            (!is_misread).then(|| Self { case: search.case(), weight: row.weight, options })
        };
        row.reading.searches.iter().filter_map(choice)
    }

    /// Adds the gradient of its negative log likelihood.
    fn add_gradient(&self, weights: &[f64], gradient: &mut [f64]) {
        let odds =
            |clues: &[(usize, f64)]| clues.iter().map(|(at, strength)| weights[*at] * strength).sum::<f64>().exp();
        let odds: Vec<f64> = self.options.iter().map(|(clues, _)| odds(clues)).collect();
        let total = 1.0 + odds.iter().sum::<f64>();
        let right: f64 = self.options.iter().zip(&odds).filter(|(option, _)| option.1).map(|(_, odds)| odds).sum();
        for ((clues, is_right), odds) in self.options.iter().zip(odds) {
            let error = odds / total - if *is_right { odds / right } else { 0.0 };
            if error.abs() > 1e-4 {
                clues.iter().for_each(|(at, strength)| gradient[*at] += self.weight * error * strength);
            }
        }
    }
}

/// By resilient propagation: each weight's step grows while its gradient keeps its sign, and halves when that turns.
pub fn fit(choices: &[Choice], case: usize) -> Vec<f64> {
    let guesses: Vec<f64> = Clue::ALL.iter().map(|(_, guesses)| guesses[case % 2]).collect();
    let (mut weights, mut steps, mut last) = (guesses.clone(), vec![0.05f64; guesses.len()], vec![0.0; guesses.len()]);
    for _ in 0..STEPS {
        let mut gradient: Vec<f64> =
            weights.iter().zip(&guesses).map(|(weight, guess)| PULL * (weight - guess)).collect();
        choices
            .iter()
            .filter(|choice| choice.case == case)
            .for_each(|choice| choice.add_gradient(&weights, &mut gradient));
        for at in (0..weights.len()).filter(|&at| gradient[at] != 0.0) {
            steps[at] = (steps[at] * if gradient[at] * last[at] < 0.0 { 0.5 } else { 1.2 }).min(0.3);
            let moved = weights[at] - steps[at] * gradient[at].signum();
            weights[at] = if moved * guesses[at] < 0.0 { 0.0 } else { moved };
        }
        last = gradient;
    }
    weights[Clue::Base as usize] -= CAUTION[case];
    weights.into_iter().map(|weight| (weight * 100.0).round() / 100.0 + 0.0).collect()
}
