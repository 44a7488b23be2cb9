import * as tanstack from "@tanstack/react-query";
import type { ApiError, Event, Topic } from "./bindings";
import { call, type CommandName, type Params, type Result } from "./commands";
import { onEvents } from "./events";

/** What makes a result stale: a changed topic, or any event that passes a test. */
export type Trigger = Topic | ((event: Event) => boolean);

interface QueryOptions {
  on?: Trigger[];
  /** Shows the last result while one for new parameters loads, as suits paging and search. */
  keepPrevious?: boolean;
  /** The result never changes, so one that is cached is not fetched again. */
  immutable?: boolean;
}

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: ApiError;
    queryMeta: { on: Trigger[] };
  }
}

/** The least time between two fetches of a query that a stream of events keeps making stale. */
const REFRESH_PAUSE_MS = 100;

/** When another process writes to the record, nobody knows what it wrote, and every trigger but these fires. */
const OUTSIDE_THE_RECORD: Trigger[] = ["servers", "settings", "permissions"];

const client = new tanstack.QueryClient({
  defaultOptions: { queries: { networkMode: "always", retry: false, gcTime: 30_000 } },
});

/** Keeps queries current for the life of the page. */
export function followEvents() {
  onEvents((batch) => {
    const recordChanged = batch.some(({ type }) => type === "recordChanged");
    const fires = (trigger: Trigger) =>
      (recordChanged && !OUTSIDE_THE_RECORD.includes(trigger)) ||
      batch.some(
        typeof trigger === "function" ? trigger : (event) => event.type === "changed" && event.topic === trigger,
      );
    for (const query of client.getQueryCache().getAll()) {
      // Views that share a query may each name other triggers.
      const askers = [query, ...query.observers.map(({ options }) => options)];
      if (askers.some(({ meta }) => meta?.on.some(fires))) void refresh(query);
    }
  });
}

/** Queries being refreshed, and whether each went stale again meanwhile. */
const staleAgain = new Map<tanstack.Query, boolean>();

/** One fetch at a time, and always one that starts after the last event. */
async function refresh(query: tanstack.Query) {
  const refreshing = staleAgain.has(query);
  staleAgain.set(query, true);
  if (refreshing) return;
  while (staleAgain.get(query)) {
    await query.promise?.catch(() => undefined);
    staleAgain.set(query, false);
    const began = performance.now();
    await client.invalidateQueries({ queryKey: query.queryKey, exact: true });
    // A slow query rests longer, so that watching a large run does not slow the run.
    const pause = Math.max(REFRESH_PAUSE_MS, 3 * (performance.now() - began));
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  staleAgain.delete(query);
}

function queryOptions<Name extends CommandName>(name: Name, params: Params<Name> | undefined, on: Trigger[] = []) {
  return { queryKey: [name, params], queryFn: () => call(name, params as Params<Name>), meta: { on } };
}

export type Query<Data> = tanstack.UseQueryResult<Data, ApiError>;

/** A command's result, cached and fetched again on its triggers. With `undefined` for `params` it waits. */
export function useQuery<Name extends CommandName>(
  name: Name,
  params: Params<Name> | undefined,
  { on, keepPrevious, immutable }: QueryOptions = {},
): Query<Result<Name>> {
  return tanstack.useQuery(
    {
      ...queryOptions(name, params, on),
      enabled: params !== undefined,
      staleTime: immutable ? Infinity : 0,
      placeholderData: keepPrevious ? tanstack.keepPreviousData : undefined,
    },
    client,
  );
}

/** Loads what a later `useQuery` will ask for, so that it shows at once. A failure is left for that query to meet. */
export function prefetch<Name extends CommandName>(
  name: Name,
  params: Params<Name>,
  options: QueryOptions = {},
  onLoaded?: (result: Result<Name>) => void,
) {
  const query = { ...queryOptions(name, params, options.on), staleTime: options.immutable ? Infinity : 0 };
  client.fetchQuery(query).then(onLoaded, () => undefined);
}

/** Gives a query the fresh result that another command brought. */
export function remember<Name extends CommandName>(name: Name, params: Params<Name>, result: Result<Name>) {
  client.setQueryData<unknown>([name, params], result);
}
