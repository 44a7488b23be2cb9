// Generated from the Rust types by `scripts/bindings`. Do not edit.

export type Commands = {
  start_batch: { params: { request: BatchRequest }; result: Started };
  is_folder: { params: { path: string }; result: boolean };
  sheet_headings: { params: { paths: Array<string> }; result: Array<string> };
  collections: { params: Record<string, never>; result: Array<CollectionSummary> };
  create_collection: { params: { name: string; definition: CollectionDefinition }; result: null };
  edit_collection: { params: { name: string; newName: string; definition: CollectionDefinition; namesReader: boolean }; result: null };
  update_collection: { params: { name: string; again: boolean }; result: UpdateReport };
  remove_collection: { params: { name: string }; result: null };
  collection_page: { params: { name: string; view: TableView; offset: number; limit: number }; result: ReadingsPage };
  save_collection_export: { params: { name: string; format: ExportFormat; path: string }; result: ExportSummary };
  sessions: { params: Record<string, never>; result: Array<SessionListing> };
  new_session: { params: { workspace?: string | null }; result: Session };
  session_detail: { params: { session: SessionId }; result: SessionDetail };
  messages: { params: { session: SessionId; before?: MessageId | null; limit: number; through?: MessageId | null }; result: MessagePage };
  message: { params: { id: MessageId }; result: MessageView };
  send_message: { params: { request: SendRequest }; result: Sent };
  drafts: { params: Record<string, never>; result: Array<[string, string]> };
  save_draft: { params: { session: string; draft?: string | null }; result: null };
  retry_turn: { params: { session: SessionId; replaces?: MessageId | null }; result: null };
  stop_turn: { params: { session: SessionId }; result: null };
  withdraw_message: { params: { id: MessageId }; result: null };
  switch_branch: { params: { through: MessageId }; result: null };
  summarise_session: { params: { session: SessionId }; result: null };
  rename_session: { params: { session: SessionId; title: string }; result: null };
  set_session_model: { params: { session: SessionId; model: ModelRef }; result: null };
  set_session_effort: { params: { session: SessionId; effort?: Effort | null }; result: null };
  effort_choices: { params: { model: ModelRef; wanted?: Effort | null }; result: EffortChoices };
  set_session_instructions: { params: { session: SessionId; instructions?: string | null }; result: null };
  set_session_workspace: { params: { session: SessionId; workspace?: string | null }; result: null };
  search_sessions: { params: { query: string; limit: number }; result: Array<SearchHit> };
  export_session: { params: { session: SessionId; format: TranscriptFormat }; result: string };
  save_session_export: { params: { session: SessionId; format: TranscriptFormat; path: string }; result: null };
  delete_session: { params: { session: SessionId }; result: null };
  session_disk_use: { params: Record<string, never>; result: Array<SessionDiskUse> };
  context_meter: { params: { session: SessionId }; result: ContextMeter };
  eval: { params: { request: EvalRequest }; result: EvalReport };
  lessons: { params: Record<string, never>; result: Array<ListedLesson> };
  forget_lessons: { params: { lessons: Array<number> }; result: number };
  last_settled: { params: { decisions: Array<Array<FieldId>> }; result: Settled | null };
  open_link: { params: { url: string }; result: null };
  preferences: { params: Record<string, never>; result: Preferences };
  set_preference: { params: { change: PreferenceChange }; result: null };
  set_field_threshold: { params: { field: string; threshold?: number | null }; result: null };
  usable_models: { params: { kind: ModelKind }; result: Array<ModelInfo> };
  providers: { params: Record<string, never>; result: Array<ProviderStatus> };
  add_provider: { params: { provider: NewProvider }; result: null };
  remove_provider: { params: { provider: string }; result: null };
  set_provider_address: { params: { provider: string; baseUrl: string }; result: null };
  set_provider_account: { params: { provider: string; setting: AccountSetting; value: string }; result: null };
  save_provider_key: { params: { provider: string; key: string }; result: SecretKept };
  remove_provider_key: { params: { provider: string }; result: null };
  test_provider: { params: { provider: string }; result: Array<ModelInfo> };
  add_model: { params: { provider: string; model: NewModel }; result: null };
  remove_model: { params: { provider: string; id: string; kind: ModelKind }; result: null };
  find_local_servers: { params: { ports: Array<number> }; result: Array<LocalServer> };
  add_local_server: { params: { port: number }; result: string };
  on_device_models: { params: Record<string, never>; result: Array<OnDeviceModel> };
  download_model: { params: { model: string }; result: null };
  pause_download: { params: { model: string }; result: null };
  delete_download: { params: { model: string }; result: null };
  set_model_folder: { params: { model: string; folder?: string | null }; result: null };
  permissions: { params: Record<string, never>; result: Array<Permission> };
  revoke_permission: { params: { id: string }; result: null };
  allow_hosted_path: { params: { path: string }; result: null };
  checkup: { params: Record<string, never>; result: Array<Check> };
  open_prompts: { params: Record<string, never>; result: Array<Prompt> };
  answer_prompt: { params: { id: PromptId; answer: PromptAnswer }; result: null };
  review_count: { params: { filter: QueueFilter }; result: number };
  review_queue: { params: { filter: QueueFilter; limit: number }; result: Array<QueueEntry> };
  review_facets: { params: Record<string, never>; result: QueueFacets };
  review_entry: { params: { field: FieldId }; result: QueueEntry };
  review_document: { params: { reading: ReadingId }; result: ReviewDocument };
  source_excerpt: { params: { source: SourceId; start: number; end?: number | null }; result: Excerpt };
  page_words: { params: { source: SourceId; page: number }; result: Array<PageWord> };
  page_picture: { params: { source: SourceId; page: number; width: number }; result: ImageData64 };
  open_original: { params: { reading: ReadingId }; result: null };
  check_correction: { params: { field: FieldId; text: string; spans: Array<Span> }; result: CorrectionPreview };
  review_field: { params: { field: FieldId; action: ReviewAction }; result: ReviewDocument };
  accept_fields: { params: { fields: Array<FieldId>; manner: Manner }; result: Array<FieldId> };
  check_shown: { params: { shown: Array<[FieldId, JsonValue]> }; result: null };
  undo_reviews: { params: { fields: Array<FieldId> }; result: null };
  table_page: { params: { field: FieldId; offset: number; limit: number }; result: TablePage };
  preview_cell: { params: { field: FieldId; row: RowId; column: number; text: string; spans: Array<Span> }; result: CellPreview };
  edit_table: { params: { field: FieldId; action: TableAction }; result: null };
  queue_answers: { params: { within: QueueFilter; below: number }; result: number };
  spot_check: { params: { reader: ModelRef; field?: string | null; size: number }; result: number };
  withdraw_fields: { params: { filter: QueueFilter }; result: Array<FieldId> };
  restore_fields: { params: { fields: Array<FieldId> }; result: null };
  result_runs: { params: { limit: number }; result: Array<ResultRun> };
  run_readings: { params: { run: RunId }; result: RunReadings };
  readings_page: { params: { run: RunId; view: TableView; offset: number; limit: number }; result: ReadingsPage };
  returned_page: { params: { run: RunId; view: TableView; offset: number; limit: number }; result: ReturnedPage };
  run_corrections: { params: { run: RunId }; result: RunCorrections };
  save_run_export: { params: { run: RunId; readings: boolean; format: ExportFormat; path: string }; result: ExportSummary };
  save_review_export: { params: { format: ExportFormat; path: string }; result: ExportSummary };
  scorecard: { params: Record<string, never>; result: Array<ReaderScorecard> };
  run_efforts: { params: Record<string, never>; result: Array<RunEffort> };
  reader_spend: { params: { reader: ModelRef; kind: ModelKind; field?: string | null }; result: ReaderSpend };
  review_sets: { params: Record<string, never>; result: Array<ReviewSet> };
  save_review_set: { params: { set: string; path: string }; result: ExportSummary };
  compare_readers: { params: { set: string; readers: Array<ModelRef> }; result: EvalReport };
  stop_run: { params: { run: RunId }; result: null };
  start_sample: { params: { folder?: string | null }; result: Started };
  schedules: { params: Record<string, never>; result: Array<Schedule> };
  preview_schedule: { params: { when: string }; result: Timing };
  set_schedule: { params: { script: string; when: string; inputs?: JsonValue | null; workspace?: string | null }; result: null };
  remove_schedule: { params: { script: string }; result: null };
  start_script: { params: { request: ScriptRequest }; result: Started };
  start_replay: { params: { run: RunId; script?: string | null; inputs?: JsonValue | null }; result: Started };
  saved_scripts: { params: Record<string, never>; result: Array<SavedScript> };
  save_script: { params: { name: string; code: string }; result: null };
  delete_script: { params: { name: string }; result: null };
  tool_completions: { params: Record<string, never>; result: Array<ToolCompletion> };
  agent_snippets: { params: Record<string, never>; result: Array<AgentSnippet> };
  list_servers: { params: Record<string, never>; result: Array<ServerSummary> };
  server_details: { params: { name: string }; result: ServerDetails };
  server_log: { params: { name: string }; result: Array<ServerLogLine> };
  test_server: { params: { name: string }; result: Checkup };
  sign_in_to_server: { params: { name: string }; result: null };
  cancel_server_sign_in: { params: { name: string }; result: null };
  sign_out_of_server: { params: { name: string }; result: null };
  server_presets: { params: Record<string, never>; result: Array<ServerPreset> };
  parse_servers: { params: { text: string }; result: Array<ServerDraft> };
  preview_server: { params: { config: ServerConfig; name?: string | null; sealing?: { [key in string]: boolean } | null }; result: ServerPreview };
  save_server: { params: { name: string; config: ServerConfig; replace: boolean; sealing?: { [key in string]: boolean } | null; unread?: { [key in string]: JsonValue } | null }; result: SavedServer };
  change_server: { params: { name: string; change: ServerChange }; result: null };
  rename_server: { params: { name: string; to: string }; result: null };
  remove_server: { params: { name: string }; result: null };
  import_places: { params: Record<string, never>; result: Array<ImportPlace> };
  preview_import: { params: { path: string; sealing?: { [key in string]: { [key in string]: boolean } } | null }; result: Array<ImportCandidate> };
  import_servers: { params: { path: string; names: Array<string>; sealing?: { [key in string]: { [key in string]: boolean } } | null }; result: Array<ImportOutcome> };
  session_for_tries: { params: { earlier?: SessionId | null }; result: SessionId };
  try_tool: { params: { server?: string | null; tool: string; arguments: string; session?: SessionId | null }; result: TriedTool };
  server_resources: { params: { name: string }; result: Array<ServerResource> };
  server_prompts: { params: Record<string, never>; result: Array<ServerPrompt> };
  server_prompt_text: { params: { server: string; name: string; arguments: { [key in string]: string }; folder?: string | null }; result: string };
  skills: { params: { workspace?: string | null }; result: Array<Skill> };
  runs: { params: { session?: SessionId | null; limit: number }; result: Array<RunSummary> };
  run_detail: { params: { run: RunId }; result: RunDetail };
  run_preview: { params: { run: RunId }; result: RunPreview };
  trace_groups: { params: { run: RunId; filter: CallFilter }; result: Array<TraceGroup> };
  call_place: { params: { run: RunId; filter: CallFilter; call: number }; result: CallPlace | null };
  trace_page: { params: { run: RunId; filter: CallFilter; offset: number; limit: number }; result: Array<CallSummary> };
  call_detail: { params: { run: RunId; call: number }; result: CallDetail };
  call_lineage: { params: { run: RunId; call: number }; result: Array<number> };
  source: { params: { id: SourceId }; result: SavedSource };
};

