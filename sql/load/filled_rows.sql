-- A text file's rows, without those whose cells are all blank. The first cell nearly always settles it.
select *
from :rows
where case when trim(:first) <> '' then true else trim(:joined) <> '' end
