-- Settings for this transaction alone. One that the server does not have is passed over.
select count(set_config(name, wanted, true))
from pg_catalog.pg_settings
join unnest(:names, :wanted) as chosen (name, wanted) using (name)
-- The server's own work_mem stands if it is larger.
where case when name = 'work_mem' then cast(setting as int) < cast(wanted as int) else true end
