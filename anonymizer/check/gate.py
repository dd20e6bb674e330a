"""The release gate: scans paths, and passes on whatever the manifest and the baseline do not account for."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, cast

from anonymizer.audit.anchors import Locator
from anonymizer.batch.pool import Workers
from anonymizer.batch.scan_ahead import Scanned, scanned_ahead
from anonymizer.check.anonymity import AnonymityCheck, Thresholds
from anonymizer.check.baseline import NOT_APPLIED, Baseline
from anonymizer.check.issues import Issue, Reporter, Verdict
from anonymizer.check.leftovers import remove_excused, says_nothing
from anonymizer.check.manifest import Excuses, Listed, Manifest
from anonymizer.core.documents import Document, Segment
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.spans import Finding
from anonymizer.detect.resolve import coverage, uncovered
from anonymizer.engine.file_job import FileJob, path_parts
from anonymizer.engine.names import NameScanner, printable
from anonymizer.engine.outcome import FileOutcome
from anonymizer.engine.output import file_digest, is_stream
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.sources import STDIN, Globs, Source, find_sources

_MOST_FIELDS = 30
# A workbook or a compressed table has the format of its container, so its name is asked too.
_TABLE = re.compile(r"(?i)\.(?:csv|tsv|parquet|xls[xm])(?:\.gz)?\Z")


class Gate:
    def __init__(
        self,
        pipeline: Pipeline,
        reporter: Reporter,
        *,
        manifest: Manifest | None = None,
        baseline: Baseline | None = None,
        thresholds: Thresholds | None = None,
        show_values: bool = False,
    ) -> None:
        self.names, self.manifest, self.baseline = NameScanner(pipeline), manifest, baseline
        self.tables = AnonymityCheck(thresholds) if thresholds else None
        self.show_values = show_values
        self.verdict = Verdict(warnings=list(pipeline.detector.warnings))
        self._reporter, self._globs = reporter, Globs(pipeline.policy.include, pipeline.policy.exclude)
        self._workers = Workers(pipeline, pipeline.policy.jobs)
        self._present: set[Listed] = set()
        self._folders: set[Path] = set()
        self._unscanned_fields: dict[str, None] = {}

    def check(self, paths: Sequence[Path]) -> Verdict:
        verdict, baseline = self.verdict, self.baseline
        if self.manifest and any(path == STDIN or is_stream(path) for path in paths):
            raise AnonymizerError("--manifest cannot verify a pipe; name the file or folder")
        if baseline and not baseline.applied:
            verdict.warnings.append(NOT_APPLIED)
        with self._workers:
            for path in dict.fromkeys(paths):
                self._check_path(path)
        if not verdict.scanned and not verdict.errors:
            verdict.errors.append((None, "nothing to scan; check the paths, --include and --exclude"))
        self._report_missing(paths[0] if paths and os.path.isdir(paths[0]) else Path())
        if self.tables:
            verdict.warnings += self.tables.warnings
            for name in self.tables.unmatched:
                shown = printable(name) if self.show_values else self.names.shown_field(name)
                verdict.errors.append(
                    (None, f"no table has the column {shown}; check --quasi and --sensitive")
                )
        if fields := list(self._unscanned_fields):
            more = f" and {len(fields) - _MOST_FIELDS} more" if len(fields) > _MOST_FIELDS else ""
            verdict.warnings.append(f"fields left unscanned: {', '.join(fields[:_MOST_FIELDS])}{more}")
        if baseline and baseline.updating:
            if verdict.errors:
                verdict.errors.append((None, "the baseline was not updated; mend the errors above first"))
            else:
                baseline.write()
        verdict.warnings = list(dict.fromkeys(verdict.warnings))
        self._reporter.finish(verdict)
        return verdict

    def shown(self, path: Path) -> str:
        return printable(path.as_posix()) if self.show_values else self.names.shown(path.as_posix())

    def report(self, issue: Issue) -> None:
        self.verdict.findings[issue.label] += 1
        self._reporter.issue(issue)

    def _check_path(self, path: Path) -> None:
        verdict = self.verdict
        is_folder, handled = path != STDIN and os.path.isdir(path), verdict.scanned + len(verdict.errors)
        for source, scanned in scanned_ahead(find_sources([path], self._globs, thorough=True), self._workers):
            if self.baseline and os.path.realpath(source.path) == os.path.realpath(self.baseline.path):
                continue
            self._check_source(source, scanned, alone=not is_folder)
        if is_folder and verdict.scanned + len(verdict.errors) == handled:
            verdict.errors.append(
                (self.shown(path), "nothing to scan; check the path, --include and --exclude")
            )

    def _check_source(self, source: Source, scanned: Scanned, *, alone: bool) -> None:
        excuses = self._look_up(source, alone)
        self._check_names(source, alone)
        if source.is_empty_folder:
            return
        scan = _FileScan(self, source, excuses)
        scan.workers, scan.scanned = self._workers, scanned
        outcome = scan.run()
        if source.path == STDIN and outcome.status == "done" and not scan.has_text:
            outcome.fail("nothing to scan; check the command that feeds it")
        for issue in self.tables.end_file(complete=outcome.status == "done") if self.tables else ():
            self.report(issue)
        self._add(outcome)

    def _add(self, outcome: FileOutcome) -> None:
        verdict = self.verdict
        verdict.warnings += [warning for warning in outcome.warnings if warning not in verdict.warnings]
        for name, treatment in outcome.fields.items():
            if "unscanned" in treatment:
                self._unscanned_fields[name] = None
        if outcome.status != "done" or outcome.dropped_records:
            verdict.errors.append((outcome.source, f"not scanned: {outcome.reason}"))
        else:
            verdict.scanned += 1
            self._reporter.scanned(outcome.source)

    def _look_up(self, source: Source, alone: bool) -> Excuses | None:
        """Compare a file with the manifest. Nothing is excused in one that differs by as much as a byte."""
        manifest = self.manifest
        if manifest is None or source.is_empty_folder:
            return None
        listed = manifest.find(source.path.absolute().parts if alone else source.parts, alone=alone)
        digest = None if source.problem else file_digest(source.path)
        if listed is None and digest and (only := manifest.find_by_content(digest)):
            is_its_name = only.path in (None, self.names.shown(source.path.name))
            listed = only if is_its_name and only not in self._present else None
        if listed is not None:
            self._present.add(listed)
        if digest is None:
            return None
        if listed is not None and manifest.is_intact(listed, digest):
            return manifest.excuses(listed)
        rule, detail = (
            ("changed", "differs from what the run wrote") if listed else ("added", "not written by the run")
        )
        self.report(
            Issue(self.shown(source.path), "MANIFEST", rule, detail=f"{detail}, so nothing in it is excused")
        )
        return None

    def _report_missing(self, folder: Path) -> None:
        for listed in self.manifest.outputs if self.manifest else ():
            path = folder / (listed.path or "-")
            if listed not in self._present and self._globs.selects(path, path_parts(listed.path or "-")):
                self.report(
                    Issue(self.shown(path), "MANIFEST", "missing", detail="written by the run, but not here")
                )

    def _check_names(self, source: Source, alone: bool) -> None:
        """Scan the names from the input downward, and all of a relative path, which a repository would publish."""
        path = source.path
        depth = len(path.parts) if not path.is_absolute() else len(source.parts) + (not alone)
        for named in reversed([path, *path.parents][:depth]):
            is_folder = named != path or source.is_empty_folder
            if path == STDIN or named.name in ("", "..") or named in self._folders:
                continue
            if is_folder:
                self._folders.add(named)
            self.check_name(named, named.name, "in the folder's name" if is_folder else "in the file's name")

    def check_name(self, path: Path, name: str, detail: str, member: str | None = None) -> None:
        file = self.baseline.enter(path) if self.baseline else ""
        ours = coverage(len(name), self.manifest.in_name(name) if self.manifest else ())
        for finding in self.names.find(name):
            value = name[finding.start : finding.end]
            if not any(
                c.isalnum() for a, b in uncovered(ours, finding.start, finding.end) for c in name[a:b]
            ):
                self.verdict.excused += 1
            elif not self.accepts(file, finding.label, value):
                text = value if self.show_values else None
                self.report(
                    Issue(
                        self.shown(path),
                        finding.label,
                        finding.rule,
                        member=member,
                        score=finding.score,
                        detail=detail,
                        text=text,
                    )
                )

    def accepts(self, file: str, label: str, value: str) -> bool:
        accepted = self.baseline is not None and self.baseline.accepts(file, label, value)
        self.verdict.accepted += accepted
        return accepted


class _MemberNames:
    """Formats search the names of their members themselves. The gate takes that over, to apply the manifest."""

    def __init__(self, scanner: NameScanner, check: Callable[[str], None]) -> None:
        self.shown, self.shown_field, self._check = scanner.shown, scanner.shown_field, check

    def find(self, name: str) -> list[Finding]:
        self._check(name)
        return []


class _FileScan(FileJob):
    """Reads one file as `run` would, and scans the names of its members too."""

    def __init__(self, gate: Gate, source: Source, excuses: Excuses | None) -> None:
        super().__init__(gate.names, source, self._check_document, show_values=gate.show_values)
        self._gate, self._excuses = gate, excuses
        self._file = gate.baseline.enter(source.path) if gate.baseline else ""
        self._locator = Locator()
        self._member_names: set[str] = set()
        self.names = cast(NameScanner, _MemberNames(gate.names, self._check_member_name))
        self.has_text = False

    def handle_member(self, name: str, source: IO[bytes], sink: IO[bytes] | None) -> None:
        self._check_member_name(name)
        super().handle_member(name, source, sink)

    def _check_member_name(self, name: str) -> None:
        for part in path_parts(name):
            if part not in self._member_names:
                self._member_names.add(part)
                member = "!".join([*self.members, self.shown(name)])
                self._gate.check_name(self.source.path, part, "in the member's name", member)

    def _check_document(self, _: FileJob, document: Document) -> None:
        gate = self._gate
        self.has_text = self.has_text or any(segment.text.strip() for segment in document.segments)
        if gate.tables:
            gate.tables.observe(self, document)
        if self._excuses:
            self._excuse(document, self._excuses)
        for segment in document.segments:
            for finding, line, column in self._positions(segment):
                value = segment.text[finding.start : finding.end]
                if not says_nothing(value, finding.label, self.policy) and not gate.accepts(
                    self._file, finding.label, value
                ):
                    gate.report(self._issue(segment, finding, line, column))

    @property
    def _is_paged(self) -> bool:
        return self.format is not None and self.format.module.startswith("pages.")

    def _excuse(self, document: Document, excuses: Excuses) -> None:
        located = list(self._locator.locate(self, document))
        if not any(segment.findings for segment in document.segments):
            return
        excused = [
            list(excuses.on_page(at.segment) if self._is_paged else excuses.within(at)) for at in located
        ]
        if any(excused):
            self._gate.verdict.excused += remove_excused(document, excused, self._pipeline.detector)

    def _positions(self, segment: Segment) -> Iterator[tuple[Finding, int, int]]:
        """Inside a field, quoting and escapes blur the columns, so there the field's own start is given."""
        in_field = segment.field is not None and self.format is not None and self.format.has_fields
        line, column, position = segment.line, segment.column, 0
        for finding in segment.findings:
            if not in_field:
                passed, position = segment.text[position : finding.start], finding.start
                breaks = passed.count("\n")
                line, column = (
                    line + breaks,
                    len(passed) - passed.rfind("\n") if breaks else column + len(passed),
                )
            yield finding, line, column

    def _issue(self, segment: Segment, finding: Finding, line: int, column: int) -> Issue:
        field = self.shown_field(segment.field)
        is_table = _TABLE.search(self.name) or (self.format and _TABLE.search(f".{self.format.name}"))
        words = ("row", "column") if is_table else ("page" if self._is_paged else "record", "field")
        where = [
            f"{word} {value}" for word, value in zip(words, (segment.record, field), strict=True) if value
        ]
        return Issue(
            self.outcome.source,
            finding.label,
            finding.rule,
            line,
            column,
            member="!".join(self.members) or None,
            record=segment.record,
            field=field,
            start=segment.offset + finding.start,
            end=segment.offset + finding.end,
            score=finding.score,
            detail=", ".join(where) or None,
            text=segment.text[finding.start : finding.end] if self._show_values else None,
        )
