"""--entity: which column says that several rows belong to one customer, patient or device."""

from collections.abc import Iterator
from dataclasses import replace

from sqlglot import exp

from ..base.errors import InputError
from ..base.messages import Message, _, plural, sentences
from ..base.names import match_column
from ..base.sql_builder import fill, relation
from ..count.entities import EntityCounter
from ..load.like.entity import with_key_of_training
from ..load.roles.set_aside import UNUSABLE
from ..load.table import Column, Table
from ..options import Options

_STEP = "count entities"


def with_entity(table: Table, options: Options) -> Table:
    """The table with its entity: as asked, or else the repeating key with the greatest design effect."""
    # Nothing is tested in the comparison of a total, so entities would make no difference to it.
    if options.no_entity or options.total:
        return table
    if options.entity is None:
        keys = [each for each in table.columns if each.role == "ignored" and each.reading.repeating_key]
    else:
        keys = [table.named(match_column(str(options.entity), [column.name for column in table.columns]))]
        if keys[0].reason == UNUSABLE or keys[0].role != "ignored":
            raise InputError(_("{name!q} can't be the entity. Name a key's column.", name=keys[0].name))
    candidates = [each for key in keys if (each := _if_repeating(table, key, is_asked=bool(options.entity)))]
    if not candidates:
        if options.entity is None:
            return table
        notice = _(
            "No value of {name!q} occurs twice, so each row is an entity by itself.", name=keys[0].name
        )
        return replace(table, held_out_notices=(*table.held_out_notices, notice))
    effects = [EntityCounter(each).of_the_table() for each in candidates]
    chosen = candidates[effects.index(max(effects))]
    notice = _entity_notice(chosen, max(effects), options)
    if others := [each.entity for each in candidates if each is not chosen]:
        notice = sentences(notice, _("Other keys repeat too, for --entity to choose: {keys}.", keys=others))
    return replace(chosen, held_out_notices=(*table.held_out_notices, notice))


def _if_repeating(table: Table, key: Column, *, is_asked: bool) -> Table | None:
    """The table with this entity, if its key repeats. A key that the user did not name needs two values."""
    [(known, distinct)] = table.engine.rows(_STEP, fill("load/key_counts", rows=table.rows, key=key.value))
    repeats = distinct < known or (is_asked and table.cases > table.row_count)
    if not repeats or (distinct < 2 and not is_asked):
        return None
    counted = replace(key, distinct_values=distinct, missing=table.row_count - known)
    columns = tuple(counted if column is key else column for column in table.columns)
    return replace(table, columns=columns, entity=key.name)


def _entity_notice(table: Table, design_effect: float, options: Options) -> Message:
    key = table.named(table.entity or "")
    return sentences(
        plural(
            "Rows with the same {name!q} belong to one entity. There is {n:,}, and it tells about as much as "
            "{effective:,} unrelated rows would.",
            "Rows with the same {name!q} belong to one entity. There are {n:,}, and they tell about as "
            "much as {effective:,} unrelated rows would.",
            name=key.name,
            n=(key.distinct_values or 0) + key.missing,
            effective=round(table.cases / design_effect),
        ),
        _("Tests and intervals allow for that.")
        if options.question
        else _("Folds, pruning and intervals allow for that."),
        None
        if options.entity is not None
        else _("--no-entity treats all rows as unrelated, and --use {name!q} splits on it.", name=key.name),
    )


def shared_entity_notices(training: Table) -> Iterator[Message]:
    """A tree may do better on later rows of the entities that it knows than on new entities."""
    for held_out in training.held_out.values() if training.entity else ():
        key = training.named(training.entity or "")
        later = with_key_of_training(held_out, key.attribute)
        if later.entity is None or later.engine is not training.engine:
            continue
        known = exp.select(key.value.as_("known_key")).from_(relation(training.rows))
        query = fill("load/shared_keys", rows=later.rows, key=later.named(key.name).value, known_keys=known)
        if n := training.engine.rows(_STEP, query)[0][0]:
            yield _(
                "Training has the same {name!q} as {n:,} of the {of:,} held-out rows, so their figures are "
                "for known entities. For new ones, see cross-validation or --holdout.",
                name=key.name,
                n=n,
                of=later.row_count,
            )
