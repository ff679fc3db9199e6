create table item (name text);
insert into item values ('pen');
