// Spans count code points. JavaScript and the editor count UTF-16 units, two for each emoji.

export interface Offsets {
  toUnits: (codePoint: number) => number;
  toCodePoints: (unit: number) => number;
}

/** For `text`, which begins at code point `start` of its source. */
export function offsetsOf(text: string, start: number): Offsets {
  const pairs = Array.from(text.matchAll(/[\u{10000}-\u{10FFFF}]/gu), (match) => match.index);
  const countPairs = (isPast: (unit: number, before: number) => boolean) => {
    const first = pairs.findIndex(isPast);
    return first < 0 ? pairs.length : first;
  };
  return {
    toUnits: (codePoint) => codePoint - start + countPairs((unit, before) => unit - before >= codePoint - start),
    toCodePoints: (position) => start + position - countPairs((unit) => unit >= position),
  };
}
