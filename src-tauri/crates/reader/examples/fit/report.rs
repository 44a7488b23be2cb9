//! What the judge makes of each set under the new weights.

use readback_reader::judge;
use readback_reader::local::extract::Search;
use readback_reader::score::is_equivalent;
use readback_types::FieldStatus::{Absent, Accepted};

use crate::sets::Set;

const THRESHOLD: f64 = 0.8;

pub fn print(sets: &[Set], with_misses: bool) {
    println!("Set            Present Wrong Precision Coverage Top-1  Lost Needless  Bytes a row for the models");
    for set in sets {
        let mut counts = [0; 7];
        for row in &set.rows {
            let judged = judge(&row.document, &row.fields, row.reading.conclude(), THRESHOLD).fields;
            for ((name, field), search) in judged.iter().zip(&row.reading.searches) {
                let Some(right) = row.right_values(name) else { continue };
                let (is_present, is_right) =
                    (!right.is_empty(), right.iter().any(|one| is_equivalent(one, &field.guess)));
                let (is_accepted, is_absent) = (field.status == Accepted, field.status == Absent);
                let (is_wrong, is_lost) = (is_accepted && !is_right, is_present && is_absent);
                let is_needless = !is_present && !is_accepted && !is_absent;
                let marks =
                    [is_present, is_wrong, is_accepted && is_right, is_right, is_lost, is_needless, !is_present];
                counts.iter_mut().zip(marks).for_each(|(count, mark)| *count += u32::from(mark));
                if with_misses && (is_wrong || is_needless || is_present && !is_accepted) {
                    let (status, guess, reason) =
                        (field.status, &field.guess, field.objections.first().map(|objection| &objection.rule));
                    eprintln!(
                        "{} {} {name}: {status:?} {guess} {reason:?}, not {}",
                        set.name,
                        row.id,
                        serde_json::json!(right)
                    );
                    explain(search, &right);
                }
            }
        }
        let [present, wrong, correct, guessed, lost, needless, absent] = counts.map(f64::from);
        let (precision, coverage, first) = (correct / (correct + wrong), correct / present, guessed / present);
        let (name, lost, needless, bytes) =
            (&set.name, lost / present, needless / absent, set.model_bytes / set.rows.len());
        println!(
            "{name:14} {present:7} {wrong:5} {precision:9.3} {coverage:8.3} {first:5.2} {lost:5.3} {needless:8.2} {bytes:6}"
        );
    }
}

/// The best two contenders, and the right one.
fn explain(search: &Search, right: &[&serde_json::Value]) {
    for (rank, contender) in search.contenders.iter().enumerate() {
        if rank < 2 || right.iter().any(|right| is_equivalent(right, &contender.value)) {
            let clue = |(clue, strength)| {
                if strength == 1.0 { format!("{clue:?}") } else { format!("{clue:?}={strength:.1}") }
            };
            let clues: Vec<_> = contender.clues.iter().map(clue).collect();
            eprintln!("    {:.2} {} {}", search.probability(contender.log_odds), contender.value, clues.join(" "));
        }
    }
}