/**
 * Cloudflare's ids. Each is named as its key in `models.json`.
 */
export type AccountSetting = "accountId" | "gatewayId";

export type AgentSnippet = { id: string, client: string, 
/**
 * Where it goes, as a sentence.
 */
place: string, text: string, };

/**
 * What a grant or a rule lets happen without asking.
 */
export type Allowed = { "type": "command", command: string, } | { "type": "tool", tool: string, } | { "type": "serverTools", server: string, pattern: string, } | { "type": "hosted", origin: Origin, provider: string | null, } | { "type": "collection", id: SessionId, name: string, };

/**
 * A wire protocol, named as in `models.json`.
 */
export type Api = "openai-completions" | "openai-responses" | "anthropic-messages" | "google-generative-ai" | "typesafe-system-one" | "cloudflare-workers-ai-system-one" | "on-device";

export type ApiError = { code: ErrorCode, message: string, };

/**
 * Ordered from the most to the least permissive.
 */
export type Approval = "allow" | "ask" | "deny";

export type Ask = { "type": "calls", tool: string, server: string | null, calls: Array<AskedCall>, replay: boolean, } | { "type": "hosted", reader: ModelRef, origins: Array<Origin>, } | { "type": "form" } & Elicitation | { "type": "confirm", message: string, action: string, };

/**
 * What the reader was asked.
 */
export type Asked = { "field": FieldSpec } | { "question": Question };

export type AskedCall = { id: number, line: number | null, 
/**
 * JSON, in full and with its digits as written.
 */
arguments: string, 
/**
 * A diff of what the call would change.
 */
preview: string | null, 
/**
 * In a replay: the call that stood in its place before.
 */
earlier: EarlierCall | null, };

export type Attachment = { "type": "file", name: string, source: SourceId, bytes: number, 
/**
 * The model got all of the text, and not only its start.
 */
whole: boolean, 
/**
 * What the model got.
 */
shown: string, } | { "type": "image", name: string, image: ImageData64, 
/**
 * It brings the file, for `extract` and `classify` to read.
 */
source: SourceId | null, };

export type AttachmentInput = { path: string, } | { name: string, data: string, };

export type BatchRequest = { 
/**
 * A folder stands for its files, and a `.jsonl` file for its lines.
 */
paths: Array<string>, 
/**
 * With it, a CSV file or a workbook stands for its lines too.
 */
textColumn?: TextColumn, task: BatchTask, options: ExtractOptions, };

export type BatchTask = { "fields": Fields } | { "questions": { [key in string]: Question } };

export type CalibrationBin = { answers: number, 
/**
 * Their mean.
 */
probability: number, accuracy: number, };

export type CallDetail = { id: number, name: string, 
/**
 * JSON, as the caller wrote it.
 */
arguments: string, status: CallStatus, line: number | null, hasEffect: boolean, replayed: boolean, kept: boolean, waitMs: number, ms: number | null, usage: Usage | null, error: string | null, 
/**
 * A tool's text, or a reader's input.
 */
source: SourceId | null, 
/**
 * That source's text.
 */
text: string | null, 
/**
 * A reader's answer or a tool's whole reply, as JSON, where the text does not say it all.
 */
result: string | null, form: ResultForm | null, images: Array<ImageData64>, };

export type CallFilter = { name?: string, status?: CallStatus, line?: number, 
/**
 * Looked for in the name, the arguments, the error and a reader's input.
 */
text?: string, };

/**
 * Where a call stands among the calls of its tool.
 */
export type CallPlace = { name: string, index: number, };

export type CallStatus = "waiting" | "running" | "ok" | "error" | "denied" | "cancelled";

export type CallSummary = { id: number, name: string, 
/**
 * The first 160 characters of its arguments, or of a reader's input.
 */
preview: string, status: CallStatus, line: number | null, hasEffect: boolean, replayed: boolean, kept: boolean, startMs: number, waitMs: number, ms: number | null, cost: number | null, source: SourceId | null, };

/**
 * Another value that the field could have.
 */
export type Candidate = { value: JsonValue, span: Span | null, confidence: number | null, };

