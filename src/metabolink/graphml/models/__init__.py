"""The built-in models by name. A model's module is imported only when it is asked for."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from metabolink.errors import InputError

if TYPE_CHECKING:
    from metabolink.graphml.models.base import Model

_CLASSES = {
    "evidence": "evidence.model.Evidence",
    "lmflnc": "models.lmflnc.Lmflnc",
    "ilmf": "models.ilmf.Ilmf",
    "ilmf-minus": "models.ilmf.IlmfMinus",
    "nrlmf": "models.nrlmf.Nrlmf",
    "mnlmf": "models.mnlmf.Mnlmf",
    "profancy": "models.walks.Profancy",
    "wman": "models.walks.Wman",
    "mcf": "models.walks.Mcf",
    "dtinet": "models.dtinet.Dtinet",
    "imcmda": "models.imcmda.Imcmda",
    "grnmf": "models.grnmf.Grnmf",
    "wknn": "models.wknn.Wknn",
    "degree": "models.degree.Degree",
}
MODEL_NAMES = tuple(_CLASSES)
DEFAULT_MODEL = MODEL_NAMES[0]

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number"}


def model_name(typed: str) -> str:
    """The built-in model's name, whatever the case in which it was typed."""
    name = typed.strip().lower()
    if name not in _CLASSES:
        raise InputError(f"There is no model {typed!r}. Choose from: {', '.join(MODEL_NAMES)}.")
    return name


def model_class(name: str) -> type[Model]:
    module, _, attribute = _CLASSES[model_name(name)].rpartition(".")
    found: type[Model] = getattr(import_module(f"metabolink.graphml.{module}"), attribute)
    return found


def make_model(
    name: str, task: str, seed: int = 0, settings: Mapping[str, object] | None = None
) -> Model:
    """An unfitted model with the task's defaults. Settings may be text, as a user types them."""
    cls = model_class(name)
    if task not in cls.tasks:
        raise InputError(
            f"{cls.name} runs only on the {' or '.join(cls.tasks)} task. Choose another model."
        )
    chosen = cls(**cls.task_defaults.get(task, {})).settings
    for key, value in (settings or {}).items():
        if key not in chosen:
            known = ", ".join(chosen) or "none"
            raise InputError(f"{cls.name} has no setting {key!r}. Its settings are: {known}.")
        chosen[key] = _parse(f"{cls.name}: {key}", type(chosen[key]), value)
    return cls(seed=seed, **chosen)


def _parse(label: str, kind: type, value: object) -> Any:
    text = str(value).strip()
    try:
        return _TRUTH[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        raise InputError(f"{label} must be {_KINDS[kind]}, not {text!r}.") from None
