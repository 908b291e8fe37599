-- ID3's first split of the watermelon table, in the five steps of the hand calculation.
-- It reads only `data`, and gives what the `gains` table holds for node 0.

-- One row for each melon and attribute, so that the six attributes are worked at once.
with cells as (
    select '色泽' as attribute, 色泽 as value, 好瓜 as label from data
    union all select '根蒂', 根蒂, 好瓜 from data
    union all select '敲声', 敲声, 好瓜 from data
    union all select '纹理', 纹理, 好瓜 from data
    union all select '肚脐', 肚脐, 好瓜 from data
    union all select '触感', 触感, 好瓜 from data
),

-- The share of each class among all the melons, and from those Ent(D) = −Σ p log₂ p.
class_shares as (
    select count(*) / (select count(*) from data) as p
    from data
    group by 好瓜
),

root as (
    select -sum(p * log2(p)) as entropy
    from class_shares
),

-- Step 1: the melons that have each value, |Dᵛ|.
step_1_counts as (
    select attribute, value, count(*) as n
    from cells
    group by attribute, value
),

-- Step 2: the same, by class.
step_2_label_counts as (
    select attribute, value, label, count(*) as label_n
    from cells
    group by attribute, value, label
),

-- Step 3: the entropy of each value, Ent(Dᵛ).
step_3_entropies as (
    select attribute, value, -sum(label_n / n * log2(label_n / n)) as entropy
    from step_2_label_counts
    join step_1_counts using (attribute, value)
    group by attribute, value
),

-- Step 4: the weight of each value, |Dᵛ| / |D|.
step_4_weights as (
    select attribute, value, n / (select count(*) from data) as weight
    from step_1_counts
),

conditional_entropies as (
    select attribute, sum(weight * entropy) as conditional_entropy
    from step_3_entropies
    join step_4_weights using (attribute, value)
    group by attribute
)

-- Step 5: Gain(D, a) = Ent(D) − Σ weight × entropy. ID3 splits on the first row's attribute.
select attribute, conditional_entropy, root.entropy - conditional_entropy as gain
from conditional_entropies, root
order by gain desc