/**
 * What a cell's correction would be saved as, and what the checks would then say.
 */
export type CellPreview = { value: JsonValue, text: string, checks: Array<CheckView>, };

export type CellView = { state: FieldState, doubt: Doubt | null, 
/**
 * With a person's verdict as its guess, where there is one.
 */
judged: JudgedField, 
/**
 * That guess, as a person would type it.
 */
text: string, candidateTexts: Array<string>, };

export type ChatBlock = { "type": "text", text: string, } | { "type": "reasoning", text: string, } | { "type": "image" } & ImageData64 | { "type": "toolCall" } & ChatToolCall | { "type": "toolResult" } & ChatToolResult;

export type ChatEvent = { "type": "turnStarted", session: SessionId, } | { "type": "turnActivity", session: SessionId, activity: TurnActivity, } | { "type": "replyProgress", session: SessionId, sequence: number, progress: ReplyProgress, } | { "type": "messageAdded", session: SessionId, message: MessageView, } | { "type": "queueChanged", session: SessionId, } | { "type": "branchChanged", session: SessionId, } | { "type": "turnEnded", session: SessionId, error: ApiError | null, totals: Totals, };

export type ChatToolCall = { 
/**
 * Unique within its message.
 */
id: string, name: string, 
/**
 * Always an object.
 */
arguments: JsonValue, 
/**
 * Why the call must not run: its arguments were malformed or cut short.
 */
problem: string | null, };

export type ChatToolResult = { callId: string, text: string, images: Array<ImageData64>, isError: boolean, };

export type Check = { name: string, health: Health, 
/**
 * What was found and, unless all is well, the next step.
 */
detail: string, };

export type CheckView = { text: string, holds: boolean, row: number | null, 
/**
 * The printed total, or the words that were not read.
 */
span: Span | null, };

/**
 * The latest attempt to connect.
 */
export type Checkup = { steps: Array<CheckupStep>, 
/**
 * What the log suggests, when the error does not say it all.
 */
fix: string | null, };

export type CheckupStep = { title: string, status: CheckupStepStatus, 
/**
 * What was found, or what went wrong.
 */
detail: string, ms: number, };

export type CheckupStepStatus = "waiting" | "running" | "done" | "failed";

export type CollectionDefinition = { task: BatchTask, 
/**
 * With none, scripts add its rows.
 */
folder?: string | null, textColumn?: TextColumn | null, locale?: string | null, 
/**
 * Naming a hosted one is consent for the folder.
 */
reader?: ModelRef | null, };

export type CollectionSummary = { name: string, 
/**
 * The session that holds its updates.
 */
session: SessionId, definition: CollectionDefinition, open: number, 
/**
 * When an update last ended.
 */
checkedAt: number | null, 
/**
 * Why that update fell short.
 */
problem: string | null, 
/**
 * The update that this process is running.
 */
running: RunSummary | null, rows: number, removed: number, unreadable: number, };

export type ColumnView = { name: string, spec: FieldSpec, heading: Heading | null, };

/**
 * The parts are estimates in tokens, scaled so that they add up to `used`.
 */
export type ContextMeter = { model: ModelRef | null, 
/**
 * The model's context in tokens, if it is known.
 */
window: number | null, 
/**
 * The next request's tokens.
 */
used: number, 
/**
 * `used` rests on the provider's own count for the last reply.
 */
measured: boolean, 
/**
 * The system prompt, with the person's instructions.
 */
system: number, 
/**
 * The workspace's `AGENTS.md`.
 */
workspaceInstructions: number, 
/**
 * The list of skills. One that has been read is among the tool results.
 */
skills: number, 
/**
 * The declared tools.
 */
tools: number, summary: number, 
/**
 * What the person and the model wrote, scripts included.
 */
conversation: number, attachments: number, toolResults: number, 
/**
 * The text that tools returned to the runs whose results are in the prompt.
 */
toolBytes: number, 
/**
 * The text that those runs passed on to the model.
 */
toolBytesShown: number, };

/**
 * A value that a script would get differently now.
 */
export type Correction = { field: FieldId, name: string, title: string, 
/**
 * As a person would write it, and empty for no value.
 */
before: string, after: string, };

/**
 * What a correction would be saved as.
 */
export type CorrectionPreview = { value: JsonValue, text: string, };

export type Decision = "once" | "run" | "session" | "always" | "no";

export type Difference = { 
/**
 * Such as `result.rows[2].total`, or `result[a.pdf].total` where the row has a name.
 */
path: string, 
/**
 * Money as a person writes it, all else as JSON, or `None` where there was nothing.
 */
before: string | null, after: string | null, };

export type Differences = { 
/**
 * The first hundred.
 */
listed: Array<Difference>, count: number, };

export type Doubt = "low_confidence" | "wrong_type" | "required" | "spot_check" | "requested" | Reason;

/**
 * How far the download of an on-device model has come, in bytes.
 */
export type DownloadProgress = { model: string, done: number, total: number, };

export type EarlierCall = { arguments: string, status: CallStatus, inDoubt: boolean, };

/**
 * How hard a chat model reasons, the least first.
 */
export type Effort = "off" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";

export type EffortChoices = { 
/**
 * The least first. Empty for a model that takes no effort.
 */
offered: Array<Effort>, 
/**
 * The nearest of them to the one that was wanted.
 */
used: Effort | null, };

/**
 * A server's question for the person.
 */
export type Elicitation = { server: string, message: string, 
/**
 * The JSON Schema of a flat form.
 */
schema: JsonValue, };

export type ErrorCode = "invalid" | "not_found" | "conflict" | "limit" | "settings" | "storage" | "unreadable" | "denied" | "cancelled" | "timeout" | "unavailable" | "rate_limited" | "quota_spent" | "unauthorized" | "sign_in_required" | "overflow" | "model" | "tool" | "script" | "interrupted" | "internal";

export type EvalMiss = { id: JsonValue, field: string, expected: JsonValue, guess: JsonValue, accepted: boolean, 
/**
 * It was reported absent.
 */
lost: boolean, confidence: number | null, reason: Reason | null, };

export type EvalReport = { rows: number, threshold: number, readers: Array<ReaderScore>, 
/**
 * The names of labels that nothing was scored on, as no field asks for them.
 */
unscored: Array<string>, };

export type EvalRequest = { 
/**
 * Lines of `{id, text | file, expected | label}`, each perhaps with `accept`, `fields`, `referenceDate` and `locale`.
 */
set: string, 
/**
 * For the rows that have no fields of their own.
 */
task: BatchTask | null, 
/**
 * With no reader and no script, the default reader is scored.
 */
readers: Array<ModelRef>, scripts: Array<EvalScript>, 
/**
 * Only this many rows, from the top.
 */
limit: number | null, 
/**
 * Review this many rows from the top as their labels say, and score the others.
 */
learn?: number, 
/**
 * Its `model` is not used.
 */
options: ExtractOptions, };

/**
 * It gets `inputs.text` and `inputs.id`, and returns an object of fields, or a label.
 */
export type EvalScript = { name: string, code: string, };

export type Event = { "type": "changed", topic: Topic, } | { "type": "recordChanged" } | { "type": "runStarted", run: RunSummary, } | { "type": "runProgress", session: SessionId, run: RunId, tally: Tally, } | { "type": "runEnded", run: RunSummary, } | { "type": "promptOpened", id: PromptId, session: SessionId | null, } | { "type": "promptClosed", id: PromptId, } | { "type": "download" } & DownloadProgress | { "type": "ocrStandsIn", cause: string, } | { "type": "toolProgress" } & ToolProgress | { "type": "signIn", server: string, url: string, } | ChatEvent;

/**
 * Part of a source. Positions are in code points.
 */
export type Excerpt = { text: string, start: number, end: number, 
/**
 * The length of the whole source.
 */
length: number, };

export type ExportFormat = "csv" | "values" | "jsonl" | "xlsx";

