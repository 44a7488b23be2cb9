import { invoke } from "@tauri-apps/api/core";
import { open, save } from "@tauri-apps/plugin-dialog";
import { useEffect, useEffectEvent, useState } from "react";
import { call } from "./commands";

/** Opens an http or https address in the user's browser. */
export const openLink = (url: string) => call("open_link", { url });

export const setZoom = (factor: number) => invoke<null>("set_zoom", { factor });

export const pickFolder = (title: string) => open({ title, directory: true });

export const pickFile = (title: string) => open({ title });

export const pickFiles = async (title: string) => (await open({ title, multiple: true })) ?? [];

export const pickSavePath = (suggestedName: string) => save({ defaultPath: suggestedName });

declare global {
  interface WindowEventMap {
    filedrag: CustomEvent<{ hovering: boolean; paths: string[] }>;
  }
}

/** Takes the paths of files and folders dropped on the window. Returns whether some hover over it. */
export function useDroppedFiles(onDrop: (paths: string[]) => void): boolean {
  const [hovering, setHovering] = useState(false);
  const drop = useEffectEvent(onDrop);
  useEffect(() => {
    const listener = ({ detail }: WindowEventMap["filedrag"]) => {
      setHovering(detail.hovering);
      if (detail.paths.length > 0) drop(detail.paths);
    };
    window.addEventListener("filedrag", listener);
    return () => window.removeEventListener("filedrag", listener);
  }, []);
  return hovering;
}
