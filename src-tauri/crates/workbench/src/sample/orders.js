// Reads these fields from each file in the folder, on this computer.
const fields = {
  order: { type: "text", description: "Order number" },
  total: { type: "money", description: "Order total" },
  delivery: { type: "date", description: "Delivery date" },
  carrier: { type: "text", description: "Carrier" },
};

async function readFile(file) {
  const note = await tools.read({ path: file }).catch((e) => e);
  if (note instanceof Error) return { file, skipped: note.message };
  // A value in doubt is null here, and waits in Review.
  const options = { model: "local/extractor", label: file };
  const { values } = await extract(note, fields, options).catch(skip);
  return { file, ...values };
}

// A file that cannot be read spares the others.
function skip(error) {
  if (!error.message.startsWith("Could not read")) throw error;
  return { values: { skipped: error.message } };
}

const names = (await tools.ls({ path: "." })).split("\n");
const files = names.filter((name) => !/^\.|\/$/.test(name));
return Promise.all(files.map(readFile));