export type ExportSummary = { rows: number, 
/**
 * Fields that still wait for a review.
 */
open: number, 
/**
 * In sentences: how many are open, and anything else that is missing or out of date.
 */
notes: Array<string>, 
/**
 * In sentences: the files that were written beside it.
 */
beside: Array<string>, };

/**
 * How a tool reaches the chat model.
 */
export type Exposure = "codemode" | "direct" | "hidden";

export type ExtractOptions = { model?: ModelRef, referenceDate?: string, locale?: string, threshold?: number, 
/**
 * Names the reading in Results and Review.
 */
label?: string, 
/**
 * Uses nothing that was kept from an earlier reading.
 */
fresh?: boolean, };

export type FieldId = string;

/**
 * A share is `None` when it would be of nothing.
 */
export type FieldScore = { labelled: number, 
/**
 * Labelled with a value, and not as absent.
 */
present: number, correctAccepted: number, wrongAccepted: number, 
/**
 * Values present for which nothing was accepted.
 */
abstained: number, correctGuesses: number, 
/**
 * Values present that were reported absent, so that nobody sees them.
 */
lostValues: number, 
/**
 * Absent fields that went to review.
 */
needlessReviews: number, 
/**
 * Correct accepted ÷ accepted.
 */
precision: number | null, 
/**
 * Correct accepted ÷ present.
 */
coverage: number | null, 
/**
 * Correct best guesses, accepted or not, ÷ present.
 */
top1: number | null, 
/**
 * Lost values ÷ present.
 */
lost: number | null, 
/**
 * Needless reviews ÷ fields labelled as absent.
 */
needless: number | null, };

export type FieldScorecard = { name: string, 
/**
 * These three count all that the reader read, reviewed or not.
 */
accepted: number, abstained: number, absent: number, 
/**
 * The accepted values that were reviewed.
 */
checked: Sample, 
/**
 * Those of them that a spot check drew, which alone are a fair sample.
 */
spotChecked: Sample, 
/**
 * The guesses on which it abstained that were reviewed.
 */
guesses: Sample, 
/**
 * The reviewed fields that it called absent.
 */
absences: Sample, 
/**
 * Of a table, which the others count as one value: the cells of the reviewed ones.
 */
cells: Sample, 
/**
 * What each threshold from 0 to 1 would have done with the reviewed guesses.
 */
thresholds: Array<ThresholdOutcome>, };

export type FieldSpec = { type: FieldType, description?: string, unit?: string, decimals?: number, threshold?: number, required?: boolean, 
/**
 * A table has them, and no other type does. None of them is a list or a table.
 */
columns?: Fields, };

export type FieldState = "accepted" | "absent" | "uncertain" | "rejected" | "unreadable" | "confirmed" | "corrected";

export type FieldStatus = "accepted" | "absent" | "uncertain" | "rejected";

export type FieldType = "text" | "number" | "integer" | "money" | "date" | "time" | "datetime" | "duration" | "list" | "list.number" | "list.date" | "table";

/**
 * 1 to 64 checked field definitions by name, in the caller's order.
 */
export type Fields = { [key in string]: FieldSpec };

/**
 * A page, an attachment or a stretch of text that could not be read.
 */
export type Gap = { 
/**
 * Such as "page 3" or "the attachment scan.heic".
 */
what: string, 
/**
 * Such as "it is locked with a password."
 */
cause: string, };

/**
 * A column of the table in the source.
 */
export type Heading = { 
/**
 * Its place among the source's columns, from 0.
 */
index: number, 
/**
 * Empty where the table has no header.
 */
text: string, span: Span | null, };

export type Health = "ok" | "note" | "failed";

export type ImageData64 = { 
/**
 * Base64.
 */
data: string, mimeType: string, };

/**
 * A server in another client's file. It holds no secret's value.
 */
export type ImportCandidate = { name: string, status: ImportStatus, target: string, 
/**
 * The labels of the values that go to the secret store.
 */
secrets: Array<string>, values: Array<ServerValue>, notes: Array<string>, problem: string | null, };

export type ImportOutcome = { name: string, secrets: SecretKept | null, 
/**
 * Why it was not imported.
 */
error: string | null, };

export type ImportPlace = { client: string, path: string, };

export type ImportStatus = "new" | "same" | "differs" | "taken" | "itself" | "unusable";

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type JudgedField = { status: FieldStatus, 
/**
 * The best typed value, accepted or not; `null` if there is none.
 */
guess: JsonValue, confidence: number | null, reason: Reason | null, 
/**
 * What would stand against a guess of low confidence if a lower threshold let it by.
 */
furtherDoubt?: Reason, 
/**
 * The weightiest first. A guess of low confidence has them too.
 */
objections?: Array<Objection>, 
/**
 * Why it was rejected, or what keeps a table from being whole.
 */
problem: string | null, 
/**
 * The words of the guess: one span, or one for each item of a list.
 */
spans: Array<Span>, 
/**
 * The best first, without the guess itself.
 */
candidates: Array<Candidate>, 
/**
 * The reference date, if the guess depends on it.
 */
referenceDate: string | null, 
/**
 * The review that showed where it stands.
 */
learned?: Learned, 
/**
 * For a `table` field. Its `guess` is then the rows' guesses, as an array of objects.
 */
table?: JudgedTable, };

export type JudgedTable = { 
/**
 * In the source's order.
 */
rows: Array<TableRow>, 
/**
 * The heading that each column was read under. A column that the source lacks has no entry.
 */
headings: { [key in string]: Heading }, 
/**
 * The headings that no column was read under.
 */
otherHeadings: Array<Heading>, 
/**
 * Both those that hold and those that fail.
 */
checks: Array<TableCheck>, };

export type KeySource = { "type": "keychain" } | { "type": "memory" } | { "type": "file" } | { "type": "variable", "name": string };

/**
 * The review that taught a value.
 */
export type Learned = { lesson: number, 
/**
 * The field that was reviewed, and its source.
 */
review: FieldId, source: SourceId, };

/**
 * The scores on the unreviewed rows, once so many documents have been reviewed.
 */
export type LearningPoint = { reviewed: number, ms: number, labelled: number, 
/**
 * Labelled with a value, and not as absent.
 */
present: number, correctAccepted: number, wrongAccepted: number, 
/**
 * Values present for which nothing was accepted.
 */
abstained: number, correctGuesses: number, 
/**
 * Values present that were reported absent, so that nobody sees them.
 */
lostValues: number, 
/**
 * Absent fields that went to review.
 */
needlessReviews: number, 
/**
 * Correct accepted ÷ accepted.
 */
precision: number | null, 
/**
 * Correct accepted ÷ present.
 */
coverage: number | null, 
/**
 * Correct best guesses, accepted or not, ÷ present.
 */
top1: number | null, 
/**
 * Lost values ÷ present.
 */
lost: number | null, 
/**
 * Needless reviews ÷ fields labelled as absent.
 */
needless: number | null, };

export type ListedLesson = { id: number, 
/**
 * Its layout goes by the id of that layout's oldest lesson.
 */
layout: number, field: string, 
/**
 * Where the field stands, in words.
 */
teaches: string, 
/**
 * The field that was reviewed, the title of its document, and the person's value.
 */
review: FieldId, document: string, value: JsonValue, createdAt: number, };

export type ListedModel = { info: ModelInfo, 
/**
 * Only `models.json` lists it, so it can be removed.
 */
added: boolean, };

/**
 * One of the standard models. Sizes are in bytes.
 */
export type LocalModel = { 
/**
 * `local/extractor`, `local/classifier` or `local/ocr`. The extractor checks its answers with the classifier's model.
 */
model: string, repository: string, revision: string, licence: string, 
/**
 * The whole download.
 */
size: number, downloaded: number, 
/**
 * The download and its quantised copy.
 */
onDisk: number, 
/**
 * Whether it runs with no network.
 */
ready: boolean, };

