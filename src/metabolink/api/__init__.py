"""The Python API: a method for each command, returning DataFrames.

Methods import what they need when called, so that a look-up never waits for the model code.
"""

from metabolink.api.evaluation import EvaluationMethods
from metabolink.api.evidence import EvidenceMethods
from metabolink.api.exports import ExportMethods
from metabolink.api.server import ServerMethods, marks_use
from metabolink.api.workflows import WorkflowMethods


@marks_use
class KnowledgeGraph(
    WorkflowMethods,
    EvaluationMethods,
    EvidenceMethods,
    ExportMethods,
    ServerMethods,
):
    """One metabolink database. Get it from `metabolink.connect`."""
