// Reads these fields from each file in the folder, on this computer.
const fields = {};

async function readFile(file) {
  const note = await tools.read({ path: file }).catch((e) => e);
  if (typeof note !== "string") {
    return { file, skipped: note.message ?? "An image" };
  }
  // A value in doubt is null here, and waits in Review.
  const options = { model: "local/extractor", label: file };
  const { values } = await extract(note, fields, options);
  return { file, ...values };
}

const names = (await tools.ls({ path: "." })).split("\n");
const files = names.filter((name) => !/^\.|\/$/.test(name));
return Promise.all(files.map(readFile));
