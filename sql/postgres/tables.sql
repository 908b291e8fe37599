-- The tables and views, and whether each is found without its schema's name.
select nspname, relname, pg_table_is_visible(pg_class.oid), quote_ident(nspname), quote_ident(relname)
from pg_catalog.pg_class
join pg_catalog.pg_namespace on pg_namespace.oid = relnamespace
where relkind in ('r', 'p', 'v', 'm', 'f') and nspname not in ('pg_catalog', 'information_schema')
order by nspname, relname