/**
 * An OpenAI-compatible server on this computer.
 */
export type LocalServer = { port: number, name: string, models: Array<ModelInfo>, baseUrl: string, };

/**
 * How a review was made.
 */
export type Manner = "single" | "document" | "bulk";

export type MessageBody = { "type": "user", text: string, attachments: Array<Attachment>, } | { "type": "assistant", model: ModelRef, blocks: Array<ChatBlock>, hitOutputLimit: boolean, 
/**
 * What the whole turn used, on the message that ends it.
 */
totals: Totals | null, } | { "type": "toolResult", callId: string, name: string, text: string, images: Array<ImageData64>, isError: boolean, run: RunId | null, } | { "type": "corrections", text: string, } | { "type": "replay", text: string, run: RunId, } | { "type": "summary", text: string, } | { "type": "notice", text: string, 
/**
 * This model is no longer sent that part of the messages that came before.
 */
refused: [ModelRef, PromptPart] | null, } | { "type": "interrupted", error: ApiError, 
/**
 * The words that had arrived.
 */
text: string, totals: Totals, };

export type MessageId = string;

export type MessagePage = { 
/**
 * The oldest first. There are earlier ones if the first has a parent.
 */
messages: Array<MessageView>, 
/**
 * The runs at these messages, with their replays, the oldest first. A model's call has its `toolCall`.
 */
runs: Array<RunSummary>, 
/**
 * They are not of the session's current branch.
 */
isOtherBranch: boolean, };

export type MessageView = { id: MessageId, parent: MessageId | null, createdAt: number, 
/**
 * The chat model's, for a reply or a summary.
 */
usage: Usage | null, 
/**
 * Where the conversation forks here: this message and its siblings, the oldest first.
 */
alternatives: Array<MessageId>, 
/**
 * Long text is cut and images have no data. The command `message` gives the whole.
 */
abridged: boolean, body: MessageBody, };

/**
 * A catalogue entry, in the shape that scripts see.
 */
export type ModelInfo = { type: ModelKind, provider: string, id: string, name: string, api: Api, 
/**
 * `text`, and `image` if it takes them.
 */
input: Array<string>, contextWindow: number | null, maxTokens: number | null, 
/**
 * `None` when the price is unknown.
 */
cost: Price | null, 
/**
 * Whether it takes a reasoning effort, where its provider's list or `models.json` says so.
 */
reasoning?: boolean, };

export type ModelKind = "chat" | "classifier" | "extractor" | "ocr";

/**
 * Written `provider/id`. The id may hold further slashes.
 */
export type ModelRef = string;

/**
 * What `models.json` records of a model that the user picked or typed.
 */
export type NewModel = { id: string, type: ModelKind, name?: string, input?: Array<string>, contextWindow?: number | null, maxTokens?: number | null, cost?: Price | null, reasoning?: boolean, };

/**
 * A server of the user's own.
 */
export type NewProvider = { id: string, baseUrl: string, api: Api, 
/**
 * It goes to the secret store, never to `models.json`.
 */
key: string | null, };

/**
 * What a rule has against a guess.
 */
export type Objection = { rule: Rule, 
/**
 * The words that raised it.
 */
span: Span | null, };

export type OcrEngine = "pp-ocr" | "tesseract";

export type OnDeviceModel = { standard: LocalModel, 
/**
 * The user's own folder, which is used in place of the standard weights.
 */
folder: string | null, downloading: boolean, };

/**
 * Where text entered Readback. Consent for hosted readers is given by origin.
 */
export type Origin = { "type": "server", "name": string } | { "type": "path", "name": string } | { "type": "attachment", "name": string } | { "type": "tool", "name": string };

export type OutputItem = { "type": "text", text: string, } | { "type": "console", text: string, } | { "type": "image" } & ImageData64;

export type PageOutline = { 
/**
 * Its text.
 */
span: Span, width: number, height: number, ocr: OcrEngine | null, };

export type PageWord = { text: string, span: Span, bounds: Rect, };

export type Permission = { id: string, allowed: Allowed, 
/**
 * The answer that gave it. `None` for a rule in a settings file.
 */
lasts: Decision | null, 
/**
 * The title of the session that it holds in.
 */
session: string | null, };

/**
 * One setting's new value. `None` brings back the default.
 */
export type PreferenceChange = { "key": "defaultModel", "value": ModelRef | null } | { "key": "defaultExtractor", "value": ModelRef | null } | { "key": "defaultClassifier", "value": ModelRef | null } | { "key": "threshold", "value": number | null } | { "key": "locale", "value": string | null } | { "key": "currency", "value": string | null } | { "key": "ocrEngine", "value": OcrEngine | null } | { "key": "instructions", "value": string | null };

export type Preferences = { defaultModel: ModelRef | null, defaultExtractor: ModelRef, defaultClassifier: ModelRef, threshold: number, locale: string | null, 
/**
 * For amounts whose source names none.
 */
currency: string | null, 
/**
 * `None`: PP-OCR, or Tesseract if its weights cannot be had.
 */
ocrEngine: OcrEngine | null, 
/**
 * Tesseract's names for them. With none, it reads those that are installed.
 */
ocrLanguages: Array<string>, 
/**
 * The user's own instructions, for every session.
 */
instructions: string | null, 
/**
 * By field name.
 */
fieldThresholds: { [key in string]: number }, 
/**
 * Exact `bash` commands that no longer ask.
 */
allowedCommands: Array<string>, 
/**
 * Built-in tools that no longer ask.
 */
allowedTools: Array<string>, 
/**
 * Files and folders whose text may go to hosted readers.
 */
allowHostedPaths: Array<string>, };

/**
 * US dollars for a million tokens.
 */
export type Price = { input: number, output: number, cacheRead: number, cacheWrite: number, };

export type Prompt = { id: PromptId, session: SessionId | null, run: RunId | null, ask: Ask, 
/**
 * The answers to offer. `no` is always the last.
 */
choices: Array<Decision>, };

export type PromptAnswer = { decision: Decision, 
/**
 * A form's fields.
 */
content?: { [key in string]: JsonValue }, };

export type PromptArgument = { name: string, description: string | null, required: boolean, };

export type PromptId = string;

/**
 * What a model may refuse, and can do without.
 */
export type PromptPart = "images" | "reasoning";

/**
 * A server's estimated tokens in each request to the chat model.
 */
export type PromptWeight = { now: number, 
/**
 * With every tool left to scripts.
 */
codemode: number, 
/**
 * With every tool declared.
 */
direct: number, };

export type ProviderStatus = { id: string, name: string, builtIn: boolean, 
/**
 * It has an entry in `models.json`.
 */
configured: boolean, 
/**
 * As written.
 */
baseUrl: string, 
/**
 * The kinds of model that it serves.
 */
kinds: Array<ModelKind>, key: KeySource | null, 
/**
 * The usual variable for its key. `None` when it can do without a key.
 */
keyVariable: string | null, 
/**
 * What it needs besides a key, with the values that it has.
 */
account: Array<[AccountSetting, string | null]>, models: Array<ListedModel>, 
/**
 * Why its entry in `models.json` is broken.
 */
problem: string | null, 
/**
 * What must be supplied before it can be called.
 */
missing: string | null, };

export type Question = { "type": "choice", instructions: JsonValue, criteria: { [key in string]: JsonValue }, } | { "type": "score", instructions: JsonValue, criteria: Array<JsonValue>, } | { "type": "bool", instructions: JsonValue, criteria?: { [key in string]: JsonValue }, };

export type QuestionScore = { labelled: number, correct: number, accuracy: number | null, 
/**
 * Answers whose probability reaches the threshold.
 */
confident: number, confidentAccuracy: number | null, 
/**
 * The gap between probability and accuracy, averaged over the answers in `calibration`.
 */
calibrationError: number | null, 
/**
 * Each tenth of probability that has answers.
 */
calibration: Array<CalibrationBin>, };

