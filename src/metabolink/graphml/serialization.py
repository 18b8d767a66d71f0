"""A fitted model as bytes: a zstd-compressed npz of plain arrays and JSON. Nothing is pickled.

The JSON lists objects: long lists, arrays, and dataclasses of this package, with their fields and
the attributes that end in `_`. An object that is referred to twice is stored once. Classes go by
their names alone, so moving one to another module spoils no stored model.
"""

from __future__ import annotations

import io
import json
import sys
import zipfile
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, issparse

from metabolink.errors import InputError, NotReadyError
from metabolink.graphml.data import Array
from metabolink.graphml.models import model_class
from metabolink.graphml.models.base import Model
from metabolink.wording import call

FORMAT = 3
_PACKAGE = "metabolink.graphml."
_PLAIN = {str, int, float, bool, type(None)}  # as JSON has them
_LONG_LIST = 100


def dump_model(model: Model) -> bytes:
    writer = _Writer(_classes(model.name))
    writer.encode(model)
    texts = {"header": {"format": FORMAT, "model": model.name}, "objects": writer.objects}
    arrays = {name: np.frombuffer(json.dumps(v).encode(), np.uint8) for name, v in texts.items()}
    return pack(writer.arrays | arrays)


def load_model(stored: bytes) -> Model:
    try:
        arrays = unpack(stored)
        header = json.loads(arrays["header"].tobytes())
        if header["format"] != FORMAT:
            raise ValueError(f"it has format {header['format']}")
        reader = _Reader(arrays, _classes(header["model"]))
        model = json.loads(arrays["objects"].tobytes(), object_hook=reader.decode)[-1]
        if not isinstance(model, Model):
            raise TypeError("it holds no model")
    except (
        *(ValueError, TypeError, LookupError, AttributeError, InputError),
        *(EOFError, OSError, zipfile.BadZipFile),
    ) as error:
        raise NotReadyError(
            f"The stored model is damaged or from another version. Run {call('train')} again."
        ) from error
    return model


def pack(arrays: Mapping[str, Array]) -> bytes:
    """NumPy's own compression takes many times as long."""
    plain, packed = io.BytesIO(), pa.BufferOutputStream()
    np.savez(plain, allow_pickle=False, **arrays)
    with pa.CompressedOutputStream(packed, "zstd") as stream:
        stream.write(plain.getbuffer())
    return bytes(packed.getvalue())


def unpack(stored: bytes) -> dict[str, Array]:
    plain = pa.CompressedInputStream(pa.BufferReader(stored), "zstd").read_buffer()
    with np.load(pa.BufferReader(plain), allow_pickle=False) as arrays:
        return dict(arrays)


def _classes(model_name: str) -> dict[str, set[type]]:
    """This package's dataclasses by name, among them all that this model is made of."""
    model_class(model_name)  # imports them
    found: dict[str, set[type]] = {}
    for module in [
        module for name, module in sys.modules.copy().items() if name.startswith(_PACKAGE)
    ]:
        for cls in list(vars(module).values()):
            if isinstance(cls, type) and is_dataclass(cls) and cls.__module__.startswith(_PACKAGE):
                found.setdefault(cls.__name__, set()).add(cls)
    return found


class _Writer:
    def __init__(self, classes: dict[str, set[type]]) -> None:
        self._classes = classes
        self.arrays: dict[str, Array] = {}
        self.objects: list[dict[str, Any]] = []  # each refers only to earlier ones
        self._seen: dict[int, tuple[int, object]] = {}  # by id, which only a living value keeps

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list) and len(value) < _LONG_LIST:
            return self._items(value)
        if isinstance(value, tuple):
            return {"tuple": self._items(value)}
        if isinstance(value, dict):
            return {"dict": [self._items(value), self._items(value.values())]}
        if id(value) not in self._seen:
            self.objects.append({"new": self._describe(value)})
            self._seen[id(value)] = len(self.objects) - 1, value
        return {"object": self._seen[id(value)][0]}

    def _items(self, items: Any) -> list[Any]:
        return list(items if _PLAIN.issuperset(map(type, items)) else map(self.encode, items))

    def _describe(self, value: Any) -> Any:
        if isinstance(value, list):
            return self._items(value)
        if isinstance(value, np.ndarray):
            name = str(len(self.arrays))
            self.arrays[name] = value
            return {"array": name}
        if issparse(value):
            matrix = csr_array(value)
            parts = (matrix.data, matrix.indices, matrix.indptr)
            return {"sparse": self._items([parts, matrix.shape, value.format])}
        name = type(value).__name__
        if self._classes.get(name) != {type(value)}:
            raise TypeError(f"{name} is no dataclass with a name of its own in {_PACKAGE}")
        given = {e.name: getattr(value, e.name) for e in fields(value) if e.init}
        learned = {k: v for k, v in vars(value).items() if k.endswith("_") and k not in given}
        return {"dataclass": self._items([name, given, learned])}


class _Reader:
    def __init__(self, arrays: Mapping[str, Array], classes: dict[str, set[type]]) -> None:
        self._classes = classes
        self._arrays = arrays
        self._objects: list[Any] = []

    def decode(self, tagged: dict[str, Any]) -> Any:
        """The JSON parser calls it for each of its objects in turn, the innermost first."""
        [(kind, content)] = tagged.items()
        match kind:
            case "tuple":
                return tuple(content)
            case "dict":
                return dict(zip(*content, strict=True))
            case "object":
                return self._objects[content]
            case "new":
                self._objects.append(content)
                return content
            case "array":
                return self._arrays[content]
            case "sparse":
                parts, shape, layout = content
                matrix = csr_array(parts, shape=shape)
                matrix.check_format()
                return matrix.asformat(layout)
            case "dataclass":
                return self._dataclass(*content)
        raise KeyError(kind)

    def _dataclass(self, name: str, given: dict[str, Any], learned: dict[str, Any]) -> Any:
        [cls] = self._classes[name]
        if given.keys() != {entry.name for entry in fields(cls) if entry.init}:
            raise TypeError(f"{name} has other fields now")
        value = cls(**given)
        vars(value).update(learned)
        return value
