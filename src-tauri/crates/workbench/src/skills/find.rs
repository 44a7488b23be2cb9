//! Finding skills in their folders.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use readback_types::ellipsize;
use walkdir::WalkDir;

use super::front_matter::FrontMatter;
use super::{Skill, files};

const IN_WORKSPACE: [&str; 2] = [".agents/skills", ".claude/skills"];
/// A cloned set of skills keeps them a few folders down.
const DEEPEST: usize = 4;
/// A link to a large folder must not hold up every turn.
const MOST_FOLDERS: usize = 2000;
const NAME_CHARACTERS: usize = 64;
const DESCRIPTION_CHARACTERS: usize = 1024;

/// Of two skills with one name the nearer counts: the workspace's, and then those of `own` in their order.
pub(super) fn all(workspace: Option<&Path>, own: &[PathBuf]) -> Vec<Skill> {
    let nearest = workspace.into_iter().flat_map(|root| IN_WORKSPACE.map(|place| (root.join(place), Some(root))));
    let (mut skills, mut seen, mut taken) = (Vec::new(), HashSet::new(), HashMap::<String, PathBuf>::new());
    for (place, workspace) in nearest.chain(own.iter().map(|place| (place.clone(), None))) {
        // One skill is often linked into several places.
        for path in under(&place).into_iter().filter(|path| seen.insert(path.canonicalize().unwrap_or(path.clone()))) {
            let mut skill = load(path, workspace);
            if skill.problem.is_none() {
                let first = taken.entry(skill.name.to_lowercase()).or_insert_with(|| skill.path.clone());
                skill.problem = (*first != skill.path).then(|| format!("{} has the same name.", first.display()));
            }
            skills.push(skill);
        }
    }
    skills.sort_by_cached_key(|skill| skill.name.to_lowercase());
    skills
}

/// Each `SKILL.md` under `place`, but none inside another skill.
fn under(place: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(place).follow_links(true).min_depth(1).max_depth(DEEPEST).sort_by_file_name();
    let mut folders = walk.into_iter().filter_entry(|entry| {
        entry.file_type().is_dir() && !files::is_hidden(entry.file_name()) && entry.file_name() != "node_modules"
    });
    let mut found = Vec::new();
    for _ in 0..MOST_FOLDERS {
        let Some(folder) = folders.next() else { break };
        if let Some(path) = folder.ok().and_then(|folder| files::named(folder.path(), "SKILL.md")) {
            found.push(path);
            folders.skip_current_dir();
        }
    }
    found
}

fn load(path: PathBuf, workspace: Option<&Path>) -> Skill {
    let folder = path.parent().unwrap_or(&path);
    // The user's own links may lead anywhere. A workspace may have come from anyone.
    let bounded = match workspace {
        Some(root) => files::inside(folder, &path).or_else(|_| files::inside(root, &path)),
        None => Ok(path.clone()),
    };
    let text = bounded.and_then(|path| files::text(&path));
    let FrontMatter { name, description, on_request } = FrontMatter::of(text.as_deref().unwrap_or_default());
    let name = name.filter(|name| name.chars().count() <= NAME_CHARACTERS);
    let name = name.unwrap_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into());
    let one_line = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    Skill {
        name: one_line(&name),
        description: ellipsize(&one_line(&description), DESCRIPTION_CHARACTERS).into(),
        in_workspace: workspace.is_some(),
        on_request,
        problem: text.err().map(|error| error.message),
        path,
    }
}
