-- One row for each stored order line, without the key of its address.
select * exclude (email_key) from stored
