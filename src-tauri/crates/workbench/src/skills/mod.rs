//! What a user brings from other agents: skills, and a workspace's `AGENTS.md`. Both are text, and grant nothing.

mod files;
mod find;
mod front_matter;

use std::path::{Path, PathBuf};

use readback_types::{Error, Result};
use serde::Serialize;
use ts_rs::TS;

pub(crate) use self::files::workspace_instructions;
use crate::Workbench;
use crate::workbench::blocking;

/// How many names the error for an unknown skill gives.
const NAMES_OFFERED: usize = 50;

commands! {
    skills(workspace: Option<PathBuf>) -> Vec<Skill>;
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Skill {
    pub name: String,
    /// On one line.
    pub description: String,
    /// Its `SKILL.md`, where it was found.
    pub path: PathBuf,
    pub in_workspace: bool,
    /// It is left out of the prompt, for the user to ask for.
    pub on_request: bool,
    /// Why it cannot be used.
    pub problem: Option<String>,
}

impl Skill {
    fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.trim().to_lowercase()
    }
}

impl Workbench {
    /// Every skill, by name, with those that cannot be used.
    pub async fn skills(&self, workspace: Option<PathBuf>) -> Result<Vec<Skill>> {
        let shared = self.user_folder.as_ref().map(|folder| folder.join(".agents/skills"));
        let own = Vec::from_iter([self.settings.home().join("skills")].into_iter().chain(shared));
        blocking(move || Ok(find::all(workspace.as_deref(), &own))).await
    }

    /// The text of a skill's `SKILL.md`, or of another of its files.
    pub(crate) async fn read_skill(
        &self,
        workspace: Option<&Path>,
        name: &str,
        file: Option<String>,
    ) -> Result<(Skill, String)> {
        let skills = self.skills(workspace.map(Path::to_owned)).await?;
        let named = skills.iter().filter(|skill| skill.is_named(name)).min_by_key(|skill| skill.problem.is_some());
        let skill = named.ok_or_else(|| unknown(name, &skills))?.clone();
        if let Some(problem) = &skill.problem {
            return Err(Error::invalid(format!("The skill \"{name}\" cannot be used. {problem}")));
        }
        blocking(move || files::of_skill(&skill.path, file.as_deref()).map(|text| (skill, text))).await
    }
}

fn unknown(name: &str, skills: &[Skill]) -> Error {
    let mut names =
        Vec::from_iter(skills.iter().filter(|it| it.problem.is_none() && !it.on_request).map(|it| &*it.name));
    names.sort_by_key(|known| !known.to_lowercase().contains(&name.to_lowercase()));
    names.truncate(NAMES_OFFERED);
    let advice = if names.is_empty() { "None is on offer.".into() } else { format!("Try {}.", names.join(", ")) };
    Error::not_found(format!("There is no skill \"{name}\". {advice}"))
}
