//! Naming a hosted reader for a collection is consent for its folder: a grant that holds in its updates alone.

use readback_types::{Origin, Result, SessionId};

use super::Definition;
use crate::Workbench;
use crate::grants::{Allowed, Grant, Terms};
use crate::prompts::Decision;

impl Definition {
    fn hosted_provider(&self) -> Option<&String> {
        self.reader.as_ref().filter(|reader| !reader.is_on_device()).map(|reader| &reader.provider)
    }

    fn consent(&self) -> Option<Allowed> {
        let (folder, provider) = (self.folder.clone()?, self.hosted_provider()?.clone());
        Some(Allowed::Hosted { origin: Origin::Path(folder), provider: Some(provider) })
    }
}

impl Workbench {
    pub(super) fn give_consent(&self, collection: &SessionId, definition: &Definition) -> Result<()> {
        let (lasts, session, terms) = (Decision::Always, Some(collection.clone()), Terms::default());
        definition.consent().map_or(Ok(()), |allowed| self.grants.keep(&Grant { allowed, lasts, session, terms }))
    }

    pub(super) fn has_consent(&self, collection: &SessionId, definition: &Definition) -> bool {
        definition.consent().is_some_and(|it| self.grants.cover_within(Some(collection), &it, &Terms::default()))
    }

    /// Ends those that the collection has no use for now. An earlier folder's stays, as its rows do.
    pub(super) fn end_consents(
        &self,
        collection: &SessionId,
        now: Option<&Definition>,
        gone: Option<&Origin>,
    ) -> Result<()> {
        let in_use = now.and_then(Definition::hosted_provider);
        for (id, Grant { allowed, session, .. }) in self.grants.all()? {
            let Allowed::Hosted { origin, provider } = &allowed else { continue };
            let is_of_use = provider.as_ref() == in_use && Some(origin) != gone;
            if session.as_ref() == Some(collection) && !is_of_use {
                self.grants.revoke(&id)?;
            }
        }
        Ok(())
    }
}