export type QueueEntry = { id: FieldId, field: string, guess: JsonValue, 
/**
 * The guess, as a person would write it.
 */
text: string, confidence: number | null, 
/**
 * `None` for a field that is not in the queue.
 */
reason: Doubt | null, 
/**
 * What else stands against a guess of low confidence.
 */
furtherDoubt?: Reason, source: SourceId, 
/**
 * From the start of the guess's first words to the end of its last.
 */
span: Span | null, 
/**
 * Names its document.
 */
title: string, run: RunId, reading: ReadingId, 
/**
 * Sorts as the queue does.
 */
place: string, };

/**
 * What the queue can be filtered by, with how many open fields each choice has.
 */
export type QueueFacets = { fields: { [key in string]: number }, doubts: Array<[Doubt, number]>, 
/**
 * With each run's title.
 */
runs: Array<[RunId, string, number]>, };

export type QueueFilter = { run?: RunId, 
/**
 * The name of a collection.
 */
collection?: string, field?: string, doubt?: Doubt, 
/**
 * Only guesses at least this confident.
 */
confidence?: number, };

export type ReaderScore = { 
/**
 * A model's or a script's name.
 */
reader: string, run: RunId, 
/**
 * Rows that it gave no answer for. They count as abstained.
 */
failed: number, 
/**
 * The first failure.
 */
error: string | null, usage: Usage | null, ms: number, fields: { [key in string]: FieldScore }, 
/**
 * All fields together, but for tables.
 */
total: FieldScore | null, tables: { [key in string]: TableScore }, 
/**
 * All tables together.
 */
tableTotal: TableScore | null, questions: { [key in string]: QuestionScore }, 
/**
 * The first answers that were wrong or withheld.
 */
misses: Array<EvalMiss>, 
/**
 * With `learn`, each step. The other figures are those of the last.
 */
learning?: Array<LearningPoint>, };

export type ReaderScorecard = { reader: ModelRef, kind: ModelKind, fields: Array<FieldScorecard>, };

/**
 * What a reader's calls took. Replayed calls took nothing, and are left out.
 */
export type ReaderSpend = { calls: number, tokens: number, 
/**
 * US dollars; `None` when a call's price is unknown.
 */
cost: number | null, ms: number, 
/**
 * How often a model or script went back to the text of one of those sources.
 */
extraReads: number, };

export type ReadingId = string;

export type ReadingsPage = { 
/**
 * In the order that they were first asked for.
 */
columns: Array<string>, rows: Array<ResultRow>, 
/**
 * The position of the first row.
 */
offset: number, 
/**
 * How many rows pass the filters.
 */
total: number, };

/**
 * What a run's readings come to. A field that was read twice counts once in `open`.
 */
export type ReadingsTally = { readings: number, unreadable: number, fields: number, answers: number, open: number, reviewed: number, 
/**
 * The reader found nothing, and nobody has looked.
 */
absent: number, };

/**
 * Why a confident answer is uncertain all the same.
 */
export type Reason = "not_in_source" | "hedged" | "ambiguous" | "conflict" | "language" | "unread" | "unparsed" | "illegible" | "reviewed_before" | "incomplete";

/**
 * In its page's units, from the top left.
 */
export type Rect = [number, number, number, number];

/**
 * A reply on its way. `block` tells the pieces of one block from another's, since calls can interleave.
 */
export type ReplyProgress = { "type": "text", block: number, text: string, } | { "type": "reasoning", block: number, text: string, } | { "type": "toolCall", block: number, name: string, } | { "type": "arguments", block: number, text: string, } | { "type": "retry", number: number, waitMs: number, cause: string, };

/**
 * What a call's caller received. Where a row has no `result`, its source's text stands in.
 */
export type ResultForm = "mcp" | "text" | "json";

export type ResultRow = { 
/**
 * In a collection, the row's own number.
 */
call: number, title: string, label: string | null, source: SourceId, 
/**
 * Why it has no values.
 */
error: string | null, 
/**
 * In a collection: whether its file has left the folder.
 */
removed: boolean | null, fields: Array<ReviewField>, };

/**
 * A run that has a table to show.
 */
export type ResultRun = { id: RunId, title: string, kind: RunKind, status: RunStatus, tally: Tally, startedAt: number, isReplay: boolean, };

export type ReturnedPage = { columns: Array<string>, rows: Array<Array<ShownCell>>, 
/**
 * The position of the first row.
 */
offset: number, 
/**
 * How many rows pass the filters.
 */
total: number, };

export type ReviewAction = { "type": "accept" } | { "type": "pick", index: number, } | { "type": "correct", text: string, spans: Array<Span>, } | { "type": "reject" };

export type ReviewDocument = { 
/**
 * The file that its text came from, if that is still there.
 */
original: string | null, id: ReadingId, title: string, label: string | null, source: SourceId, reader: ModelRef, session: SessionId, run: RunId, runTitle: string, call: number, line: number | null, 
/**
 * The chat turn that started its run, if one did.
 */
message: MessageId | null, truncated: boolean, 
/**
 * Why the file gave no text.
 */
error: string | null, fields: Array<ReviewField>, pages: Array<PageOutline>, gaps: Array<Gap>, };

export type ReviewField = { id: FieldId, reading: ReadingId, name: string, ask: Asked, state: FieldState, 
/**
 * Why it waits in the queue, while it does.
 */
doubt: Doubt | null, 
/**
 * What counts: a person's verdict, else an accepted guess, else `null`.
 */
value: JsonValue, 
/**
 * What a table shows: the verdict, else the guess.
 */
text: string, 
/**
 * The same without its unit or meaning, which a correction starts from.
 */
draft: string, guessText: string, candidateTexts: Array<string>, 
/**
 * The words of the verdict, else of the guess.
 */
spans: Array<Span>, 
/**
 * What the reader made of it. For a question the guess is a label, a level or a boolean.
 */
judged: JudgedField, };

export type ReviewSet = { 
/**
 * The JSON of what was asked.
 */
id: string, 
/**
 * The names of its fields, or of its question.
 */
title: string, kind: ModelKind, documents: number, reviews: number, 
/**
 * Who read its documents.
 */
readers: Array<ModelRef>, };

/**
 * A row's place in the source, written `120-164`. Rows that share a place are told apart by a third number.
 */
export type RowId = string;

export type RowView = { id: RowId, span: Span, cells: Array<CellView>, 
/**
 * The checks that fail on it.
 */
problems: Array<string>, };

/**
 * A rule of the judge. Each comment says what the words of its objection are.
 */
export type Rule = "not_in_source" | "illegible" | "struck" | "set_aside" | "placeholder" | "rough" | "questioned" | "doubted" | "alternative" | "range_end" | "other_kind" | "other_scale" | "unsettled" | "leftover" | "replaced" | "stated_otherwise" | "rival_in_row" | "newer_message" | "disagreement" | "unparsed";

export type RunCorrections = { 
/**
 * Of the run and its replays, the newest that succeeded. It is the one to replay.
 */
current: RunId, 
/**
 * The reviews that `current` has not seen: the first fifty, and their number.
 */
unapplied: Array<Correction>, unappliedCount: number, 
/**
 * The run or a replay of it is going on.
 */
running: boolean, 
/**
 * Why the newest replay failed, if it did.
 */
failure: string | null, 
/**
 * From the run to `current`, or to the run from the one that it replayed.
 */
changes: Differences | null, };

export type RunDetail = { summary: RunSummary, script: string | null, scriptName: string | null, inputs: JsonValue, workspace: string | null, 
/**
 * JSON, with its digits as the script wrote them.
 */
value: string | null, output: Array<OutputItem>, 
/**
 * The first run and all its replays, the oldest first.
 */
family: Array<RunSummary>, };

/**
 * How much of one run's reading needed a person.
 */
export type RunEffort = { title: string, startedAt: number, fields: number, 
/**
 * Those that the reader left to a review.
 */
needed: number, 
/**
 * Those that it accepted from a lesson.
 */
learned: number, };

