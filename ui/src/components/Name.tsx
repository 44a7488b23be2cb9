import { Fragment } from "react";

/** A field's name, which wraps between its words. Names often differ only at their ends, so they are not cut there. */
export function Name({ children }: { children: string }) {
  return children
    .replace(/[_.]|\p{Ll}(?=\p{Lu})/gu, "$&\n")
    .split("\n")
    .map((word, at) => (
      <Fragment key={at}>
        {at > 0 && <wbr />}
        {word}
      </Fragment>
    ));
}
