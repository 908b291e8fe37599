"""How a table's rows are encoded for counting: which column holds each attribute, and in which bits."""

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce
from typing import Any, NamedTuple

from sqlglot import exp

from ..base.sql_builder import fill, finished
from ..dialects.parts import case, whole
from ..load.table import Column, Table
from ..model.attribute import MISSING
from ..model.predicates import band_sql
from ..model.target import Target
from .amounts import Amounts, amount_cells
from .bins import Bins

_WORD_BITS = 62
# Far more than a double's 8 bytes, since the learner works out many arrays as long as the sums.
_BYTES_FOR_A_SUM = 500


class BitField(NamedTuple):
    """The bits of a word that hold the code of an attribute's category or bin, less `first_code`."""

    attribute: int
    word: int
    shift: int
    first_code: int
    size: int

    @property
    def bits(self) -> int:
        return (self.size - 1).bit_length()

    @property
    def codes(self) -> int:
        """How many codes there are, counting MISSING even where no row has it."""
        return self.first_code + self.size


class Packing:
    """Attributes are known by their position among the table's features."""

    def __init__(
        self, table: Table, target: Target, memory_bytes: float = math.inf, bins: Mapping[int, Bins] = {}
    ) -> None:
        self.table, self.target, self.bins = table, target, bins
        # How many sums Python is to hold at a time.
        self.most_sums = int(min(memory_bytes / _BYTES_FOR_A_SUM, table.engine.tuning.most_sums))
        self.features = table.features
        self.fields = _packed(self.features, _values_of(self.features))
        self.numeric = [attribute for attribute in range(len(self.features)) if attribute not in self.fields]
        # Bins have words of their own, which the run file does not keep.
        self.words = len({field.word for field in self.fields.values()})
        sizes = {attribute: len(own.edges) + 1 for attribute, own in bins.items()}
        self.bin_fields = _packed(self.features, sizes, first_word=self.words)
        self.all_fields = self.fields | self.bin_fields

    def attribute_columns(self, numbers: Iterable[int] | None = None) -> list[exp.Expr]:
        """The words, and the columns of these numeric attributes, or else of all."""
        words = sorted({field.word for field in self.all_fields.values()})
        return [*map(word_column, words), *map(number_column, self.numeric if numbers is None else numbers)]

    def content(self) -> list[exp.Expr]:
        """What to sort encoded rows by. Attributes go by name, so the order of the columns has no effect."""
        by_name = sorted(range(len(self.features)), key=lambda attribute: self.features[attribute].name)
        features = [self.features[attribute] for attribute in by_name]
        words = _words(
            (moved, _shifted(fields_sql([self.fields[by_name[moved.attribute]]]), moved.shift))
            for moved in _packed(features, _values_of(features)).values()
        )
        numbers = (number_column(each) for each in by_name if each not in self.fields)
        return [*(word.unalias() for word in words), *numbers]

    @cached_property
    def _labelled(self) -> list[Column]:
        """The columns that `label` holds: a comparison's side in its lowest bit, and above that the class."""
        side = [column for column in self.table.columns if column.role == "side"]
        return side + [self.table.target] * (self.table.target.kind == "categorical")

    @property
    def label_fields(self) -> dict[str, exp.Expr]:
        """For each of those columns, the position of an encoded row's value among the column's values."""
        label, one = exp.column("label"), exp.convert(1)
        positions: list[exp.Expr] = [label]
        if len(self._labelled) == 2:
            positions = [
                kind(this=label.copy(), expression=one.copy())
                for kind in (exp.BitwiseAnd, exp.BitwiseRightShift)
            ]
        return {column.name: position for column, position in zip(self._labelled, positions, strict=False)}

    def encode(self, plain_columns: Sequence[exp.Expr]) -> exp.Select:
        """The label and the words, beside some other columns over the table's rows."""
        parts = [self._translate(column, 1, shift) for shift, column in enumerate(self._labelled)]
        label = reduce(operator.add, parts) if parts else exp.convert(0)
        words = _words(
            (field, self._translate(self.features[field.attribute], field.first_code, field.shift))
            for field in self.fields.values()
        )
        encoded = fill(
            "count/encode",
            label=exp.cast(label, "int"),
            words=words,
            plain_columns=plain_columns,
            source_rows=self.table.rows,
        )
        return self.with_bins(encoded, encoded.named_selects) if self.bins else encoded

    def with_bins(self, encoded: exp.Expr, columns: Iterable[str]) -> exp.Select:
        """These columns of some encoded rows that have the `plain_columns`, and the words of the bins."""
        named = [*map(exp.column, columns)]
        return fill("count/encode_bins", columns=named, words=self._bin_words, encoded_rows=encoded)

    @cached_property
    def _bin_words(self) -> list[exp.Expr]:
        engine = self.table.engine

        def bits(field: BitField) -> exp.Expr:
            number = number_column(field.attribute)
            code = engine.edges_below(number, self.bins[field.attribute].edges.tolist())
            if field.first_code == MISSING:
                code = exp.Paren(this=case([(number.is_(exp.Null()), whole(0))], code + 1))
            shifted = _shifted(exp.cast(code, "bigint", copy=False), field.shift)
            return finished(shifted, engine.dialect)

        return _words((field, bits(field)) for field in self.bin_fields.values())

    def code_sql(self, attribute: int) -> exp.Expr:
        """A coded attribute's code, in the encoded rows."""
        return fields_sql([self.fields[attribute]]) + self.fields[attribute].first_code

    def coded(self, column: Column, threshold: float = 0.0) -> tuple[exp.Expr, Mapping[Any, int]]:
        """A cell's SQL, and the code of each value but missing. A number is coded by band or `threshold`."""
        if column.kind == "categorical":
            assert column.cell is not None
            return column.cell, column.codes
        bands = column.attribute.bands or (threshold,)
        return band_sql(self._number(column, column.value), bands), {k: k for k in range(1, len(bands) + 2)}

    def _translate(self, column: Column, first_code: int, shift: int) -> exp.Expr:
        cell, codes = self.coded(column)
        numbers = {key: (code - first_code) << shift for key, code in codes.items()}
        return self.table.engine.translate(cell, numbers, otherwise=0 if column.missing else None)

    def _number(self, column: Column, cell: exp.Expr) -> exp.Expr:
        return (
            self.table.engine.seconds_since_1970(cell) if column.kind == "date" else exp.cast(cell, "double")
        )

    def plain_columns(self, cells: dict[str, exp.Expr] | None = None) -> list[exp.Expr]:
        """The numeric attributes and the amounts under their names, given the table's cells by name."""
        cells = cells or {column.name: column.value for column in self.table.columns}
        numbers = {
            number_column(attribute).name: self._number(
                self.features[attribute], cells[self.features[attribute].name]
            )
            for attribute in self.numeric
        }
        named = numbers | amount_cells(self.table, self.target, cells)
        return [exp.alias_(value, name) for name, value in named.items()]

    def amounts(self, *, spread: bool = False) -> Amounts:
        return Amounts(
            self.table.engine, self.target, list(amount_cells(self.table, self.target)), spread=spread
        )


