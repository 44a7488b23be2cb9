// Figures as the window writes them.

const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const threeDigits = (value: number) => String(Number(value.toPrecision(3)));

export const formatCount = (count: number) => whole.format(count);

/** `12.3K`, for tokens and badges. */
export const formatCompact = (count: number) => short.format(count);

export const plural = (count: number, one: string, many = `${one}s`) =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

export const formatPercent = (fraction: number) => `${Math.round(fraction * 100)}%`;

export function formatBytes(bytes: number): string {
  const units = ["B", "KB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${threeDigits(bytes / 1000 ** power)} ${units[power]}`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${ms < 10 ? Number(ms.toFixed(1)) : Math.round(ms)} ms`;
  if (ms < 60_000) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** US dollars. An unknown price is never shown as zero. */
export function formatCost(dollars: number | null | undefined): string {
  if (dollars == null) return "price unknown";
  if (dollars === 0) return "$0";
  if (dollars < 0.0001) return "<$0.0001";
  return `$${dollars.toFixed(dollars < 0.1 ? 4 : 2)}`;
}

/** `now`, `5m`, `3h`, `2d`, then the date. */
export function formatAge(timeMs: number, nowMs = Date.now()): string {
  const minutes = Math.floor((nowMs - timeMs) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h`;
  if (minutes < 30 * 24 * 60) return `${Math.floor(minutes / (24 * 60))}d`;
  return new Date(timeMs).toLocaleDateString(undefined, { month: "short", year: "numeric" });
}

const MOMENT = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

/** `4 Jan, 21:45`, which tells apart things of one name. */
export const formatMoment = (timeMs: number) => MOMENT.format(timeMs);

export const fileName = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? path;
