import { ImageOff } from "lucide-react";
import { memo, useRef, type ComponentProps, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import rehypeHighlight from "rehype-highlight";
import remarkGfm from "remark-gfm";
import { openLink } from "@/api";
import { markdownBlocks } from "@/lib/markdownBlocks";
import { CopyButton } from "./Button";
import { attempt } from "./Toasts";
import "./Markdown.css";

/** Longer text is shown as it is, since parsing it would stall the window. */
const MAX_PARSED_LENGTH = 100_000;

// Made once: the plugin would otherwise register every language again for each message.
const highlight = rehypeHighlight();
const REHYPE_PLUGINS = [() => highlight];
const REMARK_PLUGINS = [remarkGfm];

/** Only a web address is a link, and it opens in the browser. */
function Link({ href, children }: { href?: string; children?: ReactNode }) {
  if (!href || !/^https?:\/\//i.test(href)) return children;
  return (
    <a
      href={href}
      title={href}
      onClick={(event) => {
        event.preventDefault();
        void attempt(() => openLink(href));
      }}
    >
      {children}
    </a>
  );
}

function CodeBlock({ children }: ComponentProps<"pre">) {
  const block = useRef<HTMLPreElement>(null);
  return (
    <div className="markdown-code">
      <pre ref={block} className="well" tabIndex={0}>
        {children}
      </pre>
      <CopyButton label="Copy code" text={() => block.current?.textContent ?? ""} />
    </div>
  );
}

const COMPONENTS: Components = {
  a: Link,
  pre: CodeBlock,
  // Loading an image would tell its host whatever the address holds.
  img: ({ src, alt }) => (
    <span className="markdown-image" title="Images from the web are not loaded">
      <ImageOff /> <Link href={src}>{alt || src}</Link>
    </span>
  ),
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "To do"} />,
  table: ({ children }) => (
    <div className="markdown-table" tabIndex={0}>
      <table className="table">{children}</table>
    </div>
  ),
};

const Piece = memo(function Piece({ text }: { text: string }) {
  if (text.length > MAX_PARSED_LENGTH) return <pre>{text}</pre>;
  return (
    <ReactMarkdown remarkPlugins={REMARK_PLUGINS} rehypePlugins={REHYPE_PLUGINS} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  );
});

/** A block of code in colour. */
export function Highlighted({ language, text }: { language: string; text: string }) {
  const longestRun = [...text.matchAll(/`+/g)].reduce((longest, [run]) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return <Markdown text={`${fence}${language}\n${text.trimEnd()}\n${fence}`} />;
}

/** Markup in `text` stays text. While it is `streaming`, only its last block is drawn again. */
export function Markdown({ text, streaming }: { text: string; streaming?: boolean }) {
  return (
    <div className="markdown">
      {(streaming ? markdownBlocks(text) : [text]).map((piece, index) => (
        <Piece key={index} text={piece} />
      ))}
    </div>
  );
}
