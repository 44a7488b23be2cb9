//! How many calls one server or reader has in flight: more while answers come, fewer after a 429.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use readback_types::{Error, ErrorCode, Result};
use tokio::sync::{Semaphore, SemaphorePermit};

/// For this long after a spent quota, calls fail without being sent.
const QUOTA_PAUSE: Duration = Duration::from_secs(30);

pub struct Window {
    slots: Semaphore,
    widest: usize,
    state: Mutex<State>,
}

struct State {
    width: f64,
    /// Slots that exist, free or taken. It follows `width` as calls end.
    issued: usize,
    /// How often the window has shrunk. A burst of refusals shrinks it once.
    shrinks: u32,
    spent_quota: Option<(Instant, Error)>,
}

impl Window {
    pub fn new(start: usize, widest: usize) -> Arc<Self> {
        let state = State { width: start as f64, issued: start, shrinks: 0, spent_quota: None };
        Arc::new(Self { slots: Semaphore::new(start), widest, state: Mutex::new(state) })
    }

    /// Waits for a slot, in order of arrival.
    pub async fn admit(&self) -> Result<Permit<'_>> {
        let slot = self.slots.acquire().await.map_err(|_| Error::cancelled())?;
        let state = self.state.lock();
        match &state.spent_quota {
            Some((since, error)) if since.elapsed() < QUOTA_PAUSE => Err(error.clone()),
            _ => Ok(Permit { window: self, slot, shrinks: state.shrinks }),
        }
    }

    pub fn ticket(self: &Arc<Self>) -> Ticket {
        Ticket { window: self.clone(), admitted: OnceLock::new(), guard: None }
    }
}

/// One call in flight.
pub struct Permit<'a> {
    window: &'a Window,
    slot: SemaphorePermit<'a>,
    shrinks: u32,
}

impl Permit<'_> {
    /// Frees the slot, and lets the window learn from how the call ended.
    pub fn finish(self, error: Option<&Error>) {
        let mut state = self.window.state.lock();
        match error {
            None => {
                let step = if state.shrinks == 0 { 1.0 } else { 0.25 / state.width };
                state.width = (state.width + step).min(self.window.widest as f64);
            }
            Some(error) if error.code == ErrorCode::RateLimited && self.shrinks == state.shrinks => {
                state.width = (state.width / 2.0).max(1.0);
                state.shrinks += 1;
            }
            Some(error) if error.code == ErrorCode::QuotaSpent => {
                state.spent_quota = Some((Instant::now(), error.clone()))
            }
            Some(_) => {}
        }
        let width = state.width as usize;
        if state.issued > width {
            self.slot.forget();
            state.issued -= 1;
            state.issued -= self.window.slots.forget_permits(state.issued - width);
        } else {
            self.window.slots.add_permits(width - state.issued);
            state.issued = width;
        }
    }
}

/// A call's right to use a window, for as many requests as it needs.
pub struct Ticket {
    window: Arc<Window>,
    admitted: OnceLock<Instant>,
    guard: Option<Box<dyn Fn() -> Result<()> + Send + Sync>>,
}

impl Ticket {
    /// `guard` is asked as each request leaves the queue, and may refuse it.
    pub fn guarded(self, guard: impl Fn() -> Result<()> + Send + Sync + 'static) -> Self {
        Self { guard: Some(Box::new(guard)), ..self }
    }

    async fn admit(&self) -> Result<Permit<'_>> {
        let permit = self.window.admit().await?;
        self.guard.iter().try_for_each(|guard| guard())?;
        self.admitted.get_or_init(Instant::now);
        Ok(permit)
    }

    /// Sends one repeatable request, paced and retried.
    pub async fn send<T, F>(&self, request: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let attempt = || async {
            let permit = self.admit().await?;
            // Boxed, so that a call still in the queue stays small.
            let result = Box::pin(request()).await;
            permit.finish(result.as_ref().err());
            result
        };
        crate::retry(attempt, |_| {}).await
    }

    /// Does work that is not worth repeating, once it has a slot.
    pub async fn send_once<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let _permit = self.admit().await?;
        work.await
    }

    /// When the call left the queue.
    pub fn admitted(&self) -> Option<Instant> {
        self.admitted.get().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn grows_with_answers_and_halves_once_for_a_burst_of_refusals() {
        let window = Window::new(4, 8);
        for _ in 0..10 {
            window.admit().await.unwrap().finish(None);
        }
        assert_eq!(window.slots.available_permits(), 8);
        let burst = [window.admit().await.unwrap(), window.admit().await.unwrap()];
        for permit in burst {
            permit.finish(Some(&Error::new(ErrorCode::RateLimited, "slow down")));
        }
        assert_eq!(window.slots.available_permits(), 4);
    }

    #[tokio::test]
    async fn a_spent_quota_stops_the_calls_behind_it() {
        let window = Window::new(1, 1);
        let spent = Error::new(ErrorCode::QuotaSpent, "spent");
        window.admit().await.unwrap().finish(Some(&spent));
        assert_eq!(window.ticket().send(|| async { Ok(()) }).await, Err(spent));
    }
}
