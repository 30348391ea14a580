-- One row for each text in a column. Reads people.
select distinct {{ column | name }} as cell from people
where {{ column | name }} is not null
