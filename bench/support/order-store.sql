create table orders (id text primary key, state text not null);
create table items (order_id text references orders, sku text, quantity int, primary key (order_id, sku));
create table audit (order_id text, what text);

create function log_order() returns trigger language plpgsql as $$
begin
  insert into audit values (new.id, 'placed');
  return null;
end $$;
create trigger log_order after insert on orders for each row execute function log_order();