export type RunError = { code: ErrorCode, message: string, line: number | null, };

export type RunId = string;

export type RunKind = "script" | "direct" | "batch";

export type RunPreview = { session: SessionId, script: string | null, 
/**
 * The start of its value's JSON, or else of the first text that it printed.
 */
result: string | null, };

export type RunReadings = { run: RunSummary, tally: ReadingsTally, 
/**
 * How many rows the array that it returned has, if that is a table.
 */
returnedRows: number | null, };

export type RunStatus = "running" | "ok" | "failed" | "cancelled" | "interrupted";

/**
 * A run without its bodies.
 */
export type RunSummary = { id: RunId, session: SessionId, 
/**
 * Its place in the conversation.
 */
message: MessageId | null, 
/**
 * The model's id for the call that started it.
 */
toolCall: string | null, kind: RunKind, title: string, status: RunStatus, 
/**
 * Itself, or the run that it and its fellow replays go back to.
 */
root: RunId, replayOf: RunId | null, startedAt: number, ms: number | null, tally: Tally, error: RunError | null, };

export type Sample = { right: number, wrong: number, };

export type SavedScript = { name: string, code: string, updatedAt: number, };

export type SavedServer = { 
/**
 * How long its new secrets will last, if it has any.
 */
secrets: SecretKept | null, preview: ServerPreview, };

export type SavedSource = { text: string, origins: Array<Origin>, 
/**
 * The engines that read its scanned pages.
 */
ocr: Array<OcrEngine>, gaps: Array<Gap>, };

export type Schedule = { script: string, 
/**
 * As the person put it.
 */
written: string, next: number | null, inputs: JsonValue, workspace: string | null, last: RunSummary | null, 
/**
 * Why its last turn has no run.
 */
problem: string | null, cron: string, 
/**
 * The cron pattern, put back into words.
 */
meaning: string, 
/**
 * The next few times. The first may have passed, if it is still to have its turn.
 */
upcoming: Array<number>, };

export type ScriptRequest = { 
/**
 * Without it, the saved script `name` runs.
 */
code?: string, 
/**
 * The saved script that this is. The run then uses that script's `store`.
 */
name?: string, title?: string, 
/**
 * Without it, the run gets a new session.
 */
session?: SessionId, workspace?: string, inputs?: JsonValue, };

export type SearchHit = { session: SessionId, title: string, 
/**
 * `None` when the title is what matched.
 */
message: MessageId | null, snippet: Array<SnippetPart>, };

/**
 * How long a secret that was just set will last.
 */
export type SecretKept = "saved" | "untilExit";

export type SendRequest = { 
/**
 * Without it, the message starts a session.
 */
session?: SessionId, text: string, attachments?: Array<AttachmentInput>, 
/**
 * This and the next three become the session's own.
 */
model?: ModelRef, 
/**
 * `Some(None)` leaves it to the provider again.
 */
effort?: Effort, workspace?: string, instructions?: string, 
/**
 * The person's earlier message that this one edits. It starts a branch there, with that message's attachments.
 */
replaces?: MessageId, };

export type Sent = { session: SessionId, message: MessageId, 
/**
 * It waits for the next request of the turn that is going on.
 */
queued: boolean, };

/**
 * One rule of a server. `null` takes the rule away.
 */
export type ServerChange = { "key": "enabled", value: boolean, } | { "key": "allowHostedReaders", value: boolean, } | { "key": "exposure", value: Exposure, } | { "key": "toolExposure", tool: string, value: Exposure | null, } | { "key": "toolApproval", tool: string, value: Approval | null, };

export type ServerConfig = { command?: string, args: Array<string>, env: { [key in string]: string }, cwd?: string, url?: string, headers: { [key in string]: string }, oauth?: JsonValue, 
/**
 * `stdio`, `http` or `streamable-http`. Inferred when absent.
 */
type?: string, protocol?: string, enabled?: boolean, 
/**
 * Seconds that a request may stay silent.
 */
timeout?: number, description?: string, exposure?: Exposure, 
/**
 * By tool name or glob.
 */
toolExposure: { [key in string]: Exposure }, 
/**
 * By tool name or glob.
 */
toolApproval: { [key in string]: Approval }, allowHostedReaders?: boolean, 
/**
 * The labels of values that look like secrets and are none.
 */
notSecret: Array<string>, };

export type ServerDetails = { summary: ServerSummary, 
/**
 * What can be read of its entry.
 */
config: ServerConfig, 
/**
 * The rest, which keeps it from starting.
 */
unread: { [key in string]: JsonValue }, 
/**
 * A sentence on each rule that holds tools back and names none.
 */
slips: Array<string>, 
/**
 * The server's own name and version.
 */
identity: string, protocol: string, instructions: string | null, 
/**
 * How long its sign-in will last, if it has one.
 */
signIn: SecretKept | null, 
/**
 * Where the browser was sent, while a sign-in waits for it.
 */
signInPage: string | null, checkup: Checkup, tools: Array<ServerTool>, prompts: Array<ServerPrompt>, hasResources: boolean, weight: PromptWeight, };

/**
 * A server that has been read, and not yet saved.
 */
export type ServerDraft = { name: string, config: ServerConfig, 
/**
 * What was changed or left out, and what the user still has to fill in.
 */
notes: Array<string>, 
/**
 * Why it cannot be used as it is.
 */
problem: string | null, };

export type ServerLogKind = "stderr" | "stdout" | "message" | "note" | "warning";

export type ServerLogLine = { at: number, kind: ServerLogKind, text: string, };

export type ServerPreset = { title: string, description: string, 
/**
 * What its README would have the user paste.
 */
text: string, };

/**
 * What saving an entry would do.
 */
export type ServerPreview = { 
/**
 * The exact command line or address, with secrets masked.
 */
target: string, 
/**
 * The labels of the values that go to the secret store.
 */
secrets: Array<string>, 
/**
 * All that can be sealed or unsealed.
 */
values: Array<ServerValue>, problem: string | null, };

export type ServerPrompt = { server: string, name: string, description: string | null, arguments: Array<PromptArgument>, };

export type ServerResource = { name: string, uri: string, 
/**
 * Its `uri` has `{variables}` to fill in.
 */
isTemplate: boolean, description: string | null, mimeType: string | null, };

export type ServerState = "disabled" | "idle" | "connecting" | "connected" | "needs-sign-in" | "disconnected" | "failed";

export type ServerSummary = { name: string, state: ServerState, 
/**
 * Their names: the live ones, else those of its last run.
 */
tools: Array<string>, error: string | null, 
/**
 * Its command line or address, with secrets masked.
 */
target: string, };

export type ServerTool = { 
/**
 * Its name in scripts.
 */
id: string, definition: ToolDefinition, exposure: Exposure, 
/**
 * `None`: its hints decide.
 */
approval: Approval | null, 
/**
 * What declaring it adds to each request.
 */
tokens: number, };

export type ServerValue = { label: string, sealed: boolean, 
/**
 * Its start, if it holds nothing like a secret.
 */
shown: string | null, };

export type Session = { id: SessionId, title: string, workspace: string | null, model: ModelRef | null, effort: Effort | null, instructions: string | null, 
/**
 * The last message of the current branch.
 */
head: MessageId | null, origins: Array<Origin>, };

export type SessionDetail = { session: Session, 
/**
 * Over all of its branches.
 */
totals: Totals, 
/**
 * Typed and saved, and not yet sent. After a stop or a crash they go with the next message or retry.
 */
queued: Array<MessageView>, turn: TurnState | null, };

export type SessionDiskUse = { id: SessionId, 
/**
 * The row is no session's, but that of the `store` of the saved script `title`. Its id is `script:NAME`.
 */
isScript: boolean, 
/**
 * The session is that of the collection `title`.
 */
isCollection: boolean, title: string, updatedAt: number, 
/**
 * About what deleting it frees.
 */
bytes: number, 
/**
 * Its sources that other sessions use too.
 */
sharedBytes: number, };

