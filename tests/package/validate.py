"""Validates YAML against JSON Schemas, with nothing of sinckit's.

Usage: validate.py FOLDER, with a JSON list of [kind, text] on standard input.
Prints a JSON list: for each text null, or what FOLDER/KIND.schema.json has against it.
"""

import json
import sys
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from ruamel.yaml import YAML


def as_json(value: Any) -> Any:
    """Makes keys text, as an editor does."""
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    return value


def main() -> None:
    validators = {}
    for path in Path(sys.argv[1]).glob("*.schema.json"):
        schema = json.loads(path.read_text(encoding="utf-8"))
        Draft202012Validator.check_schema(schema)
        validators[path.name.split(".")[0]] = Draft202012Validator(schema)

    # The pure parser reads YAML 1.2, as sinckit does.
    yaml = YAML(typ="safe", pure=True)
    objections = []
    for kind, text in json.load(sys.stdin):
        error = best_match(validators[kind].iter_errors(as_json(yaml.load(text))))
        objections.append(error and f"{list(error.absolute_path)}: {error.message[:200]}")
    json.dump(objections, sys.stdout)


if __name__ == "__main__":
    main()
