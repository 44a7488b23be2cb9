// The official TypeScript SDK as a client of `readback mcp serve`. `tests/product/serve.rs` sets the home up.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [program, scenario, ...rest] = process.argv.slice(2);
const readback = (...args) => JSON.parse(execFileSync(program, [...args, "--json"], { encoding: "utf8" }));
const clients = [];

async function connect(name, { flags = [], onQuestion } = {}) {
  const client = new Client({ name, version: "1" }, { capabilities: onQuestion ? { elicitation: {} } : {} });
  if (onQuestion) client.setRequestHandler(ElicitRequestSchema, ({ params }, { signal }) => onQuestion(params, signal));
  // A line of output that is no message ends up here.
  client.onerror = (error) => assert.fail(error);
  await client.connect(new StdioClientTransport({ command: program, args: ["mcp", "serve", ...flags], env: process.env }));
  clients.push(client);
  const call = async (name, args, options) => {
    const result = await client.callTool({ name, arguments: args }, undefined, options);
    return { ...result, text: result.content[0].text };
  };
  return { client, call, script: (code, options) => call("codemode", { code }, options) };
}

async function until(check) {
  for (let tries = 0; !check(); tries++) await sleep(tries < 600 ? 100 : assert.fail(`waited in vain for ${check}`));
}

const close = (id) => `await tools.mcp__linear__close_issue({ issueId: "${id}" })`;

