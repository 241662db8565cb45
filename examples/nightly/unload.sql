delete from orders where load = :'key';
