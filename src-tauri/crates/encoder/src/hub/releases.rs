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
    /// The first half of the content's BLAKE3 hash.
    pub checksum: &'static str,
}

impl Release {
    pub fn of(job: Job) -> &'static Self {
        match job {
            Job::Answering => &ANSWERING,
            Job::Entailment => &ENTAILMENT,
        }
    }

    /// Bytes to download.
    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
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
            checksum: "ed6bb57fd86816af6810ea074899a2bc",
        },
        File {
            name: "vocab.json",
            size: 898_822,
            etag: "0a39732b2d8be8e493cab3da68b68cc3e28221de",
            checksum: "1eb42310d7a2bf1a44ceba688bb79c3b",
        },
        File {
            name: "merges.txt",
            size: 456_318,
            etag: "226b0752cac7789c48f0cb3ec53eda48b7be36cc",
            checksum: "0362ae9e4f1b1f4ca16fdaa6699ecac7",
        },
        File {
            name: "model.safetensors",
            size: 496_254_442,
            etag: "ac5db66fdcfecb400345d09787b71009d60805ef9883451071669cf951b5e2c7",
            checksum: "aac2dd967a74b0310a3b4a0f5c8413bc",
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
            checksum: "136c5da69f84046cfd3d2353dbee7649",
        },
        File {
            name: "tokenizer.json",
            size: 8_656_646,
            etag: "f9bbf3fa0b51e2c1d9c2bf284e3de29c542720c7",
            checksum: "49f1ba2c92a2f630929c68586ca4dfec",
        },
        File {
            name: "model.safetensors",
            size: 368_871_908,
            etag: "6e8f2af78c828dcbd5243aac40fb87430376f0b8a9c288f4993df3ea3558d557",
            checksum: "9be3530ad596de41f6f20e55897b6739",
        },
    ],
};
