import { useEffect, useState, type ComponentType } from "react";

/** As React's `lazy`, but without Suspense, which holds a fallback for 300 ms however soon the code arrives. */
export function loadedOnUse<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  let module: { default: ComponentType<Props> } | undefined;
  return function LoadedOnUse(props: Props) {
    const [loaded, setLoaded] = useState(module);
    useEffect(() => {
      const fail = (error: unknown) =>
        setLoaded(() => {
          throw error;
        });
      load().then((arrived) => setLoaded((module = arrived)), fail);
    }, []);
    return loaded && <loaded.default {...props} />;
  };
}
