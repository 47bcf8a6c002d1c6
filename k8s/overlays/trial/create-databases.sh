# The postgres image runs this once, on an empty volume. Each service gets an ordinary role that owns its database.
psql -v ON_ERROR_STOP=1 -U postgres -v orders="$ORDERS_PASSWORD" -v payments="$PAYMENTS_PASSWORD" <<'SQL'
CREATE ROLE orders LOGIN PASSWORD :'orders';
CREATE DATABASE orders OWNER orders;
CREATE ROLE payments LOGIN PASSWORD :'payments';
CREATE DATABASE payments OWNER payments;
SQL
