"""Runs a network on ONNX Runtime: in 8-bit integers where the CPU gains by it, else in float32."""

import os
from functools import cache
from typing import Any

# Unless it is told so before it loads, ONNX Runtime reports its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Floats = NDArray[np.float32]
INPUT = "input"

_GPU, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_OPERATOR_SETS = {"": 20, "com.microsoft": 1}
_FUSED = {"DynamicQuantizeMatMul", "FastGelu", "Gelu", "MultiHeadAttention", "QuickGelu"}
_IR_VERSION = 10
_ERRORS_ONLY = 3
_MAX_INLINE_NUMBERS = 4096  # an ONNX message holds at most 2 GB, so weights are given beside it
_TINY = np.float32(1e-12)


class Network:
    """A compiled graph. Many threads may run one; each run takes one core."""

    def __init__(self, session: onnxruntime.InferenceSession, weights: list[Any]) -> None:
        self._session, self._weights = session, weights  # the session may point into them

    @property
    def is_on_gpu(self) -> bool:
        return _GPU in self._session.get_providers()

    def __call__(self, given: Floats) -> Floats:
        return self._session.run(None, {INPUT: given})[0]


class Graph:
    """An ONNX graph under construction. Each step returns the name of its result."""

    def __init__(self, precision: str) -> None:
        self.precision = precision
        self._nodes: list[Any] = []
        self._constants: dict[str, NDArray[Any]] = {}

    def step(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input is an earlier result's name, a constant, or "" for one that is left out."""
        return self.steps(1, operator, *inputs, **attributes)[0]

    def steps(self, results: int, operator: str, *inputs: Any, **attributes: Any) -> list[str]:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        outputs = [f"{operator}-{len(self._nodes)}-{at}" for at in range(results)]
        domain = "com.microsoft" if operator in _FUSED else ""
        self._nodes.append(helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return outputs

    def linear(self, rows: str, weights: Floats, bias: Floats, *, uneven: bool = False) -> str:
        """`uneven` rows differ so much in size that 8 bits need a scale for each."""
        if self.precision == "float32":
            return self.step("Add", self.step("MatMul", rows, weights.T), bias)
        scales = np.abs(weights).max(axis=1) / 127 + _TINY
        rounded = np.rint(weights / scales[:, None]).astype(np.int8).T
        if not uneven:
            return self.step("DynamicQuantizeMatMul", rows, rounded, scales, "", bias)
        sizes = self.step("Add", self.step("ReduceMax", self.step("Abs", rows), [-1]), _TINY)
        product = self.step("DynamicQuantizeMatMul", self.step("Div", rows, sizes), rounded, scales)
        return self.step("Add", self.step("Mul", product, sizes), bias)

    def compile(self, shape: list[int | None], result: str) -> Network:
        """`shape` is the input's."""
        tensors, beside = [], {}
        for name, array in self._constants.items():
            if array.size <= _MAX_INLINE_NUMBERS:
                tensors.append(numpy_helper.from_array(array, name))
            else:
                tensors.append(_placeholder(name, array))
                beside[name] = onnxruntime.OrtValue.ortvalue_from_numpy(array)
        graph = helper.make_graph(
            self._nodes,
            "network",
            [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(result, TensorProto.FLOAT, None)],
            tensors,
        )
        operator_sets = [helper.make_opsetid(*one) for one in _OPERATOR_SETS.items()]
        model = helper.make_model(graph, opset_imports=operator_sets, ir_version=_IR_VERSION)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        options.add_external_initializers(list(beside), list(beside.values()))
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, _providers())
        return Network(session, list(beside.values()))

    def _constant(self, value: Any) -> str:
        name = f"constant-{len(self._constants)}"
        self._constants[name] = np.asarray(value, order="C")
        return name


def _placeholder(name: str, array: NDArray[Any]) -> TensorProto:
    kind = helper.np_dtype_to_tensor_dtype(array.dtype)
    tensor = TensorProto(name=name, dims=array.shape, data_type=kind)
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value=name)
    return tensor


@cache
def _providers() -> list[str]:
    if _GPU not in onnxruntime.get_available_providers():
        return [_CPU]
    onnxruntime.preload_dlls()  # finds CUDA where pip has put it
    return [_GPU, _CPU]


@cache
def best_precision() -> str:
    """int8 on a CPU that multiplies bytes exactly. One with no instruction for it overflows."""
    ones, graph = np.ones((64, 64), np.float32), Graph("int8")
    network = graph.compile([*ones.shape], graph.linear(INPUT, ones, np.zeros_like(ones[0])))
    is_exact = np.allclose(network(ones), len(ones), rtol=1e-3)
    return "int8" if is_exact and not network.is_on_gpu else "float32"
