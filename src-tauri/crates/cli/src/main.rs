//! The `readback` command: the workbench with no window.

#[macro_use]
mod output;

mod batch;
mod chat;
mod collection;
mod context;
mod doctor;
mod eval;
mod export;
mod input;
mod key;
mod lessons;
mod mcp;
mod models;
mod permissions;
mod progress;
mod prompts;
mod record;
mod review;
mod schedule;
mod script;
mod session;
mod skills;
mod table;

use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;

use clap::{CommandFactory, Parser, Subcommand};
use readback_types::Result;
use readback_workbench::{FrontEnd, Options};

use crate::context::{Context, Exit};

const GLOBAL: &str = "Options for every command";

/// Run scripts over MCP tools, read typed fields from text, and trace each value back to its words.
#[derive(Parser)]
#[command(name = "readback", version, arg_required_else_help = true, after_help = include_str!("help.txt").trim_end())]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print JSON
    #[arg(long, global = true, help_heading = GLOBAL)]
    json: bool,
    /// Answer yes for the tools that match, such as 'mcp__shop__*'
    #[arg(long, global = true, value_name = "GLOB", help_heading = GLOBAL)]
    allow: Vec<String>,
    /// Answer yes for all tools
    #[arg(long, short, global = true, help_heading = GLOBAL)]
    yes: bool,
    /// Let hosted readers have text from this server or folder, or from bash
    #[arg(long, global = true, value_name = "SERVER|DIR|bash", help_heading = GLOBAL)]
    allow_hosted: Vec<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Send a message to a chat model, which can run scripts and call your tools
    Chat(chat::Args),
    /// Run a script, with no chat model
    Script(script::RunArgs),
    /// Run a script again from the record, with your reviews applied
    Replay(script::ReplayArgs),
    /// Read sample order notes on this computer, with no account or key
    Sample(script::SampleArgs),
    /// Manage and schedule saved scripts
    #[command(subcommand)]
    Scripts(script::Saved),
    /// List the skills that the chat model can read
    Skills(skills::Args),
    /// Read typed fields from files
    Extract(batch::ExtractArgs),
    /// Answer a question about each file
    Classify(batch::ClassifyArgs),
    /// Keep one table that grows from a folder or from scripts
    #[command(subcommand)]
    Collection(collection::Command),
    /// Score readers, or your own parser, on a labelled set
    Eval(eval::Args),
    /// Accept, correct and export doubtful fields
    #[command(subcommand)]
    Review(review::Command),
    /// List and forget what the reader has learned from reviews
    #[command(subcommand)]
    Lessons(lessons::Command),
    /// Export the array of objects that a run returned, else its readings
    Export(export::Args),
    /// List the latest runs
    Runs(record::RunsArgs),
    /// List a run's calls
    Trace(record::TraceArgs),
    /// Print a saved source, exactly
    Source(record::SourceArgs),
    /// List, search, export and delete sessions
    #[command(subcommand)]
    Session(session::Command),
    /// Add, import, test and call MCP servers, or be one
    #[command(subcommand)]
    Mcp(mcp::Command),
    /// List and revoke what runs without asking
    #[command(subcommand)]
    Permissions(permissions::Command),
    /// Save, list and test providers' keys
    #[command(subcommand)]
    Key(key::Command),
    /// List models, and download the on-device ones
    #[command(subcommand)]
    Models(models::Command),
    /// Check the settings files, keychain, models, servers and database
    Doctor,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

impl Command {
    async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Chat(args) => chat::run(args, context).await,
            Self::Script(args) => script::run(args, context).await,
            Self::Replay(args) => script::replay(args, context).await,
            Self::Sample(args) => script::sample(args, context).await,
            Self::Scripts(command) => script::manage(command, context).await,
            Self::Skills(args) => skills::run(args, context).await,
            Self::Extract(args) => batch::extract(args, context).await,
            Self::Classify(args) => batch::classify(args, context).await,
            Self::Collection(command) => collection::run(command, context).await,
            Self::Eval(args) => eval::run(args, context).await,
            Self::Lessons(command) => lessons::run(command, context).await,
            Self::Review(command) => review::run(command, context).await,
            Self::Export(args) => export::run(args, context).await,
            Self::Runs(args) => record::runs(args, context).await,
            Self::Trace(args) => record::trace(args, context).await,
            Self::Source(args) => record::source(args, context).await,
            Self::Session(command) => session::run(command, context).await,
            Self::Mcp(command) => mcp::run(command, context).await,
            Self::Permissions(command) => permissions::run(command, context).await,
            Self::Key(command) => key::run(command, context).await,
            Self::Models(command) => models::run(command, context).await,
            Self::Doctor | Self::Completions { .. } => unreachable!("they need no open workbench"),
        }
    }

    /// Naming files and a reader together is consent for those files.
    fn consented_paths(&self) -> Vec<String> {
        match self {
            Self::Extract(args) => args.batch.consented_paths(),
            Self::Classify(args) => args.batch.consented_paths(),
            Self::Eval(args) => args.consented_paths(),
            _ => Vec::new(),
        }
    }
}

impl Cli {
    async fn run(self) -> Result<Exit> {
        if let Command::Completions { shell } = self.command {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Self::command(), "readback", &mut script);
            output::write_bytes(&script);
            return Ok(Exit::Done);
        }
        let has_person = io::stdin().is_terminal() && io::stderr().is_terminal();
        let options = Options {
            home: None,
            user_folder: None,
            front_end: match self.command {
                Command::Mcp(mcp::Command::Serve { .. }) => FrontEnd::Agent,
                _ if has_person => FrontEnd::Terminal,
                _ => FrontEnd::Headless,
            },
            allow: if self.yes { vec!["*".into()] } else { self.allow },
            resend: matches!(&self.command, Command::Replay(args) if args.resend),
            allow_hosted: [self.allow_hosted, self.command.consented_paths()].concat(),
        };
        if let Command::Doctor = self.command {
            return doctor::run(options, self.json).await;
        }
        // The process ends next, which frees it all sooner.
        let context = ManuallyDrop::new(Context::open(options, self.json).await?);
        context.close_after(self.command.run(&context)).await
    }
}

fn main() -> io::Result<()> {
    readback_workbench::become_worker_if_asked();
    let cli = Cli::parse();
    // The script, the record and the models each have a process or threads of their own.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let exit = runtime.block_on(cli.run()).unwrap_or_else(|error| {
        note!("error: {error}");
        Exit::from(&error)
    });
    // Dropping the runtime would wait for a question that nobody answered.
    std::process::exit(output::final_status(exit) as i32)
}
