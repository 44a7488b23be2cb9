const FENCE = /^\s*(`{3,}|~{3,})(.*)$/;

/**
 * Cuts growing Markdown where nothing that follows can change what came before, so that only the last piece needs
 * drawing again: at a blank line outside code, when the next line is not indented.
 */
export function markdownBlocks(text: string): string[] {
  const blocks: string[][] = [[]];
  let openFence: string | undefined;
  let afterBlank = false;
  for (const line of text.split("\n")) {
    if (afterBlank && !openFence && /^\S/.test(line)) blocks.push([]);
    blocks.at(-1)?.push(line);
    const [, fence, rest] = FENCE.exec(line) ?? [];
    if (!openFence) openFence = fence;
    else if (fence?.startsWith(openFence) && !rest?.trim()) openFence = undefined;
    afterBlank = !line.trim();
  }
  return blocks.map((lines) => lines.join("\n"));
}
