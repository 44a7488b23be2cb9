// The body of a function that finds what a user would mean by `name`, among the elements that match `selector`.
const [selector, name] = arguments;
const scope = [...document.querySelectorAll("[role=dialog], [role=menu]")].at(-1) ?? document;
const shown = [...scope.querySelectorAll(selector)].filter((element) => element.getClientRects().length > 0);
const words = (element) => {
  const copy = element.cloneNode(true);
  copy.querySelectorAll(".keys, select, textarea").forEach((part) => part.remove());
  return copy.textContent.replace(/\s+/g, " ").trim();
};
const names = (element) =>
  [element.getAttribute("aria-label"), ...[...(element.labels ?? [element])].map(words), words(element), element.placeholder].filter(Boolean);
const tests = [(text) => text === name, (text) => text.startsWith(name), (text) => text.includes(name)];
const matches = name === null ? shown : tests.map((test) => shown.filter((element) => names(element).some(test))).find((some) => some.length);
// While the best match is not ready, a looser one must not stand in for it.
const found = matches?.find((element) => !element.disabled && element.ariaBusy !== "true");
found?.scrollIntoView({ block: "nearest" });
return found ?? null;
