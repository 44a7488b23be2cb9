// The waterfall's rows, worked out from counts alone so that no call needs loading.
import type { CallStatus, TraceGroup } from "@/api";
import type { Row } from "./focus";

export interface ToolCalls {
  name: string;
  count: number;
  byStatus: Partial<Record<CallStatus, number>>;
  startMs: number;
  endMs: number;
  cost: number | null;
}

export interface Section extends ToolCalls {
  isOpen: boolean;
  /** Its heading's place in the list. */
  top: number;
}

/** In the order of each tool's first call. */
export function byTool(groups: TraceGroup[]): ToolCalls[] {
  const tools = new Map<string, ToolCalls>();
  for (const { name, status, count, startMs, endMs, cost } of groups) {
    const tool = tools.get(name) ?? { name, count: 0, byStatus: {}, startMs, endMs, cost: null };
    tools.set(name, {
      name,
      count: tool.count + count,
      byStatus: { ...tool.byStatus, [status]: (tool.byStatus[status] ?? 0) + count },
      startMs: Math.min(tool.startMs, startMs),
      endMs: Math.max(tool.endMs, endMs),
      cost: cost === null ? tool.cost : (tool.cost ?? 0) + cost,
    });
  }
  return [...tools.values()];
}

export function layOut(tools: ToolCalls[], isOpen: (tool: ToolCalls) => boolean) {
  let count = 0;
  const sections = tools.map((tool): Section => {
    const section = { ...tool, isOpen: isOpen(tool), top: count };
    count += 1 + (section.isOpen ? tool.count : 0);
    return section;
  });
  return {
    count,
    at(place: number): { section: Section; index?: number } {
      const section = sections.reduce((last, next) => (next.top <= place ? next : last));
      return { section, index: place === section.top ? undefined : place - section.top - 1 };
    },
    placeOf({ name, index }: Row): number | undefined {
      const section = sections.find((section) => section.name === name);
      if (!section?.isOpen || index === undefined) return section?.top;
      return section.top + 1 + Math.min(index, section.count - 1);
    },
  };
}

/** `mcp__shop__list_orders` as its server and its own name. */
export function splitToolName(id: string): { server?: string; tool: string } {
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(id) ?? [];
  return { server, tool: tool ?? id };
}
