//! What the sandbox asks of a run, turned into calls at the gate.

use std::sync::Arc;

use futures::future::{BoxFuture, FutureExt, TryFutureExt};
use readback_sandbox::{Host, Input, Reply, Request};
use readback_store::ResultForm;
use readback_types::{Error, ErrorCode, Fields, ModelKind, ModelRef, Result, Source, Usage, now_ms};
use serde_json::{Value, json};

use crate::collections::{ReadCollectionCall, extract_into};
use crate::gate::{
    self, Blob, ExtractOptions, Judged, NamedTextCall, ReadSourceCall, ReaderCall, ReaderInput, Reading, Task,
    ToolCall, ToolReply,
};
use crate::inputs::HandedOut;
use crate::run::Run;

type Pending = BoxFuture<'static, Result<Reply>>;

impl Host for Run {
    fn call(self: Arc<Self>, request: Request, line: Option<u32>) -> Pending {
        start(self, request, line).unwrap_or_else(|error| std::future::ready(Err(error)).boxed())
    }

    fn awaits_person(&self) -> bool {
        self.workbench.prompts.is_open_in(&self.session.id)
    }

    fn clock_was_read(&self, time: i64, count: u32) {
        self.note_time(time, count);
    }

    fn script_is_idle(&self) {
        self.release_recorded_answer();
    }
}

fn start(run: Arc<Run>, request: Request, line: Option<u32>) -> Result<Pending> {
    let as_json = |reading: Reading| Reply::Json(reading.json);
    let as_text = |source: Source| Reply::Text(source.text.clone());
    Ok(match request {
        Request::Tool { name, arguments } => {
            gate::pass(&run, ToolCall { name, arguments }, line).map_ok(tool_reply).boxed()
        }
        Request::Extract { input, fields, mut options } => {
            let collection = options.as_object_mut().and_then(|options| options.remove("collection"));
            let task = Task::Extract(Fields::try_from(fields)?);
            let options = ExtractOptions::parse(options)?;
            let call = ReaderCall { input: reader_input(&run, input, options.label.as_deref())?, task, options };
            if let Some(name) = collection.filter(|name| !name.is_null()) {
                return Ok(extract_into(&run, &name, call, line)?.map_ok(Reply::Json).boxed());
            }
            gate::pass(&run, call, line).map_ok(as_json).boxed()
        }
        Request::Classify { model, state, state_is_json, questions, images, fresh } => {
            let task = Task::classify(questions, state_is_json, images)?;
            let options =
                ExtractOptions { model: model.clone(), fresh: fresh.then_some(true), ..ExtractOptions::default() };
            let reading = gate::pass(&run, ReaderCall { input: reader_input(&run, state, None)?, task, options }, line);
            match model {
                Some(model) => reading.then(async move |reading| classifier_result(&run, model, reading).await).boxed(),
                None => reading.map_ok(as_json).boxed(),
            }
        }
        Request::ReadSource { source } => {
            gate::pass(&run, ReadSourceCall { reference: source }, line).map_ok(as_text).boxed()
        }
        Request::Load { key } => {
            async move { Ok(run.load(&key).await?.map(Arc::new).map_or(Reply::Undefined, Reply::Json)) }.boxed()
        }
        Request::Lookup { function, arguments } if function == "readCollection" => {
            gate::pass(&run, ReadCollectionCall::new(&arguments)?, line).map(|rows| rows?.map(Reply::Json)).boxed()
        }
        Request::Lookup { function, arguments } => match named_text(&function, &arguments)? {
            Some(call) => gate::pass(&run, call, line).map_ok(as_text).boxed(),
            None => async move { Ok(run.look_up(&function, &arguments).await?.map_or(Reply::Undefined, json_reply)) }
                .boxed(),
        },
    })
}

/// The look-ups that are calls of their own in the record.
fn named_text(function: &str, arguments: &[Value]) -> Result<Option<NamedTextCall>> {
    let text = |value: Option<&Value>| match value {
        Some(Value::String(text)) => Ok(text.clone()),
        _ => Err(Error::invalid(format!("{function}() takes names, as strings."))),
    };
    let (name, second) = (|| text(arguments.first()), arguments.get(1).filter(|given| !given.is_null()));
    Ok(Some(match function {
        "readSkill" => NamedTextCall::Skill { name: name()?, file: second.map(|_| text(second)).transpose()? },
        "readScript" => NamedTextCall::Script { name: name()?, inputs: None },
        "runScript" => NamedTextCall::Script { name: name()?, inputs: second.cloned() },
        _ => return Ok(None),
    }))
}

fn json_reply(value: Value) -> Reply {
    Reply::Json(Arc::new(value.to_string()))
}

fn reader_input(run: &Run, input: Input, label: Option<&str>) -> Result<ReaderInput> {
    Ok(match input {
        Input::Text(text) => {
            let source = Source::new(text);
            run.shared::<HandedOut>().take(source.id, label).map_or(ReaderInput::Composed(source), ReaderInput::Saved)
        }
        Input::Source(id) => ReaderInput::Saved(id),
        Input::File { base64, uri, mime_type } => {
            ReaderInput::Composed(Blob::new(base64, uri.as_deref(), mime_type.as_deref()).source()?)
        }
    })
}

fn tool_reply(reply: ToolReply) -> Reply {
    let (text, source) = (reply.source.text_with_gaps(), reply.source.id);
    match (reply.form, reply.json) {
        (ResultForm::Mcp, Some(json)) => Reply::ToolResult { json, source },
        (ResultForm::Mcp, None) => Reply::ToolText { text, source },
        (ResultForm::Json, json) => Reply::Json(json.unwrap_or(text)),
        (ResultForm::Text, _) => Reply::Text(text),
    }
}

/// What `models.classify` resolves to. A provider's failure is a result; a refusal or a bad call throws.
async fn classifier_result(run: &Run, model: ModelRef, reading: Result<Reading>) -> Result<Reply> {
    let api = run.endpoint(&model, ModelKind::Classifier).await.ok().map(|endpoint| endpoint.model.api);
    let mut result =
        json!({ "api": api, "provider": model.provider, "model": model.id, "answers": {}, "timestamp": now_ms() });
    match reading {
        Ok(Reading { judged: Judged::Answers(classification), usage, .. }) => {
            result["answers"] = json!(classification.answers);
            result["stopReason"] = "stop".into();
            let truncated = classification.truncated.then_some(Value::Bool(true));
            let extras = [
                ("usage", usage.map(usage_json)),
                ("responseId", classification.response_id.map(Value::from)),
                ("truncated", truncated),
            ];
            for (key, value) in extras {
                if let Some(value) = value {
                    result[key] = value;
                }
            }
        }
        Ok(_) => unreachable!("a classifier gives answers"),
        Err(error) if matches!(error.code, ErrorCode::Denied | ErrorCode::Invalid | ErrorCode::NotFound) => {
            return Err(error);
        }
        Err(error) => {
            result["stopReason"] = "error".into();
            result["errorMessage"] = error.message.into();
        }
    }
    Ok(json_reply(result))
}

fn usage_json(usage: Usage) -> Value {
    let mut written = json!(usage);
    written["totalTokens"] = usage.total_tokens().into();
    written["cost"] = json!({ "total": usage.cost });
    written
}
