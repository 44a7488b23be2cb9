//! Scripts saved under a name, to run again with no chat model.

use readback_store::SavedScript;
use readback_types::{Error, Result};

use crate::{Topic, Workbench};

const LONGEST_NAME: usize = 100;

impl Workbench {
    pub async fn saved_scripts(&self) -> Result<Vec<SavedScript>> {
        self.store.scripts().await
    }

    pub async fn saved_script(&self, name: String) -> Result<SavedScript> {
        self.store.script(&name).await
    }

    pub async fn save_script(&self, name: String, code: String) -> Result<()> {
        let name = name.trim();
        if !(1..=LONGEST_NAME).contains(&name.chars().count())
            || name.starts_with('-')
            || name.contains(char::is_control)
        {
            return Err(Error::invalid(format!(
                "A script's name is one line of 1 to {LONGEST_NAME} characters, not led by a dash."
            )));
        }
        self.store.save_script(name, &code).await?;
        self.events.changed(Topic::Scripts);
        Ok(())
    }

    pub async fn delete_script(&self, name: String) -> Result<()> {
        self.store.delete_script(&name).await?;
        self.events.changed(Topic::Scripts);
        Ok(())
    }
}
