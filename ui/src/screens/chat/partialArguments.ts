const SCRIPT_SO_FAR = /^\s*\{\s*"code"\s*:\s*("(?:[^"\\]+|\\u[\da-fA-F]{4}|\\["\\/bfnrt])*)/;

/** The script in a call's unfinished JSON, or else that JSON as it is. */
export function readablePartialArguments(json: string): string {
  const openString = SCRIPT_SO_FAR.exec(json)?.[1];
  try {
    return openString ? (JSON.parse(`${openString}"`) as string) : json;
  } catch {
    return json;
  }
}