def _values_of(features: Sequence[Column]) -> dict[int, int]:
    """How many values each coded attribute has."""
    attributes = (column.attribute for column in features)
    return {place: len(each.values) for place, each in enumerate(attributes) if each.is_coded}


def _packed(
    features: Sequence[Column], values: Mapping[int, int], first_word: int = 0
) -> dict[int, BitField]:
    fields, word, shift = {}, first_word, 0
    for attribute, count in values.items():
        first_code = MISSING if features[attribute].missing else MISSING + 1
        field = BitField(attribute, word, shift, first_code, count + 1 - first_code)
        if shift + field.bits > _WORD_BITS:
            field = field._replace(word=word + 1, shift=0)
        fields[attribute], word, shift = field, field.word, field.shift + field.bits
    return fields


def _words(terms: Iterable[tuple[BitField, exp.Expr]]) -> list[exp.Expr]:
    """The words under their names, given each field's bits in their place."""
    words: dict[int, exp.Expr] = {}
    for field, bits in terms:
        earlier = words.get(field.word)
        words[field.word] = exp.BitwiseOr(this=earlier, expression=bits) if earlier else bits
    return [exp.alias_(bits, word_column(word).name, copy=False) for word, bits in words.items()]


def _shifted(code: exp.Expr, shift: int) -> exp.Expr:
    return exp.Paren(this=exp.BitwiseLeftShift(this=code, expression=exp.convert(shift)))


def word_column(word: int) -> exp.Column:
    return exp.column(f"word_{word}")


def number_column(attribute: int) -> exp.Column:
    return exp.column(f"number_{attribute}")


def bits_of(word: exp.Expr, shift: exp.Expr, mask: exp.Expr) -> exp.Expr:
    shifted = exp.Paren(this=exp.BitwiseRightShift(this=word, expression=shift))
    return exp.Paren(this=exp.BitwiseAnd(this=shifted, expression=mask))


def fields_sql(fields: Sequence[BitField]) -> exp.Expr:
    """Neighbouring fields of one word, as one number."""
    mask = (1 << sum(field.bits for field in fields)) - 1
    return bits_of(word_column(fields[0].word), exp.convert(fields[0].shift), exp.convert(mask))
