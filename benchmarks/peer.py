"""Presidio with en_core_web_lg, batched, with organizations switched on and its network defaults off.

As a program, it prints its findings for standard input, or for the field "text" of a JSON Lines file:

python -m benchmarks.peer PIPELINE [FILE]
"""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


class Presidio:
    def __init__(self, pipeline: str, language: str = "en") -> None:
        import spacy
        from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
        from presidio_analyzer.nlp_engine import NerModelConfiguration, SpacyNlpEngine

        engine = SpacyNlpEngine(
            models=[{"lang_code": language, "model_name": pipeline}],
            ner_model_configuration=NerModelConfiguration(labels_to_ignore=[]),
        )
        engine.nlp = {language: spacy.load(pipeline)}
        self._analyzer = BatchAnalyzerEngine(
            AnalyzerEngine(nlp_engine=engine, supported_languages=[language])
        )
        self._language = language

    def spans(self, texts: Sequence[str]) -> list[list[tuple[int, int]]]:
        results: Any = self._analyzer.analyze_iterator(texts, self._language, batch_size=16)
        # Our default policy keeps nationalities, so they must not count against Presidio's precision.
        return [[(r.start, r.end) for r in found if r.entity_type != "NRP"] for found in results]


if __name__ == "__main__":
    # Presidio needs neither, but loads both if our extras have installed them, which doubles its start.
    sys.modules.update(dict.fromkeys(["torch", "transformers"]))  # type: ignore[arg-type]
    lines = [line for name in sys.argv[2:] for line in Path(name).read_bytes().splitlines()]
    print(Presidio(sys.argv[1]).spans([json.loads(line)["text"] for line in lines] or [sys.stdin.read()]))
