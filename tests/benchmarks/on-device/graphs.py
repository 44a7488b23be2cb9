"""The two models as ONNX graphs, built from the publishers' weights, since neither ships an ONNX file.

The graphs take one unpadded sequence, so they need no mask, and DeBERTa's position tables are constants. Both favour
ONNX Runtime over an ordinary export.
"""

import json
from pathlib import Path

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

BUCKETS = 512


class Graph:
    def __init__(self, folder: Path):
        self.config = json.loads((folder / "config.json").read_text())
        self.weights = {name: value.astype(np.float32) for name, value in load_file(folder / "model.safetensors").items()}
        self.heads = self.config["num_attention_heads"]
        self.width = self.config["hidden_size"]
        self.nodes, self.constants = [], []

    def op(self, kind: str, *inputs, **attributes) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"v{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def dense(self, rows: str, name: str) -> str:
        return self.op("Add", self.op("MatMul", rows, self.weights[f"{name}.weight"].T), self.weights[f"{name}.bias"])

    def norm(self, rows: str, name: str) -> str:
        gain, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.op("LayerNormalization", rows, gain, bias, epsilon=self.config["layer_norm_eps"])

    def by_head(self, rows: str, order: list[int]) -> str:
        return self.op("Transpose", self.op("Reshape", rows, [1, -1, self.heads, self.width // self.heads]), perm=order)

    def layer(self, states: str, name: str, distances: np.ndarray | None) -> str:
        suffix, terms = ("", 1) if distances is None else ("_proj", 3)
        names = [f"{name}.attention.self.{part}{suffix}" for part in ("query", "key", "value")]
        queries, keys, values = (self.by_head(self.dense(states, part), [0, 2, 1, 3]) for part in names)
        scores = self.op("MatMul", queries, self.op("Transpose", keys, perm=[0, 1, 3, 2]))
        if distances is not None:
            tables = (distances @ self.weights[f"{part}.weight"].T + self.weights[f"{part}.bias"] for part in names[:2])
            as_queries, as_keys = (table.reshape(BUCKETS, self.heads, -1).transpose(1, 2, 0) for table in tables)
            forward = self.op("GatherElements", self.op("MatMul", queries, as_keys), "buckets", axis=3)
            backward = self.op("GatherElements", self.op("MatMul", keys, as_queries), "buckets_reversed", axis=3)
            scores = self.op("Add", self.op("Add", scores, forward), self.op("Transpose", backward, perm=[0, 1, 3, 2]))
        scores = self.op("Mul", scores, np.float32((terms * self.width / self.heads) ** -0.5))
        mixed = self.op("Transpose", self.op("MatMul", self.op("Softmax", scores), values), perm=[0, 2, 1, 3])
        merged = self.dense(self.op("Reshape", mixed, [1, -1, self.width]), f"{name}.attention.output.dense")
        states = self.norm(self.op("Add", merged, states), f"{name}.attention.output.LayerNorm")
        wide = self.op("Gelu", self.dense(states, f"{name}.intermediate.dense"))
        return self.norm(self.op("Add", self.dense(wide, f"{name}.output.dense"), states), f"{name}.output.LayerNorm")

    def finish(self, logits: str, inputs: dict[str, list]) -> ModelProto:
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, shape) for name, shape in inputs.items()]
        output = helper.make_tensor_value_info(logits, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "model", inputs, [output], self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)


def roberta(folder: Path) -> ModelProto:
    graph = Graph(folder)
    words, places, kinds = (graph.weights[f"roberta.embeddings.{part}_embeddings.weight"] for part in ("word", "position", "token_type"))
    states = graph.op("Add", graph.op("Gather", words, "ids"), graph.op("Gather", places + kinds[0], "positions"))
    states = graph.norm(states, "roberta.embeddings.LayerNorm")
    for index in range(graph.config["num_hidden_layers"]):
        states = graph.layer(states, f"roberta.encoder.layer.{index}", None)
    return graph.finish(graph.dense(states, "qa_outputs"), {"ids": [1, "n"], "positions": [1, "n"]})


def roberta_inputs(ids: list[int]) -> dict:
    return {"ids": np.array([ids]), "positions": np.arange(2, len(ids) + 2)[None]}


def deberta(folder: Path) -> ModelProto:
    graph = Graph(folder)
    table = graph.weights["deberta.encoder.rel_embeddings.weight"]
    table = (table - table.mean(1, keepdims=True)) / np.sqrt(table.var(1, keepdims=True) + graph.config["layer_norm_eps"])
    table = table * graph.weights["deberta.encoder.LayerNorm.weight"] + graph.weights["deberta.encoder.LayerNorm.bias"]
    states = graph.op("Gather", graph.weights["deberta.embeddings.word_embeddings.weight"], "ids")
    states = graph.norm(states, "deberta.embeddings.LayerNorm")
    for index in range(graph.config["num_hidden_layers"]):
        states = graph.layer(states, f"deberta.encoder.layer.{index}", table)
    pooled = graph.op("Gelu", graph.dense(graph.op("Gather", states, 0, axis=1), "pooler.dense"))
    square = [1, graph.heads, "n", "n"]
    return graph.finish(graph.dense(pooled, "classifier"), {"ids": [1, "n"], "buckets": square, "buckets_reversed": square})


def deberta_inputs(ids: list[int], heads: int = 12) -> dict:
    apart = np.arange(len(ids))[:, None] - np.arange(len(ids))[None]
    far = np.ceil(np.log(np.maximum(abs(apart), 1) / 128) / np.log(511 / 128) * 127) + 128
    buckets = (np.where(abs(apart) <= 128, apart, far * np.sign(apart)) + BUCKETS // 2).clip(0, BUCKETS - 1).astype(np.int64)
    each_head = lambda square: np.tile(square, (1, heads, 1, 1))
    return {"ids": np.array([ids]), "buckets": each_head(buckets), "buckets_reversed": each_head(buckets.T)}
