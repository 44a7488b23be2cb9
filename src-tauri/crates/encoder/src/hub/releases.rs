//! The exact files of each standard model. Thresholds were measured on these, so they never move by themselves.

use crate::Job;

pub struct Release {
    pub repository: &'static str,
    pub revision: &'static str,
    pub licence: &'static str,
    pub(super) files: &'static [File],
}

pub(super) struct File {
    pub name: &'static str,
    pub size: u64,
    /// The hub's name for the content, which is its name in the cache.
    pub etag: &'static str,
    pub checksum: Checksum,
}

#[derive(Clone, Copy)]
pub(super) enum Checksum {
    /// The first half of the content's hash. It is much the quicker on a large file.
    Blake3(&'static str),
    EtagIsSha256,
}

impl Release {
    /// A model may be published in several parts.
    pub fn of(job: Job) -> &'static [Self] {
        match job {
            Job::Answering => &[ANSWERING],
            Job::Entailment => &[ENTAILMENT],
            Job::Ocr => &[DETECTOR, RECOGNISER],
        }
    }

    /// Bytes to download.
    pub fn size(job: Job) -> u64 {
        Self::of(job).iter().flat_map(|release| release.files).map(|file| file.size).sum()
    }
}

const ANSWERING: Release = Release {
    repository: "deepset/roberta-base-squad2",
    revision: "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    licence: "CC BY 4.0",
    files: &[
        File {
            name: "config.json",
            size: 571,
            etag: "a1f66a8df792b74eb796ed468eb1fcb1d739d558",
            checksum: Checksum::Blake3("ed6bb57fd86816af6810ea074899a2bc"),
        },
        File {
            name: "vocab.json",
            size: 898_822,
            etag: "0a39732b2d8be8e493cab3da68b68cc3e28221de",
            checksum: Checksum::Blake3("1eb42310d7a2bf1a44ceba688bb79c3b"),
        },
        File {
            name: "merges.txt",
            size: 456_318,
            etag: "226b0752cac7789c48f0cb3ec53eda48b7be36cc",
            checksum: Checksum::Blake3("0362ae9e4f1b1f4ca16fdaa6699ecac7"),
        },
        File {
            name: "model.safetensors",
            size: 496_254_442,
            etag: "ac5db66fdcfecb400345d09787b71009d60805ef9883451071669cf951b5e2c7",
            checksum: Checksum::Blake3("aac2dd967a74b0310a3b4a0f5c8413bc"),
        },
    ],
};

const ENTAILMENT: Release = Release {
    repository: "MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
    revision: "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
    licence: "MIT",
    files: &[
        File {
            name: "config.json",
            size: 1_016,
            etag: "f197b762013995bddcb8dd6f758f60b716bc0dfe",
            checksum: Checksum::Blake3("136c5da69f84046cfd3d2353dbee7649"),
        },
        File {
            name: "tokenizer.json",
            size: 8_656_646,
            etag: "f9bbf3fa0b51e2c1d9c2bf284e3de29c542720c7",
            checksum: Checksum::Blake3("49f1ba2c92a2f630929c68586ca4dfec"),
        },
        File {
            name: "model.safetensors",
            size: 368_871_908,
            etag: "6e8f2af78c828dcbd5243aac40fb87430376f0b8a9c288f4993df3ea3558d557",
            checksum: Checksum::Blake3("9be3530ad596de41f6f20e55897b6739"),
        },
    ],
};

// These pins are second-hand. The dictionary's name on the hub is not known, so the cache has it under its SHA-256.
const DETECTOR: Release = Release {
    repository: "PaddlePaddle/PP-OCRv6_small_det_onnx",
    revision: "28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
    licence: "Apache-2.0",
    files: &[File {
        name: "inference.onnx",
        size: 9_880_512,
        etag: "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
        checksum: Checksum::EtagIsSha256,
    }],
};

const RECOGNISER: Release = Release {
    repository: "PaddlePaddle/PP-OCRv6_small_rec_onnx",
    revision: "b8f84f0b80c529de40b4fbb3544b84fa7233a513",
    licence: "Apache-2.0",
    files: &[
        File {
            name: "inference.onnx",
            size: 21_159_378,
            etag: "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
            checksum: Checksum::EtagIsSha256,
        },
        File {
            name: "inference.yml",
            size: 150_579,
            etag: "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1",
            checksum: Checksum::EtagIsSha256,
        },
    ],
};
