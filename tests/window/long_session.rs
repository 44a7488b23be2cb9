//! A session of many messages, written straight into the record.

use readback_store::Store;
use readback_store::conversation::NewMessage;
use readback_testkit::Home;
use readback_types::{MessageId, SessionId, Usage, now_ms};
use serde_json::{Value, json};

const ANSWER: &str = "The export drops its **last row** when `flush` is never called:

- the writer buffers 8 KB
- the handle closes first

```rust
fn save(rows: &[Row]) -> Result<()> {
    rows.iter().try_for_each(|row| writer.serialize(row))?;
    writer.flush()
}
```";

fn body(number: usize) -> Value {
    if number.is_multiple_of(2) {
        return json!({"type": "user", "text": format!("Question {number}: why is a row missing?"), "attachments": []});
    }
    let blocks = json!([{"type": "text", "text": format!("Answer {number}. {ANSWER}")}]);
    let totals = json!({"chat": Usage::FREE, "specialists": Usage::FREE, "total": Usage::FREE});
    json!({"type": "assistant", "model": "paced/words", "blocks": blocks, "hitOutputLimit": false, "totals": totals})
}

/// Even messages read "Question N", and odd ones "Answer N".
pub async fn write(home: &Home, length: usize) -> SessionId {
    let store = Store::open(&home.path()).await.unwrap();
    let session = store.create_session(&format!("{length} messages"), None).await.unwrap().id;
    let mut parent = None;
    for number in 0..length {
        let (id, body) = (MessageId::generate(), body(number));
        store.queue_message(NewMessage {
            parent: parent.replace(id.clone()),
            id,
            session: session.clone(),
            created_at: now_ms(),
            usage: (number % 2 == 1).then_some(Usage::FREE),
            keeps: None,
            sources: Vec::new(),
            search_text: body["text"].as_str().or(body["blocks"][0]["text"].as_str()).unwrap().into(),
            brief: None,
            body: body.to_string(),
            replay: None,
        });
    }
    store.close().await.unwrap();
    session
}
