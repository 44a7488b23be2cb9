//! When, and after how long, a failed request is tried again.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use readback_types::{Error, ErrorCode, Result};

const RETRIES: usize = 2;
/// A rate limit passes once we slow down, so it gets more tries than a fault.
const RATE_LIMIT_RETRIES: usize = 8;
/// A service that asks for more is not waited for.
pub const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// A retry that is about to wait.
pub struct Retry<'a> {
    /// From 1.
    pub number: usize,
    pub wait: Duration,
    pub cause: &'a Error,
}

/// Repeats `attempt` while it fails in a way that may pass. Dropping the future cancels the wait.
pub async fn retry<T, F>(mut attempt: impl FnMut() -> F, mut notify: impl FnMut(Retry<'_>)) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    let mut backoff = ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(400))
        .with_max_delay(Duration::from_secs(8))
        .with_max_times(RATE_LIMIT_RETRIES)
        .with_jitter()
        .build();
    let mut number = 0;
    loop {
        let cause = match attempt().await {
            Err(cause) if cause.is_transient() => cause,
            settled => return settled,
        };
        number += 1;
        let allowed = cause.code == ErrorCode::RateLimited || number <= RETRIES;
        match backoff.next().map(|ours| cause.retry_after.unwrap_or(ours)) {
            Some(wait) if allowed && wait <= LONGEST_WAIT => {
                notify(Retry { number, wait, cause: &cause });
                tokio::time::sleep(wait).await;
            }
            _ => return Err(cause),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn attempts(code: ErrorCode, retry_after: Duration) -> usize {
        let mut count = 0;
        let failing = || {
            count += 1;
            std::future::ready(Err::<(), _>(Error { retry_after: Some(retry_after), ..Error::new(code, "no") }))
        };
        retry(failing, |_| {}).await.unwrap_err();
        count
    }

    #[tokio::test]
    async fn only_passing_faults_are_retried() {
        assert_eq!(attempts(ErrorCode::Unavailable, Duration::ZERO).await, 3);
        assert_eq!(attempts(ErrorCode::RateLimited, Duration::ZERO).await, 9);
        assert_eq!(attempts(ErrorCode::QuotaSpent, Duration::ZERO).await, 1);
        assert_eq!(attempts(ErrorCode::RateLimited, Duration::from_secs(61)).await, 1);
    }
}
