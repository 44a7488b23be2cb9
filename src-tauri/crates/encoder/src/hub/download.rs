//! Fetches a release's files: resumed where they stopped, checked, and by one process at a time.
//!
//! Sizes and names are pinned, so this asks the hub for content alone and works with any plain mirror.

use std::fs::{self, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use readback_pace::http::{status_error, transport_error};
use readback_pace::proxy;
use readback_pace::retry;
use readback_types::{Error, ErrorCode, Result};
use reqwest::{Client, Response, StatusCode, header};
use sha2::{Digest, Sha256};

use super::releases::{Checksum, File};
use super::{Hub, Release, folder_name, remove_file, size_of_file};

const LOCK_POLL: Duration = Duration::from_millis(200);
/// Progress is reported about this often, in bytes.
const REPORT_STEP: u64 = 2 << 20;

impl Hub {
    /// `report` gets the number of bytes that are here. Dropping the future keeps them for the next try.
    /// A try fails once the hub has been silent for `silence`.
    pub async fn download(&self, release: &Release, silence: Duration, report: &(dyn Fn(u64) + Sync)) -> Result<()> {
        if self.has(release) {
            return Ok(());
        }
        let fetch_all = async {
            if self.offline {
                return Err(Error::new(ErrorCode::Settings, "HF_HUB_OFFLINE is set. Unset it and try again."));
            }
            let client =
                proxy::builder().connect_timeout(silence).read_timeout(silence).build().map_err(transport_error)?;
            for file in release.files {
                self.install(&client, release, file, &|| report(self.bytes_present(release))).await?;
            }
            report(self.bytes_present(release));
            Ok(())
        };
        // The retries are spent, so the error must not look like one that passes.
        fetch_all.await.map_err(|error| {
            let next = "The download resumes at the next try. HF_ENDPOINT can name a mirror, and the model's \"path\" \
                        in models.json a folder that holds the model.";
            Error::new(ErrorCode::Model, format!("Could not download the model {}. {error} {next}", release.repository))
        })
    }

    async fn install(&self, client: &Client, release: &Release, file: &File, report: &(dyn Fn() + Sync)) -> Result<()> {
        let [link, blob, partial] = self.places(release, file);
        let lock = self.cache.join(".locks").join(folder_name(release)).join(file.etag).with_extension("lock");
        for folder in [&link, &blob, &lock].into_iter().filter_map(|path| path.parent()) {
            fs::create_dir_all(folder).map_err(|cause| self.unwritable(cause))?;
        }
        let lock = fs::File::create(lock).map_err(|cause| self.unwritable(cause))?;
        while let Err(TryLockError::WouldBlock) = lock.try_lock() {
            report();
            tokio::time::sleep(LOCK_POLL).await;
        }
        if size_of_file(&link) == file.size {
            return Ok(());
        }
        if size_of_file(&blob) != file.size {
            let url = format!("{}/{}/resolve/{}/{}", self.endpoint, release.repository, release.revision, file.name);
            retry(|| self.fetch(client, &url, file, &partial, report), |_| {}).await?;
            let (path, etag, checksum) = (partial.clone(), file.etag, file.checksum);
            let is_whole =
                tokio::task::spawn_blocking(move || matches(&path, etag, checksum)).await.map_err(Error::internal)?;
            if !is_whole.map_err(|cause| self.unwritable(cause))? {
                remove_file(&partial).map_err(|cause| self.unwritable(cause))?;
                return Err(not_the_file(file));
            }
            fs::rename(&partial, &blob).map_err(|cause| self.unwritable(cause))?;
        }
        remove_file(&link).and_then(|()| link_blob(&blob, file.etag, &link)).map_err(|cause| self.unwritable(cause))
    }

    /// Adds the missing end of a file to `partial`.
    async fn fetch(
        &self,
        client: &Client,
        url: &str,
        file: &File,
        partial: &Path,
        report: &(dyn Fn() + Sync),
    ) -> Result<()> {
        let mut size = size_of_file(partial);
        if size >= file.size {
            return Ok(());
        }
        report();
        let mut response = self.request(client, url, size).await.map_err(transport_error)?;
        let status = response.status();
        if !status.is_success() {
            return Err(status_error(
                status.as_u16(),
                response.headers(),
                format!("The hub answered {status} for {}.{}", file.name, proxy::blame_answer(response.url().as_str())),
            ));
        }
        if status != StatusCode::PARTIAL_CONTENT {
            size = 0;
        }
        if response.content_length().is_some_and(|rest| size + rest != file.size) {
            return Err(not_the_file(file));
        }
        let out = fs::File::options().create(true).write(true).append(size > 0).truncate(size == 0).open(partial);
        let mut out = out.map_err(|cause| self.unwritable(cause))?;
        while size < file.size {
            let Ok(Some(chunk)) = response.chunk().await else {
                let message = format!("The connection broke after {size} of {} bytes of {}.", file.size, file.name);
                return Err(Error::new(ErrorCode::Unavailable, message));
            };
            out.write_all(&chunk).map_err(|cause| self.unwritable(cause))?;
            let steps = size / REPORT_STEP;
            size += chunk.len() as u64;
            if size / REPORT_STEP > steps {
                report();
            }
        }
        Ok(())
    }

    /// The client drops the token at a redirect to another host.
    async fn request(&self, client: &Client, url: &str, first_byte: u64) -> reqwest::Result<Response> {
        let request = || client.get(url).header(header::RANGE, format!("bytes={first_byte}-"));
        if let Some(token) = &self.token {
            let response = request().bearer_auth(token).send().await?;
            // The files are public, so a token that has run out must not keep them away.
            if response.status() != StatusCode::UNAUTHORIZED {
                return Ok(response);
            }
        }
        request().send().await
    }

    fn unwritable(&self, cause: io::Error) -> Error {
        let message = format!(
            "Cannot write to {}: {cause}. Free some space, or set HF_HOME to another folder.",
            self.cache.display()
        );
        Error::new(ErrorCode::Storage, message)
    }
}

fn not_the_file(file: &File) -> Error {
    let message = format!(
        "What arrived as {} is not the published file. Check for a proxy or a sign-in page in the way.",
        file.name
    );
    Error::new(ErrorCode::Model, message)
}

fn matches(path: &Path, etag: &str, checksum: Checksum) -> io::Result<bool> {
    Ok(match checksum {
        Checksum::Blake3(half) => {
            blake3::Hasher::new().update_reader(fs::File::open(path)?)?.finalize().to_hex().starts_with(half)
        }
        Checksum::EtagIsSha256 => {
            String::from_iter(Sha256::digest(fs::read(path)?).iter().map(|byte| format!("{byte:02x}"))) == etag
        }
    })
}

#[cfg(unix)]
fn link_blob(_blob: &Path, etag: &str, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(Path::new("../../blobs").join(etag), link)
}

/// Links need a privilege on Windows, where the standard cache keeps the file in the snapshot itself.
#[cfg(not(unix))]
fn link_blob(blob: &Path, _etag: &str, link: &Path) -> io::Result<()> {
    fs::rename(blob, link)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_checked_against_its_sha_256() {
        let abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        let file = tempfile::NamedTempFile::new().unwrap();
        for (content, is_whole) in [("abc", true), ("abd", false)] {
            fs::write(&file, content).unwrap();
            assert_eq!(matches(file.path(), abc, Checksum::EtagIsSha256).unwrap(), is_whole);
        }
    }
}
