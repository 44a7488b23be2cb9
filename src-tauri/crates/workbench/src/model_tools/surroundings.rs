//! What a model is told of the things around it: servers, workspace, saved scripts and skills.

use std::path::Path;

use readback_mcp::Server;
use readback_store::{SavedScript, Session};
use readback_types::{Result, ellipsize};
use serde_json::json;

use crate::Workbench;
use crate::skills::{Skill, workspace_instructions};
use crate::workbench::blocking;

const SCRIPTS_LISTED: usize = 30;
const SKILLS_LISTED: usize = 500;
/// The skills' descriptions share this many characters.
const DESCRIPTIONS_CHARACTERS: usize = 16_000;

/// Each part may be empty.
#[derive(Default)]
pub(crate) struct Surroundings {
    tools: String,
    pub skills: String,
    /// From the workspace's `AGENTS.md`.
    pub instructions: String,
}

impl Surroundings {
    pub fn text(&self) -> String {
        paragraphs([&self.tools, &self.skills, &self.instructions])
    }
}

pub(super) fn paragraphs(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let parts = parts.into_iter().map(|part| part.as_ref().trim().to_owned());
    Vec::from_iter(parts.filter(|part| !part.is_empty())).join("\n\n")
}

fn is_undescribed(server: &Server) -> bool {
    server.config().description.is_none() && server.instructions().is_none_or(|text| text.trim().is_empty())
}

impl Workbench {
    pub(crate) async fn surroundings(&self, session: &Session) -> Result<Surroundings> {
        let folder = session.workspace.clone();
        Ok(Surroundings {
            tools: self.tools_section(folder.as_deref(), session.id.made_at()).await?,
            skills: skills_section(self.skills(folder.clone()).await?),
            instructions: blocking(move || Ok(folder.as_deref().and_then(workspace_instructions)))
                .await?
                .unwrap_or_default(),
        })
    }

    /// The servers, the workspace and the saved scripts, as far as they are known. It starts no server.
    /// Tools are named only if they were known at `began`, so that a session's prompt stays the same and caches.
    pub(crate) async fn tools_section(&self, folder: Option<&Path>, began: i64) -> Result<String> {
        let was_known = |server: &Server| server.listing().is_some_and(|listing| listing.known_since < began);
        let servers = self.catalog_of(folder, |server| is_undescribed(server) && was_known(server))?.prompt_section();
        Ok(paragraphs([servers, workspace_section(folder), scripts_section(&self.store.scripts().await?)]))
    }
}

fn workspace_section(folder: Option<&Path>) -> String {
    let Some(folder) = folder else {
        return "extract reads the PDFs, scans, Office files and mail that a server returns as files, or those of a workspace \
                folder, if the user chooses one."
            .into();
    };
    format!(
        "The workspace folder is {}. Scripts have its tools too. await tools.ls({{path}}) gives a string, one name a line. \
         await tools.read({{path}}) gives a file's text, also of a PDF, Office file or mail: pass it, or a picture that \
         it gives, to extract unchanged.",
        folder.display()
    )
}

fn scripts_section(scripts: &[SavedScript]) -> String {
    if scripts.is_empty() {
        return String::new();
    }
    let names = Vec::from_iter(scripts.iter().take(SCRIPTS_LISTED).map(|script| &script.name));
    let more =
        if scripts.len() > names.len() { format!(" and {} more", scripts.len() - names.len()) } else { String::new() };
    let calls = "In a script, await runScript(name, inputs?) gives one's result, and await readScript(name) \
                 its code, which reads `inputs`. The user can save any run's script.";
    format!("The user's saved scripts: {}{more}. {calls}", json!(names))
}

fn skills_section(mut skills: Vec<Skill>) -> String {
    skills.retain(|skill| skill.problem.is_none());
    if skills.is_empty() {
        return String::new();
    }
    skills.retain(|skill| !skill.on_request);
    let listed = skills.len().min(SKILLS_LISTED);
    let share = DESCRIPTIONS_CHARACTERS / listed.max(1);
    let mut lines = vec![
        "Skills are the user's instructions for a kind of task. Where one fits or is asked for, first return await \
         readSkill(name) from a script, and follow it. readSkill(name, file) gives a file that it names, and \".\" its folder."
            .to_owned(),
    ];
    lines.extend(skills[..listed].iter().map(|it| format!("- {}: {}", it.name, ellipsize(&it.description, share))));
    lines.extend((skills.len() > listed).then(|| format!("- and {} more", skills.len() - listed)));
    lines.join("\n")
}
