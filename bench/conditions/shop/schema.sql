CREATE TABLE products (sku text PRIMARY KEY, price integer NOT NULL, stock integer NOT NULL DEFAULT 0);
INSERT INTO products (sku, price) VALUES ('tea', 450), ('mug', 1200), ('pot', 3900);

CREATE TABLE orders (
  id uuid PRIMARY KEY,
  sku text NOT NULL REFERENCES products,
  quantity integer NOT NULL,
  total integer NOT NULL,
  status text NOT NULL DEFAULT 'open'
);

CREATE TABLE idempotency_keys (key text PRIMARY KEY, request text NOT NULL, order_id uuid NOT NULL);

CREATE TABLE outbox (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), type text NOT NULL, order_id uuid NOT NULL);
