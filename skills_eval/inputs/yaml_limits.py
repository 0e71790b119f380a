"""The limits on YAML, which is refused before it costs much time or memory."""

from yaml import Node, ScalarNode, SequenceNode

MAX_DEPTH = 100
MAX_ALIASED_VALUES = 2_000_000


class YamlError(Exception):
    def __init__(self, node: Node | None, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.line = node.start_mark.line + 1 if node else line


def check_aliases(root: Node) -> None:
    """Refuses aliases that would make the value endless, too large or too deep."""
    measured: dict[Node, tuple[int, int] | None] = {}  # size and height; None while inside it
    aliased = 0

    def measure(node: Node) -> tuple[int, int]:
        nonlocal aliased
        if isinstance(node, ScalarNode):
            return 1, 0
        if node in measured:
            if not (known := measured[node]):
                raise YamlError(node, "an alias inside its own value names no earlier anchor")
            aliased += known[0]
            if aliased > MAX_ALIASED_VALUES:
                raise YamlError(node, f"aliases expand to more than {MAX_ALIASED_VALUES:,} values")
            return known
        measured[node] = None
        size, height = 1, 1
        is_list = isinstance(node, SequenceNode)
        for child in node.value if is_list else (part for pair in node.value for part in pair):
            child_size, child_height = measure(child)
            size, height = size + child_size, max(height, child_height + 1)
        if height > MAX_DEPTH:
            raise YamlError(node, f"nested deeper than {MAX_DEPTH} levels")
        measured[node] = size, height
        return size, height

    measure(root)
