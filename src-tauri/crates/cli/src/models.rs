//! `models`: what can be used now, and the on-device downloads.

use readback_types::{ModelInfo, ModelKind, Result};

use crate::context::{Context, Exit};
use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the models whose providers are set up
    List,
    /// Download on-device models ahead of their first use
    Download {
        #[arg(default_values = ["local/extractor", "local/classifier"])]
        model: Vec<String>,
    },
    /// Delete an on-device model's download
    Remove { model: String },
}

pub async fn run(command: Command, context: &Context) -> Result<Exit> {
    let workbench = &context.workbench;
    match command {
        Command::List => {
            let mut models = Vec::new();
            for kind in [ModelKind::Extractor, ModelKind::Classifier, ModelKind::Ocr, ModelKind::Chat] {
                models.extend(workbench.usable_models(kind).await?.into_iter().filter(|model| model.kind == kind));
            }
            print(&models, context.json);
            let providers = workbench.providers().await?;
            for provider in &providers {
                provider.unfinished().iter().for_each(|missing| note!("{} is left out: {missing}", provider.id));
            }
            let problems = Vec::from_iter(providers.into_iter().filter_map(|provider| provider.problem));
            problems.iter().for_each(|problem| note!("error: {problem}"));
            return Ok(Exit::done_if(problems.is_empty()));
        }
        Command::Download { model } => {
            for model in model {
                workbench.download_model(model.clone()).await?;
                note!("{model} is downloaded.");
            }
        }
        Command::Remove { model } => workbench.delete_download(model).await?,
    }
    Ok(Exit::Done)
}

pub fn print(models: &[ModelInfo], json: bool) {
    if json {
        return output::json(&models);
    }
    let row = |model: &ModelInfo| {
        let dollars = |price: f64| (price * 1e4).round() / 1e4;
        [
            model.reference().to_string(),
            output::name(&model.kind),
            model.context_window.map_or("-".into(), |tokens| tokens.to_string()),
            model.cost.map_or("unknown".into(), |cost| format!("{} / {}", dollars(cost.input), dollars(cost.output))),
        ]
    };
    output::table(["MODEL", "TYPE", "CONTEXT", "USD PER MILLION IN / OUT"], models.iter().map(row));
}
