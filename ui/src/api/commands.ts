import { invoke } from "@tauri-apps/api/core";
import type { ApiError, Commands } from "./bindings";

export type CommandName = keyof Commands;
export type Params<Name extends CommandName> = Commands[Name]["params"];
export type Result<Name extends CommandName> = Commands[Name]["result"];

/** Runs a workbench command. It rejects with an `ApiError`. */
export async function call<Name extends CommandName>(name: Name, params: Params<Name>): Promise<Result<Name>> {
  try {
    return await invoke<Result<Name>>("dispatch", { name, params });
  } catch (thrown) {
    throw asApiError(thrown);
  }
}

export function asApiError(thrown: unknown): ApiError {
  if (thrown instanceof Error) return { code: "invalid", message: thrown.message };
  if (typeof thrown === "object" && thrown !== null && "code" in thrown) return thrown as ApiError;
  return { code: "invalid", message: String(thrown) };
}
