//! Gives the fields that were open under format 1 today's keys, so that a new reading of one shares its place in the queue.

use readback_reader::learn::is_relative;
use readback_review::{Asked, Subject};
use readback_types::Result;

use crate::Workbench;

impl Workbench {
    pub(crate) async fn rekey_former_fields(&self) -> Result<()> {
        let (former, mut keys) = (self.store.former_fields().await?, Vec::new());
        for (id, document) in &former {
            let mut field = self.store.fields(std::slice::from_ref(id)).await?.remove(0);
            // Format 1 did not tell "tomorrow" from a date with no year.
            if let (Asked::Field(spec), Some(day)) = (&field.ask, field.judged.reference_date) {
                let text = self.store.source_text(*document).await.unwrap_or_default();
                let mut words = field.judged.spans.iter().filter_map(|span| span.slice(&text));
                field.judged.is_relative |= words.any(|words| is_relative(words, spec, day));
            }
            let (name, ask, judged) = (&field.name, &field.ask, &field.judged);
            let (key, _) = Subject { document: *document, name, ask, judged, images: &[], locale: None }.bind(&[]);
            keys.push((field.id, key));
        }
        if keys.is_empty() { Ok(()) } else { self.store.rekey_former_fields(&keys).await }
    }
}
