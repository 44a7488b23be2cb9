// Runs the hosted stand-ins for a Rust test. Its first line of input holds the options, and it prints its address.
// Each further line is answered with what it has seen. It ends with its input.
import { createInterface } from "node:readline";
import { startServices } from "./services.mjs";

let services;
for await (const line of createInterface({ input: process.stdin })) {
  const answer = services ? services.seen : (services = await startServices(JSON.parse(line))).url;
  console.log(JSON.stringify(answer));
}
process.exit();
