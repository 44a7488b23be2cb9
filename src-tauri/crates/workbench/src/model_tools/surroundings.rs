//! What a model is told of the things around it: servers, workspace, saved scripts and skills.

use std::path::Path;
use std::time::Duration;

use readback_mcp::Server;
use readback_store::{SavedScript, Session};
use readback_types::{Result, ellipsize};
use serde_json::json;

use crate::Workbench;
use crate::skills::{Skill, workspace_instructions};
use crate::tools::is_new;
use crate::workbench::blocking;

/// How long a process's first prompt waits to hear what a new server is for.
const INTRODUCTION_PATIENCE: Duration = Duration::from_secs(2);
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
        let introductions = self.await_servers(|server| is_undescribed(server) && is_new(server));
        let waited = async || drop(tokio::time::timeout(INTRODUCTION_PATIENCE, introductions).await);
        self.catalogs.introduced.get_or_init(waited).await;

        let folder = session.workspace.clone();
        Ok(Surroundings {
            tools: self.tools_section(folder.as_deref()).await?,
            skills: skills_section(self.skills(folder.clone()).await?),
            instructions: blocking(move || Ok(folder.as_deref().and_then(workspace_instructions)))
                .await?
                .unwrap_or_default(),
        })
    }

    /// The servers, the workspace and the saved scripts, as far as they are known. It starts no server.
    pub(crate) async fn tools_section(&self, folder: Option<&Path>) -> Result<String> {
        let servers = self.catalog_of(folder, is_undescribed)?.prompt_section();
        Ok(paragraphs([servers, workspace_section(folder), scripts_section(&self.store.scripts().await?)]))
    }
}

fn workspace_section(folder: Option<&Path>) -> String {
    let Some(folder) = folder else {
        return "You have no workspace folder. If the user chooses one, you can read its PDFs, scans, Office files and mail without a server."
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
    let calls = "In a script, await runScript(name, inputs?) gives one's result, and await readScript(name) its code.";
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
