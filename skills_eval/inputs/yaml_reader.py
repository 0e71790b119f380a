"""Reads YAML so that a value means what the user typed, and within limits.

YAML 1.1 reads `no` as false, `007` as 7 and `12:30` as 750. Here only what JSON would also read
as a number, a boolean or null is one, and a key is always text.
"""

import gc
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from skills_eval.inputs.yaml_comments import cut_by_comment
from skills_eval.inputs.yaml_limits import MAX_DEPTH, check_aliases
from skills_eval.inputs.yaml_limits import YamlError as YamlError

if TYPE_CHECKING:
    _BaseLoader = yaml.BaseLoader
else:
    _BaseLoader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

_STANDARD = "tag:yaml.org,2002:"
_TEXT = f"{_STANDARD}str"
_NUMBER_TAG, _WORD_TAG = "json number", "json word"
_WORDS = {"true": True, "false": False}


def _as_typed(node: Node, value: object) -> object:
    """Returns a number as text if it would otherwise lose its spelling."""
    return node.value if node.tag == _NUMBER_TAG and str(value) != node.value else value


class _Loader(_BaseLoader):
    def __init__(self, text: str, verbatim: frozenset[str]) -> None:
        super().__init__(text)
        self._text = text
        self._verbatim = verbatim
        self._has_comments = " #" in text
        self._depth = 0

    def descend_resolver(self, parent: Node | None, index: object) -> None:
        """Counts the levels as PyYAML enters them, since its C code recurses without a limit."""
        self._depth += 1
        if self._depth > MAX_DEPTH + 1:
            raise YamlError(parent, f"nested deeper than {MAX_DEPTH} levels")

    def ascend_resolver(self) -> None:
        self._depth -= 1

    def _value(self, node: Node, key: str = "") -> Any:
        is_text = node.tag == _TEXT and isinstance(node, ScalarNode)
        may_be_cut = self._has_comments and (is_text or node.value == "")
        if may_be_cut and (whole := cut_by_comment(self._text, node, key)):
            remedy = "Put the whole value in quotes or, if it is a comment, two spaces before the #"
            raise YamlError(node, f"` #` begins a comment, which cuts `{whole}` short. {remedy}")
        if is_text:
            return node.value
        value = self.construct_object(node)
        if isinstance(node, MappingNode) and f"{key}.*" in self._verbatim:
            typed = {name.value: inner for name, inner in node.value if name.value in value}
            return value | {name: _as_typed(inner, value[name]) for name, inner in typed.items()}
        return _as_typed(node, value) if key in self._verbatim else value

    def construct_text(self, node: Node) -> Any:
        if not isinstance(node, ScalarNode):
            self.refuse_tag(node)
        return node.value

    def construct_list(self, node: Node) -> list[Any]:
        if not isinstance(node, SequenceNode):
            self.refuse_tag(node)
        return [self._value(item) for item in node.value]

    def construct_dict(self, node: Node) -> dict[str, Any]:
        if not isinstance(node, MappingNode):
            self.refuse_tag(node)
        mapping: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key = key_node.value
            if not isinstance(key, str):
                raise YamlError(key_node, "a key must be text; put text with braces in quotes")
            if key in mapping:
                raise YamlError(key_node, f"the key `{key}` appears twice; is a `- ` missing?")
            mapping[key] = self._value(value_node, key)
        merged = mapping.pop("<<", [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise YamlError(node, "<< takes a mapping, or a list of mappings")
            mapping |= {key: value for key, value in defaults.items() if key not in mapping}
        return mapping

    def refuse_tag(self, node: Node) -> None:
        tag = node.tag.replace(_STANDARD, "!!")
        remedy = "Write the value itself here, and put text that begins with ! in quotes"
        raise YamlError(node, f"the tag `{tag}` is not supported. {remedy}")


def _construct_number(_: _Loader, node: Node) -> float:
    return int(node.value) if node.value.lstrip("-").isdigit() else float(node.value)


def _construct_word(_: _Loader, node: Node) -> bool | None:
    return _WORDS.get(node.value.lower())


_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?\Z")
_WORD = re.compile(r"(true|false|null|~|)\Z", re.IGNORECASE)
_Loader.add_implicit_resolver(_NUMBER_TAG, _NUMBER, list("-0123456789"))
_Loader.add_implicit_resolver(_WORD_TAG, _WORD, [*"tTfFnN~", ""])
_Loader.add_constructor(_NUMBER_TAG, _construct_number)
_Loader.add_constructor(_WORD_TAG, _construct_word)
_Loader.add_constructor(_TEXT, _Loader.construct_text)
_Loader.add_constructor(f"{_STANDARD}seq", _Loader.construct_list)
_Loader.add_constructor(f"{_STANDARD}map", _Loader.construct_dict)
_Loader.add_constructor(None, _Loader.refuse_tag)


def _only_document(loader: _Loader) -> Node | None:
    root = None
    while loader.check_node():
        node = loader.get_node()
        if node is None or (node.tag, node.value) == (
            _WORD_TAG,
            "",
        ):  # a `---` with nothing after it
            continue
        if root:
            raise YamlError(node, "a second document begins; remove the `---` before it")
        root = node
    return root


def _explain(error: yaml.MarkedYAMLError, text: str, line: int) -> str:
    if isinstance(error, yaml.composer.ComposerError):
        said = error.context or error.problem or ""
        return f"{said.partition(';')[0]}; define each anchor once, and quote text that has * or &"
    remedy = "check the indentation, and quote text that has `: ` in it"
    nearby = "\n".join(text.split("\n", line)[max(line - 2, 0) : line])
    if re.search(r"^ *\t", nearby, re.MULTILINE):
        remedy = "indent with spaces, not tabs"
    elif re.search(r"^[ -]*\w+(：|:[\xa0\u3000])|^ *[\xa0\u3000]", nearby, re.MULTILINE):
        remedy = "retype the full-width colon, or the wide or no-break space, as a plain one"
    return f"not valid YAML: {error.problem}; {remedy}"


def read_yaml(text: str, verbatim: frozenset[str] = frozenset()) -> tuple[Any, Node | None]:
    """Returns the value, and the node from which it was built.

    Under a key in `verbatim`, a number such as `1.10` stays text so as to keep its spelling.
    `key.*` stands for every key of the mapping under `key`.
    """
    was_collecting = gc.isenabled()
    gc.disable()  # scanning the growing tree of nodes would take longer than reading it
    try:
        loader = _Loader(text, verbatim)
        if not (root := _only_document(loader)):
            return None, None
        if "&" in text and "*" in text:
            check_aliases(root)
        return loader.construct_document(root), root
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise YamlError(None, _explain(error, text, line), line) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(text.find(chr(error.character)), 0)) + 1
        raise YamlError(None, "a control character; remove it", line) from None
    finally:
        if was_collecting:
            gc.enable()


def find_line(text: str, place: Sequence[str | int]) -> int:
    """Returns the line of the value at `place` in YAML or JSON, or of the nearest one around it."""
    # JSON may have tabs and escaped surrogate pairs, which YAML refuses.
    text = text.replace("\t", " ").replace("\\ud", "\\u0").replace("\\uD", "\\u0")
    try:
        line, node = 0, _only_document(_Loader(text, frozenset()))
    except (yaml.YAMLError, YamlError):
        return 1
    for step in place:
        if isinstance(node, MappingNode):
            found = {key.value: (key, value) for key, value in node.value}
        elif isinstance(node, SequenceNode):
            found = {index: (item, item) for index, item in enumerate(node.value)}
        else:
            break
        if step not in found:
            break
        start, node = found[step]
        line = start.start_mark.line
    return line + 1
