// Runs the hosted stand-ins for a Rust test. Its first line of input holds the options, and it prints its address.
// Each further line is answered with what it has seen. It ends with its input.
import { createInterface } from "node:readline";
import { startServices } from "./services.mjs";
import { startSpecialists } from "./specialists.mjs";

const start = (options) => (options.specialists ? startSpecialists(options.specialists) : startServices(options));

let services;
for await (const line of createInterface({ input: process.stdin })) {
  const answer = services ? services.seen : (services = await start(JSON.parse(line))).url;
  console.log(JSON.stringify(answer));
}
process.exit();
