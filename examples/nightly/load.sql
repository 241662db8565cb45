set client_min_messages = warning;
create table if not exists orders (id integer primary key, customer text not null, total numeric not null, load text not null);
create temporary table incoming (id integer, customer text, total numeric);
\copy incoming from pstdin with (format csv, header)
insert into orders select *, :'key' from incoming;
