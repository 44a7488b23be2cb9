import { create } from "zustand";
import type { DownloadProgress } from "./bindings";
import { onEvents } from "./events";

/** By model: the last word on its download, for a view that opens while one is under way. */
export const useDownloads = create<Record<string, DownloadProgress>>(() => ({}));

export function followDownloads() {
  onEvents((batch) => {
    for (const event of batch) {
      if (event.type === "download") useDownloads.setState({ [event.model]: event });
      // A download may have ended with it. One that goes on is soon heard of again.
      else if (event.type === "runEnded") useDownloads.setState({}, true);
    }
  });
}
