//! Prints each file's document as a line of JSON, for `tests/benchmarks/scans.py`.
//!
//! usage: scans (tesseract | FOLDER_OF_WEIGHTS) FILE...

use std::env;
use std::path::Path;
use std::sync::Arc;

use readback_documents::{Engines, File, FileReader, Tesseract, WORKER_FLAG, Weights, serve};
use readback_types::Result;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let engines = match arguments.next().expect("name an engine").as_str() {
        WORKER_FLAG => serve(),
        "tesseract" => Engines::Tesseract(Tesseract::find(&[])?.expect("Tesseract is not installed")),
        folder => Engines::PpOcr(Weights::find(Path::new(folder))?, None),
    };
    let program = env::current_exe().expect("it is running");
    let reader = FileReader::new(program, Arc::new(move || Box::pin(std::future::ready(Ok(engines.clone())))));
    for path in arguments {
        let document = reader.read(&File::open(Path::new(&path)).await?).await?;
        println!("{}", serde_json::to_string(&document).expect("it is plain data"));
    }
    Ok(())
}
