"""A fitted model as bytes: an npz of plain arrays and one JSON text. Nothing is pickled.

The JSON lists objects, each a dataclass of this package with its fields and the attributes that
end in `_`. An object that is referred to twice is stored once. Classes go by their names alone,
so moving one to another module spoils no stored model.
"""

from __future__ import annotations

import io
import json
import sys
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from metabolink.errors import InputError, NotReadyError
from metabolink.graphml.data import Array
from metabolink.graphml.models import model_class
from metabolink.graphml.models.base import Model
from metabolink.wording import call

FORMAT = 2
_PACKAGE = "metabolink.graphml."


def dump_model(model: Model) -> bytes:
    writer = _Writer(_classes(model.name))
    root = writer.encode(model)
    text = json.dumps(
        {"format": FORMAT, "model": model.name, "root": root, "objects": writer.objects}
    )
    arrays = {**writer.arrays, "manifest": np.frombuffer(text.encode(), np.uint8)}
    buffer = io.BytesIO()
    # np.savez_compressed has no level, and its default takes five times as long.
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


def load_model(stored: bytes) -> Model:
    try:
        with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
            manifest = json.loads(arrays["manifest"].tobytes())
            if manifest["format"] != FORMAT:
                raise ValueError(f"it has format {manifest['format']}")
            reader = _Reader(arrays, _classes(manifest["model"]))
            for description in manifest["objects"]:
                reader.add_object(description)
            model = reader.decode(manifest["root"])
        if not isinstance(model, Model):
            raise TypeError("it holds no model")
    except (
        *(ValueError, TypeError, LookupError, AttributeError, InputError),
        *(EOFError, zipfile.BadZipFile, zlib.error),
    ) as error:
        raise NotReadyError(
            f"The stored model is damaged or from another version. Run {call('train')} again."
        ) from error
    return model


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
        self.objects: list[dict[str, Any]] = []
        self._numbers: dict[int, int] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list):
            return [item if type(item) is str else self.encode(item) for item in value]
        if isinstance(value, tuple):
            return {"tuple": self.encode(list(value))}
        if isinstance(value, dict):
            return {"dict": [self.encode(list(item)) for item in value.items()]}
        if isinstance(value, np.ndarray):
            name = str(len(self.arrays))
            self.arrays[name] = value
            return {"array": name}
        if issparse(value):
            matrix = csr_array(value)
            parts = (matrix.data, matrix.indices, matrix.indptr)
            return {"sparse": self.encode([parts, matrix.shape, value.format])}
        if self._classes.get(type(value).__name__) == {type(value)}:
            return {"object": self._object_number(value)}
        raise TypeError(
            f"{type(value).__name__} is no dataclass with a name of its own in {_PACKAGE}"
        )

    def _object_number(self, value: Any) -> int:
        if id(value) not in self._numbers:
            given = {e.name: getattr(value, e.name) for e in fields(value) if e.init}
            learned = {k: v for k, v in vars(value).items() if k.endswith("_") and k not in given}
            description = {
                "class": type(value).__name__,
                "fields": self.encode(given),
                "learned": self.encode(learned),
            }
            self._numbers[id(value)] = len(self.objects)
            self.objects.append(description)
        return self._numbers[id(value)]


class _Reader:
    def __init__(self, arrays: Mapping[str, Array], classes: dict[str, set[type]]) -> None:
        self._classes = classes
        self._arrays = arrays
        self._objects: list[Any] = []

    def add_object(self, description: Mapping[str, Any]) -> None:
        [cls] = self._classes[description["class"]]
        given = self.decode(description["fields"])
        if given.keys() != {entry.name for entry in fields(cls) if entry.init}:
            raise TypeError(f"{cls.__name__} has other fields now")
        value = cls(**given)
        vars(value).update(self.decode(description["learned"]))
        self._objects.append(value)

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [item if isinstance(item, str) else self.decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        [(kind, content)] = value.items()
        if kind == "array":
            return self._arrays[content]
        if kind == "object":
            return self._objects[content]
        if kind == "sparse":
            parts, shape, layout = self.decode(content)
            matrix = csr_array(parts, shape=shape)
            matrix.check_format()
            return matrix.asformat(layout)
        return {"tuple": tuple, "dict": dict}[kind](self.decode(content))
