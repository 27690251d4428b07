CREATE TABLE orders (id integer PRIMARY KEY, amount numeric(10, 2), day text);
