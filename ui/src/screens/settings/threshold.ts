/** Reads `0.85`, `0,85` or `85%`. Empty text is `null`, which means the default. */
export function parseThreshold(text: string): number | null {
  if (!text.trim()) return null;
  const [, digits, percent] = /^(\d*[.,]?\d+)\s*(%?)$/.exec(text.trim()) ?? [];
  const value = Number(`${digits?.replace(",", ".")}${percent ? "e-2" : ""}`);
  if (!(value <= 1)) throw new Error("Write a number from 0 to 1.");
  return value;
}