export type SessionId = string;

export type SessionListing = { 
/**
 * A turn is going on.
 */
busy: boolean, 
/**
 * A question waits for the person.
 */
needsAnswer: boolean, id: SessionId, title: string, updatedAt: number, 
/**
 * False for one that only holds the runs of scripts or readers.
 */
hasMessages: boolean, };

/**
 * The fields that some reviews took out of the queue.
 */
export type Settled = { count: number, 
/**
 * The first of them.
 */
entries: Array<QueueEntry>, 
/**
 * To forget these puts them back.
 */
lessons: Array<number>, };

export type ShownCell = { text: string, 
/**
 * A number, or money.
 */
isFigure: boolean, };

export type Skill = { name: string, 
/**
 * On one line.
 */
description: string, 
/**
 * Its `SKILL.md`, where it was found.
 */
path: string, inWorkspace: boolean, 
/**
 * It is left out of the prompt, for the user to ask for.
 */
onRequest: boolean, 
/**
 * Why it cannot be used.
 */
problem: string | null, };

export type SnippetPart = { text: string, matched: boolean, };

/**
 * The first 128 bits of a BLAKE3 hash, written `source:HEX`.
 */
export type SourceId = string;

/**
 * Half-open, in code points.
 */
export type Span = [number, number];

/**
 * A run that goes on in the background.
 */
export type Started = { session: SessionId, run: RunId, };

/**
 * A `column` is its index in the field's definition.
 */
export type TableAction = { "type": "cell", row: RowId, column: number, action: ReviewAction, } | { "type": "keepRow", row: RowId, } | { "type": "removeRow", row: RowId, } | { "type": "addRow", after: RowId | null, } | { "type": "mergeRows", row: RowId, } | { "type": "repoint", column: number, heading: number, } | { "type": "confirm" } | { "type": "revert", row: RowId, column: number | null, };

/**
 * Something that speaks for or against a table. A `row` is an index into the rows that were checked.
 */
export type TableCheck = { "kind": "sum", column: string, sum: number, printed: number, label: string, span: Span | null, holds: boolean, } | { "kind": "products", quantity: string, price: string, amount: string, } | { "kind": "product", row: number, quantity: number, price: number, amount: number, } | { "kind": "balances", column: string, } | { "kind": "balance", row: number, expected: number, printed: number, } | { "kind": "doubled", row: number, } | { "kind": "unsure", row: number, } | { "kind": "unread", span: Span | null, } | { "kind": "unproven" } | { "kind": "rival", span: Span, };

export type TablePage = { columns: Array<ColumnView>, 
/**
 * All that the table has in the source, from left to right.
 */
headings: Array<Heading>, total: number, offset: number, rows: Array<RowView>, checks: Array<CheckView>, 
/**
 * The row and column of the first things to decide, in order. A doubtful row has no column.
 */
doubts: Array<[number, number | null]>, doubtCount: number, 
/**
 * A script gets its rows.
 */
counts: boolean, };

export type TableRow = { 
/**
 * Its place in the source, by which it is known. It is empty for a row that stands nowhere.
 */
span: Span, 
/**
 * One for each column, in the caller's order. An empty cell is absent.
 */
cells: { [key in string]: JudgedField }, };

/**
 * A share is `None` when it would be of nothing.
 */
export type TableScore = { 
/**
 * Labelled with rows, and not as absent.
 */
present: number, accepted: number, 
/**
 * Best guesses, accepted or not, with every cell right.
 */
exact: number, 
/**
 * Tables present that were reported absent.
 */
lost: number, 
/**
 * In accepted tables: the correct cells, and the greater of the cells given and the cells expected.
 */
correctCells: number, acceptedCells: number, 
/**
 * The F1 of the best guess's cells, averaged over the tables present.
 */
f1: number | null, 
/**
 * Correct cells ÷ accepted cells.
 */
precision: number | null, };

export type TableSort = { 
/**
 * `None`: the rows' titles, or with `by_confidence` each row's least confident value.
 */
column: string | null, byConfidence: boolean, descending: boolean, };

export type TableView = { sort?: TableSort, 
/**
 * Only rows with this in a cell.
 */
text?: string, 
/**
 * Only rows with an open field or a failure.
 */
needsAttention: boolean, };

export type Tally = { calls: number, 
/**
 * How many there will be, if that is known.
 */
expected: number | null, finished: number, failed: number, 
/**
 * Calls that were answered from what their readers said before.
 */
kept: number, 
/**
 * Fields that it put up for review.
 */
doubtful: number, 
/**
 * The text that its tools returned.
 */
toolBytes: number, 
/**
 * Its readers' usage, if it called any.
 */
usage: Usage | null, };

/**
 * The headings of the columns that make each line of a sheet an input.
 */
export type TextColumn = { text: string, 
/**
 * With none, a line is known by its file and its number.
 */
id?: string, };

export type ThresholdOutcome = { threshold: number, correct: number, wrong: number, abstained: number, };

/**
 * What was understood.
 */
export type Timing = { cron: string, 
/**
 * The cron pattern, put back into words.
 */
meaning: string, 
/**
 * The next few times. The first may have passed, if it is still to have its turn.
 */
upcoming: Array<number>, };

/**
 * A tool, for the script editor.
 */
export type ToolCompletion = { name: string, description: string, schema: JsonValue, };

export type ToolDefinition = { 
/**
 * As its server spells it.
 */
name: string, description: string, inputSchema: JsonValue, outputSchema: JsonValue | null, 
/**
 * `readOnlyHint` is true.
 */
readOnly: boolean, 
/**
 * `openWorldHint` is present and true.
 */
openWorld: boolean, 
/**
 * Why the tool cannot be called, if its declaration is broken.
 */
problem: string | null, };

/**
 * How far a call has come, in its server's own unit.
 */
export type ToolProgress = { server: string, session: SessionId | null, done: number, total: number | null, message: string | null, };

export type Topic = "sessions" | "servers" | "settings" | "reviews" | "scripts" | "permissions";

/**
 * What a turn or a session has used.
 */
export type Totals = { chat: Usage, 
/**
 * Extractors and classifiers.
 */
specialists: Usage, total: Usage, };

/**
 * The calls that share a name, a script line and a status.
 */
export type TraceGroup = { name: string, line: number | null, status: CallStatus, count: number, first: number, startMs: number, endMs: number, cost: number | null, };

export type TranscriptFormat = "markdown" | "json";

export type TriedTool = { session: SessionId, run: RunId, source: SourceId, text: string, images: Array<ImageData64>, isError: boolean, ms: number, };

export type TurnActivity = "preparing" | "summarising" | "replying" | "calling";

/**
 * A turn as it stands, for a front end that comes in late.
 */
export type TurnState = { activity: TurnActivity, 
/**
 * The reply so far.
 */
progress: Array<ReplyProgress>, 
/**
 * That of the last `replyProgress` event that `progress` holds.
 */
sequence: number, };

export type UpdateReport = { added: number, changed: number, 
/**
 * The fields of the whole collection that wait for a review.
 */
open: number, 
/**
 * Files with another name, or that are back.
 */
renamed: number, removed: number, 
/**
 * Unchanged rows that were read: for a new field, after a passing fault, or again on request.
 */
reread: number, 
/**
 * Why each of the files that it read gave no text.
 */
unreadable: Array<string>, 
/**
 * Readback's own exports in the folder, which it left out.
 */
exports: Array<string>, 
/**
 * Why it fell short. The next update takes up the rest.
 */
error?: ApiError, };

/**
 * Tokens used. `input` leaves out the cached ones.
 */
export type Usage = { input: number, output: number, cacheRead: number, cacheWrite: number, 
/**
 * US dollars; `None` when the price is unknown.
 */
cost: number | null, };
