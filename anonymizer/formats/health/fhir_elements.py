"""What each element of a FHIR resource is, by the table of STU3, R4 and R5."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from anonymizer.formats.common.questions import asked_for
from anonymizer.formats.health.standards import table
from anonymizer.formats.records.json_syntax import Node


class Definition(NamedTuple):
    """An element's types in all releases. One that no release defines has none."""

    types: tuple[str, ...] = ()
    role: str | None = None
    required: bool = False
    stand_in: str | None = None  # Another member of a required choice, which can say that it is masked.


@dataclass(slots=True, repr=False)
class Element:
    node: Node
    parent: "Element | None"
    name: str
    definition: Definition
    asked: str | None = None  # For an answer and all below it, what its question asks for.

    @property
    def owner(self) -> "Element":
        """The object that holds this element, through any array."""
        assert self.parent
        return self.parent.owner if self.parent.node.kind == "array" else self.parent

    def is_a(self, *types: str) -> bool:
        return not set(types).isdisjoint(self.definition.types)


def is_resource_type(name: str) -> bool:
    return name in table("fhir")["resources"]


def is_resource(node: Node) -> bool:
    """Other services have a "resourceType" too, so it must name one of FHIR's."""
    return node.kind == "object" and bool(name := node.string("resourceType")) and is_resource_type(name)


@lru_cache(maxsize=8192)
def _definition(owners: tuple[str, ...], name: str) -> Definition:
    if name.startswith("_"):  # The id and extensions of a primitive.
        return Definition(("Element",))
    types = table("fhir")
    words = [word for owner in owners for word in types.get(owner, {}).get(name, "").split()]
    words = words or (types["Element"].get(name) or types["*"].get(name, "")).split()
    return Definition(
        tuple(dict.fromkeys(word for word in words if word[0].isalpha() and not word.isupper())),
        next((word for word in words if word.isupper()), None),
        "!" in words,
        next((word[1:] for word in words if word[0] == ">"), None),
    )


def _each(node: Node | None) -> list[Node]:
    return [] if node is None else list(node.children) if node.kind == "array" else [node]


def _asked(node: Node) -> str | None:
    """What an observation, a component, a question, a parameter or an extension asks for."""
    concepts = _each(node.member("code") or node.member("type"))
    codings = [coding for concept in concepts for coding in _each(concept.member("coding")) or [concept]]
    names = [node.string(key).rpartition("/")[2] for key in ("url", "linkId")]
    wordings = [*(concept.string("text") for concept in concepts), *(c.string("display") for c in codings)]
    return asked_for(
        [*(coding.string("code") for coding in codings), *names], [*wordings, node.string("text"), *names]
    )


def _is_answer(name: str) -> bool:
    return name == "answer" or (name.startswith("value") and name[5:6].isupper())


def elements_of(root: Node) -> dict[Node, Element]:
    elements: dict[Node, Element] = {}
    pending = [Element(root, None, "", Definition())]
    while pending:
        element = pending.pop()
        node = element.node
        elements[node] = element
        if node.kind == "array":
            pending += (
                Element(c, element, element.name, element.definition, element.asked) for c in node.children
            )
        elif node.kind == "object":
            if resource := node.string("resourceType"):
                element.definition, element.asked = Definition((resource, "Resource")), None
            for child in node.children:
                name, asked = child.name, element.asked
                if _is_answer(name) and element.name != "answer":
                    asked = _asked(node)
                elif name in ("item", "extension"):
                    asked = None
                pending.append(
                    Element(child, element, name, _definition(element.definition.types, name), asked)
                )
    return elements
