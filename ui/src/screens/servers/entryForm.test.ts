import { expect, test } from "vitest";
import { toEntry, toForm } from "./entryForm";

const awkward = ["", " | ", "two\nlines\r\n", '"quoted"', "'single'", "C:\\new", '{"a": "b"}', "\t"];

test("every value survives an edit beside it", () => {
  const env = Object.fromEntries(awkward.map((value, at) => [`V ${at}`, value]));
  const entry = { type: "stdio", command: "shop", args: awkward, env, description: "a\nb", toolApproval: {} };
  const form = toForm(entry);
  expect(toEntry({ ...form, args: `${form.args}\nmore`, env: `${form.env}\nMORE=1` }, entry)).toEqual({
    ...entry,
    args: [...awkward, "more"],
    env: { ...env, MORE: "1" },
  });
});

test("variables are read as a .env file has them", () => {
  const env = 'export A = "a b"\nKEY="-----BEGIN\nab==\n-----END"\nB=\'c\'\nDIR="C:\\temp\\new"';
  expect(toEntry({ ...toForm({}), env }, {}).env).toEqual({
    A: "a b",
    KEY: "-----BEGIN\nab==\n-----END",
    B: "c",
    DIR: "C:\\temp\\new",
  });
});
