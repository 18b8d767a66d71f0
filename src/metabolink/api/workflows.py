"""Commands that run several others in a row."""

from __future__ import annotations

import tempfile
from pathlib import Path

import pandas as pd

from metabolink.api.models import ModelMethods
from metabolink.api.sources import SourceMethods
from metabolink.errors import InputError
from metabolink.ingest.sources import stored_sources
from metabolink.progress import note

DEMO_PREFIX = "metabolink-demo-"
DEMO_DISEASE = "21-hydroxylase deficiency"


class WorkflowMethods(SourceMethods, ModelMethods):
    def demo(self) -> pd.DataFrame:
        """Load the bundled example into this database, train, and return some predictions."""
        from metabolink.demo_files import write_demo_files

        loaded = stored_sources(self.graph).values()
        if other := [s["id"] for s in loaded if not s["file"].startswith(DEMO_PREFIX)]:
            raise InputError(
                f"This database holds other data ({', '.join(other)}), which the demo would mix "
                "with.\nGive it one of its own: metabolink demo --db NEW_NAME"
            )
        with tempfile.TemporaryDirectory() as folder:
            write_demo_files(Path(folder))
            for file in list(Path(folder).iterdir()):
                file.rename(file.with_name(DEMO_PREFIX + file.name))
            self.ingest(folder, replace=True)
        self.train()
        note("The demo is a model-written illustration, not reference data.")
        return self.predict(disease=DEMO_DISEASE, top=5)
