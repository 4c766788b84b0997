"""Checking a whole pipeline before any work, and putting its stages in order."""

import re
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from kgprep.commands import COMMANDS, Command
from kgprep.errors import KgprepError, require_extra, suggest
from kgprep.options import Options, Source, convert, declared
from kgprep.paths import is_url, locate
from kgprep.pipeline.document import Section, parse_yaml, read_document
from kgprep.readers.sources import expand
from kgprep.store.dataset import Dataset
from kgprep.store.manifest import MANIFEST
from kgprep.training.run import TRAINING_MODULES

STAGE_COMMANDS = {name: command for name, command in COMMANDS.items() if command.kinds is not None}
STAGE_NAME = r"[A-Za-z0-9][A-Za-z0-9_-]*"
_TOP_KEYS = ("output", "defaults", "stages")
_MODEL_STAGES = ("train", "finetune")
_OPTION_KINDS = {"kb": ("index", "link", "partition"), "entities": ("link", "partition")}


@dataclass
class Stage:
    name: str
    command_name: str
    output: Path
    inputs: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    reads: dict[str, list[str]] = field(default_factory=dict)  # the files behind `input` and each option
    needs: set[str] = field(default_factory=set)

    @property
    def command(self) -> Command:
        return COMMANDS[self.command_name]

    @property
    def settings(self) -> Options:
        return self.command.options.parse(self.options)


