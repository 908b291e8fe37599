-- The name and the family of some types.
select oid, typname, cast(typcategory as text)
from pg_catalog.pg_type
where oid in (:types)
