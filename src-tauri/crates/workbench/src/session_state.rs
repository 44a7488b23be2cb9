//! What policy knows about a session: the origins that have entered it, and what the person has allowed.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use readback_store::{Origins, Session, Store};
use readback_types::{Origin, SessionId};

use crate::Workbench;
use crate::grants::Leases;

pub(crate) struct SessionState {
    pub id: SessionId,
    /// They last until the process ends.
    pub leases: Leases,
    origins: Mutex<(BTreeSet<Origin>, Origins)>,
    store: Store,
}

impl SessionState {
    /// Notes that text from `origin` is about to reach the session.
    pub fn admit(&self, origin: &Origin) {
        if self.remember(origin) {
            self.store.queue_session_origin(&self.id, origin);
        }
    }

    fn remember(&self, origin: &Origin) -> bool {
        let (known, written) = &mut *self.origins.lock();
        let is_new = !known.contains(origin);
        if is_new {
            known.insert(origin.clone());
            *written = Origins::new(&*known);
        }
        is_new
    }

    pub fn origins(&self) -> Vec<Origin> {
        self.origins.lock().0.iter().cloned().collect()
    }

    /// The origins of any text that is composed in this session.
    pub fn mixed_origins(&self) -> Origins {
        self.origins.lock().1.clone()
    }
}

impl Workbench {
    /// `session` is fresh from the record, so it has what other processes added.
    pub(crate) fn session_state(&self, session: &Session) -> Arc<SessionState> {
        let create = || {
            let origins = Mutex::new((BTreeSet::new(), Origins::new([])));
            Arc::new(SessionState {
                id: session.id.clone(),
                leases: Leases::default(),
                origins,
                store: self.store.clone(),
            })
        };
        let state = self.session_states.lock().entry(session.id.clone()).or_insert_with(create).clone();
        for origin in &session.origins {
            state.remember(origin);
        }
        state
    }
}
