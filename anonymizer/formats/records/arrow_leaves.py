"""Takes a nested Arrow array apart into flat arrays of values, and puts it together again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from anonymizer.core.extras import require

pa = require("pyarrow", "parquet")


Item = TypeVar("Item")
Place = tuple[str, str, str]  # A path, and the two keys nearest to its end.


@dataclass(repr=False)
class Leaf:
    values: Any
    rows: Sequence[int]  # The row of each value.
    path: str
    key: str
    above: str
    # Within a map, each value has a path and keys of its own, since the map's keys are a part of them.
    places: Sequence[Place] | None = None
    is_key: bool = False


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def _for_elements(array: Any, items: Sequence[Item]) -> list[Item]:
    """Each item, as often as its list or map has elements."""
    if pa.types.is_fixed_size_list(array.type):
        return [item for item in items for _ in range(array.type.list_size)]
    offsets = array.offsets.to_pylist()
    return [
        item
        for item, start, end in zip(items, offsets, offsets[1:], strict=False)
        for _ in range(end - start)
    ]


def _below(place: Place, name: str) -> Place:
    return f"{place[0]}.{name}", name, place[1]


def leaves(
    array: Any, rows: Sequence[int], path: str, key: str, above: str = "", places: list[Place] | None = None
) -> Iterator[Leaf]:
    """`array` must not be a slice of a longer one."""
    kind, place = array.type, (path, key, above)
    if isinstance(kind, pa.BaseExtensionType):
        yield from leaves(array.storage, rows, *place, places)
    elif pa.types.is_dictionary(kind):
        yield from leaves(array.dictionary_decode(), rows, *place, places)
    elif pa.types.is_struct(kind):
        for n, field in enumerate(kind):
            within = places and [_below(outer, field.name) for outer in places]
            yield from leaves(array.field(n), rows, *_below(place, field.name), within)
    elif pa.types.is_map(kind):
        inner, owners = _for_elements(array, rows), _for_elements(array, places or [place] * len(array))
        for leaf in leaves(array.keys, inner, *place, owners):
            leaf.is_key = True
            yield leaf
        within = [_below(*pair) for pair in zip(owners, map(str, array.keys.to_pylist()), strict=True)]
        yield from leaves(array.items, inner, *place, within)
    elif _is_list(kind):
        within = places and _for_elements(array, [(f"{p[0]}[]", p[1], p[2]) for p in places])
        yield from leaves(array.values, _for_elements(array, rows), f"{path}[]", key, above, within)
    else:
        yield Leaf(array, rows, *place, places)


# Gives the field for a path as it is to be written, or None to leave it out.
Reshape = Callable[[Any, str], Any]


def rebuilt(array: Any, new_leaves: Iterator[Any], path: str, reshape: Reshape) -> Any:
    """The array with each of its leaves, in order, swapped for the next new one. None if nothing is left."""
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        storage = rebuilt(array.storage, new_leaves, path, reshape)
        same = storage is not None and storage.type == kind.storage_type
        return pa.ExtensionArray.from_storage(kind, storage) if same else storage
    if pa.types.is_dictionary(kind):
        values = next(new_leaves)
        encoded = values.dictionary_encode()
        # The indices stay as narrow as they were, which the writer's own dictionary does not depend on.
        return pa.DictionaryArray.from_arrays(
            encoded.indices.cast(kind.index_type), encoded.dictionary, ordered=kind.ordered
        )

    def child(field: Any, values: Any, below: str) -> tuple[Any, Any]:
        new = rebuilt(values, new_leaves, below, reshape)
        return None if new is None else reshape(field.with_type(new.type), below), new

    if pa.types.is_struct(kind):
        pairs = [child(field, array.field(n), f"{path}.{field.name}") for n, field in enumerate(kind)]
        fields, children = [f for f, _ in pairs if f is not None], [c for f, c in pairs if f is not None]
        return pa.StructArray.from_arrays(children, fields=fields, mask=array.is_null()) if fields else None
    if pa.types.is_map(kind):
        keys = rebuilt(array.keys, new_leaves, path, reshape)
        field, items = child(kind.item_field, array.items, path)
        if field is None:
            return None
        new_kind = pa.map_(kind.key_field, field, kind.keys_sorted)
        values = pa.StructArray.from_arrays([keys, items], fields=[new_kind.key_field, new_kind.item_field])
    elif _is_list(kind):
        field, values = child(kind.value_field, array.values, f"{path}[]")
        if field is None:
            return None
        size = kind.list_size if pa.types.is_fixed_size_list(kind) else -1
        new_kind = pa.large_list(field) if pa.types.is_large_list(kind) else pa.list_(field, size)
    else:
        return next(new_leaves)
    return pa.Array.from_buffers(new_kind, len(array), array.buffers()[: kind.num_buffers], children=[values])
