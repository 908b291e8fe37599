-- Like folds.sql, for rows that stand for several cases: each case is a card, so a row is in several folds.
with numbered as (
    select *, cast(sum(cases) over (order by :stratum, shuffle, place) as bigint) - cases as cases_before
    from :shuffled_rows
),

-- Each fold gets a case of every full round, and one more if it is among the next in turn.
dealt as (
    select
        numbered.*,
        each_fold.fold,
        cast((cases - cases % :folds) / :folds as bigint) + case
            when (each_fold.fold + :folds - cases_before % :folds) % :folds < cases % :folds then 1
            else 0
        end as fold_cases
    from numbered
    cross join :each_fold as each_fold
)

select * from dealt where fold_cases > 0 and fold is not null
