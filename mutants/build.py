"""Weaves the mutants into a copy of a crate, and builds the tests around it."""

import itertools
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weave import Mutant, Weaver

HEAD = b"#![allow(warnings, arithmetic_overflow, unconditional_panic)] "


@dataclass(frozen=True)
class Binary:
    """A built test program, and the folder that it runs in."""

    name: str
    path: str
    folder: str


def cargo(copy: Path, arguments: list[str]) -> tuple[bool, list[dict[str, Any]]]:
    run = subprocess.run(["cargo", *arguments, "--message-format", "json"], cwd=copy, stdout=subprocess.PIPE, text=True)
    return run.returncode == 0, [json.loads(line) for line in run.stdout.splitlines()]


def errors(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    told = (it["message"] for it in messages if it["reason"] == "compiler-message")
    return [it for it in told if it["level"] == "error"]


def write_if_changed(path: Path, text: bytes) -> None:
    if not path.exists() or path.read_bytes() != text:
        path.write_bytes(text)


def weave(copy: Path, crate: str, listed: list[dict[str, Any]]) -> list[Mutant]:
    """Leaves out the mutants that do not compile, until the rest do."""
    root, numbers = f"{crate}/src/lib.rs", itertools.count(1)
    weavers = {
        file: Weaver(Path(file).read_bytes(), [it for it in listed if it["file"] == file], numbers)
        for file in sorted({root, *(it["file"] for it in listed)})
    }
    write_if_changed(copy / crate / "src/mutant.rs", Path(__file__).with_name("switch.rs").read_bytes())
    while True:
        texts = {file: weaver.woven() for file, weaver in weavers.items()}
        texts[root] = HEAD + texts[root] + b"mod mutant;\n"
        for file, text in texts.items():
            write_if_changed(copy / file, text)
        compiles, messages = cargo(copy, ["check", "--quiet", "--package", f"sinckit-{crate}"])
        if compiles:
            return [mutant for weaver in weavers.values() for mutant in weaver.mutants]
        is_placed = False
        for error in errors(messages):
            spans = sorted(
                (it for it in error["spans"] if it["file_name"] in texts), key=lambda it: not it["is_primary"]
            )
            if spans:
                file = spans[0]["file_name"]
                is_placed |= weavers[file].leave_out(
                    texts[file], [it["byte_start"] for it in spans if it["file_name"] == file]
                )
        if not is_placed:
            sys.exit(
                "".join(error["rendered"] for error in errors(messages)) + "error: the woven code does not compile"
            )


def build_tests(copy: Path, selection: list[str]) -> list[Binary]:
    is_built, messages = cargo(copy, ["test", "--no-run", *selection])
    if not is_built:
        sys.exit("".join(error["rendered"] for error in errors(messages)) + "error: the tests do not compile")
    return [
        Binary(it["target"]["name"], it["executable"], str(Path(it["manifest_path"]).parent))
        for it in messages
        if it.get("executable") and it["profile"]["test"]
    ]
