"""The release gate: scans paths, and passes on whatever the manifest and the baseline do not account for."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from anonymizer.audit.anchors import Locator
from anonymizer.batch.first_pass import knowing_people
from anonymizer.batch.scan import Scan, scans
from anonymizer.check.anonymity import AnonymityCheck, Thresholds
from anonymizer.check.baseline import NOT_APPLIED, Baseline
from anonymizer.check.issues import Issue, Reporter, Verdict
from anonymizer.check.leftovers import left_over, says_nothing
from anonymizer.check.manifest import Excuses, Listed, Manifest
from anonymizer.core.documents import Handled, HandledSegment, Segment
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.spans import Finding
from anonymizer.detect.resolve import coverage, uncovered
from anonymizer.engine.names import NameScanner
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.outcome import FileOutcome, joined_warnings
from anonymizer.engine.output import file_digest, is_stream
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.pool import Workers
from anonymizer.engine.renaming import path_parts
from anonymizer.engine.sources import STDIN, Globs, Source, find_sources

_MOST_FIELDS = 30
# A workbook or a compressed table has the format of its container, so its name is asked too.
_TABLE = re.compile(r"(?i)\.(?:csv|tsv|parquet|xls[xm])(?:\.gz)?\Z")


class Gate:
    def __init__(
        self,
        pipeline: Pipeline,
        reporter: Reporter | None,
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
        self._present: set[Listed] = set()
        self._folders: set[Path] = set()
        self._unscanned_fields: dict[str, None] = {}

    def check(self, paths: Sequence[Path]) -> Verdict:
        verdict, baseline = self.verdict, self.baseline
        if self.manifest and any(path == STDIN or is_stream(path) for path in paths):
            raise AnonymizerError("--manifest cannot verify a pipe; name the file or folder")
        if baseline and not baseline.applied:
            verdict.warnings.append(NOT_APPLIED)
        pipeline, sources = self.names.pipeline, find_sources(paths, self._globs)
        with (
            knowing_people(pipeline, sources, verdict.warnings, rewriting=False) as self.names,
            Workers(self.names.pipeline, pipeline.policy.jobs, Pipeline.detect) as workers,
        ):
            for path in dict.fromkeys(paths):
                self._check_path(path, workers)
        if not verdict.scanned and not verdict.errors:
            verdict.errors.append((None, "nothing to scan; check the paths, --include and --exclude"))
        self._report_missing(paths[0] if paths and os.path.isdir(paths[0]) else Path())
        if self.tables:
            verdict.warnings += self.tables.warnings
            for name in self.tables.unmatched:
                shown = self.names.shown_field(name, show_values=self.show_values)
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
        if self._reporter:
            self._reporter.finish(verdict)
        return verdict

    def shown(self, path: Path) -> str:
        return self.names.shown(path.as_posix(), show_values=self.show_values)

    def report(self, issue: Issue) -> None:
        self.verdict.findings[issue.label] += 1
        (self._reporter.issue if self._reporter else self.verdict.issues.append)(issue)

    def _check_path(self, path: Path, workers: Workers) -> None:
        verdict = self.verdict
        is_folder, handled = path != STDIN and os.path.isdir(path), verdict.scanned + len(verdict.errors)
        sources = find_sources([path], self._globs, thorough=True)
        for source, scan in scans(sources, self.names, workers, show_values=self.show_values):
            if self.baseline and os.path.realpath(source.path) == os.path.realpath(self.baseline.path):
                continue
            self._check_source(source, scan, alone=not is_folder)
        if is_folder and verdict.scanned + len(verdict.errors) == handled:
            verdict.errors.append(
                (self.shown(path), "nothing to scan; check the path, --include and --exclude")
            )

    def _check_source(self, source: Source, scan: Scan, *, alone: bool) -> None:
        excuses = self._look_up(source, alone)
        self._check_names(source, alone)
        if source.is_empty_folder:
            return
        findings = _FileFindings(self, source, excuses)
        outcome = scan([self.tables, findings] if self.tables else [findings])
        if source.path == STDIN and outcome.status == "done" and not findings.has_text:
            outcome.fail("nothing to scan; check the command that feeds it")
        for issue in self.tables.end_file(complete=outcome.status == "done") if self.tables else ():
            self.report(issue)
        if outcome.status == "done" and (unread := findings.unread_languages()):
            outcome.fail(
                f"no loaded model reads its language ({', '.join(unread)}); "
                "correct that with --language, add a --model for it, or --exclude the file"
            )
        self._add(outcome)

    def _add(self, outcome: FileOutcome) -> None:
        verdict = self.verdict
        if outcome.status == "done":
            verdict.warnings = joined_warnings(verdict.warnings, outcome, is_first=not verdict.scanned)
        self._unscanned_fields |= dict.fromkeys(outcome.unscanned_fields)
        if outcome.status != "done" or outcome.dropped_records:
            verdict.errors.append((outcome.source, f"not scanned: {outcome.reason}"))
        else:
            verdict.scanned += 1
            if self._reporter:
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


class _FileFindings(Observer):
    """Reports what is found in one file, and in the names of its members."""

    def __init__(self, gate: Gate, source: Source, excuses: Excuses | None) -> None:
        self._gate, self._excuses = gate, excuses
        self._file = gate.baseline.enter(source.path) if gate.baseline else ""
        self._locator = Locator()
        self._member_names: set[str] = set()
        self.has_text = False
        self._languages = Counter[str]()  # Of the document being read.
        self._unread: set[str] = set()

    def unread_languages(self) -> list[str]:
        """Ends the document. Gives the languages, so far, of documents that are mostly beyond the models."""
        can_read = self._gate.names.pipeline.detector.readers.can_read
        unread = {code: length for code, length in self._languages.items() if not can_read(code)}
        if 2 * sum(unread.values()) > self._languages.total():
            self._unread.update(unread)
        self._languages.clear()
        return sorted(self._unread)

    def observe_name(self, place: Place, name: str) -> None:
        gate = self._gate
        for part in path_parts(name):
            if part not in self._member_names:
                self._member_names.add(part)
                member = "!".join([*place.members, gate.names.shown(name, show_values=gate.show_values)])
                gate.check_name(place.source.path, part, "in the member's name", member)

    def observe(self, place: Place, handled: Handled) -> None:
        if handled.document.of_names:
            return  # `observe_name` has had them whole, as the manifest lists them.
        gate = self._gate
        if not handled.document.continues:
            self.unread_languages()
        self._languages.update(handled.languages)
        self.has_text = self.has_text or any(result.text.strip() for result in handled)
        for result in self._unexcused(place, handled):
            for finding, line, column in _positions(place, result):
                value = result.text[finding.start : finding.end]
                if not says_nothing(value, finding.label, gate.names.pipeline.policy) and not gate.accepts(
                    self._file, finding.label, value
                ):
                    gate.report(self._issue(place, result.segment, finding, line, column))

    def _unexcused(self, place: Place, handled: Handled) -> Iterable[HandledSegment]:
        if not (excuses := self._excuses):
            return handled
        located = list(self._locator.locate(place, handled))
        if not (found := sum(len(result.findings) for result in handled)):
            return ()
        excused = [
            list(excuses.on_page(at.segment) if place.format.paged else excuses.within(at)) for at in located
        ]
        if not any(excused):
            return handled
        left = left_over(handled, excused, self._gate.names.pipeline.detector)
        self._gate.verdict.excused += max(0, found - sum(map(len, left)))
        return [result._replace(findings=tuple(own)) for result, own in zip(handled, left, strict=True)]

    def _issue(self, place: Place, segment: Segment, finding: Finding, line: int, column: int) -> Issue:
        show_values = self._gate.show_values
        field = segment.field and self._gate.names.shown_field(segment.field, show_values=show_values)
        is_table = _TABLE.search(place.name) or _TABLE.search(f".{place.format.name}")
        words = ("row", "column") if is_table else ("page" if place.format.paged else "record", "field")
        where = [
            f"{word} {value}" for word, value in zip(words, (segment.record, field), strict=True) if value
        ]
        return Issue(
            place.shown,
            finding.label,
            finding.rule,
            line,
            column,
            member="!".join(place.members) or None,
            record=segment.record,
            field=field,
            start=segment.offset + finding.start,
            end=segment.offset + finding.end,
            score=finding.score,
            detail=", ".join(where) or None,
            text=segment.text[finding.start : finding.end] if show_values else None,
        )


def _positions(place: Place, result: HandledSegment) -> Iterator[tuple[Finding, int, int]]:
    """Inside a field, quoting and escapes blur the columns, so there the field's own start is given."""
    segment = result.segment
    in_field = segment.field is not None and place.format.has_fields
    line, column, position = segment.line, segment.column, 0
    for finding in result.findings:
        if not in_field:
            passed, position = segment.text[position : finding.start], finding.start
            breaks = passed.count("\n")
            line, column = (
                line + breaks,
                len(passed) - passed.rfind("\n") if breaks else column + len(passed),
            )
        yield finding, line, column
