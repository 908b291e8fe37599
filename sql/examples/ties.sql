-- Where attributes tied. Another choice here gives another tree that is just as right; see --prefer.
select node, path, split_attribute as chosen, string_agg(attribute, ', ' order by attribute) as tied, max(gain) as gain
from gains
join nodes using (node)
where tied and status = 'split'
group by node, path, split_attribute
order by node
