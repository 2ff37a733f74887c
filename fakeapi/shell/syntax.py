"""Turns the tree of tree-sitter-bash into the commands of the POSIX shell grammar.

That tree serves editors: it hangs a redirection on a whole list, and the rest of a line inside a here-document. So a
statement is first flattened into commands and operators, and then grouped again. Whatever is not understood becomes an
`Unsupported` command, which matters only if the script gets there.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from . import words
from .errors import Unknown
from .words import Text, Word

_REDIRECT = re.compile(r"([0-9]*)(<<<|<<-?|&>>?|>>|>&|<&|>\||<>|<|>)")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_SIMPLE = ("command", "declaration_command", "unset_command", "variable_assignment", "variable_assignments")
_AWAITED = {"if": ("then", "fi"), **dict.fromkeys(("for", "while", "until"), ("do", "done"))}
_MAX_SCRIPT = 2**20


class Redirect(NamedTuple):
    descriptor: int
    operator: str
    target: Word


@dataclass
class Command:
    redirects: list[Redirect] = field(default_factory=list, kw_only=True)


@dataclass
class Simple(Command):
    words: list[Word]
    assignments: list[tuple[str, Word]] = field(default_factory=list)


@dataclass
class Block(Command):
    commands: list[Command]


@dataclass
class AndOr(Command):
    commands: list[Command]
    operators: list[str]
    """The `&&` or `||` before each command but the first."""


@dataclass
class Pipeline(Command):
    commands: list[Command]
    negated: bool


@dataclass
class Subshell(Command):
    body: Command


@dataclass
class Background(Command):
    source: str


@dataclass
class If(Command):
    condition: Command
    then: Command
    otherwise: Command


@dataclass
class While(Command):
    condition: Command
    body: Command
    until: bool
    step: Command | None = None
    """The last part of `for ((...; ...; ...))`."""


@dataclass
class For(Command):
    name: str
    values: list[Word]
    body: Command


@dataclass
class Case(Command):
    subject: Word
    items: list[tuple[list[Word], Command]]


@dataclass
class Function(Command):
    name: str
    source: str


@dataclass
class Conditional(Command):
    """`[[ ... ]]`"""

    words: list[Word]


@dataclass
class Unsupported(Command):
    why: str


@dataclass
class Malformed(Command):
    """A syntax error in every shell."""

    why: str


@lru_cache(maxsize=512)
def parse(script: str) -> Command:
    if len(script) > _MAX_SCRIPT:
        return Unsupported("the script is longer than 1 MiB")
    source, root = words.tree_of(script)
    try:
        return _up_to_error(source, root) if root.has_error else _Reader(source).block(root.children)
    except RecursionError:
        return Unsupported("the script is nested too deeply")


def _up_to_error(source: str, root: Node) -> Command:
    """A shell runs the lines before a syntax error. The grammar also rejects some good scripts, so few are certain."""
    end = 0
    for node in takewhile(lambda each: not each.has_error, root.children):
        if line_end := re.match(r"[ \t;]*\n", source[node.end_byte :]):
            end = node.end_byte + line_end.end()
    head, before = words.tree_of(source[:end])
    if before.has_error:
        return Unsupported("the script could not be parsed")
    last: Command = Unsupported("the script could not be parsed")
    rest = source[end:].lstrip()
    opening = re.match(r"(?:[\w =./-]+; *)*(if|for|while|until) ", rest)
    if opening and _AWAITED[opening[1]][-1] not in rest:
        awaited = (word for word in _AWAITED[opening[1]] if word not in rest)
        last = Malformed(f'unexpected end of file (expecting "{next(awaited)}")')
    elif re.fullmatch(r"""[\w\s=./;-]*(?:"[^"]*|'[^']*)""", rest):
        last = Malformed("unterminated quoted string")
    return Block([_Reader(head).block(before.children), last])


def is_complete(script: str) -> bool:
    """Says whether a shell that reads line by line can run this, or has to read on."""
    return not script.endswith("\\\n") and not words.tree_of(script)[1].has_error


def _after(nodes: list[Node], start: str, *ends: str) -> list[Node]:
    """Returns the nodes between the first of one type and the next of some others."""
    kinds = [node.type for node in nodes]
    first = kinds.index(start) + 1
    return nodes[first : next((at for at in range(first, len(nodes)) if kinds[at] in ends), len(nodes))]


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source

    def _text(self, first: Node, last: Node | None = None) -> str:
        return self._source[first.start_byte : (last or first).end_byte]

    def block(self, nodes: list[Node]) -> Block:
        commands: list[Command] = []
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            if following is not None and following.type == "&":
                commands.append(Background(self._text(node)))
            elif node.is_named and node.type != "comment":
                try:
                    commands.append(_grouped(self._flat(node)))
                except Unknown as unknown:
                    commands.append(Unsupported(str(unknown)))
        return Block(commands)

    def _flat(self, node: Node) -> list[Command | str]:
        if node.type in ("|", "&&", "||", "!"):
            return [node.type]
        if node.type in ("list", "pipeline", "negated_command"):
            return [item for child in node.children if child.type != "comment" for item in self._flat(child)]
        if node.type != "redirected_statement" and node.type not in _SIMPLE:
            return [self._compound(node)]
        redirects = [child for child in node.children if child.type in _REDIRECTS]
        if node.type in _SIMPLE:
            text = self._text(node)
            for child in reversed(redirects):
                text = f"{text[: child.start_byte - node.start_byte]} {text[child.end_byte - node.start_byte :]}"
            items: list[Command | str] = [simple := Simple(words.split(text))]
            while simple.words and (assigned := words.assignment(simple.words[0])):
                simple.assignments.append(assigned)
                del simple.words[0]
        else:
            body = node.child_by_field_name("body")
            items = self._flat(body) if body else [Simple([])]
        command = items[-1]
        assert isinstance(command, Command)
        for child in redirects:
            items += self._redirect(child, command)
        return items

    def _redirect(self, node: Node, command: Command) -> list[Command | str]:
        """Adds a redirection to the command. Returns what follows on the line of a here-document."""
        text = self._text(node)
        if not (match := _REDIRECT.match(text)):
            raise Unknown(f"the redirection `{text[:30]}` is not simulated")
        operator, rest = match[2], list[Command | str]()
        descriptor = int(match[1][:4] or operator[0] != "<")
        if node.type != "heredoc_redirect":
            target, *arguments = words.split(text[match.end() :])
            command.redirects.append(Redirect(descriptor, operator, target))
        else:
            arguments = []
            command.redirects.append(Redirect(descriptor, "<<", self._here_document(node, operator)))
            for child in _after(node.children, "heredoc_start", "heredoc_body", "heredoc_end"):
                if child.type in _REDIRECTS:
                    rest += self._redirect(child, command)
                elif rest or child.type in ("pipeline", "&&", "||"):
                    rest += self._flat(child)
                else:
                    arguments += words.split(self._text(child))
        if arguments:
            if not isinstance(command, Simple):
                raise Unknown("the script could not be parsed")
            command.words += arguments
        return rest

    def _here_document(self, node: Node, operator: str) -> Word:
        start = next(child for child in node.children if child.type == "heredoc_start")
        line = [start, *_after(node.children, "heredoc_start", "heredoc_body", "heredoc_end")]
        first = self._source.index("\n", line[-1].end_byte) + 1
        body = self._source[first : self._source.rindex("\n", 0, node.end_byte) + 1]
        if operator == "<<-":
            body = re.sub(r"(?m)^\t+", "", body)
        if re.search(r"""['"\\]""", self._text(start)):
            return (Text(body, True),)
        return words.scan(body, 0, "", quoted=True, here=True)[0]

    def _compound(self, node: Node) -> Command:
        children, text = node.children, self._text(node)
        match node.type:
            case "compound_statement" if text.startswith("{"):
                return self.block(children)
            case "compound_statement":
                return _calculation(text[2:-2])
            case "c_style_for_statement" if header := re.match(r"for\s*\(\(([^;]*);([^;]*);([^;]*?)\)\)", text):
                start, condition, step = (_calculation(part.strip() or "1") for part in header.groups())
                loop = While(condition, self.block(children[-1].children), False, step)
                return Block([Pipeline([start], True), loop])  # negated, so that `set -e` spares it
            case "subshell":
                return Subshell(self.block(children))
            case "if_statement":
                return self._if(node, [child for child in children if child.type in ("elif_clause", "else_clause")])
            case "while_statement":
                return While(self.block(children[:-1]), self.block(children[-1].children), text.startswith("until"))
            case "for_statement" if text.startswith("for"):
                values = node.children_by_field_name("value")
                listed = self._text(values[0], values[-1]) if values else "" if children[2].type == "in" else '"$@"'
                return For(self._text(children[1]), words.split(listed), self.block(children[-1].children))
            case "case_statement":
                items = [self._case_item(child) for child in children if child.type == "case_item"]
                return Case(words.split(self._text(children[1]))[0], items)
            case "function_definition":
                name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
                assert name is not None and body is not None
                return Function(self._text(name), self._text(body, node))
            case "test_command" if text.startswith("[["):
                return Conditional(words.split(text[2:-2].replace("\n", " "), ("&&", "||", "(", ")", "<", ">")))
        raise Unknown(f"the syntax of `{text[:60]}` is not simulated")

    def _if(self, node: Node, later: list[Node]) -> Command:
        if node.type == "else_clause":
            return self.block(node.children)
        return If(
            self.block(_after(node.children, node.children[0].type, "then")),
            self.block(_after(node.children, "then", "elif_clause", "else_clause")),
            self._if(later[0], later[1:]) if later else Block([]),
        )

    def _case_item(self, node: Node) -> tuple[list[Word], Command]:
        if any(child.type in (";&", ";;&") for child in node.children):
            raise Unknown("`;&` is not simulated")
        patterns = node.children_by_field_name("value")
        listed = words.split(self._text(patterns[0], patterns[-1]), ("|",))
        return listed[::2], self.block(_after(node.children, ")"))


def _calculation(expression: str) -> Command:
    return Simple([(Text("((", True),), words.scan(expression, 0, "", quoted=True)[0]])


def _grouped(items: list[Command | str]) -> Command:
    pipelines, operators = [Pipeline([], False)], []
    for item in items:
        if isinstance(item, Command):
            pipelines[-1].commands.append(item)
        elif item == "!":
            pipelines[-1].negated = not pipelines[-1].negated
        elif item != "|":
            operators.append(item)
            pipelines.append(Pipeline([], False))
    commands = [each if each.negated or len(each.commands) > 1 else each.commands[0] for each in pipelines]
    return AndOr(commands, operators) if operators else commands[0]
