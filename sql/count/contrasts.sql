-- The sandwich variances of a comparison's contrasts. A contrast, such as one branch's difference less its
-- sibling's, is a linear function of the rows. Each entity's rows give it one term, and those terms are squared.
select node, count(*) as entities, :squares
from (
    select factors.node, :terms
    from :by_entity as at_leaves
    join :factors as factors on factors.leaf = at_leaves.part
    group by factors.node, entity, keyless_row
) as by_entity
group by node
