"""The library's front door."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anonymizer.batch.progress import Watcher
from anonymizer.batch.run import rewrite_paths
from anonymizer.core.documents import Handled, Segment
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.keys import Key
from anonymizer.core.spans import Edit, Finding
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.names import NameScanner
from anonymizer.engine.outcome import Summary
from anonymizer.engine.pipeline import Handler, Pipeline
from anonymizer.engine.sources import STDIN, Source
from anonymizer.engine.texts import handle_text
from anonymizer.formats.common.fields import FieldSelection
from anonymizer.formats.registry import FORMATS
from anonymizer.policy import Policy, load_policy
from anonymizer.policy.noise import NoiseSettings
from anonymizer.policy.settings import LabelRule, OperatorRule, check_choice
from anonymizer.replace.replacer import Numbering
from anonymizer.vault import Restored

if TYPE_CHECKING:
    from anonymizer.check.issues import Reporter, Verdict
    from anonymizer.embed.run import Embedded
    from anonymizer.index.search import Found
    from anonymizer.terms.release import Terms
    from anonymizer.vault.restorer import Restorer
    from anonymizer.vault.stream import RestoredStream

PathName = str | PathLike[str]
Paths = PathName | Sequence[PathName]


@dataclass(frozen=True)
class Result:
    """The de-identified text, the edits that made it, and what the command would warn of."""

    text: str = field(repr=False)
    edits: tuple[Edit, ...]
    warnings: tuple[str, ...] = ()


class Anonymizer:
    """Finds and replaces identifiers.

    >>> Anonymizer().anonymize("Write to jo@example.org").text
    'Write to [EMAIL_ADDRESS_1]'

    `policy` is a preset's name or a TOML file, and the other arguments override it. `known` and `allow` are
    values. `recognizers` are Presidio `EntityRecognizer` objects. The key comes from `key_file` or from
    ANONYMIZER_KEY; without either, a fresh one lasts as long as this object. `vault` is the file that keeps
    the way back. `operators` gives names to functions from text to text, or to Presidio `Operator` objects,
    and `actions` picks an action or an operator for a label, as in {"CREDIT_CARD": "last4"}.
    """

    def __init__(
        self,
        policy: str | Path | Policy = "default",
        *,
        mode: str | None = None,
        models: Sequence[str] = (),
        threshold: float | None = None,
        known: Iterable[str] = (),
        allow: Iterable[str] = (),
        locale: str | None = None,
        language: str | None = None,
        noise: str | None = None,
        epsilon: float | None = None,
        key_file: PathName | None = None,
        vault: PathName | None = None,
        recognizers: Sequence[Any] = (),
        actions: Mapping[str, str] | None = None,
        operators: Mapping[str, Any] | None = None,
    ) -> None:
        base = load_policy(policy)
        settings = load_policy(
            base,
            labels=base.labels
            | {
                label: replace(base.labels.get(label, LabelRule()), action=action)
                for label, action in (actions or {}).items()
            },
            operators=dict.fromkeys(operators or (), OperatorRule()) | base.operators,
            vault=None if vault is None else Path(vault),
            mode=mode,
            models=_strings(models),
            threshold=threshold,
            known_values=_strings(known),
            allow_values=_strings(allow),
            locale=locale,
            language=language,
            noise=None
            if noise is None and epsilon is None
            else NoiseSettings(noise or "tem", epsilon or 0.0),
        )
        check_choice("--format", settings.format, FORMATS)
        self._own_files = [
            Path(path) for path in (key_file, settings.source) if path and Path(path).is_file()
        ]
        self._pipeline = Pipeline(
            settings, Key.find(Path(key_file) if key_file else None), recognizers, operators
        )

    @cached_property
    def _loose(self) -> Pipeline:
        """For texts and records that come one at a time, with no first pass over them."""
        if not self.policy.works_by_subject:
            return self._pipeline
        from anonymizer.subjects.people import People

        people = People(self.policy, rewriting=True)
        people.settle()
        return self._pipeline.knowing(people)

    @property
    def policy(self) -> Policy:
        return self._pipeline.policy

    @property
    def labels(self) -> list[str]:
        """The labels that are hidden."""
        return sorted(
            label for label in self._pipeline.detector.labels if self.policy.action_for(label) != "keep"
        )

    @property
    def warnings(self) -> list[str]:
        """What is doubtful in the settings, whatever the text."""
        return self._pipeline.detector.warnings + self._pipeline.prepare_to_rewrite()

    @property
    def key_id(self) -> str | None:
        """Tells two keys apart, and opens nothing. None where no key was given."""
        key = self._pipeline.key
        return None if key.throwaway else key.derive_for_checks("id").hex()

    def detect(self, text: str, *, subject: str | None = None) -> list[Finding]:
        """The identifiers in a text, in order and without overlaps."""
        return list(handle_text(self._loose.detect, text, self._loose.subject(subject)).only.findings)

    def anonymize(self, text: str, *, subject: str | None = None) -> Result:
        """De-identify a text. `subject` says whose record it is."""
        whose = self._loose.subject(subject)
        return self._result(lambda rewrite: handle_text(rewrite, text, whose))

    def replace(self, value: str, label: str, *, subject: str | None = None) -> Result:
        """Replace one value that is known to be an identifier."""
        findings = [Finding(0, len(value), label, 1.0, "given", entity=1)] if value else []
        found = Handled.of_findings(Segment(value), findings, self._loose.subject(subject))
        return self._result(lambda _: self._loose.replacer.replace(found, Numbering()))

    def _result(self, handle: Callable[[Handler], Handled]) -> Result:
        warnings, rewrite = self.warnings, self._loose.rewrite
        if self.policy.vault:
            from anonymizer.vault.acquaintances import Acquaintances, follows_names
            from anonymizer.vault.recorder import record_text
            from anonymizer.vault.store import Vault

            with Vault(self.policy.vault, self._pipeline.key, create=True) as vault:
                handled = handle(Acquaintances(vault, rewrite) if follows_names(self.policy) else rewrite)
                record_text(vault, handled)
        else:
            handled = handle(rewrite)
        return Result(handled.only.output, handled.only.edits, (*warnings, *handled.warnings))

    def restore(self, text: str) -> Restored:
        """Put the originals back, in an output or in new text about one. `notes` says what was left."""
        from anonymizer.vault.restorer import restore_text

        return restore_text(text, self._pipeline.key, self.policy.vault)

    def restore_stream(self, chunks: Iterable[str] = ()) -> "RestoredStream":
        """As `restore`, for text that comes in chunks. Iterate over the result, or call its `feed` and `finish`."""
        from anonymizer.vault.restorer import open_restorer
        from anonymizer.vault.stream import RestoredStream

        # It takes all that it needs from the vault at once.
        with open_restorer(self._pipeline.key, self.policy.vault) as restorer:
            return RestoredStream(restorer, chunks)

    def restore_file(
        self, path: PathName, output: PathName | None = None, *, overwrite: bool = False
    ) -> "Restorer":
        """As `anonymizer restore` does. The result has `restored`, `exact` and `notes`."""
        from anonymizer.batch.restore import restore_file

        target = None if output is None else Path(output)
        return restore_file(
            self._pipeline, Path(path), target, protected=self._own_files, overwrite=overwrite
        )

    def find(self, index: PathName, queries: str | Sequence[str]) -> "Found":
        """As `anonymizer find` does. The result has `places` and `namesakes`."""
        from anonymizer.index.search import search
        from anonymizer.index.store import Index

        return search(Index(Path(index), self._pipeline.key), _strings(queries))

    def record_job(self, fields: Sequence[str] = ()) -> FileJob:
        """For the integrations, whose records come from no file. Its type is not public."""
        if self.policy.quasi:
            raise AnonymizerError("quasi needs the whole table at once; save it as a file, and use `run`")
        job = FileJob(self._loose.rewrite, [], NameScanner(self._loose), Source(STDIN, ()))
        job.fields = FieldSelection(_strings(fields) or self.policy.only_fields)
        job.outcome.warnings += self.warnings
        return job

    def run(
        self,
        inputs: Paths,
        output: PathName | None = None,
        *,
        reports: Sequence[PathName] = (),
        overwrite: bool = False,
        resume: bool = False,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        jobs: int | None = None,
        show_values: bool = False,
        watch: Watcher | None = None,
        dry_run: bool = False,
        write_policy: PathName | None = None,
    ) -> Summary:
        """De-identify files and folders, as `anonymizer run` does. Check `ok`: a failed file does not raise.

        The result's `tables` say how each column was judged. A `dry_run` gives them and writes no output, and
        `write_policy` names a file that gets them as a policy.
        """
        if (loose := vars(self).pop("_loose", None)) and loose.people:
            loose.people.close()  # It holds the crosswalk.
        pipeline = copy.copy(self._pipeline)
        pipeline.policy = load_policy(
            pipeline.policy,
            include=_strings(include),
            exclude=_strings(exclude),
            jobs=jobs,
            dry_run=dry_run or None,
            write_policy=None if write_policy is None else Path(write_policy),
        )
        return rewrite_paths(
            pipeline,
            _paths(inputs),
            None if output is None else Path(output),
            reports=list(map(Path, reports)),
            protected=self._own_files,
            overwrite=overwrite,
            resume=resume,
            show_values=show_values,
            watch=watch,
        )

    def embed(
        self,
        inputs: Paths,
        output: PathName,
        *,
        encoder: PathName = "default",
        erase: Sequence[str] = (),
        erasure: PathName | None = None,
        rows: PathName | None = None,
        overwrite: bool = False,
        show_values: bool = False,
        watch: Watcher | None = None,
    ) -> "Embedded":
        """As `anonymizer embed` does. Check `ok`: a file that fails does not raise, and nothing is written."""
        from anonymizer.embed.run import embed_paths

        return embed_paths(
            self._pipeline,
            _paths(inputs),
            Path(output),
            encoder=str(encoder),
            erase=_strings(erase),
            erasure=None if erasure is None else Path(erasure),
            rows=None if rows is None else Path(rows),
            protected=self._own_files,
            overwrite=overwrite,
            show_values=show_values,
            watch=watch,
        )

    def detect_files(
        self,
        inputs: Paths,
        found: Callable[[dict[str, Any]], None],
        *,
        review: PathName | None = None,
        overwrite: bool = False,
        show_values: bool = False,
    ) -> Summary:
        """As `anonymizer detect` does. `found` is given each line of its output."""
        from anonymizer.batch.listing import list_findings

        page = None if review is None else Path(review)
        protected = [*self._own_files, *self.policy.files]
        return list_findings(
            NameScanner(self._pipeline),
            _paths(inputs),
            found,
            page,
            protected,
            overwrite=overwrite,
            show_values=show_values,
        )

    def check(
        self,
        paths: Paths,
        *,
        manifest: PathName | None = None,
        baseline: PathName | None = None,
        update_baseline: bool = False,
        quasi: Sequence[str] = (),
        min_k: int | None = None,
        sensitive: str | None = None,
        min_l: int | None = None,
        show_values: bool = False,
        reporter: "Reporter | None" = None,
        watch: Watcher | None = None,
    ) -> "Verdict":
        """Gate a release, as `anonymizer check` does. The result has `ok`, `issues`, `errors` and `warnings`."""
        from anonymizer.check.anonymity import Thresholds
        from anonymizer.check.baseline import Baseline
        from anonymizer.check.gate import Gate
        from anonymizer.check.manifest import Manifest

        if update_baseline and baseline is None:
            raise AnonymizerError("--update-baseline needs a file to write; add --baseline FILE")
        limits = load_policy(
            self.policy, quasi=_strings(quasi), min_k=min_k, sensitive=sensitive, min_l=min_l
        )
        # The key may be a check-only one, which is for the manifest and the baseline alone.
        pipeline, key = copy.copy(self._pipeline), self._pipeline.key if self.key_id else None
        pipeline.key = pipeline.link_key = Key.generate(throwaway=True)
        return Gate(
            pipeline,
            reporter,
            thresholds=Thresholds.of(limits),
            manifest=Manifest(Path(manifest), key) if manifest else None,
            baseline=Baseline(Path(baseline), key, update=update_baseline) if baseline else None,
            show_values=show_values,
        ).check(_paths(paths), watch)

    def terms(
        self,
        inputs: Paths,
        output: PathName | None = None,
        *,
        epsilon: float,
        delta: float | None = None,
        subject_field: str | Sequence[str] = (),
        fields: Sequence[str] = (),
        category_field: str | None = None,
        categories: Sequence[str] = (),
        ledger: PathName | None = None,
        budget: float | None = None,
        overwrite: bool = False,
    ) -> "Terms":
        """As `anonymizer terms` does. The result has `columns`, `rows`, `noise` and `warnings`."""
        from anonymizer.terms.release import release_terms

        pipeline = copy.copy(self._loose)
        pipeline.policy = load_policy(
            self.policy, subject_field=_strings(subject_field), only_fields=_strings(fields)
        )
        return release_terms(
            pipeline,
            _paths(inputs),
            None if output is None else Path(output),
            epsilon=epsilon,
            delta=delta,
            category_field=category_field,
            categories=_strings(categories),
            ledger=None if ledger is None else Path(ledger),
            budget=budget,
            protected=[*self._own_files, *self.policy.files],
            overwrite=overwrite,
        )


def _strings(values: Iterable[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)


def _paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else list(map(Path, paths))
