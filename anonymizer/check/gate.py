"""The release gate: scans paths, and passes on whatever the manifest and the baseline do not account for."""

import copy
import dataclasses
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from anonymizer.audit.release import detection_stamp, release_digest
from anonymizer.batch.first_pass import knowing_people
from anonymizer.batch.progress import Progress, Watcher
from anonymizer.batch.scan import Scan, scans
from anonymizer.check.anonymity import AnonymityCheck, Thresholds
from anonymizer.check.baseline import NOT_APPLIED, Baseline
from anonymizer.check.file_findings import FileFindings
from anonymizer.check.git_files import tracked_sources
from anonymizer.check.issues import Issue, Reporter, Verdict
from anonymizer.check.manifest import Excuses, Listed, Manifest
from anonymizer.core.errors import AnonymizerError
from anonymizer.detect.resolve import coverage, uncovered
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.names import NameScanner
from anonymizer.engine.outcome import FileOutcome, joined_warnings
from anonymizer.engine.output import file_digest, is_stream
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.pool import Workers
from anonymizer.engine.renaming import path_parts
from anonymizer.engine.sources import STDIN, Globs, Source, find_sources

_MOST_FIELDS, _MOST_DOUBTS = 30, 30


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
        self._allowed: set[str] = set()
        self._doubts = 0
        self._progress = Progress()
        self._by_git = pipeline.policy.git or pipeline.policy.git_diff is not None
        self.skips_boilerplate = self._by_git or bool(pipeline.policy.only_labels)

    @cached_property
    def looks_as_the_run_did(self) -> bool:
        return bool(self.manifest and self.manifest.looked_as(self.names.pipeline))

    def _sources(self, path: Path) -> Iterator[Source]:
        if self._by_git:
            return tracked_sources(
                path, self.names.pipeline.policy.git_diff, self._globs, self.verdict.warnings
            )
        return find_sources([path], self._globs, thorough=True)

    def check(self, paths: Sequence[Path], watch: Watcher | None = None) -> Verdict:
        verdict, baseline, pipeline = self.verdict, self.baseline, self.names.pipeline
        paths = list(dict.fromkeys(paths or [Path()] * self._by_git))
        may_be_empty = pipeline.policy.git_diff is not None
        if self.manifest and may_be_empty:
            raise AnonymizerError("--manifest verifies a whole release; drop it, or --git-diff")
        if self.manifest and any(path == STDIN or is_stream(path) for path in paths):
            raise AnonymizerError("--manifest cannot verify a pipe; name the file or folder")
        if baseline and not baseline.applied:
            verdict.warnings.append(NOT_APPLIED)
        if watch:
            self._progress = Progress.over(source for path in paths for source in self._sources(path))
            watch(self._progress)
        sources = (
            (s for path in paths for s in self._sources(path))
            if self._by_git
            else find_sources(paths, self._globs)
        )
        with (
            knowing_people(self.names, sources, verdict.warnings, rewriting=False),
            Workers(self.names.pipeline, pipeline.policy.jobs, Pipeline.detect) as workers,
        ):
            for path in paths:
                self._check_path(path, workers, may_be_empty)
        verdict.warnings += pipeline.detector.unused_allowed(self._allowed)
        if not verdict.scanned and not verdict.errors and not may_be_empty:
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
        if self._doubts > _MOST_DOUBTS:
            verdict.warnings.append(f"the run kept {self._doubts - _MOST_DOUBTS:,} more such doubtful words")
        if baseline and baseline.updating:
            if verdict.errors:
                verdict.errors.append((None, "the baseline was not updated; mend the errors above first"))
            else:
                baseline.write()
        verdict.warnings = list(dict.fromkeys(verdict.warnings))
        verdict.release_digest = None if self._by_git else release_digest(paths, self._globs)
        verdict.detection_stamp = detection_stamp(pipeline.policy)
        if self._reporter:
            self._reporter.finish(verdict)
        return verdict

    def shown(self, path: Path) -> str:
        return self.names.shown(path.as_posix(), show_values=self.show_values)

    def report(self, issue: Issue) -> None:
        self.verdict.findings[issue.label] += 1
        (self._reporter.issue if self._reporter else self.verdict.issues.append)(issue)

    def doubt(self, issue: Issue) -> None:
        self._doubts += 1
        if self._doubts <= _MOST_DOUBTS:
            self.verdict.warnings.append(f"the run kept a word that now seems doubtful: {issue}")

    def _check_path(self, path: Path, workers: Workers, may_be_empty: bool) -> None:
        verdict = self.verdict
        is_folder, handled = path != STDIN and os.path.isdir(path), verdict.scanned + len(verdict.errors)
        sources, progress = self._sources(path), self._progress
        for source, scan in scans(
            sources, self.names, workers, show_values=self.show_values, progress=progress
        ):
            if self.baseline and os.path.realpath(source.path) == os.path.realpath(self.baseline.path):
                # pre-commit names it alone when nothing else has changed.
                verdict.scanned += not is_folder
            else:
                self._check_source(source, scan, alone=not is_folder)
            progress.add(source)
        if is_folder and not may_be_empty and verdict.scanned + len(verdict.errors) == handled:
            verdict.errors.append(
                (self.shown(path), "nothing to scan; check the path, --include and --exclude")
            )

    def _check_source(self, source: Source, scan: Scan, *, alone: bool) -> None:
        excuses = self._look_up(source, alone)
        self._check_names(source, alone)
        if source.is_empty_folder:
            return
        findings = FileFindings(self, source, excuses)
        reported = self.verdict.findings.total()
        outcome = scan([self.tables, findings] if self.tables else [findings])
        is_loose_json = outcome.format == "json" and outcome.status == "failed" and source.size
        if is_loose_json and self.skips_boilerplate and reported == self.verdict.findings.total():
            outcome = self._scan_as_text(source, findings, outcome)
        self._allowed |= outcome.allowed
        self.verdict.allowed_lines += len(findings.marked.used) if findings.marked else 0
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

    def _scan_as_text(self, source: Source, findings: FileFindings, failed: FileOutcome) -> FileOutcome:
        """A repository's JSON may have comments, as tsconfig.json does, or be a template."""
        if "not valid JSON" not in str(failed.reason):
            return failed
        pipeline = copy.copy(self.names.pipeline)
        pipeline.policy = dataclasses.replace(pipeline.policy, format="text")
        job = FileJob(
            pipeline.detect, [findings], NameScanner(pipeline), source, show_values=self.show_values
        )
        job.warn(f"{self.shown(source.path)} is not valid JSON, so it was scanned as plain text")
        return job.run()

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
