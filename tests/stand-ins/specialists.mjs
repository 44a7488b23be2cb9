// Strict stand-ins for the hosted readers. Each route refuses what its service's documents say that it refuses.
// They judge nothing: their answers come from the options.
import { createServer } from "node:http";

const KEY = "Bearer rig-secret-key";
const EXTRACTOR_KEYS = {
  text: [],
  number: ["unit", "integer", "decimals"],
  date: ["null_threshold"],
  time: ["null_threshold"],
  datetime: ["null_threshold"],
  duration: ["unit", "integer", "decimals", "null_threshold"],
  list: ["items", "unit", "decimals"],
};

class Refusal extends Error {
  constructor(status, code, message) {
    super(message);
    Object.assign(this, { status, code });
  }
}
function demand(holds, status, code, message) {
  if (!holds) throw new Refusal(status, code, message);
}
const hasOnly = (object, keys) => Object.keys(object).every((key) => keys.includes(key));

function classify({ state, questions, ...rest }, { answers }) {
  demand(state !== undefined && hasOnly(rest, ["model", "images", "assets"]), 422, 5006, "Unknown key");
  demand(Object.keys(questions).length <= 64, 400, 3030, "Too many questions");
  demand(
    Object.keys(rest.assets ?? {}).every((name) => JSON.stringify(state).includes(name)),
    400,
    3030,
    "Unused asset",
  );
  const answer = ([id, { type, criteria, instructions, ...unknown }]) => {
    demand(/^[\w.-]{1,100}$/.test(id) && instructions && hasOnly(unknown, []), 400, 5006, "Bad question");
    demand(["choice", "score", "noul"].includes(type), 400, 5006, "Unknown question type");
    if (answers[id]) return [id, answers[id]];
    if (type === "noul") return [id, { type, noul: 0.25 }];
    if (type === "score") return [id, { type, score: 1.2, confidence: 0.4, legend: {}, probabilities: {} }];
    const labels = Object.keys(criteria);
    const choice = labels.find((label) => JSON.stringify(state).includes(label)) ?? labels[0];
    const shares = labels.toReversed().map((label) => [label, label === choice ? 0.9 : 0.1 / (labels.length - 1)]);
    return [id, { type, choice, probabilities: Object.fromEntries(shares), confidence: 0.8 }];
  };
  return Object.fromEntries(Object.entries(questions).map(answer));
}

function extract({ state, fields, reference_date, ...rest }, { answers }) {
  demand(typeof state === "string" && state && hasOnly(rest, ["model"]), 422, 5006, "Bad input");
  demand(/^\d{4}-\d\d-\d\d$/.test(reference_date), 400, 5006, "Bad reference_date");
  const answer = ([name, { type, instructions, ...keys }]) => {
    demand(/^[A-Za-z_][\w.-]{0,63}$/.test(name), 422, 3030, "Bad field name");
    demand(EXTRACTOR_KEYS[type] && hasOnly(keys, EXTRACTOR_KEYS[type]), 400, 5006, "Bad field");
    demand(type !== "list" || ["text", "number", "date"].includes(keys.items), 400, 3030, "Bad items");
    const given = [answers[name] ?? answers[instructions] ?? []].flat().find(({ when = "" }) => state.includes(when));
    return [name, { type, value: null, confidence: 0.99, ...given }];
  };
  return Object.fromEntries(Object.entries(fields).map(answer));
}

/** The model's output, in the envelope of the route. */
function serve(url, headers, body, options) {
  const [, ownModel] = url.match(/\/@cf\/cloudflare\/([\w-]+)$/) ?? [];
  const isGatewayHost = url.includes("/workers-ai/");
  const key = isGatewayHost ? !headers.authorization && headers["cf-aig-authorization"] : headers.authorization;
  demand(key === KEY || url.startsWith("/self-hosted"), 401, 10000, `Authentication error for ${key}`);
  demand(ownModel || url.endsWith("/ai/run") || url.endsWith("/v1/systemone"), 400, 7000, "No route");
  demand(ownModel ? body.model === ownModel : body.model, 400, 5006, "Bad model");
  const input = url.endsWith("/ai/run") ? body.input : body;
  demand(Buffer.byteLength(JSON.stringify(input.state)) <= options.mostBytes, 413, 3006, "Request too large");
  const isJevs = ({ format }) => ["png", "jpeg"].includes(format);
  demand(Object.values(input.assets ?? {}).every(isJevs), 422, 5006, "Bad asset format");
  demand(!ownModel || (input.images ?? []).length <= (ownModel === "clef-2" ? 32 : 4), 400, 5006, "Too many items");
  const output = {
    model: `${body.model}-1`,
    answers: (input.fields ? extract : classify)(input, options),
    usage: { input_tokens: 1000, output_tokens: 0, ...options.usage },
  };
  if (url.endsWith("/systemone")) return output;
  return { success: true, errors: [], result: ownModel ? output : { state: "Completed", result: output } };
}

function streamChat(response, content) {
  const chunks = [
    { choices: [{ index: 0, delta: { role: "assistant", content }, finish_reason: "stop" }] },
    { choices: [], usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 } },
  ];
  const event = (chunk) =>
    `data: ${JSON.stringify({ id: "c", object: "chat.completion.chunk", created: 0, model: "m", ...chunk })}\n\n`;
  response.writeHead(200, { "content-type": "text/event-stream" }).end(`${chunks.map(event).join("")}data: [DONE]\n\n`);
}

/**
 * answers: by field or question. A field's may be a list, in which the first whose `when` is in the state counts.
 * quota: answers before the daily allowance is spent. busy: how many requests at first get a passing 429.
 * mostBytes: the longest state. usage: more keys for `usage`. chatReply: what the chat model says.
 */
export async function startSpecialists(given) {
  const options = { answers: {}, quota: Infinity, busy: 0, mostBytes: Infinity, ...given };
  const seen = [];
  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    const body = JSON.parse(Buffer.concat(await request.toArray()));
    const reply = (status, json) =>
      response.writeHead(status, { "content-type": "application/json", "retry-after": "0" }).end(JSON.stringify(json));
    seen.push({ url, headers, body });
    if (url.endsWith("/chat/completions")) return streamChat(response, options.chatReply);
    try {
      demand(seen.length > options.busy, 429, 3040, "Out of capacity");
      demand(seen.length <= options.quota, 429, 4006, "You have used up your allowance for today");
      reply(200, serve(url, headers, body, options));
    } catch (refusal) {
      if (!(refusal instanceof Refusal)) throw refusal;
      const { status, code, message } = refusal;
      reply(
        status,
        url.endsWith("/systemone") ? { detail: message } : { success: false, errors: [{ code, message }], result: {} },
      );
    }
  });
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}
