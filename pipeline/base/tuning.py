"""The sizes at which gaintree changes how it works. Only `large_table_rows` changes a tree.

Tests pass a `Tuning` with small sizes, as the option `tuning`, to reach a large table's code with a few rows.
"""

from dataclasses import dataclass

LARGE_TABLE_ROWS = 100_000


@dataclass(frozen=True, kw_only=True)
class Tuning:
    # Reading. A larger text file holds its columns of few values as codes, guessed from its first cells.
    large_file_bytes: int = 8_000_000
    cells_to_guess_from: int = 200_000

    # Above this, `auto` counts numbers in fixed bins, and asks more of a split.
    large_table_rows: int = LARGE_TABLE_ROWS

    # Counting. Above this, a split's largest child is found by subtraction.
    fewest_rows_to_subtract: int = 100_000
    # Above this, the rows that `spread` has multiplied are counted, to plan the next level's statements.
    fewest_spread_rows_to_count: int = 1000
    # With more numeric attributes, the root's rows are stored instead of being spelled out in each statement.
    most_numbers_to_spell_out: int = 256
    # The counts of a level reach Python in pieces of about so many sums.
    most_sums: int = 4_000_000
    # Trees that grow side by side each have their own copy of the rows, with a count for each class.
    most_counts_side_by_side: int = 4_000_000
    # Past these, PostgreSQL takes too long to plan a tree's CASE, and deeper levels use joins.
    most_case_levels: int = 40
    most_case_codes: int = 50_000

    # DuckDB. With fewer rows, a statement takes longer to plan than to run, so fewer statements are quicker.
    many_rows: int = 20_000
    # The step tables wait in memory up to so many rows each, and beyond that in temporary tables.
    most_step_rows_in_memory: int = 500_000
    # Each table takes at least a block, so a small run file gets small blocks. Large ones compress better.
    most_cells_for_small_blocks: int = 500_000
