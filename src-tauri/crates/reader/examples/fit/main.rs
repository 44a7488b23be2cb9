//! Fits the ranker's weights to labelled sets, and writes `weights.toml`. `scripts/fit` runs it.

mod descent;
mod passes;
mod report;
mod sets;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use clap::Parser;
use readback_reader::local::extract::{Clue, Weights};

use self::descent::Choice;
use self::passes::Kept;
use self::sets::{Row, Set};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Parser)]
#[command(name = "scripts/fit")]
struct Options {
    /// The folder of the public sets.
    data: PathBuf,
    /// Another list of sets than examples/fit/sets.toml.
    #[arg(long)]
    sets: Option<PathBuf>,
    /// Fits without the sets whose names start so, and scores those. Writes nothing.
    #[arg(long)]
    leave_out: Vec<String>,
    /// Scores the weights as they are.
    #[arg(long)]
    keep: bool,
    /// Runs no model, to show what labels and layout give alone. Writes nothing.
    #[arg(long)]
    no_models: bool,
    /// Lists what was wrong, lost or withheld, with its clues.
    #[arg(long)]
    misses: bool,
    /// A folder with PP-OCR's weights, for the scans that are not in the cache yet.
    #[arg(long)]
    ocr: Option<PathBuf>,
    /// Where converted files and the models' answers are kept.
    #[arg(long, default_value = "target/fit")]
    cache: PathBuf,
}

fn main() -> Result<()> {
    if std::env::args().nth(1).as_deref() == Some(readback_documents::WORKER_FLAG) {
        readback_documents::serve();
    }
    tokio::runtime::Runtime::new()?.block_on(run(Options::parse()))
}

async fn run(options: Options) -> Result<()> {
    let file = Path::new(CRATE).join("weights.toml");
    let mut sets = sets::load(&options).await?;
    let is_left_out = |set: &Set| options.leave_out.iter().any(|name| set.name.starts_with(name));
    let mut weights = Weights::parse(&if options.keep { std::fs::read_to_string(&file)? } else { String::new() });
    let refit = |sets: &mut [Set], weights: &mut Weights, cases: [usize; 2]| {
        // The claims of other fields are clues too, and they follow from the weights.
        for _ in 0..if options.keep { 0 } else { 2 } {
            rows(sets).for_each(|row| row.reading.weigh(weights));
            let fitted = sets.iter().filter(|set| !is_left_out(set));
            let choices: Vec<Choice> = fitted.flat_map(|set| &set.rows).flat_map(Choice::all_of).collect();
            cases.into_iter().for_each(|case| weights.0[case] = descent::fit(&choices, case));
        }
    };
    refit(&mut sets, &mut weights, [true, false].map(|is_strict| Weights::case(is_strict, false)));
    let passes = Kept::new(&options.cache)?;
    for set in sets.iter_mut().filter(|_| !options.no_models) {
        for row in &mut set.rows {
            row.reading.consult(&passes, &weights).await?;
        }
        set.model_bytes = passes.take_bytes();
    }
    refit(&mut sets, &mut weights, [true, false].map(|is_strict| Weights::case(is_strict, true)));
    rows(&mut sets).for_each(|row| row.reading.weigh(&weights));

    if options.leave_out.is_empty() && !options.keep && !options.no_models {
        std::fs::write(file, written(&weights, &sets)?)?;
    }
    sets.retain(|set| options.leave_out.is_empty() || is_left_out(set));
    report::print(&sets, options.misses);
    Ok(())
}

fn rows(sets: &mut [Set]) -> impl Iterator<Item = &mut Row> {
    sets.iter_mut().flat_map(|set| &mut set.rows)
}

fn written(weights: &Weights, sets: &[Set]) -> Result<String> {
    let mut text =
        "# Written by scripts/fit: do not edit.\n\n# The rows of each set that it was fitted on.\n[sets]\n".to_owned();
    for set in sets {
        writeln!(text, "{} = {}", set.name, set.rows.len())?;
    }
    text += "\n# In log odds, for the clues of src/local/extract/rank/clues.rs: for typed values and codes, and for other text;\n";
    text += "# then both again, for a field that the models have read for.\n[weights]\n";
    for (index, (name, _)) in Clue::ALL.iter().enumerate() {
        writeln!(text, "{name} = {:.2?}", weights.0.each_ref().map(|case| case[index]))?;
    }
    Ok(text)
}
