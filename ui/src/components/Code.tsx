import { defaultKeymap } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { json } from "@codemirror/lang-json";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import CodeMirror from "@uiw/react-codemirror";
import clsx from "clsx";
import { useMemo } from "react";
import "./Code.css";

const LANGUAGES = { javascript, typescript: () => javascript({ typescript: true }), json, text: () => [] };

const HIGHLIGHTING = syntaxHighlighting(
  HighlightStyle.define([
    { tag: [tags.keyword, tags.modifier], color: "var(--syntax-keyword)" },
    { tag: [tags.string, tags.regexp], color: "var(--syntax-string)" },
    { tag: [tags.number, tags.bool, tags.null], color: "var(--syntax-number)" },
    {
      tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.typeName],
      color: "var(--syntax-function)",
    },
    { tag: tags.propertyName, color: "var(--syntax-property)" },
    { tag: tags.comment, color: "var(--text-faint)" },
  ]),
);

/** Mod-Enter is left to the screens, which run the code with it. */
const EDITING_KEYS = keymap.of(defaultKeymap.filter(({ key }) => key !== "Mod-Enter"));

interface CodeProps {
  label: string;
  value: string;
  /** Without it the text is read-only, and its offsets are the string's own, CRLF included. */
  onChange?: (value: string) => void;
  language?: keyof typeof LANGUAGES;
  lineNumbers?: boolean;
  wrap?: boolean;
  placeholder?: string;
  autoFocus?: boolean;
  /** Grows with its text up to this many pixels. Without it, it fills its parent. */
  maxHeight?: number;
  /** Keep the array's identity stable, or the editor is set up anew at each render. */
  extensions?: Extension[];
  onView?: (view: EditorView) => void;
  className?: string;
}

/** Code or long text, to read or edit. It draws only the lines in view. */
export function Code({
  label,
  value,
  onChange,
  language = "text",
  lineNumbers = false,
  wrap = false,
  maxHeight,
  extensions,
  onView,
  className,
  ...rest
}: CodeProps) {
  const editable = onChange !== undefined;
  const allExtensions = useMemo(
    () => [
      extensions ?? [],
      LANGUAGES[language](),
      HIGHLIGHTING,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      wrap ? EditorView.lineWrapping : [],
      editable ? EDITING_KEYS : EditorState.lineSeparator.of("\n"),
    ],
    [extensions, language, label, wrap, editable],
  );
  const setup = useMemo(
    () => ({
      lineNumbers,
      foldGutter: false,
      drawSelection: false,
      syntaxHighlighting: false,
      highlightSelectionMatches: false,
      highlightSpecialChars: editable,
      highlightActiveLine: false,
      highlightActiveLineGutter: editable,
      bracketMatching: editable,
      autocompletion: editable,
      defaultKeymap: false,
    }),
    [lineNumbers, editable],
  );
  return (
    <CodeMirror
      {...rest}
      className={clsx("code", maxHeight === undefined && "code-fills", className)}
      theme="none"
      value={value}
      onChange={onChange}
      editable={editable}
      readOnly={!editable}
      indentWithTab={editable}
      maxHeight={maxHeight === undefined ? undefined : `${maxHeight}px`}
      basicSetup={setup}
      extensions={allExtensions}
      onCreateEditor={onView}
    />
  );
}
