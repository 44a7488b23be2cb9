// `TextEncoder` and `TextDecoder`.

const { native } = import.meta;

export class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(text = "") {
    return native.encodeUtf8(String(text));
  }

  encodeInto(text, destination) {
    const bytes = this.encode(text);
    let written = Math.min(bytes.length, destination.length);
    while ((bytes[written] & 0xc0) === 0x80) written--; // Back to the start of a character.
    const fitting = bytes.subarray(0, written);
    destination.set(fitting);
    return { read: new TextDecoder("utf-8", { ignoreBOM: true }).decode(fitting).length, written };
  }
}

function bytesOf(input) {
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  if (input instanceof ArrayBuffer) return new Uint8Array(input);
  throw new TypeError("decode() takes an ArrayBuffer or a view of one, such as a Uint8Array.");
}

export class TextDecoder {
  #unfinished;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    this.encoding = native.encodingName(String(label));
    if (!this.encoding) throw new RangeError(`"${label}" is not a known text encoding.`);
    this.fatal = Boolean(fatal);
    this.ignoreBOM = Boolean(ignoreBOM);
  }

  decode(input = new Uint8Array(), { stream = false } = {}) {
    const decode = this.#unfinished ?? native.createDecoder(this.encoding, this.fatal, this.ignoreBOM);
    this.#unfinished = stream ? decode : undefined;
    return decode(bytesOf(input), !stream);
  }
}
