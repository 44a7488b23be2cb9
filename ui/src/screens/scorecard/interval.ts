/** Wilson's 95% interval for `count` of `total`. It stays honest for small samples, and for none or all. */
export function wilson(count: number, total: number): [low: number, high: number] {
  if (total === 0) return [0, 1];
  const z = 1.959964;
  const middle = (count + z ** 2 / 2) / (total + z ** 2);
  const margin = (z / (total + z ** 2)) * Math.sqrt((count * (total - count)) / total + z ** 2 / 4);
  return [Math.max(0, middle - margin), Math.min(1, middle + margin)];
}
