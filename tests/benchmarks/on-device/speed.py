"""Times the on-device models beside ONNX Runtime, on the same weights and cores. `scripts/bench-on-device` runs it."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import graphs
import numpy as np
import onnx
import onnxruntime
from huggingface_hub import constants
from onnxruntime.quantization import quantize_dynamic
from tokenizers import ByteLevelBPETokenizer, Tokenizer

ANSWERING = ("deepset/roberta-base-squad2", "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4")
ENTAILMENT = ("MoritzLaurer/deberta-v3-base-zeroshot-v2.0", "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
NOTES = Path(__file__).parent / "notes" / "tuning"
FOUR_FIELDS = {"order_number": "text", "total": "number", "delivery_date": "date", "carrier": "text"}
MORE_FIELDS = {
    **dict.fromkeys(["customer", "vendor", "product", "payment_method", "tracking_number", "city"], "text"),
    **dict.fromkeys(["tax", "discount", "deposit", "quantity"], "number"),
    **dict.fromkeys(["order_date", "return_date"], "date"),
}
# No value here has a label, so every field needs the models.
ORDER = (
    "Thank you for your patience. We packed your purchase 58213 on March 2, 2026 and handed it to Purolator, who "
    "expect to bring it on March 9, 2026. The shelves cost $240.00 and the brackets $18.50, so we took $258.50 from "
    "your card. "
)
PAGE_BYTES = 3000


def prose(size: int) -> str:
    """The topic notes, repeated as far as needed."""
    rows = [json.loads(line) for path in sorted(NOTES.glob("topic_*.jsonl")) for line in path.read_text().splitlines()]
    text = " ".join(row["text"].rstrip(".") + "." for row in rows)
    return (text * (size // len(text) + 1))[:size].rsplit(" ", 1)[0]


def time_ms(work) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1e3


def snapshot(release: tuple[str, str]) -> Path:
    repository, revision = release
    return Path(constants.HF_HUB_CACHE) / f"models--{repository.replace('/', '--')}" / "snapshots" / revision


def sessions(build, release: tuple[str, str], folder: Path) -> dict:
    paths = {kind: folder / f"{build.__name__}-{kind}.onnx" for kind in ("f32", "int8")}
    if not paths["int8"].exists():
        onnx.save(build(snapshot(release)), paths["f32"])
        quantize_dynamic(paths["f32"], paths["int8"], op_types_to_quantize=["MatMul"])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES
    # Its threads would otherwise spin through our turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return {kind: onnxruntime.InferenceSession(path, options) for kind, path in paths.items()}


class Bench:
    def __init__(self, options: argparse.Namespace, home: Path):
        self.options, self.home = options, home
        self.ours = subprocess.Popen([options.passes], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        # This also downloads the weights.
        for job in ("answer", "entail"):
            self.run(job, "Is it ready?", "Yes.")
        folder = snapshot(ANSWERING)
        self.byte_pairs = ByteLevelBPETokenizer(str(folder / "vocab.json"), str(folder / "merges.txt"))
        self.pieces = Tokenizer.from_file(str(snapshot(ENTAILMENT) / "tokenizer.json"))
        self.roberta = sessions(graphs.roberta, ANSWERING, options.graphs)
        self.deberta = sessions(graphs.deberta, ENTAILMENT, options.graphs)

    def run(self, job: str, prompt: str, text: str):
        print(json.dumps({"job": job, "queries": [[prompt, text]]}), file=self.ours.stdin, flush=True)
        return json.loads(self.ours.stdout.readline())["scores"][0]

    def passes(self):
        print("| Pass | Readback | ONNX f32 | ONNX int8 | Log-odds error: Readback, ONNX int8 |\n|---|---|---|---|---|")
        for size in (500, 1600):
            self.both_models(ORDER + prose(size - len(ORDER)))

    def both_models(self, text: str):
        question, statement = "Who is the carrier?", "The carrier is Purolator."
        lead = [0, *self.byte_pairs.encode(question).ids, 2, 2]
        self.compare(
            "RoBERTa",
            self.roberta,
            graphs.roberta_inputs([*lead, *self.byte_pairs.encode(text).ids, 2]),
            lambda logits: (logits - logits[0])[len(lead) : -1],
            lambda: [token[2:] for token in self.run("answer", question, text)],
        )
        self.compare(
            "DeBERTa",
            self.deberta,
            graphs.deberta_inputs(self.pieces.encode(text, statement).ids),
            lambda logits: logits[0] - logits[1],
            lambda: self.run("entail", statement, text),
        )

    def compare(self, name: str, theirs: dict, feed: dict, log_odds, ours):
        runs = [ours] + [lambda session=session: log_odds(session.run(None, feed)[0][0]) for session in theirs.values()]
        # Taking turns shares out any other load.
        turns = [[time_ms(run) for run in runs] for _ in range(self.options.rounds + 1)]
        own, full, small = (statistics.median(times) for times in zip(*turns[1:]))
        errors = ", ".join(f"{np.abs(np.array(runs[at]()) - runs[1]()).mean():.2f}" for at in (0, 2))
        times = f"{own:.0f} ms | {full:.0f} ms ({full / own:.1f}x) | {small:.0f} ms ({small / own:.1f}x)"
        print(f"| {name}, {feed['ids'].size} tokens | {times} | {errors} |")

    def extract(self, texts: list[str], fields: dict) -> tuple[float, int]:
        """The milliseconds and peak resident kilobytes of one `readback extract`, from its start to its exit."""
        (self.home / "in.jsonl").write_text("\n".join(json.dumps({"id": str(at), "text": text}) for at, text in enumerate(texts)))
        (self.home / "fields.json").write_text(json.dumps(fields))
        # GNU time forks from a small process, whereas a child of this one would inherit its peak.
        command = ["/usr/bin/time", "-f", "%M", self.options.readback, "extract", "in.jsonl", "--fields", "fields.json", "--fresh", "--json"]
        start = time.perf_counter()
        done = subprocess.run(command, cwd=self.home, env={**os.environ, "READBACK_HOME": str(self.home)}, capture_output=True, text=True, check=True)
        return (time.perf_counter() - start) * 1e3, int(done.stderr.split()[-1])

    def plain_answering(self, text: str):
        """The usual pipeline: each field over every window of 384 tokens, which overlap by 128."""
        ids = self.byte_pairs.encode(text).ids
        for name in FOUR_FIELDS:
            lead = [0, *self.byte_pairs.encode(f"What is the {name.replace('_', ' ')}?").ids, 2, 2]
            room = 383 - len(lead)
            for first in range(0, max(len(ids) - 128, 1), room - 128):
                self.roberta["f32"].run(None, graphs.roberta_inputs([*lead, *ids[first : first + room], 2]))

    def documents(self):
        page = ORDER + prose(PAGE_BYTES - len(ORDER))
        orders = [json.loads(line)["text"] for line in (NOTES / "orders.jsonl").read_text().splitlines()]
        print("\n| Four fields | Readback | Plain f32 answering |\n|---|---|---|")
        for name, texts in [("The order notes", orders), ("900 bytes, no labels", [page[:900]] * 12), ("A page, no labels", [page] * 6)]:
            ours = self.extract([f"{text}{' ' * at}" for at, text in enumerate(texts)], FOUR_FIELDS)[0] / len(texts)
            sample = texts if texts is orders else texts[:2]
            plain = time_ms(lambda sample=sample: [self.plain_answering(text) for text in sample]) / len(sample)
            print(f"| {name} | {ours:.0f} ms | {plain:.0f} ms ({plain / ours:.1f}x) |")

        fields = FOUR_FIELDS | MORE_FIELDS
        short, (long, peak) = self.extract([page], fields)[0], self.extract([prose(100 * 1024) + " " + ORDER], fields)
        print(f"\n16 fields: a page {short:.0f} ms, 100 KiB {long:.0f} ms ({long / short:.1f}x), peak {peak / 1024:.0f} MiB resident")
        start = statistics.median(self.extract(["It went by DHL."], {"carrier": "text"})[0] for _ in range(5))
        print(f"Warm start: {start:.0f} ms for a whole command that uses both models")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("readback", "passes", "graphs"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("--rounds", type=int, default=7)
    with tempfile.TemporaryDirectory() as home:
        bench = Bench(parser.parse_args(), Path(home))
        print(f"ONNX Runtime {onnxruntime.__version__}, {CORES} cores\n")
        bench.passes()
        bench.documents()