def make_plan(file: Path, output: Any, overrides: list[str]) -> tuple[Path, list[Stage]]:
    """The output folder, and the stages in the order to run them."""
    planner = _Planner(file, output, overrides)
    stages = {name: planner.stage(name) for name in planner.stages}
    try:
        TopologicalSorter({name: stage.needs for name, stage in stages.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        problem = f"these stages form a cycle: {' -> '.join(cycle)}"
        raise planner.error(problem, "Give one of them a file as input.", planner.stages, cycle[0]) from None
    ordered: dict[str, Stage] = {}
    while len(ordered) < len(stages):  # the file's order, as far as the needs allow
        ready = next(s for s in stages.values() if s.name not in ordered and s.needs <= ordered.keys())
        ordered[ready.name] = ready
    return planner.root, list(ordered.values())


def _option_names(command: Command) -> list[str]:
    return [spec.name for spec, _ in declared(command.options)]


class _Planner:
    def __init__(self, file: Path, output: Any, overrides: list[str]) -> None:
        self.file, document = file, read_document(file)
        for key in document:
            if key not in _TOP_KEYS:
                raise self.error(f"unknown key '{key}'", suggest(key, _TOP_KEYS), document, key)
        self.stages = self._section(document, "stages")
        self.defaults = self._section(document, "defaults") if document.get("defaults") else Section()
        self.commands = {name: self._command_name(name) for name in self.stages}
        for override in overrides:
            self._override(override)
        self._check_shared(self.defaults)
        self.root = locate(output or self._beside_file(str(document.get("output") or "out")))

    def error(self, problem: str, remedy: str, section: Section, key: str) -> KgprepError:
        line = section.lines.get(key)
        return KgprepError(problem, remedy, self.file if line else "--set", line)

    def stage(self, name: str) -> Stage:
        section, stage = self.stages[name], Stage(name, self.commands[name], self.root / name)
        for given in (self.defaults, section):
            for key in given:
                if key != "run" and (
                    given is section or key.replace("-", "_") in _option_names(stage.command)
                ):
                    try:
                        self._enter(stage, key.replace("-", "_"), given[key], given.lines[key] is None)
                    except KgprepError as error:
                        place = f"{error.file}: " if error.file else ""
                        raise self.error(
                            f"stage '{name}': {place}{error.problem}", error.remedy, given, key
                        ) from None
        try:
            _check_whole(stage)
        except KgprepError as error:
            raise self.error(f"stage '{name}': {error.problem}", error.remedy, self.stages, name) from None
        return stage

    def _section(self, parent: Section, key: str) -> Section:
        section = parent.get(key)
        if not isinstance(section, Section) or not section:
            remedy = "Write its entries below it, indented, as 'name: value'."
            raise KgprepError(
                f"'{key}' is missing or has no entries", remedy, self.file, parent.lines.get(key)
            )
        return section

    def _command_name(self, name: str) -> str:
        if not re.fullmatch(STAGE_NAME, name):
            remedy = "Use letters, digits, - and _: it names a folder."
            raise self.error(f"'{name}' cannot name a stage", remedy, self.stages, name)
        section = self._section(self.stages, name)
        if "run" not in section:
            remedy = f"Add 'run:' with one of {', '.join(STAGE_COMMANDS)}."
            raise self.error(f"stage '{name}' has no command", remedy, self.stages, name)
        command = str(section["run"])
        if command not in STAGE_COMMANDS:
            raise self.error(f"unknown command '{command}'", suggest(command, STAGE_COMMANDS), section, "run")
        return command

    def _override(self, override: str) -> None:
        key, has_value, text = override.partition("=")
        if not has_value:
            raise KgprepError(f"--set cannot be '{override}'", "Write STAGE.OPTION=VALUE or OPTION=VALUE.")
        value = parse_yaml(text, "--set") if text.startswith("[") or text in ("", "null") else text
        name, _, option = key.removeprefix("stages.").removeprefix("defaults.").rpartition(".")
        if name and name not in self.stages:
            raise KgprepError(f"--set: there is no stage '{name}'", suggest(name, self.stages))
        if not name:
            self.defaults.override(option, value)
        for other, command in self.commands.items():
            if other == name or (not name and option.replace("-", "_") in _option_names(COMMANDS[command])):
                self.stages[other].override(option, value)

    def _check_shared(self, section: Section) -> None:
        known = sorted(
            {name for command in self.commands.values() for name in _option_names(COMMANDS[command])}
        )
        for key in section:
            if key.replace("-", "_") not in known:
                raise self.error(f"no stage has an option '{key}'", suggest(key, known), section, key)

    def _enter(self, stage: Stage, key: str, value: Any, from_command_line: bool) -> None:
        specs = {spec.name: (spec, hint) for spec, hint in declared(stage.command.options)}
        if key != "input" and key not in specs:
            raise KgprepError(f"unknown option '{key}'", suggest(key, [*specs, "input"]))
        stage.options.pop(key, None)
        if value is None:
            return
        if key == "input" or specs[key][1] is Source:
            kinds = stage.command.kinds if key == "input" else _OPTION_KINDS.get(key)
            items = value if isinstance(value, list) else [value]
            paths = stage.reads[key] = [self._source(stage, item, kinds, from_command_line) for item in items]
            if key == "input":
                stage.inputs = paths
            else:
                stage.options[key] = paths[0] if len(paths) == 1 else paths
            return
        spec, hint = specs[key]
        value = stage.options[key] = convert(value, spec, hint)
        if spec.metadata["path"] and isinstance(value, str) and value != spec.default:
            is_model = self.commands.get(value) in _MODEL_STAGES
            if is_model or value.startswith(("./", "../")) or self._exists(value, from_command_line):
                stage.options[key] = self._source(stage, value, None, from_command_line)
                stage.reads[key] = [stage.options[key]]

    def _source(self, stage: Stage, item: Any, kinds: tuple[str, ...] | None, from_command_line: bool) -> str:
        """The path of an input, which is a stage's name or a file."""
        if not isinstance(item, str):
            raise KgprepError(f"{item!r} is not a path or a stage's name", "Write one, or a list of them.")
        if item in self.stages:
            stage.needs.add(item)
            path, kind = str(self.root / item), self.commands[item]
        elif found := self._exists(item, from_command_line):
            path = found
            kind = Dataset(path).kind if (locate(path) / MANIFEST).exists() else ""
        else:
            remedy = f"Paths are relative to the pipeline file. Stages: {', '.join(self.stages)}."
            raise KgprepError(f"no such file, folder or stage: {item}", remedy)
        if kind and kinds is not None and kind not in kinds:
            remedy = f"Give it {'the output of ' + ' or '.join(kinds) if kinds else 'a file'}."
            raise KgprepError(f"{stage.command_name} cannot use '{item}', the output of {kind}", remedy)
        return path

    def _exists(self, item: str, from_command_line: bool) -> str | None:
        for path in [self._beside_file(item), *([item] if from_command_line else [])]:
            try:
                expand(path)
            except KgprepError:
                continue
            return path
        return None

    def _beside_file(self, item: str) -> str:
        return item if is_url(item) else str(self.file.parent / locate(item))


def _check_whole(stage: Stage) -> None:
    if not stage.inputs:
        raise KgprepError("it has no input", "Add 'input:' with a path, a stage's name, or a list of these.")
    if len(stage.inputs) > 1 and not stage.command.arguments[0].endswith("..."):
        raise KgprepError(f"{stage.command_name} takes one input", "Leave out the others.")
    settings = stage.settings
    if stage.command_name in _MODEL_STAGES:
        require_extra("train", *TRAINING_MODULES)
    if getattr(settings, "ray", None):
        require_extra("ray", "ray")
