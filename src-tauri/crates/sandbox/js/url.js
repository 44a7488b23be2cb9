// `URL` and `URLSearchParams`.

const { native } = import.meta;

/** For the parameters of a URL: `read()` and `write(query)` on that URL. */
const owners = new WeakMap();

const parseQuery = (query) => native.parseQuery(query.replace(/^\?/, ""));
const writeQuery = (pairs) => pairs.map((pair) => pair.map((part) => native.encodeQueryPart(part)).join("=")).join("&");
const matches = (name, value) => (pair) =>
  pair[0] === String(name) && (value === undefined || pair[1] === String(value));

export class URLSearchParams {
  #own;

  constructor(init = "") {
    if (typeof init !== "object" || init === null) this.#own = parseQuery(String(init ?? ""));
    else
      this.#own = Array.from(init[Symbol.iterator] ? init : Object.entries(init), ([name, value]) => [
        `${name}`,
        `${value}`,
      ]);
  }

  get #pairs() {
    return owners.has(this) ? parseQuery(owners.get(this).read()) : this.#own;
  }

  set #pairs(pairs) {
    this.#own = pairs;
    owners.get(this)?.write(writeQuery(pairs));
  }

  get size() {
    return this.#pairs.length;
  }

  get(name) {
    return this.#pairs.find(matches(name))?.[1] ?? null;
  }

  getAll(name) {
    return this.#pairs.filter(matches(name)).map(([, value]) => value);
  }

  has(name, value) {
    return this.#pairs.some(matches(name, value));
  }

  append(name, value) {
    this.#pairs = [...this.#pairs, [String(name), String(value)]];
  }

  delete(name, value) {
    this.#pairs = this.#pairs.filter((pair) => !matches(name, value)(pair));
  }

  set(name, value) {
    const first = this.#pairs.findIndex(matches(name));
    const others = this.#pairs.filter((pair) => !matches(name)(pair));
    this.#pairs = others.toSpliced(first < 0 ? others.length : first, 0, [String(name), String(value)]);
  }

  sort() {
    this.#pairs = this.#pairs.toSorted(([a], [b]) => (a < b ? -1 : Number(a > b)));
  }

  forEach(visit, self) {
    for (const [name, value] of this) visit.call(self, value, name, this);
  }

  entries() {
    return this.#pairs.map((pair) => [...pair]).values();
  }

  keys() {
    return this.entries().map(([name]) => name);
  }

  values() {
    return this.entries().map(([, value]) => value);
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  toString() {
    return writeQuery(this.#pairs);
  }
}

const resolve = (href, base) => native.parseUrl(String(href), base === undefined ? undefined : String(base));

function resolveOrThrow(href, base) {
  const resolved = resolve(href, base);
  if (resolved === undefined) throw new TypeError(`Invalid URL: ${href}`);
  return resolved;
}

export class URL {
  #href;
  #searchParams;

  constructor(href, base) {
    this.#href = resolveOrThrow(href, base);
  }

  static canParse(href, base) {
    return resolve(href, base) !== undefined;
  }

  static parse(href, base) {
    return URL.canParse(href, base) ? new URL(href, base) : null;
  }

  static {
    for (const part of "origin protocol username password host hostname port pathname search hash".split(" ")) {
      Object.defineProperty(this.prototype, part, {
        get() {
          return native.urlPart(this.#href, part);
        },
        set(value) {
          this.#href = native.withUrlPart(this.#href, part, String(value)) ?? this.#href;
        },
      });
    }
  }

  get href() {
    return this.#href;
  }

  set href(href) {
    this.#href = resolveOrThrow(href);
  }

  get searchParams() {
    if (!this.#searchParams) {
      this.#searchParams = new URLSearchParams();
      owners.set(this.#searchParams, { read: () => this.search, write: (query) => (this.search = query) });
    }
    return this.#searchParams;
  }

  toString() {
    return this.#href;
  }

  toJSON() {
    return this.#href;
  }
}
