//! PP-OCR's files: two graphs, and the recogniser's dictionary.

use std::path::{Path, PathBuf};

use readback_types::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

/// Deep enough for a copy of the Hugging Face cache.
const DEPTH: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    pub detector: PathBuf,
    pub recogniser: PathBuf,
}

impl Weights {
    /// The two `.onnx` files with `det` and `rec` in their paths under `folder`.
    pub fn find(folder: &Path) -> Result<Self> {
        let refuse = |cause: String| {
            let next = "Point the \"path\" of local/ocr in models.json at a folder with PP-OCR's detector and \
                        recogniser, or remove it to use the standard model.";
            Error::new(ErrorCode::Settings, format!("The model folder {} {cause}. {next}", folder.display()))
        };
        folder.read_dir().map_err(|cause| refuse(format!("cannot be read: {cause}")))?;
        let files = WalkDir::new(folder).max_depth(DEPTH).follow_links(true).sort_by_file_name().into_iter().flatten();
        let graphs: Vec<String> = files
            .filter(|file| file.path().extension().is_some_and(|end| end.eq_ignore_ascii_case("onnx")))
            .filter_map(|file| Some(file.path().strip_prefix(folder).ok()?.to_str()?.to_owned()))
            .filter(|path| !path.contains("._"))
            .collect();
        let find = |mark: &str| {
            let best = graphs.iter().filter_map(|path| fit(path, mark)).max();
            match Vec::from_iter(graphs.iter().filter(|path| best.is_some() && fit(path, mark) == best))[..] {
                [path] => Ok(folder.join(path)),
                [] => Err(refuse(format!("holds no .onnx file with \"{mark}\" in its path"))),
                [first, second, ..] => Err(refuse(format!("holds both {first} and {second}, and needs only one"))),
            }
        };
        Ok(Self { detector: find("det")?, recogniser: find("rec")? })
    }
}

/// A word of the path that starts with `mark` beats one that only holds it, and the file's name beats its folders.
fn fit(path: &str, mark: &str) -> Option<(bool, bool)> {
    let path = path.to_lowercase();
    let starts_a_word = path.split(|c: char| !c.is_alphabetic()).any(|word| word.starts_with(mark));
    let is_in_name = path.rsplit(['/', '\\']).next().is_some_and(|name| name.contains(mark));
    path.contains(mark).then_some((starts_a_word, is_in_name))
}

/// The list `character_dict` of an `inference.yml`. Each entry is one character, which YAML may quote or escape.
pub fn dictionary(yaml: &str) -> Vec<String> {
    let lines = yaml.lines().skip_while(|line| line.trim() != "character_dict:").skip(1);
    let entry = |written: &str| {
        let inside = |quote: char| written.strip_prefix(quote)?.strip_suffix(quote);
        match (inside('\''), inside('"').and_then(|text| text.strip_prefix('\\'))) {
            (Some(text), _) => text.replace("''", "'"),
            (_, Some(escape @ ("\\" | "\""))) => escape.into(),
            // The escapes that have a letter for a name all stand for kinds of space.
            (_, Some(escape)) => {
                let code = escape.get(1..).and_then(|digits| u32::from_str_radix(digits, 16).ok());
                code.and_then(char::from_u32).unwrap_or(' ').into()
            }
            (None, None) => inside('"').unwrap_or(written).into(),
        }
    };
    lines.map_while(|line| line.trim_start_matches(' ').strip_prefix("- ")).map(entry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_yaml_dictionary_keeps_every_entry_in_its_place() {
        let yaml = "PostProcess:\r\n  name: CTCLabelDecode\r\n  character_dict:\r\n  - '!'\n  - '\"'\n  - ''''\n  - $\n  \
                    - \\\n  - \u{3000}\n  - \"\\_\"\n  - \"\\U0001F6C3\"\n  - \"é\"\n  - '-'\nPreProcess:\n  - other\n";
        assert_eq!(dictionary(yaml), ["!", "\"", "'", "$", "\\", "\u{3000}", " ", "🛃", "é", "-"]);
    }

    #[test]
    fn the_graphs_are_told_apart_by_their_paths_within_the_folder() {
        let find = |paths: &[&str]| {
            let folder = tempfile::Builder::new().prefix("receipt-details").tempdir().unwrap();
            for path in paths.iter().map(|path| folder.path().join(path)) {
                std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, "")).unwrap();
            }
            let within = |path: PathBuf| path.strip_prefix(folder.path()).unwrap().display().to_string();
            Weights::find(folder.path()).map(|weights| [weights.detector, weights.recogniser].map(within))
        };
        let official = ["v6_det_onnx/inference.onnx", "v6_rec_onnx/inference.onnx"];
        assert_eq!(find(&official).unwrap(), official);
        assert_eq!(find(&["det.onnx", "direction.onnx", "rec.onnx"]).unwrap(), ["det.onnx", "rec.onnx"]);
        assert!(find(&["det.onnx", "model.onnx"]).unwrap_err().message.contains("no .onnx file with \"rec\""));
        assert!(find(&["a_det.onnx", "b_det.onnx", "rec.onnx"]).unwrap_err().message.contains("both a_det.onnx and"));
    }
}
