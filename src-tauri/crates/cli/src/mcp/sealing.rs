//! `--seal` and `--plain`.

use readback_types::{Error, Result};
use readback_workbench::servers::{Sealing, ServerValue};

#[derive(clap::Args)]
pub struct SealingArgs {
    /// Put this variable's, header's or flag's value in the secret store
    #[arg(long, value_name = "LABEL")]
    seal: Vec<String>,
    /// Leave this value in mcp.json, as it is no secret
    #[arg(long, value_name = "LABEL")]
    plain: Vec<String>,
}

impl SealingArgs {
    /// A label that none of `values` has is refused, lest a slip leave a secret in clear.
    pub fn among<'a>(&self, values: impl Iterator<Item = &'a ServerValue>) -> Result<Sealing> {
        let labels = Vec::from_iter(values.map(|value| value.label.as_str()));
        let choices = self.plain.iter().map(|label| (label, false)).chain(self.seal.iter().map(|label| (label, true)));
        let check = |(label, sealed): (&String, bool)| match label.trim_start_matches('-') {
            label if labels.contains(&label) => Ok((label.into(), sealed)),
            label => {
                Err(Error::invalid(format!("No value is labelled \"{label}\". The labels are: {}.", labels.join(", "))))
            }
        };
        choices.map(check).collect()
    }
}