const scenarios = {
  async calls() {
    const { client, call, script } = await connect("first-agent");
    const list = await client.listTools();
    assert.deepEqual(list.tools.map(({ name }) => name), ["codemode", "extract", "read_source"]);
    assert.ok(Buffer.byteLength(JSON.stringify(list)) < 4000);
    assert.match(list.tools[0].description, /mcp__linear/);
    assert.deepEqual(readback("session", "list"), [], "connecting alone leaves no session");

    assert.match((await script(`return await api("linear.echo")`)).text, /mcp__linear__echo\(/);
    const sums = await Promise.all([1, 2, 3].map((n) => script(`return (await tools.mcp__linear__echo({ n: ${n} })).n * 7`)));
    assert.deepEqual(sums.map(({ text }) => /\n(\d+)$/.exec(text)[1]), ["7", "14", "21"]);
    assert.equal((await script(`image((await tools.mcp__shop__photo()).content[0])`)).content[1].mimeType, "image/png");
    const failed = await script("\nnull.x");
    assert.ok(failed.isError && failed.text.includes("line 2"), failed.text);
    assert.ok((await call("codemode", {})).isError);
    await assert.rejects(call("mcp__linear__echo", { n: 1 }), /There is no tool/);

    // A result that was cut points to a source, which only its own connection can read.
    const [source] = /source:[0-9a-f]+/.exec((await script(`return "padding ".repeat(9000) + "needle"`)).text);
    assert.match((await call("read_source", { source, find: "needle" })).text, /^1 match/);
    const other = await connect("second-agent");
    for (const refused of [
      await other.call("read_source", { source }),
      await other.call("extract", { source, fields: { total: "money" } }),
      await other.script(`return await readSource("${source}")`),
      await other.script(`return await classify("${source}", { q: { type: "bool", instructions: "Is it?" } })`),
    ]) assert.ok(refused.isError && /This session has no source/.test(refused.text), refused.text);
    const sessions = readback("session", "list");
    assert.deepEqual(sessions.map(({ title }) => title), ["second-agent", "first-agent"]);
    execFileSync(program, ["session", "delete", sessions[0].id]);
    assert.match((await other.script("return 5")).text, /5$/);

    const [reports, stop] = [[], new AbortController()];
    const onprogress = (report) => reports.push(report) && report.message === "2 of 3 calls done" && stop.abort();
    const slow = `for (const ms of [400, 400, 600000]) await tools.mcp__linear__wait({ ms })`;
    await assert.rejects(script(slow, { onprogress, signal: stop.signal }), /abort/i);
    assert.ok(reports.length > 1 && reports.every(({ progress }, at) => at === 0 || progress > reports[at - 1].progress));
    await until(() => readback("runs")[0].status === "cancelled");
    assert.match((await script("return 6")).text, /6$/);
  },

  async questions() {
    const refused = await (await connect("silent")).script(close("no-forms"));
    assert.ok(refused.isError && refused.text.includes("add --allow mcp__linear__close_issue to `readback mcp serve`"), refused.text);
    assert.ok(!(await (await connect("trusted", { flags: ["--allow", "mcp__linear__close*"] })).script(close("by-flag"))).isError);

    let answer;
    const asked = [];
    const { call, script } = await connect("asking", { onQuestion: (question, signal) => asked.push(question) && answer(signal) });
    for (const no of [{ action: "decline" }, { action: "cancel" }, { action: "accept", content: { allow: "always" } }]) {
      answer = () => no;
      assert.match((await script(close("declined"))).text, /The user declined/);
    }
    assert.match(asked[0].message, /close_issue on the server "linear".*\n.*"issueId":"declined"/);
    assert.deepEqual(asked[0].requestedSchema.properties.allow.enum, ["once", "run", "session"]);

    // Giving a call up takes its question back.
    const stop = new AbortController();
    let isWithdrawn = false;
    answer = (signal) => new Promise(() => ((signal.onabort = () => (isWithdrawn = true)), stop.abort()));
    await assert.rejects(script(close("withdrawn"), { signal: stop.signal }));
    await until(() => isWithdrawn);

    answer = () => ({ action: "accept", content: { size: "large" } });
    assert.match((await script("return (await tools.mcp__unruly__choose()).text")).text, /large$/);
    assert.match(asked.at(-1).message, /^The server "unruly" asks/);

    answer = () => ({ action: "accept" });
    await script(close("once"));
    const edited = await call("codemode", { replay: readback("runs")[0].id, code: `${close("once")}; ${close("replay")}` });
    assert.ok(!edited.isError && asked.at(-1).message.includes("This is a replay"), edited.text);
    answer = () => ({ action: "accept", content: { allow: "session" } });
    await script(close("session"));
    answer = () => assert.fail("asked again");
    await script(close("again"));
  },

  async collections() {
    const read = (name) => `return (await readCollection("${name}")).map((row) => row.id).join()`;
    const add = (name, label) =>
      `await extract(await tools.read({ path: "orders/d.txt" }), { carrier: "text" }, { collection: "${name}", label: "${label}" })`;
    const flags = ["--workspace", "."];
    const before = readback("collection", "list");
    const silent = await connect("silent", { flags });
    for (const code of [read("orders"), add("orders", "a.txt")]) {
      const refused = await silent.script(code);
      assert.ok(refused.isError && refused.text.includes("add --allow 'collection:orders'"), refused.text);
    }
    assert.deepEqual(readback("collection", "list"), before);
    assert.doesNotMatch((await silent.script(read("nothing"))).text, /orders/);
    await silent.script(add("mine", "one"));
    assert.match((await silent.script(read("mine"))).text, /one$/);
    const trusted = await connect("trusted", { flags: ["--allow", "collection:ord*"] });
    assert.match((await trusted.script(read("orders"))).text, /a.txt,b.txt,c.txt,d.txt$/);
    assert.ok((await trusted.script(read("mine"))).isError);

    let [answer, asked] = [{ action: "decline" }, 0];
    const { script } = await connect("asking", { flags, onQuestion: () => ++asked && answer });
    const twice = `await Promise.all(["orders", "orders"].map((name) => readCollection(name).catch(() => {}))); ${read("orders")}`;
    assert.match((await script(twice)).text, /The user declined/);
    answer = { action: "accept", content: { allow: "session" } };
    await script(add("orders", "e"));
    assert.match((await script(read("orders"))).text, /d.txt,e$/);
    assert.equal(asked, 2);
    const { id } = readback("permissions", "list").find(({ session }) => session === "asking");
    execFileSync(program, ["permissions", "revoke", id]);
    answer = { action: "decline" };
    assert.match((await script(read("orders"))).text, /The user declined/);
  },

  async recipe() {
    const { call, script } = await connect("claude-code", { flags: ["--workspace", "."] });
    console.log((await script(readFileSync(rest[0], "utf8"))).text);
    const direct = await call("extract", { tool: "read", args: { path: "orders/c.txt" }, fields: { total: "number" } });
    assert.match(direct.text, /"total":1200/);
  },
};

await scenarios[scenario]().finally(() => Promise.all(clients.map((client) => client.close())));
