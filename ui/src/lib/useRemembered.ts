import { useState } from "react";

const remembered = new Map<string, unknown>();

/** State that outlasts its screen, such as a table's order or a half-filled form. It is held in memory alone. */
export function useRemembered<Value>(key: string, initial: Value) {
  const [value, setValue] = useState(remembered.has(key) ? (remembered.get(key) as Value) : initial);
  function remember(changed: Value) {
    remembered.set(key, changed);
    setValue(changed);
  }
  return [value, remember] as const;
}

/** Forgets each key that starts with `prefix`. */
export function forget(prefix: string) {
  for (const key of remembered.keys()) if (key.startsWith(prefix)) remembered.delete(key);
}
