//! A model as its publisher ships it: `config.json`, `model.safetensors` and the tokenizer's files.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use half::f16;
use half::slice::HalfFloatSliceExt;
use readback_types::{Error, ErrorCode, Result};
use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;

use crate::Job;
use crate::math::{COLUMN_STEP, PANEL};

pub const WEIGHTS: &str = "model.safetensors";

#[derive(Clone, Deserialize)]
pub struct Config {
    pub model_type: String,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub layer_norm_eps: f32,
    hidden_act: String,
    #[serde(default)]
    pub label2id: HashMap<String, usize>,
    position_buckets: Option<usize>,
    conv_kernel_size: Option<usize>,
}

impl Config {
    pub fn read(folder: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&read(&folder.join("config.json"))?)?)
    }

    pub fn is_deberta(&self) -> bool {
        self.model_type == Job::Entailment.model_type()
    }

    pub fn head_size(&self) -> usize {
        self.hidden_size / self.num_attention_heads
    }

    /// Refuses the variants whose arithmetic differs from ours, since they would give wrong answers silently.
    pub fn check(&self) -> io::Result<()> {
        let fits = |size: usize, step: usize| size > 0 && size.is_multiple_of(step);
        let sized = fits(self.hidden_size, PANEL)
            && fits(self.intermediate_size, PANEL)
            && fits(self.hidden_size, self.num_attention_heads * COLUMN_STEP);
        let third_version = self.position_buckets == Some(256) && self.conv_kernel_size.unwrap_or(0) == 0;
        if sized && self.hidden_act == "gelu" && (third_version || !self.is_deberta()) {
            return Ok(());
        }
        Err(invalid("config.json describes a variant that Readback cannot run"))
    }
}

/// The folder of the model for `job`: `root` itself, or one directly inside it. `None` if only the other job's is there.
pub fn find(root: &Path, job: Job) -> Result<Option<PathBuf>> {
    let refuse = |cause: String| {
        let next = "Point the model's \"path\" in models.json at a folder with a RoBERTa question-answering model or a \
                    DeBERTa-v3 NLI model, or remove it to use the standard models.";
        Error::new(ErrorCode::Settings, format!("The model folder {} {cause}. {next}", root.display()))
    };
    let entries = fs::read_dir(root).map_err(|cause| refuse(format!("cannot be read: {cause}")))?;
    let mut folders: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).chain([root.to_owned()]).collect();
    folders.sort();
    let find = |job: Job| {
        folders.iter().find(|folder| Config::read(folder).is_ok_and(|config| config.model_type == job.model_type()))
    };
    if Job::ALL.into_iter().all(|job| find(job).is_none()) {
        return Err(refuse("holds no config.json of a model that Readback can run".into()));
    }
    Ok(find(job).cloned())
}

/// The path, size and time of each of a model's files.
pub fn stamp(folder: &Path) -> String {
    let stamp = |name| fs::metadata(folder.join(name)).ok().map(|file| (file.len(), file.modified().ok()));
    format!("{folder:?} {:?}", [WEIGHTS, "config.json", "tokenizer.json", "vocab.json", "merges.txt"].map(stamp))
}

/// The publisher's tensors. They are read one at a time, so that quantising needs little memory.
pub struct Tensors {
    file: File,
    start: usize,
    index: Metadata,
}

impl Tensors {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let file = File::open(folder.join(WEIGHTS))?;
        // SAFETY: the map lives only while the index is parsed into owned values.
        let map = unsafe { memmap2::Mmap::map(&file)? };
        let (length, index) =
            SafeTensors::read_metadata(&map).map_err(|cause| invalid(format!("{WEIGHTS} is damaged ({cause})")))?;
        Ok(Self { file, start: size_of::<u64>() + length, index })
    }

    /// How many values a tensor has.
    pub fn size(&self, name: &str) -> io::Result<usize> {
        let tensor = self.index.info(name).ok_or_else(|| invalid(format!("{WEIGHTS} has no tensor {name}")))?;
        Ok(tensor.shape.iter().product())
    }

    /// A whole tensor, which must have `size` values.
    pub fn get(&self, name: &str, size: usize) -> io::Result<Vec<f32>> {
        if self.size(name)? != size {
            return Err(invalid(format!("the size of {name} does not match config.json")));
        }
        self.part(name, 0..size)
    }

    pub fn part(&self, name: &str, values: Range<usize>) -> io::Result<Vec<f32>> {
        let tensor = self.index.info(name).filter(|tensor| values.end <= tensor.shape.iter().product());
        let tensor = tensor.ok_or_else(|| invalid(format!("the tensor {name} is missing or too small")))?;
        let mut file = &self.file;
        file.seek(SeekFrom::Start(
            (self.start + tensor.data_offsets.0 + values.start * tensor.dtype.bitsize() / 8) as u64,
        ))?;
        let mut floats = vec![0.0; values.len()];
        match tensor.dtype {
            Dtype::F32 => file.read_exact(bytemuck::cast_slice_mut(&mut floats))?,
            Dtype::F16 => {
                let mut halves = vec![0u16; values.len()];
                file.read_exact(bytemuck::cast_slice_mut(&mut halves))?;
                half::slice::HalfBitsSliceExt::reinterpret_cast::<f16>(halves.as_slice())
                    .convert_to_f32_slice(&mut floats);
            }
            other => return Err(invalid(format!("its weights are {other:?}, not F32 or F16"))),
        }
        Ok(floats)
    }

    /// The weights and bias of a dense layer, or with one input of a normalisation.
    pub fn layer(&self, name: &str, outputs: usize, inputs: usize) -> io::Result<(Vec<f32>, Vec<f32>)> {
        Ok((self.get(&format!("{name}.weight"), outputs * inputs)?, self.get(&format!("{name}.bias"), outputs)?))
    }
}

/// Like `fs::read`, with the file's name in the error.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    fs::read(path).map_err(|cause| invalid(format!("{}: {cause}", path.file_name().unwrap_or_default().display())))
}

pub fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}
