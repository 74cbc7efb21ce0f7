"""Writes all mutants of a file into one text, each behind a switch, so that one build serves them all."""

import re
from dataclasses import dataclass, field
from typing import Any, Iterator

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

PARSER = Parser(Language(tree_sitter_rust.language()))
CONSTANTS = {"const_item", "static_item", "const_block", "array_type", "negative_literal"}


@dataclass
class Mutant:
    """One entry of `cargo mutants --list --json`."""

    name: str
    function: str
    genre: str
    start: int
    end: int
    replacement: bytes
    # The value of SINCKIT_MUTANT that brings it to life.
    number: int = 0
    # Why it is not in the build: it is "unviable", or "not woven" as no switch can stand there.
    left_out: str = ""


@dataclass
class Site:
    number: int
    mutants: list[Mutant] = field(default_factory=list)


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def is_constant(node: Node) -> bool:
    is_const_fn = node.type == "function_item" and re.match(rb"[^{]*\bconst fn ", node.text or b"")
    return node.type in CONSTANTS or bool(is_const_fn)


class Weaver:
    def __init__(self, text: bytes, listed: list[dict[str, Any]], numbers: Iterator[int]) -> None:
        self.text = text
        self.root = PARSER.parse(text).root_node
        self.lines = text.decode().splitlines(keepends=True)
        self.mutants = [self.read(entry) for entry in listed]
        self.sites: dict[int, Site] = {}
        for mutant in self.mutants:
            if node := self.node_of(mutant):
                site = self.sites.get(node.id) or self.sites.setdefault(node.id, Site(next(numbers)))
                site.mutants.append(mutant)
                mutant.number = site.number << 8 | len(site.mutants)

    def read(self, entry: dict[str, Any]) -> Mutant:
        start, end = (
            len(("".join(self.lines[: at["line"] - 1]) + self.lines[at["line"] - 1][: at["column"] - 1]).encode())
            for at in (entry["span"]["start"], entry["span"]["end"])
        )
        function = entry["file"] + ":" + (entry["function"] or {}).get("function_name", "")
        return Mutant(entry["name"], function, entry["genre"], start, end, entry["replacement"].encode())

    def node_of(self, mutant: Mutant) -> Node | None:
        """The smallest part of the code that can be switched as a whole."""
        node = self.root.descendant_for_byte_range(mutant.start, mutant.end)
        assert node, mutant.name
        around = [node, *ancestors(node)]
        if any(map(is_constant, around)) or node.type in ("let_chain", "let_condition") and mutant.genre != "FnValue":
            mutant.left_out = "not woven"
            return None
        if mutant.genre == "FnValue":
            return next(it for it in around if it.type == "function_item").child_by_field_name("body")
        if mutant.genre == "MatchArm":
            arms = next(it for it in around if it.type == "match_block").named_children
            patterns = [pattern for it in arms if (pattern := it.child_by_field_name("pattern"))]
            if not any(
                re.fullmatch(rb"[_a-z]+|\([_, ]+\)", it.text or b"") for it in patterns if it.start_byte != mutant.start
            ):
                mutant.left_out = "unviable"
                return None
            return next(it for it in patterns if it.start_byte == mutant.start)
        if mutant.genre == "StructField":
            mutant.end += self.text.startswith(b",", mutant.end)
            body = next(it for it in around if it.type == "field_initializer_list")
            return body.parent
        if mutant.genre == "MatchArmGuard":
            return node
        node = around[1]
        if node.type == "let_chain":
            mutant.left_out = "unviable"
            return None
        # Another operator may bind otherwise, so the whole chain is switched.
        while mutant.genre == "BinaryOperator" and node.parent and node.parent.type == "binary_expression":
            node = node.parent
        return node

    def woven(self) -> bytes:
        """Comments mark each site (`/*<s1*/`, `/*s1>*/`) and each variant (`m257`)."""
        text = self.text[: self.root.start_byte] + self.render(self.root)
        # Inlined, the switches would be compiled again by every caller.
        return re.sub(rb"#\[inline(\(always\))?\]", b"", text)

    def render(self, node: Node) -> bytes:
        text, at = b"", node.start_byte
        for child in node.children:
            text += self.text[at : child.start_byte] + self.render(child)
            at = child.end_byte
        text += self.text[at : node.end_byte]
        site = self.sites.get(node.id)
        mutants = [it for it in site.mutants if not it.left_out] if site else []
        if not site or not mutants:
            return text
        return marked(b"s", site.number, self.switched(node, text, site.number, mutants))

    def switched(self, node: Node, text: bytes, site: int, mutants: list[Mutant]) -> bytes:
        chosen = b"crate::mutant::at(%d)" % site
        if mutants[0].genre == "MatchArm":
            return b"%s if %s == 0" % (text, chosen)
        if mutants[0].genre != "FnValue":
            arms = b"".join(arm(it, self.changed(node, it)) for it in mutants)
            return b"(match %s { 0 => %s, %s _ => unreachable!() })" % (chosen, text, arms)
        returns = node.parent and node.parent.child_by_field_name("return_type")
        if returns and (returns.text or b"").startswith(b"impl Iterator"):
            # All must have one type, so they are chained, and all but one are empty.
            part = b"(%s == %d).then(move || %s).into_iter().flatten()"
            others = (
                marked(b"m", it.number, b".chain(%s)" % (part % (chosen, it.number & 0xFF, it.replacement)))
                for it in mutants
            )
            return b"{ %s%s }" % (part % (chosen, 0, text), b"".join(others))
        arms = b"".join(arm(it, b"return " + it.replacement) for it in mutants)
        return b"{ match %s { %s _ => {} } %s" % (chosen, arms, text[1:])

    def changed(self, node: Node, mutant: Mutant) -> bytes:
        return self.text[node.start_byte : mutant.start] + mutant.replacement + self.text[mutant.end : node.end_byte]

    def leave_out(self, woven: bytes, places: list[int]) -> bool:
        """Drops the mutant, or else the site, that the compiler's places of an error lie in."""
        for kind in (b"m", b"s"):
            for place in places:
                number = innermost(woven, kind, place)
                for mutant in self.mutants:
                    if kind == b"m" and number == mutant.number:
                        mutant.left_out = "unviable"
                    elif kind == b"s" and number == mutant.number >> 8:
                        mutant.left_out = mutant.left_out or "not woven"
                if number is not None:
                    return True
        return False


def marked(kind: bytes, number: int, text: bytes) -> bytes:
    return b" /*<%s%d*/ %s /*%s%d>*/ " % (kind, number, text, kind, number)


def arm(mutant: Mutant, value: bytes) -> bytes:
    return marked(b"m", mutant.number, b"%d => %s," % (mutant.number & 0xFF, value))


def innermost(woven: bytes, kind: bytes, place: int) -> int | None:
    opened = set(re.findall(rb"/\*<%s(\d+)\*/" % kind, woven[:place]))
    closed = (number for number in re.findall(rb"/\*%s(\d+)>\*/" % kind, woven[place:]) if number in opened)
    return next(map(int, closed), None)
