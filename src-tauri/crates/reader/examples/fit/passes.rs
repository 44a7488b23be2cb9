//! Keeps each of the models' answers on disk by its input, so that a second fit runs no model.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use readback_encoder::{Job, Models, Query, Release, TokenScore};
use readback_reader::local::Passes;
use readback_types::Result;

pub struct Kept {
    models: Models,
    folder: PathBuf,
    /// The bytes that the models were asked to read.
    asked: AtomicUsize,
}

impl Kept {
    pub fn new(cache: &Path) -> std::io::Result<Self> {
        let folder = cache.join("passes");
        fs::create_dir_all(&folder)?;
        Ok(Self { models: Models::new(cache.to_owned(), Box::new(|_, _| {})), folder, asked: AtomicUsize::new(0) })
    }

    pub fn take_bytes(&self) -> usize {
        self.asked.swap(0, Ordering::Relaxed)
    }

    async fn numbers(&self, job: Job, query: Query) -> Result<Vec<f32>> {
        self.asked.fetch_add(query.prompt.len() + query.text.len(), Ordering::Relaxed);
        let mut hasher = DefaultHasher::new();
        (Release::of(job)[0].revision, &query).hash(&mut hasher);
        let path = self.folder.join(format!("{:016x}", hasher.finish()));
        if let Ok(bytes) = fs::read(&path) {
            return Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect());
        }
        let flat = |token: TokenScore| [token.range.start as f32, token.range.end as f32, token.start, token.end];
        let numbers: Vec<f32> = match job {
            Job::Answering => {
                self.models.answer(None, vec![query]).await?.into_iter().flatten().flat_map(flat).collect()
            }
            _ => self.models.entail(None, vec![query.into()]).await?.concat(),
        };
        fs::write(path, Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes())))
            .expect("a cache to write");
        Ok(numbers)
    }
}

impl Passes for Kept {
    async fn answer(&self, queries: Vec<Query>) -> Result<Vec<Vec<TokenScore>>> {
        let token = |&[from, to, start, end]: &[f32; 4]| TokenScore { range: from as usize..to as usize, start, end };
        let mut answers = Vec::new();
        for query in queries {
            answers.push(self.numbers(Job::Answering, query).await?.as_chunks().0.iter().map(token).collect());
        }
        Ok(answers)
    }

    async fn entail(&self, queries: Vec<Query>) -> Result<Vec<f64>> {
        let mut odds = Vec::new();
        for query in queries {
            odds.push(self.numbers(Job::Entailment, query).await?[0].into());
        }
        Ok(odds)
    }
}
