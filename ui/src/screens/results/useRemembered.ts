import { useState } from "react";

const remembered = new Map<string, unknown>();

/** State that outlasts its screen, so that a table is as it was left after a look at one of its cells. */
export function useRemembered<Value>(key: string, initial: Value) {
  const [value, setValue] = useState(remembered.has(key) ? (remembered.get(key) as Value) : initial);
  function remember(changed: Value) {
    remembered.set(key, changed);
    setValue(changed);
  }
  return [value, remember] as const;
}
